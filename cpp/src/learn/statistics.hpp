// What a tree is grown on: a few fixed-point numbers per row, which histograms add up. They are
// either class weights (weights.hpp) or gradient pairs (gradient_pairs.hpp).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "data/sorted_bins.hpp"
#include "learn/node_rows.hpp"
#include "learn/tally.hpp"

namespace adaboost_cpp {

/// A row of positive weight never drops out, however often it is predicted correctly.
inline constexpr double least_weight = 1e-200;

class Statistics {
 public:
  virtual ~Statistics() = default;

  /// The rows that take part, ascending.
  Rows rows() const { return rows_; }
  /// Writes each of those rows' share of the weight to `out[row]`.
  virtual void write_shares(double* out) const = 0;
  /// These statistics on some ascending rows, with each row's share of the weight times
  /// `multipliers[row]`. The result lasts until the next call.
  virtual Statistics& sample(Rows rows, const double* multipliers) = 0;

  /// Readies the fixed-point values for a tree, and returns its root's sums.
  virtual const Tally& start_tree() = 0;
  /// Whether the node's rows differ in class or response.
  virtual bool is_impure(const Tally& tally, NodeRows& nodes, std::size_t node) const = 0;

  // A node that has a small part of its parent's weight has few significant bits in its parent's
  // fixed point. Class weights can tell that from the sums, and gradients only from the split
  // found.
  virtual bool is_too_coarse(const Tally&) const { return false; }
  virtual bool is_too_coarse(const Tally&, std::span<const Ticks> /*left*/, double /*gain*/) const {
    return false;
  }
  /// A node's sums in a fixed point of its own, which its descendants inherit.
  virtual Tally requantize(NodeRows& nodes, std::size_t node) = 0;

  /// The one or two ranges of rows that a channel holds.
  virtual std::array<RowRange, 2> ranges(std::size_t channel) const = 0;
  /// Writes the values of rows that the channel holds, unless `out` is null. Returns their total.
  virtual Ticks quantize(const Sum& sum, Rows rows, Ticks* out) const = 0;
  /// Adds up runs of `step` entries: run i of plane k goes to `out[k * runs + i]`. Runs of one
  /// entry need no bounds, and get no squares.
  virtual void add_runs(const Tally& tally, std::span<const Entry> entries, std::size_t step,
                        Ticks* out) const = 0;

 protected:
  explicit Statistics(Rows rows) : rows_(rows) {}

  Rows rows_;
};

}  // namespace adaboost_cpp
