// Floating-point sums over rows that do not depend on the number of threads.
#pragma once

#include <algorithm>
#include <vector>

#include "runtime/threads.hpp"

namespace adaboost_cpp {

/// Adds up `part(begin, end, thread)` over consecutive strips of `size` items, in order. Each item
/// costs about `nanoseconds`. Without `threads`, it runs on the calling thread.
template <class Part>
auto sum_strips(std::size_t size, std::size_t strip, std::size_t nanoseconds, Threads* threads,
                Part part) {
  if (size <= strip) return part(std::size_t{0}, size, std::size_t{0});
  std::vector<decltype(part(size, size, size))> parts(ceil_div(size, strip));
  const auto run = [&](std::size_t k, std::size_t thread) {
    parts[k] = part(k * strip, std::min(size, (k + 1) * strip), thread);
  };
  if (threads) threads->run(parts.size(), size * nanoseconds, run);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    if (!threads) run(k, 0);
    if (k > 0) parts[0] += parts[k];
  }
  return parts[0];
}

}  // namespace adaboost_cpp
