#include "data/categories/target_encoding.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <optional>

#include "data/categories/signals.hpp"

namespace adaboost_cpp {
namespace {

// Up to here subsets do better on real tables: benchmarks/categories.py.
constexpr std::size_t most_subset_levels = 16;
// A level with this many observations has one value in all folds, so that trees can tell it from
// its neighbours. Its rows leak too little to matter.
constexpr double settled_observations = 200;
// Levels that share one mean may still differ together with other features. Those with this many
// rows are kept apart, in an order that owes nothing to the targets.
constexpr double distinguished_rows = 50;

// One column's weights, and weighted sums of one signal, by level and fold.
class LevelSums {
 public:
  // With `rare_only`, the rows that have none of the levels are left out. Otherwise they are one
  // more level.
  LevelSums(std::shared_ptr<const Levels> levels, bool rare_only)
      : levels_(std::move(levels)), counted_(levels_->size() + !rare_only) {}

  void add_rows(const Columns& columns, const Folds& folds, double unit,
                const std::vector<double>& signal) {
    cells_.assign(2 * fold_count * counted_, 0);
    columns.each(levels_->column(), 0, columns.rows(), [&](std::size_t row, double value) {
      const std::size_t level = levels_->position_of(value);
      for (Row part = folds.part_start[row]; part < folds.part_start[row + 1]; ++part) {
        if (level == counted_ || folds.fold[part] == fold_count) continue;
        double* cell = &cells_[2 * (level * fold_count + folds.fold[part])];
        cell[0] += folds.weight[part] / unit;
        cell[1] += folds.weight[part] / unit * signal[row];
      }
    });
  }

  std::span<double> cells() { return cells_; }

  // `observation` is the weight of one. Nothing, if the levels do not differ.
  std::optional<CategoryMap> encode(double observation) {
    const auto lone = pool_lone_levels();
    // A few rare levels cannot tell their own variance.
    const bool rare_only = counted_ == levels_->size();
    const double within = std::max(variance_within(observation), rare_only ? observation : 0);
    const double between = variance_between(within);
    if (!(between > 0)) return std::nullopt;
    const auto shrunk = [m = within / between](Cell own) {
      // On a grid, the order of the additions leaves no trace.
      return static_cast<float>(std::round(own.sum / (own.weight + m) * 0x1p20) * 0x1p-20 + 0.0);
    };
    CategoryMap map{levels_, std::vector<float>((levels_->size() + 1) * CategoryMap::slots)};
    for (std::size_t level = 0; level < counted_; ++level) {
      const Cell total = all_but(level, fold_count);
      const bool settled = total.weight >= settled_observations * std::max(within, observation);
      for (std::size_t fold = 0; fold <= fold_count; ++fold)
        map.values[level * CategoryMap::slots + fold] =
            shrunk(settled ? total : all_but(level, fold));
    }
    const float* other = &map.values[levels_->size() * CategoryMap::slots];
    for (const auto& [level, total] : lone) {
      std::copy_n(other, fold_count, &map.values[level * CategoryMap::slots]);
      map.values[level * CategoryMap::slots + fold_count] = shrunk(total);
    }
    return map;
  }

 private:
  struct Cell {
    double weight = 0, sum = 0;
  };

  Cell cell(std::size_t level, std::size_t fold) const {
    const double* own = &cells_[2 * (level * fold_count + fold)];
    return {own[0], own[1]};
  }

  Cell all_but(std::size_t level, std::size_t left_out) const {
    Cell total;
    for (std::size_t fold = 0; fold < fold_count; ++fold)
      if (fold != left_out)
        total = {total.weight + cell(level, fold).weight, total.sum + cell(level, fold).sum};
    return total;
  }

  // A level that lies in one fold may be copies of one row. In training it must then look like a
  // value of one row, or it would tell which rows were copied. Returns such levels with their sums.
  std::vector<std::pair<std::size_t, Cell>> pool_lone_levels() {
    std::vector<std::pair<std::size_t, Cell>> lone;
    const std::size_t other = levels_->size();
    for (std::size_t level = 0; level < other; ++level)
      for (std::size_t fold = 0; fold < fold_count; ++fold) {
        if (cell(level, fold).weight == 0) continue;
        if (all_but(level, fold).weight > 0) break;
        lone.emplace_back(level, cell(level, fold));
        for (std::size_t k = 2 * fold; k < 2 * fold + 2; ++k) {
          const double moved = std::exchange(cells_[2 * level * fold_count + k], 0);
          if (other < counted_) cells_[2 * other * fold_count + k] += moved;
        }
      }
    return lone;
  }

