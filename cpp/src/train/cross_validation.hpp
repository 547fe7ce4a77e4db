// Gradient boosting on the folds of a cross-validation.
//
// The folds advance together, and stop where their pooled held-out loss is least. If each stopped
// at its own best round, it would fit the noise of its few held-out rows, and flatter the score.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "adaboost_cpp/train.hpp"

namespace adaboost_cpp {

struct Fold {
  Dataset training;  ///< All rows, of which the held-out ones weigh nothing.
  Dataset validation;
  double share;  ///< Of the weight of all folds' held-out rows.
};

/// The options that differ between the trials of a cross-validation.
struct Trial {
  int max_leaf_nodes;
  double learning_rate;
  int n_estimators, n_iter_no_change;
};

class CrossValidation {
 public:
  /// Sees the number of rounds so far, and the least pooled loss.
  using Watch = std::function<void(std::size_t, double)>;

  /// Encodes and bins each fold, once for all trials. A fold's categories are encoded from its own
  /// training rows, or the held-out targets would leak. The caller's arrays must outlive this.
  CrossValidation(const std::vector<Fold>& folds, const Options& options,
                  std::function<void()> poll);
  ~CrossValidation();

  /// A model for each of the first `count` folds, all of the same number of rounds. They stop after
  /// `n_iter_no_change` rounds that lower the loss by no more than the share `tol` of it. The
  /// pooled loss is each model's `validation_score`.
  std::vector<Model> boost(const Trial& trial, std::size_t count, const Watch& watch);

 private:
  struct Prepared;
  class Run;

  Options options_;
  std::function<void()> poll_;
  std::vector<std::unique_ptr<Prepared>> folds_;
};

}  // namespace adaboost_cpp
