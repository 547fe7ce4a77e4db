// What a tree is grown on: a few fixed-point numbers per row, which histograms add up. They are
// either class weights (class_weights.hpp) or gradient pairs (gradient_pairs.hpp).
#pragma once

#include <array>
#include <span>
#include <vector>

#include "data/sorted_bins.hpp"
#include "tree/row_partition.hpp"
#include "tree/statistics/node_statistics.hpp"

namespace adaboost_cpp {

/// A row of positive weight never drops out, however often it is predicted correctly.
inline constexpr double least_weight = 1e-200;

class RowStatistics {
 public:
  virtual ~RowStatistics() = default;

  /// The rows that take part, ascending.
  Rows rows() const { return rows_; }
  /// Writes each of those rows' share of the weight to `out[row]`.
  virtual void write_shares(double* out) const = 0;
  /// How much every `step`-th row of a range matters to the choice of splits, in any unit.
  virtual void write_influence(RowRange rows, std::size_t step, double* out) const = 0;
  /// These statistics on some ascending rows, with each row's weight, or its share of the weight if
  /// `by_shares`, times `multipliers[row]`. The result lasts until the next call.
  virtual RowStatistics& sample(Rows rows, const double* multipliers, bool by_shares) = 0;

  /// Readies the fixed-point values for a tree, and returns its root's sums. On a shard, those
  /// are complete after the next exchange.
  virtual const NodeStatistics& start_tree() = 0;
  /// Whether the node's rows differ in class or response.
  virtual bool is_impure(const NodeStatistics& stats, RowPartition& nodes,
                         std::size_t node) const = 0;

  /// On a shard, `is_impure` knows these nodes only after this and an exchange.
  virtual void queue_purity(RowPartition&, std::span<const std::size_t> /*nodes*/) {}
  virtual void swap_siblings(std::size_t /*left*/) {}

  // A node that has a small part of its parent's weight has few significant bits in its parent's
  // fixed point. Class weights can tell that from the sums, and gradients only from the split
  // found.
  virtual bool is_too_coarse(const NodeStatistics&) const { return false; }
  virtual bool is_too_coarse(const NodeStatistics&, std::span<const Fixed> /*left*/,
                             double /*gain*/) const {
    return false;
  }
  /// A node's sums in a fixed point of its own, which its descendants inherit.
  virtual NodeStatistics requantize(RowPartition& nodes, std::size_t node) = 0;

  /// The one or two ranges of rows that a channel holds.
  virtual std::array<RowRange, 2> ranges(std::size_t channel) const = 0;
  /// Writes the values of rows that the channel holds, unless `out` is null. Returns their total.
  virtual Fixed quantize(const Sum& sum, Rows rows, Fixed* out) const = 0;
  /// The array that `quantize` reads, if that is worth prefetching.
  virtual Lookahead source_of(const Sum&) const { return {}; }
  /// Adds each of some ascending rows to a cell: plane k of `rows[i]` goes to
  /// `sums[cells[i] * stats.planes() + k]`. That is for bounds, so rows are not counted.
  virtual void add_to_cells(const NodeStatistics& stats, Rows rows, const std::uint32_t* cells,
                            Fixed* sums) const = 0;
  /// Adds up runs of `step` entries: run i of plane k goes to `out[k * runs + i]`. Runs of one
  /// entry need no bounds, and get no squares.
  virtual void add_runs(const NodeStatistics& stats, std::span<const Entry> entries,
                        std::size_t step, Fixed* out) const = 0;

 protected:
  explicit RowStatistics(Rows rows) : rows_(rows) {}

  Rows rows_;
};

}  // namespace adaboost_cpp
