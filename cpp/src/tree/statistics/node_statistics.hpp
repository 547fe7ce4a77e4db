// A node's statistics, channel by channel. A channel is one quantity that histograms add up: the
// weight of a class, a hessian, a gradient, or the count of rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// Weights this close to each other, relative to the node's, are equal.
inline constexpr double weight_tolerance = 1e-12;

/// Odd, so that no row's weight becomes zero, and truncation has no bias.
inline Fixed to_fixed(double amount) { return static_cast<Fixed>(amount) | 1; }

struct Interval {
  double lower = -HUGE_VAL, upper = HUGE_VAL;

  double clamp(double value) const { return std::min(std::max(value, lower), upper); }
  bool is_everything() const { return lower == -HUGE_VAL && upper == HUGE_VAL; }
};

struct Sum {
  std::size_t channel;
  Fixed fixed;  ///< For a weight, zero means no rows.
  /// What a stored class weight is multiplied by to give its fixed-point value. In a hessian's sum:
  /// the same factor for the output's squares.
  double scale = 0;
  double unit = 0;  ///< The weight that a fixed-point 1 stands for; 0 for gradients and counts.
  double gradient_unit = 0;  ///< Likewise the gradient, over `NodeStatistics::response_scale`.
  bool packed = false;       ///< The rows' values are halves of packed words.

  double weight() const { return static_cast<double>(fixed) * unit; }
};

struct NodeStatistics {
  Channels kind = Channels::classes;
  std::vector<Sum> sums;  ///< By ascending channel. A class without rows is left out.
  std::size_t rows = 0;
  bool counted = false;  ///< The last sum is the count of rows.

  // For gradients.
  bool has_squares = false;       ///< Histograms have a plane of g^2 / h per output, for bounds.
  bool finest = false;            ///< The pairs were quantised for this very node.
  double response_scale = 1;      ///< Gains are in squares of this.
  std::size_t packable_rows = 0;  ///< The sums of a node with no more rows fit one packed word.
  double origin = 0;              ///< The response that a gradient of 0 stands for.
  double l2 = 0;                  ///< The penalty on a leaf's value, as a weight.
  double min_hessian = 0;         ///< The least weight of a leaf.

  /// The sums without the count of rows.
  std::span<const Sum> weights() const { return {sums.data(), sums.size() - counted}; }

  double weight() const {
    double total = 0;
    for (const Sum& sum : sums) total += sum.weight();
    return total;
  }

  /// The mean response of the first output, or the share of the second of two classes.
  double mean() const {
    if (kind != Channels::gradients)
      return weights().back().channel == 1 ? weights().back().weight() / (weight() + 1e-300) : 0;
    const double gradient = static_cast<double>(sums[1].fixed) * sums[1].gradient_unit;
    return origin + gradient / (sums[0].weight() + l2 + 1e-300) * response_scale;
  }

  /// How the scan reads the channels. Two classes alone in a node are one two-class problem.
  Channels scanned_as() const {
    return kind == Channels::classes && weights().size() == 2 ? Channels::two_class : kind;
  }

  /// The planes of a histogram that can bound gains: one per sum, and then any squares.
  std::size_t planes() const { return sums.size() + (has_squares ? weights().size() / 2 : 0); }
  Sum plane(std::size_t k) const {
    if (k < sums.size()) return sums[k];
    const std::size_t output = k - sums.size();
    return {weights().size() + 1 + output, 0, sums[2 * output].scale};
  }
};

}  // namespace adaboost_cpp
