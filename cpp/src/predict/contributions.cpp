#include "predict/contributions.hpp"

#include <algorithm>
#include <cmath>

#include "model/scores.hpp"

namespace adaboost_cpp {

Contributions::Contributions(const Model& model) : outputs(model.history().outputs()) {
  const History& history = model.history();
  const Trees& trees = model.trees();
  if (history.is_regression()) return;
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
  // Two spare bits, because merged stumps add differences of amounts.
  const double step = std::ldexp(1, std::ilogb(std::max(reach, 1e-250)) - 50);
  for (double& amount : amounts) amount = std::nearbyint(amount / step) * step;
}

}  // namespace adaboost_cpp
