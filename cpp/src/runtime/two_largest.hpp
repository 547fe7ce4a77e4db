// The two largest of some numbers that are not negative.
#pragma once

#include <algorithm>

namespace adaboost_cpp {

template <class T>
struct TwoLargest {
  void add(T value) {
    second = std::max(second, std::min(first, value));
    first = std::max(first, value);
  }

  T first = 0, second = 0;
};

}  // namespace adaboost_cpp
