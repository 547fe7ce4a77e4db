// A model as explanations see it: a sum of trees, whose splits divide the training rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "adaboost_cpp/predictor.hpp"

namespace adaboost_cpp {

/// Nodes are positions in the model's arrays.
class TreeSum {
 public:
  explicit TreeSum(Predictor predictor)
      : predictor_(std::move(predictor)),
        trees_(predictor_.model().trees()),
        cover_(trees_.cover.empty() ? trees_.weight : trees_.cover),
        amounts_(predictor_.contributions()),
        outputs_(predictor_.model().history().outputs()),
        scale_(predictor_.model().history().is_forest() ? 1 / static_cast<double>(trees_.count())
                                                        : 1) {}

  const Trees& trees() const { return trees_; }
  std::size_t features() const { return predictor_.model().n_features(); }
  std::size_t outputs() const { return outputs_; }

  bool is_leaf(std::size_t node) const { return trees_.feature[node] < 0; }
  bool is_categorical(std::size_t node) const {
    return trees_.category_start[node] < trees_.category_start[node + 1];
  }
  std::size_t child(std::size_t root, std::size_t node, bool left) const {
    return root + static_cast<std::size_t>(left ? trees_.left[node] : trees_.right[node]);
  }

  /// The share of a split's training rows that go to one side.
  double share(std::size_t root, std::size_t node, bool left) const {
    const double own = cover_[child(root, node, left)];
    const double both = own + cover_[child(root, node, !left)];
    return both > 0 ? own / both : 0.5;
  }

  /// Calls `visit(output, amount)` for each raw score that a leaf adds to.
  template <class Visit>
  void each_amount(std::size_t leaf, Visit visit) const {
    if (outputs_ > 1 && amounts_.size() == trees_.feature.size())
      return visit(static_cast<std::size_t>(trees_.value[leaf]), amounts_[leaf]);
    for (std::size_t k = 0; k < outputs_; ++k)
      if (const double amount = amounts_[leaf * outputs_ + k]; amount != 0)
        visit(k, amount * scale_);
  }

 private:
  Predictor predictor_;
  const Trees& trees_;
  const std::vector<double>& cover_;
  const std::vector<double>& amounts_;
  std::size_t outputs_;
  double scale_;
};

}  // namespace adaboost_cpp
