// Gives each tree of a model to the quickest engine that can evaluate it, and runs them on blocks.
#pragma once

#include <vector>

#include "adaboost_cpp/predictor.hpp"
#include "predict/median.hpp"
#include "predict/router.hpp"
#include "predict/steps.hpp"
#include "predict/walker.hpp"
#include "runtime/threads.hpp"

namespace adaboost_cpp {

/// Calls `body(first, size)` for each block of `count` rows.
template <class Body>
void each_block(std::size_t count, Body body) {
  for (std::size_t first = 0; first < count; first += block_rows)
    body(first, std::min(block_rows, count - first));
}

struct Predictor::Engines {
  explicit Engines(Model trained);

  /// Calls `body(begin, count)` for each strip of rows. `nanoseconds` is the cost of a row.
  template <class Body>
  void each_strip(std::size_t rows, std::size_t nanoseconds, const Execution& how,
                  Body body) const {
    if (rows == 0) return;
    if (rows <= block_rows) return body(std::size_t{0}, rows);
    Threads threads(how.n_jobs, how.poll);
    // A deep tree takes long to fetch, so it should serve many rows while it is in the cache.
    const std::size_t blocks =
        std::clamp<std::size_t>(rows / block_rows / threads.count(), 1, deep_.empty() ? 1 : 16);
    threads.run_ranges(
        rows, blocks * block_rows, rows * nanoseconds,
        [&](std::size_t begin, std::size_t end, std::size_t) { body(begin, end - begin); });
  }

  /// A classifier's raw scores, with ties not yet settled.
  void score(const Reader& reader, std::size_t begin, std::size_t count, double* scores) const;
  /// A regressor's prediction from its first `rounds` trees.
  void regress(const Reader& reader, std::size_t begin, std::size_t count, std::size_t rounds,
               double* out) const;

  Model model;
  Contributions contributions;
  Walker walker;
  std::size_t row_cost = 0;

 private:
  const Code* code_block(const Reader& reader, std::size_t begin, std::size_t count) const;

  std::vector<std::size_t> shallow_, deep_;
  Coder coder_;
  Steps steps_;
  Router router_;
  Median median_;
};

}  // namespace adaboost_cpp
