#include "data/categories/folds.hpp"

#include <algorithm>
#include <cmath>

#include "data/distinct.hpp"
#include "distributed/distinct_sketch.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

// A row's count is dealt into the folds in at most this many equal units. That also keeps a huge
// weight from counting as so much evidence.
constexpr double most_units = 64;

// A zero adds nothing, so sparse and dense rows hash alike. Nor does a missing category.
Hash hash_cell(Hash bits, std::size_t column) {
  return bits ? scramble(bits + (column + 1) * 0x9e3779b97f4a7c15) : 0;
}

// Hashes the level's position, because its code also depends on the rows without weight.
Hash hash_category(const Levels& levels, double value) {
  return hash_cell(levels.size() - levels.position_of(value), levels.column());
}

std::vector<Hash> hash_rows(const Columns& columns, std::span<const Levels> levels,
                            Threads& threads) {
  std::vector<Hash> hashes(columns.rows());
  columns.each_block(threads, [&](std::size_t begin, std::size_t end) {
    auto next = levels.begin();
    for (std::size_t column = 0; column < columns.count(); ++column) {
      if (next != levels.end() && next->column() == column)
        columns.each(column, begin, end, [&, &own = *next++](std::size_t row, double value) {
          hashes[row] += hash_category(own, value);
        });
      else
        columns.each_stored(column, begin, end, [&](std::size_t row, double value) {
          hashes[row] += hash_cell(canonical_bits(value), column);
        });
    }
  });
  return hashes;
}

// Estimated numbers of distinct rows, among those that have weight.
struct Variety {
  Variety(const LabelledRows& data, const std::vector<Hash>& hashes, const Levels& widest,
          Reducer& reducer) {
    DistinctSketch by_features, by_target, by_other_features, by_class, by_weight;
    data.columns.each(widest.column(), 0, hashes.size(), [&](std::size_t row, double value) {
      if (data.weight_of(row) == 0) return;
      ++rows;
      const Hash label = data.labels ? scramble(Hash(data.labels[row])) : 0;
      by_features.add(hashes[row]);
      by_target.add(hashes[row] +
                    (data.labels ? label : scramble(canonical_bits(data.targets[row]))));
      by_other_features.add(hashes[row] - hash_category(widest, value));
      if (!data.weights) return;
      by_class.add(label);
      by_weight.add(label + canonical_bits(data.weights[row]));
    });
    rows = reducer.sum(rows);
    features = by_features.count(reducer);
    labelled = by_target.count(reducer);
    other_features = by_other_features.count(reducer);
    const double classes = by_class.count(reducer);
    weights_vary_in_a_class = by_weight.count(reducer) > 1.1 * classes;
  }

  double rows = 0;
  double features;        ///< Rows that differ in their features.
  double labelled;        ///< Rows that differ in their features or their target.
  double other_features;  ///< Rows that differ outside the column with the most levels.
  bool weights_vary_in_a_class;
};

// Rows are equal by nature if the other columns take few values, and either equal rows disagree on
// the target, which copies never do, or a level has too few different rows to fill the folds.
bool are_equal_by_nature(const Variety& variety, std::size_t levels) {
  return 2 * variety.other_features < variety.features &&
         (variety.labelled > 1.1 * variety.features || variety.features < 8.0 * double(levels));
}

// The weight of one observation if the weights are counts, and else 0. Small whole weights are. So
// are any in a table that lists each set of features once per class.
double unit_of_counts(const LabelledRows& data, const Variety& variety, double observations,
                      Reducer& reducer) {
  if (!variety.weights_vary_in_a_class) return 0;
  if (observations > variety.rows) return 1;
  double peaks[] = {-HUGE_VAL, 0};
  auto& [negated_least, fractional] = peaks;
  for (std::size_t row = 0; row < data.columns.rows(); ++row) {
    const double weight = data.weight_of(row);
    if (weight > 0) negated_least = std::max(negated_least, -weight);
    if (weight != std::floor(weight)) fractional = 1;
  }
  reducer.maximize(peaks);
  reducer.exchange();
  const bool tabulated = data.labels && variety.labelled > 0.93 * variety.rows &&
                         variety.labelled > 1.3 * variety.features;
  return !tabulated ? 0 : fractional > 0 ? -negated_least : 1;
}

