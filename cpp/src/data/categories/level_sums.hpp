// One column's weights, and weighted sums of one signal, by level and fold. target_encoding.hpp
// explains what is made of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "data/categories/target_encoding.hpp"

namespace adaboost_cpp {

/// What it takes for levels to count as different.
struct Significance {
  double standard_errors;  ///< Of all levels together.
  bool by_one_level;       ///< Whether one level that stands far out is enough too.
};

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

  // `observation` is the weight of one observed row. Returns nothing if the levels do not differ.
  std::optional<CategoryMap> encode(double observation, Significance needed) {
    const auto lone = pool_lone_levels();
    // A few rare levels cannot tell their own variance.
    const bool rare_only = counted_ == levels_->size();
    const double within = std::max(variance_within(observation), rare_only ? observation : 0);
    const double between = variance_between(within, needed);
    if (!(between > 0)) return std::nullopt;
    const auto shrunk = [m = within / between](Cell own) {
      // Rounded, so that the order in which shards add their sums does not show.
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
  // A level with this many observations has one value in all folds, so that trees can tell it from
  // its neighbours. Its rows leak too little to matter.
  static constexpr double settled_observations = 200;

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

  // The variance of the signal's mean over one unit of weight. It is measured between a level's
  // folds, and so allows for copies and for unequal weights. The signal's own variance stands in
  // where there are few degrees of freedom.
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

  // The variance of the levels' true means. If those are all 0, so is the expected product of two
  // folds' sums. Returns 0 unless the products are far above that, in their total or in one level.
  double variance_between(double within, Significance needed) const {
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
    // The largest of many levels' products is larger by chance alone.
    const double chance_limit = 12 + 1.5 * static_cast<double>(std::bit_width(counted_));
    const bool differ = products > needed.standard_errors * within * std::sqrt(null_variance) ||
                        (needed.by_one_level && largest > chance_limit * within);
    return differ ? std::max(products, largest) / pairs : 0;
  }

  std::shared_ptr<const Levels> levels_;
  std::size_t counted_;        ///< The levels, and one more unless `rare_only`.
  std::vector<double> cells_;  ///< By level and fold: a weight and a weighted sum.
};

}  // namespace adaboost_cpp
