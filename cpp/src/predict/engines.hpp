// Gives each tree of a model to the quickest engine that can evaluate it, and runs them on strips
// of rows.
#pragma once

#include <functional>
#include <vector>

#include "predict/lockstep.hpp"
#include "predict/median.hpp"
#include "predict/outputs.hpp"
#include "predict/router.hpp"
#include "predict/steps.hpp"
#include "predict/walker.hpp"
#include "runtime/threads.hpp"

namespace adaboost_cpp {

/// Calls `body(begin, count)` for strips of at most `length` rows. `nanoseconds` is a row's cost.
template <class Body>
void each_strip(std::size_t rows, std::size_t length, std::size_t nanoseconds, const Execution& how,
                Body body) {
  if (rows == 0) return;
  if (rows <= block_rows) return body(std::size_t{0}, rows);
  Threads threads(how.n_jobs, how.poll);
  const std::size_t share = ceil_div(rows, block_rows * threads.count()) * block_rows;
  threads.run_ranges(
      rows, std::min(length, share), rows * nanoseconds,
      [&](std::size_t begin, std::size_t end, std::size_t) { body(begin, end - begin); });
}

struct Predictor::Engines {
  /// Takes a tree's leaves for a block that starts `first` rows into the strip.
  using TakeLeaves = std::function<void(std::size_t tree, std::size_t first, std::size_t size,
                                        const std::int32_t* leaves)>;

  explicit Engines(Model trained);

  Stage stage(std::size_t rounds) const;

  /// Checks `x`, and readies it for all the trees.
  Reader reader_for(const Matrix& x) const {
    Reader reader(x, model.n_features(), "X");
    if (!deep_.empty()) reader.expect_many_reads();
    return reader;
  }
  /// The sums of all trees' contributions; for r2, the weighted medians.
  void find_sums(const Reader& reader, std::size_t begin, std::size_t count, double* sums) const;
  void find_medians(const Reader& reader, std::size_t begin, std::size_t count, std::size_t rounds,
                    double* out) const;
  /// For the trees from `first` up to `last`, in no particular order.
  void find_leaves(const Reader& reader, std::size_t begin, std::size_t count, std::size_t first,
                   std::size_t last, const TakeLeaves& take) const;

  Model model;
  Contributions contributions;
  Walker walker;
  std::size_t row_cost = 0;
  std::size_t strip_rows = block_rows;

 private:
  using Chosen = std::span<const std::size_t>;

  Code* code_block(const Reader& reader, std::size_t begin, std::size_t count) const;
  void sum_row(const Reader& reader, std::size_t row, double* sums) const;
  void descend(const Reader& reader, std::size_t begin, std::size_t count, Chosen trees,
               const TakeLeaves& take) const;

  /// Those of the small trees that are no stumps are also `branching_`.
  std::vector<std::size_t> small_, branching_, deep_;
  std::vector<double> total_alphas_;
  Coder coder_;
  Steps steps_;
  Router router_;
  Lockstep lockstep_;
  Median median_;
};

}  // namespace adaboost_cpp
