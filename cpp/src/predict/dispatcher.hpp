// Gives each tree of a model to the quickest engine that can run it, and runs the engines on strips
// of rows.
#pragma once

#include <vector>

#include "predict/blocks.hpp"
#include "predict/deep_trees.hpp"
#include "predict/engines/binned_trees.hpp"
#include "predict/engines/plain_traversal.hpp"
#include "predict/engines/stump_tables.hpp"
#include "predict/median.hpp"
#include "predict/outputs.hpp"

namespace adaboost_cpp {

struct Predictor::Dispatcher {
  Dispatcher(Model trained, Engine engine);

  Stage stage(std::size_t rounds) const;

  /// Checks `x`, and calls `write(stage, sums, begin, count)` on each strip of its rows.
  template <class Write>
  void predict(const Matrix& x, const Execution& how, Write write) const {
    const Reader reader(x, model.n_features(), "X");
    const Stage last = stage(model.history().rounds());
    each_strip(x.rows, strip_rows(reader), row_cost(), how,
               [&](std::size_t begin, std::size_t count) {
                 write(last, find_sums(reader, begin, count), begin, count);
               });
  }

  /// For the trees from `first` up to `last`: the leaves of all rows, one tree after the other.
  void find_leaves(const Reader& reader, std::size_t first, std::size_t last, const Execution& how,
                   std::int32_t* leaves) const;

  Model model;
  Contributions contributions;
  PlainTraversal plain;
  Median median;

 private:
  using Chosen = std::span<const std::size_t>;

  /// Positions among the model's trees, ascending.
  struct Groups {
    Groups(const Model& model, const Contributions& contributions, Engine engine);
    /// Small trees read one-byte bins, and deep ones go to a traversal.
    std::vector<std::size_t> small, deep;
    /// The small trees again: those in the stump tables, and the rest by output and then position.
    std::vector<std::size_t> stumps, branching;
  };

  /// How many rows a thread should take at a time.
  std::size_t strip_rows(const Reader& reader) const;
  /// Roughly, in nanoseconds.
  std::size_t row_cost() const;
  /// The sums of the trees' contributions, or their medians, valid until the thread's next call.
  const double* find_sums(const Reader& reader, std::size_t begin, std::size_t count) const;
  /// Writes tree k's leaves to `leaves_of(k)`. `binned` must have the small trees.
  template <class LeavesOf>
  void find_strip_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                         const BinnedTrees& binned, Chosen small, Chosen deep,
                         LeavesOf leaves_of) const;
  void sum_row(const Reader& reader, std::size_t row, double* sums) const;

  std::size_t few_rows_;  ///< Up to this many go one by one.
  Groups groups_;
  std::vector<double> total_alphas_;
  BinnedTrees binned_;
  StumpTables stumps_;
  DeepTrees deep_;
};

}  // namespace adaboost_cpp