  // Of the mean of one unit of weight. It is measured between a level's folds, and so allows for
  // copies and for unequal weights. The signal's own variance stands in where there are few.
  double variance_within(double observation) const {
    double squares = 0, freedom = 0;
    for (std::size_t level = 0; level < counted_; ++level) {
      const Cell total = all_but(level, fold_count);
      freedom -= total.weight > 0;
      for (std::size_t fold = 0; fold < fold_count; ++fold) {
        const Cell own = cell(level, fold);
        if (own.weight == 0) continue;
        const double gap = own.sum / own.weight - total.sum / total.weight;
        squares += own.weight * gap * gap;
        ++freedom;
      }
    }
    return (squares + observation) / (freedom + 1);
  }

  // Of the levels' true means. If those are all 0, so is the expected product of two folds' sums.
  // It counts as 0 unless the products are far above that, in their total or in one level.
  double variance_between(double within) const {
    double products = 0, pairs = 0, null_variance = 0, largest = 0;
    for (std::size_t level = 0; level < counted_; ++level) {
      const double weight = all_but(level, fold_count).weight;
      if (weight == 0) continue;
      Cell own;
      for (std::size_t fold = 0; fold < fold_count; ++fold) {
        const Cell others = all_but(level, fold);
        own.weight += cell(level, fold).weight * others.weight / weight;
        own.sum += cell(level, fold).sum * others.sum / weight;
      }
      products += own.sum;
      pairs += own.weight;
      null_variance += 2 * own.weight / weight;
      largest = std::max(largest, own.sum);
    }
    const double among_so_many = 12 + 1.5 * static_cast<double>(std::bit_width(counted_));
    const bool differ =
        products > 3 * within * std::sqrt(null_variance) || largest > among_so_many * within;
    return differ ? std::max(products, largest) / pairs : 0;
  }

  std::shared_ptr<const Levels> levels_;
  std::size_t counted_;
  std::vector<double> cells_;
};

LevelSums sums_for(const Levels& levels) {
  const bool rare_only = has_few_levels(levels);
  const auto wanted = [&](const Level& level) { return !rare_only || !levels.is_common(level); };
  return {std::make_shared<const Levels>(levels.only(wanted)), rare_only};
}

}  // namespace

bool has_few_levels(const Levels& levels) {
  std::size_t common = 0;
  double lead = 0;  // Of the common levels' share over the rare ones'.
  for (const Level& level : levels.list()) {
    common += levels.is_common(level);
    lead += levels.is_common(level) ? level.share : -level.share;
  }
  return levels.size() <= most_subset_levels || (common <= most_subset_levels && lead > 0);
}

bool needs_encoding(const Levels& levels) {
  const auto is_common = [&](const Level& level) { return levels.is_common(level); };
  return !has_few_levels(levels) || !std::ranges::all_of(levels.list(), is_common);
}

std::vector<std::vector<CategoryMap>> encode_targets(const LabelledRows& rows, const double* scaled,
                                                     double unit, std::span<const Levels> columns,
                                                     const Folds& folds, Reducer& reducer,
                                                     Threads& threads) {
  std::vector<std::size_t> chosen;
  std::vector<LevelSums> sums;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (!needs_encoding(columns[k])) continue;
    chosen.push_back(k);
    sums.push_back(sums_for(columns[k]));
  }
  const auto each_column = [&](auto body) {
    threads.run(sums.size(), sums.size() * folds.fold.size() * 5,
                [&](std::size_t k, std::size_t) { body(k); });
  };
  double total_weight = 0;
  for (const double weight : folds.weight) total_weight += weight / unit;
  const double observation = reducer.sum(total_weight) / folds.observations;

  std::vector<std::vector<CategoryMap>> maps(columns.size());
  const Signals signals(rows, scaled, reducer);
  for (std::size_t signal = 0; signal < signals.count(); ++signal) {
    threads.poll();
    const std::vector<double> values = signals.values(signal);
    each_column([&](std::size_t k) { sums[k].add_rows(rows.columns, folds, unit, values); });
    for (LevelSums& own : sums) reducer.add(own.cells());
    reducer.exchange();
    each_column([&](std::size_t k) {
      if (auto map = sums[k].encode(observation)) maps[chosen[k]].push_back(std::move(*map));
    });
  }
  for (const std::size_t k : chosen) {
    if (!maps[k].empty() || has_few_levels(columns[k])) continue;
    Levels large = columns[k].only([](const Level& own) { return own.rows >= distinguished_rows; });
    maps[k].push_back(CategoryMap::constant(std::move(large), std::identity()));
  }
  return maps;
}

}  // namespace adaboost_cpp
