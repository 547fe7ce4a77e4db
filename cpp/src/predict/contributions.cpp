#include "predict/contributions.hpp"

#include <algorithm>
#include <cmath>

#include "model/scores.hpp"

namespace adaboost_cpp {
namespace {

// Two spare bits, because merged stumps add differences of amounts.
double step_for(double reach) { return std::ldexp(1, std::ilogb(std::max(reach, 1e-250)) - 50); }

void add_class_shares(const History& history, const Trees& trees, Contributions& out) {
  const double step = step_for(static_cast<double>(trees.count()));
  out.amounts.resize(trees.feature.size() * out.outputs);
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    for (std::int32_t k = trees.class_start[node]; k < trees.class_start[node + 1]; ++k) {
      const double share = std::nearbyint(trees.class_share[k] / step) * step;
      if (history.classes.size() == 2)
        out.amounts[node] += trees.class_index[k] ? share : -share;
      else
        out.amounts[node * out.outputs + std::size_t(trees.class_index[k])] += share;
    }
  for (std::size_t tree = 1; tree <= trees.count(); ++tree)
    out.tolerances.push_back(static_cast<double>(tree) * score_tolerance);
}

}  // namespace

Contributions::Contributions(const Model& model) : outputs(model.history().outputs()) {
  const History& history = model.history();
  const Trees& trees = model.trees();
  // Rounding to a common step would let one huge target blur all the others.
  if (history.algorithm == Algorithm::regression_forest) amounts = trees.value;
  if (history.algorithm == Algorithm::forest) add_class_shares(history, trees, *this);
  if (history.is_regression() || history.is_forest()) return;
  if (history.has_votes() && outputs > 1) votes = trees.value.data();
  const std::size_t width = history.value_width();
  amounts.resize(trees.value.size());
  double reach = 0;
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    double largest = 0;
    for (std::int32_t node = trees.tree_start[tree]; node < trees.tree_start[tree + 1]; ++node) {
      if (trees.feature[node] >= 0) continue;
      double* own = amounts.data() + std::size_t(node) * width;
      if (votes)
        *own = history.alpha[tree];
      else
        add_leaves(history, trees.value.data(), &node, 1, history.alpha[tree], own);
      for (std::size_t k = 0; k < width; ++k) largest = std::max(largest, std::abs(own[k]));
    }
    reach += largest;
    tolerances.push_back(reach * score_tolerance);
  }
  const double step = step_for(reach);
  for (double& amount : amounts) amount = std::nearbyint(amount / step) * step;
}

}  // namespace adaboost_cpp
