// Deals the rows into folds, so that a row's category can be encoded from the other rows' targets.
//
// Equal rows may be copies, as from oversampling or a whole weight, and a copy in another fold
// would give the row's target away. So a row's fold follows from its features, and copies stay
// together.
//
// That fails where rows are equal by nature: in a table of one column, each category would lie in
// one fold. There, equal rows are separate observations, and are dealt by their position. If their
// weights are counts, a row is split into one part for each fold that gets some of its count.
#pragma once

#include "data/categories/levels.hpp"

namespace adaboost_cpp {

inline constexpr std::size_t fold_count = 5;

/// The rows of one machine or shard, as the encoding reads them.
struct LabelledRows {
  const Columns& columns;
  /// Where each of the columns' pieces stands among those of all shards.
  std::span<const std::int64_t> piece_order;
  const std::int32_t* labels;  ///< Null for regression.
  const double* targets;
  const double* weights;  ///< May be null.

  double weight_of(std::size_t row) const { return weights ? weights[row] : 1; }
};

struct Folds {
  /// `levels` are those of all categorical columns, by ascending column.
  Folds(const LabelledRows& rows, std::span<const Levels> levels, Reducer& reducer,
        Threads& threads);

  std::vector<Row> part_start;  ///< Cuts the parts into one range for each row.
  /// By part. A row without weight has one part, in the fold `fold_count`.
  std::vector<std::uint8_t> fold;
  std::vector<double> weight;
  bool splits_rows = false;
  double observations = 0;  ///< The observed rows that the weights stand for, over all shards.
};

}  // namespace adaboost_cpp
