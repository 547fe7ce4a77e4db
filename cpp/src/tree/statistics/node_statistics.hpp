// A node's statistics, channel by channel. A channel is one quantity that histograms add up: the
// weight of a class, a hessian, a gradient, or the count of rows.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// Weights this close to each other, relative to the node's, are equal.
inline constexpr double weight_tolerance = 1e-12;

/// Odd, so that no row's weight becomes zero, and truncation has no bias.
inline Fixed to_fixed(double amount) { return static_cast<Fixed>(amount) | 1; }

struct Sum {
  std::size_t channel;
  Fixed fixed;  ///< For a weight, zero means no rows.
  /// What a stored class weight is multiplied by to give its fixed-point value. In a hessian's sum:
  /// the same factor for the output's squares.
  double scale = 0;
  double unit = 0;  ///< The weight that a fixed-point 1 stands for; 0 for gradients and counts.
  double gradient_unit = 0;  ///< Likewise the gradient, over `NodeStatistics::response_scale`.

  double weight() const { return static_cast<double>(fixed) * unit; }
};

struct NodeStatistics {
  Channels kind = Channels::classes;
  std::vector<Sum> sums;  ///< By ascending channel. A class without rows is left out.
  std::size_t rows = 0;
  bool counted = false;  ///< The last sum is the count of rows.

  // For gradients.
  bool has_squares = false;   ///< Histograms have a plane of g^2 / h per output, for bounds.
  bool finest = false;        ///< The pairs were quantised for this very node.
  double response_scale = 1;  ///< Gains are in squares of this.

  /// The sums without the count of rows.
  std::span<const Sum> weights() const { return {sums.data(), sums.size() - counted}; }

  double weight() const {
    double total = 0;
    for (const Sum& sum : sums) total += sum.weight();
    return total;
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
