// A column of many categories reaches the tree learner as numbers: each category's mean target,
// shrunk toward the mean of all rows (Micci-Barreca 2001). A search of all subsets would always
// find a gain, even in noise. A threshold on these means is still a set of categories.
//
// A training row gets the mean of the other folds' rows, or its own target would leak into it:
//
//   value = (sum of the other folds' centred targets) / (their weight + m)
//
// m is the variance within the categories over that between them (empirical Bayes). With m = 4, a
// category whose 2 other rows are 3 above the mean gets 6 / (2 + 4) = 1, and with 36 such rows 2.7.
// A column whose categories differ no more than chance would make them is not encoded at all.
#pragma once

#include <memory>

#include "data/categories/folds.hpp"

namespace adaboost_cpp {

/// From a categorical column to one of the learner's.
struct CategoryMap {
  static constexpr std::size_t slots = fold_count + 1;

  /// A map that gives `value_of(position)` in all folds. The position `levels.size()` stands for
  /// any value that is no level.
  template <class ValueOf>
  static CategoryMap constant(Levels levels, ValueOf value_of) {
    CategoryMap map{std::make_shared<const Levels>(std::move(levels)), {}};
    for (std::size_t k = 0; k <= map.levels->size(); ++k)
      map.values.insert(map.values.end(), slots, static_cast<float>(value_of(k)));
    return map;
  }

  /// The fold `fold_count` is that of new rows, whose values the model stores.
  float at(std::size_t position, std::size_t fold = fold_count) const {
    return values[position * slots + fold];
  }

  std::shared_ptr<const Levels> levels;
  std::vector<float> values;
};

/// Whether the learner searches the subsets of the column's common categories.
bool has_few_levels(const Levels& levels);
/// Whether the column has levels that such a search would not cover.
bool needs_encoding(const Levels& levels);

/// For each column, its maps: at most `Signals::most`. `unit` is the largest weight, within a
/// factor of 2, and `scaled` are the rows' weights over it, or null.
std::vector<std::vector<CategoryMap>> encode_targets(const LabelledRows& rows, const double* scaled,
                                                     double unit, std::span<const Levels> columns,
                                                     const Folds& folds, Reducer& reducer,
                                                     Threads& threads);

}  // namespace adaboost_cpp
