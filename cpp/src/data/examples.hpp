// The training rows: those of positive weight, grouped by class, so that a class is a range.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/train.hpp"
#include "distributed/reducer.hpp"
#include "runtime/buffer.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

using Rows = std::span<const Row>;

/// Whether some ascending rows follow each other without a gap. False if there are none.
inline bool are_consecutive(Rows rows) {
  return !rows.empty() && rows.back() - rows.front() < rows.size();
}

/// Throws unless there are rows, with targets or labels.
void check_examples(const Dataset& data, bool regression);
void check_class_count(std::size_t classes);
/// Throws unless the weights are finite, not negative and not all zero. Returns the largest.
double check_weights(const Dataset& data, const char* name);
/// The same over all shards, of which some may have no weight.
double check_weights(const Dataset& data, const char* name, Reducer& reducer);

struct Examples {
  Examples(const Dataset& data, bool regression);
  /// One shard of the rows. Labels lie below `class_count`, and need not all occur here. With a
  /// count of 0, the rows have targets.
  Examples(const Dataset& data, std::size_t class_count, Reducer& others);

  std::size_t size() const { return class_start.back(); }
  Rows all() const { return {identity.data(), size()}; }
  std::size_t class_of(Row row) const { return label[row]; }
  double weight_of(Row row) const { return weights.empty() ? 1 : weights[row]; }
  /// The weight of a class's rows on this machine.
  double class_weight(std::size_t position) const;

  Buffer<Row> source;    ///< Each row's position in the caller's arrays.
  Buffer<Row> identity;  ///< 0, 1, 2, ...
  std::vector<std::int32_t> classes;
  std::vector<Row> class_start;  ///< Regression has one range.
  Buffer<std::uint16_t> label;   ///< Positions in `classes`.
  std::vector<double> weights;   ///< At most 1. Empty if all are equal.
  std::vector<double> targets;   ///< Within ±1: the caller's, divided by 2^`target_exponent`.
  int target_exponent = 0;
  double weight_unit = 1;  ///< The caller's weight that 1 stands for.

  Reducer one_machine;
  Reducer& reducer = one_machine;
  std::size_t rows_elsewhere = 0;  ///< On the other shards.
  double weight_elsewhere = 0;
  std::vector<double> global_class_weights;  ///< With shards: each class's total over all shards.
};

}  // namespace adaboost_cpp
