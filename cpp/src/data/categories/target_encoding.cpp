#include "data/categories/target_encoding.hpp"

#include <functional>

#include "data/categories/level_sums.hpp"
#include "data/categories/signals.hpp"

namespace adaboost_cpp {
namespace {

// With up to this many levels, a search of subsets beats an encoding on real tables, because each
// fold would give a level another value.
constexpr std::size_t most_subset_levels = 16;
// Levels that share one mean may still differ together with other features. Those with this many
// rows are kept apart, in an order that owes nothing to the targets.
constexpr double distinguished_rows = 50;

LevelSums sums_for(const Levels& levels) {
  const bool rare_only = has_few_levels(levels);
  const auto wanted = [&](const Level& level) { return !rare_only || !levels.is_common(level); };
  return {std::make_shared<const Levels>(levels.only(wanted)), rare_only};
}

// The first of the columns that hold numbers. `categorical` ascends.
std::vector<std::size_t> numeric_columns(std::size_t count, std::span<const Levels> categorical) {
  constexpr std::size_t most = 64;
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < count && found.size() < most; ++column)
    if (!std::ranges::binary_search(categorical, column, {}, &Levels::column))
      found.push_back(column);
  return found;
}

}  // namespace

bool has_few_levels(const Levels& levels) {
  std::size_t common = 0;
  double lead = 0;  // The common levels' share less the rare ones'.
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
  double total_weight = 0;
  for (const double weight : folds.weight) total_weight += weight / unit;
  const double observation = reducer.sum(total_weight) / folds.observations;

  std::vector<std::vector<CategoryMap>> maps(columns.size());
  std::vector<std::optional<LevelSums>> sums(columns.size());
  const auto try_signal = [&](const std::vector<double>& signal,
                              std::span<const std::size_t> chosen, Significance needed) {
    const auto each_column = [&](auto body) {
      threads.run(chosen.size(), chosen.size() * folds.fold.size() * 5,
                  [&](std::size_t task, std::size_t) { body(chosen[task]); });
    };
    threads.poll();
    each_column([&](std::size_t k) { sums[k]->add_rows(rows.columns, folds, unit, signal); });
    for (const std::size_t k : chosen) reducer.add(sums[k]->cells());
    reducer.exchange();
    each_column([&](std::size_t k) {
      auto map = sums[k]->encode(observation, needed);
      if (map && maps[k].size() < Signals::most) maps[k].push_back(std::move(*map));
    });
  };

  std::vector<std::size_t> encoded, many, unexplained;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (!needs_encoding(columns[k])) continue;
    sums[k] = sums_for(columns[k]);
    encoded.push_back(k);
    if (!has_few_levels(columns[k])) many.push_back(k);
  }
  const Signals signals(rows, scaled, reducer);
  for (std::size_t signal = 0; signal < signals.count(); ++signal)
    try_signal(signals.values(signal), encoded, {3, true});

  // Other features can hide the categories' effect: by their own, much larger one, or because it is
  // an effect on their slope. Many signals are tried for that, so each must be clearer.
  std::ranges::copy_if(many, std::back_inserter(unexplained),
                       [&](std::size_t k) { return maps[k].empty(); });
  const std::vector<std::size_t> numeric = numeric_columns(rows.columns.count(), columns);
  if (!numeric.empty() && !(rows.labels ? unexplained : many).empty()) {
    const Signals::Residuals residuals = signals.residuals(numeric);
    // Residuals near 0 are rounding errors.
    if (residuals.deviation > 1e-6) {
      try_signal(residuals.values, residuals.deviation < 0.7 ? many : unexplained, {4, false});
      for (std::size_t i = 0; i < numeric.size() && !unexplained.empty(); ++i)
        try_signal(signals.slopes(residuals, numeric[i]), unexplained, {5, false});
    }
  }
  for (const std::size_t k : many) {
    if (!maps[k].empty()) continue;
    Levels large = columns[k].only([](const Level& own) { return own.rows >= distinguished_rows; });
    maps[k].push_back(CategoryMap::constant(std::move(large), std::identity()));
  }
  return maps;
}

}  // namespace adaboost_cpp
