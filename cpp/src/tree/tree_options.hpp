// All that the tree learner is told. It knows the kind of the statistics, but no algorithm.
#pragma once

#include <cstddef>
#include <vector>

#include "adaboost_cpp/options.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// Limits of 0 mean none. Members that Options has too mean the same.
struct TreeOptions {
  Channels channels;
  std::size_t problems;  ///< How many two-class problems or outputs share the tree.
  /// The tree has no forerunner whose histogram it could inherit, and should differ from its
  /// neighbours where features tie.
  bool independent;

  Criterion criterion;  ///< For class weights.
  Splitter splitter;
  SplitMethod method;
  std::size_t max_depth, max_leaf_nodes, min_samples_leaf, min_samples_split, max_features;
  double min_weight_fraction_leaf;

  bool needs_gain;  ///< A split that gains nothing is not made, even if its children's might gain.
  bool penalized;   ///< The statistics have an L2 penalty.
  double min_gain, leaf_price;  ///< In the unit of `Node::gain`.

  std::vector<int> directions;  ///< By column: the monotonic constraints. Empty if there are none.
  std::vector<std::vector<int>> interaction_groups;
  std::size_t max_interacting;
  /// As in Options. The constraints on interactions count a feature's columns as one.
  std::vector<int> input_features;

  /// For gains that are `unit` times as large in the caller's terms.
  void divide_gains(double unit) {
    if (min_gain > 0) min_gain /= unit;
    if (leaf_price > 0) leaf_price /= unit;
  }
  std::uint32_t feature_of(std::size_t column) const {
    return static_cast<std::uint32_t>(input_features.empty() ? column : input_features[column]);
  }
  bool limits_interactions() const { return !interaction_groups.empty() || max_interacting > 0; }
  int direction(std::size_t column) const { return directions.empty() ? 0 : directions[column]; }
};

}  // namespace adaboost_cpp
