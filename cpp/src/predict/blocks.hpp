// Rows are shared out among threads in strips, and a strip is worked through in blocks.
#pragma once

#include <algorithm>
#include <cstddef>

#include "adaboost_cpp/predictor.hpp"
#include "runtime/threads.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// Calls `body(begin, count)` for strips of at most `length` rows. `nanoseconds` is a row's cost.
template <class Body>
void each_strip(std::size_t rows, std::size_t length, std::size_t nanoseconds, const Execution& how,
                Body body) {
  if (rows == 0) return;
  if (rows <= std::min(length, block_rows)) return body(std::size_t{0}, rows);
  Threads threads(how.n_jobs, how.poll);
  // Equal strips, and equally many for each thread.
  const std::size_t strips = ceil_div(rows, length * threads.count()) * threads.count();
  const std::size_t equal = ceil_div(rows, strips * block_rows) * block_rows;
  threads.run_ranges(
      rows, std::min(length, equal), rows * nanoseconds,
      [&](std::size_t begin, std::size_t end, std::size_t) { body(begin, end - begin); });
}

/// Calls `body(first, size)` for consecutive blocks out of `count` items.
template <class Body>
void each_block(std::size_t count, Body body) {
  for (std::size_t first = 0; first < count; first += block_rows)
    body(first, std::min(block_rows, count - first));
}

}  // namespace adaboost_cpp