// For each piece: the units in all the pieces before it, on any shard.
template <class UnitsOf>
std::vector<double> first_positions(const LabelledRows& data, UnitsOf units_of, Reducer& reducer) {
  std::vector<double> records, firsts;
  std::size_t row = 0;
  for (std::size_t k = 0; k < data.piece_order.size(); ++k) {
    double units = 0;
    for (std::size_t i = 0; i < data.columns.pieces()[k].rows; ++i) units += units_of(row++);
    records.insert(records.end(), {double(data.piece_order[k]), units});
  }
  records = reducer.gather(std::move(records));
  for (const std::int64_t own : data.piece_order) {
    double& first = firsts.emplace_back();
    for (std::size_t i = 0; i < records.size(); i += 2)
      first += records[i] < double(own) ? records[i + 1] : 0;
  }
  return firsts;
}

void add_part(Folds& folds, std::size_t fold, double weight) {
  folds.fold.push_back(static_cast<std::uint8_t>(fold));
  folds.weight.push_back(weight);
}

void deal_by_position(const LabelledRows& data, double unit, Reducer& reducer, Folds& folds) {
  const auto units_of = [&](std::size_t row) -> double {
    const double weight = data.weight_of(row);
    return unit > 0 ? std::min(std::round(weight / unit), most_units) : weight > 0;
  };
  const std::vector<double> firsts = first_positions(data, units_of, reducer);
  std::size_t row = 0;
  double dealt = 0;
  for (std::size_t k = 0; k < firsts.size(); ++k) {
    auto position = static_cast<Hash>(firsts[k]);
    for (const std::size_t end = row + data.columns.pieces()[k].rows; row < end; ++row) {
      const double units = units_of(row);
      double counts[fold_count] = {};
      for (int i = 0; i < units; ++i) ++counts[scramble(++position) % fold_count];
      if (units == 0) add_part(folds, fold_count, 0);
      for (std::size_t fold = 0; fold < fold_count; ++fold)
        if (counts[fold] > 0) add_part(folds, fold, data.weight_of(row) / units * counts[fold]);
      require(folds.fold.size() <= max_rows, "X has too many rows for a table of counts.");
      folds.part_start.push_back(static_cast<Row>(folds.fold.size()));
      dealt += units;
    }
  }
  folds.splits_rows = unit > 0;
  if (folds.splits_rows) folds.observations = reducer.sum(dealt);
}

}  // namespace

Folds::Folds(const LabelledRows& rows, std::span<const Levels> levels, Reducer& reducer,
             Threads& threads)
    : part_start{0} {
  const std::vector<Hash> hashes = hash_rows(rows.columns, levels, threads);
  const Levels& widest = *std::ranges::max_element(levels, {}, &Levels::size);
  const Variety variety(rows, hashes, widest, reducer);
  Dataset weighted;
  weighted.features.rows = hashes.size();
  weighted.weights = rows.weights;
  observations = count_observations(weighted, reducer);

  part_start.reserve(hashes.size() + 1);
  fold.reserve(hashes.size());
  weight.reserve(hashes.size());
  if (are_equal_by_nature(variety, widest.size())) {
    deal_by_position(rows, unit_of_counts(rows, variety, observations, reducer), reducer, *this);
    return;
  }
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    const double own = rows.weight_of(row);
    add_part(*this, own > 0 ? scramble(hashes[row]) % fold_count : fold_count, own);
    part_start.push_back(static_cast<Row>(row + 1));
  }
}

}  // namespace adaboost_cpp
