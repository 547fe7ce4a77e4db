// A maximum that threads share without a lock.
#pragma once

#include <algorithm>
#include <atomic>

namespace adaboost_cpp {

/// Raises the maximum to at least `value`, and returns it.
inline double raise_to(std::atomic<double>& maximum, double value) {
  double known = maximum.load(std::memory_order_relaxed);
  while (known < value && !maximum.compare_exchange_weak(known, value, std::memory_order_relaxed)) {
  }
  return std::max(known, value);
}

}  // namespace adaboost_cpp
