// How many rows of each class the nodes of a tree hold, over all shards. Empty on one machine.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "simd/kernels.hpp"

namespace adaboost_cpp {

class GlobalCounts {
 public:
  bool empty() const { return counts_.empty(); }
  void resize(std::size_t classes, std::size_t nodes) {
    classes_ = classes;
    counts_.resize(classes * nodes);
  }
  std::span<Fixed> of(std::size_t node) { return {counts_.data() + node * classes_, classes_}; }
  void swap(std::size_t a, std::size_t b) { std::ranges::swap_ranges(of(a), of(b)); }

  std::size_t rows(std::size_t node, std::size_t label) const {
    return static_cast<std::size_t>(counts_[node * classes_ + label]);
  }
  std::size_t rows(std::size_t node) const {
    const Fixed* first = counts_.data() + node * classes_;
    return static_cast<std::size_t>(std::reduce(first, first + classes_));
  }

 private:
  std::size_t classes_ = 0;
  std::vector<Fixed> counts_;
};

}  // namespace adaboost_cpp
