// A model as explanations see it: a sum of trees, whose splits divide the training rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "model/splits.hpp"
#include "predict/contributions.hpp"

namespace adaboost_cpp {

/// Nodes are positions in the model's arrays.
class TreeSum {
 public:
  explicit TreeSum(Model model)
      : model_(std::move(model)),
        trees_(model_.trees()),
        cover_(trees_.cover.empty() ? trees_.weight : trees_.cover),
        contributions_(model_),
        scale_(model_.history().is_forest() ? 1 / static_cast<double>(trees_.count()) : 1) {}

  const Trees& trees() const { return trees_; }
  const std::vector<double>& base_score() const { return model_.history().base_score; }
  std::size_t features() const { return model_.n_features(); }
  std::size_t outputs() const { return contributions_.outputs(); }

  bool is_leaf(std::size_t node) const { return trees_.feature[node] < 0; }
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
    const auto own = static_cast<std::int32_t>(leaf);
    contributions_.each(&own, 1, [&](std::size_t, std::size_t output, double amount) {
      if (amount != 0) visit(output, amount * scale_);
    });
  }

 private:
  Model model_;
  const Trees& trees_;
  const std::vector<double>& cover_;
  Contributions contributions_;
  double scale_;
};

}  // namespace adaboost_cpp
