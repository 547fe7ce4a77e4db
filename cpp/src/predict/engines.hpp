// Gives each tree of a model to the quickest engine that can evaluate it, and runs them on strips
// of rows.
#pragma once

#include <vector>

#include "predict/blocks.hpp"
#include "predict/deep.hpp"
#include "predict/median.hpp"
#include "predict/outputs.hpp"
#include "predict/router.hpp"
#include "predict/steps.hpp"
#include "predict/walker.hpp"

namespace adaboost_cpp {

struct Predictor::Engines {
  explicit Engines(Model trained);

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
  Walker walker;
  Median median;

 private:
  using Chosen = std::span<const std::size_t>;

  /// Positions among the model's trees, ascending.
  struct Groups {
    Groups(const Model& model, bool exact);
    std::vector<std::size_t> small, deep;
    std::vector<std::size_t> stumps, branching;  ///< The two kinds of small tree.
  };

  /// How many rows a thread should take at a time.
  std::size_t strip_rows(const Reader& reader) const;
  /// Roughly, in nanoseconds.
  std::size_t row_cost() const;
  /// The sums of all trees' contributions, or r2's medians. They last until the thread's next call.
  const double* find_sums(const Reader& reader, std::size_t begin, std::size_t count) const;
  /// Where tree k's leaves go is `leaves_of(k)`. The router must have the small trees.
  template <class LeavesOf>
  void find_strip_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                         const Router& router, Chosen small, Chosen deep, LeavesOf leaves_of) const;
  void sum_row(const Reader& reader, std::size_t row, double* sums) const;

  Groups groups_;
  std::vector<double> total_alphas_;
  Router router_;
  Steps steps_;
  DeepTrees deep_;
};

}  // namespace adaboost_cpp
