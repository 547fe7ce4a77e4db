#include "data/categories/levels.hpp"

#include <algorithm>
#include <utility>

namespace adaboost_cpp {
namespace {

struct Totals {
  double rows = 0, weight = 0;
};

// One machine's counts, with weights in the place of shares.
std::vector<Level> count_column(const Columns& columns, std::size_t column, const double* weights,
                                Totals unstored) {
  std::vector<Level> found;
  IndexMap positions;
  const auto add = [&](double value, double rows, double weight) {
    require_category(value, column);
    const std::size_t own = positions.insert(std::size_t(value), found.size());
    if (own == found.size()) found.push_back({std::int32_t(value)});
    found[own].rows += rows;
    found[own].share += weight;
  };
  columns.each_stored(column, 0, columns.rows(), [&](std::size_t row, double value) {
    const double weight = weights ? weights[row] : 1;
    if (weight == 0) return;
    unstored = {unstored.rows - 1, unstored.weight - weight};
    if (value == value) add(value, 1, weight);
  });
  if (unstored.rows > 0) add(0, unstored.rows, std::max(unstored.weight, 0.0));
  return found;
}

Levels merge(std::size_t column, std::vector<Level> counts, double total_weight) {
  std::ranges::stable_sort(counts, {}, &Level::category);
  std::vector<Level> list;
  for (const Level& own : counts) {
    if (list.empty() || list.back().category != own.category) list.push_back({own.category});
    list.back().rows += own.rows;
    list.back().share += own.share;
  }
  std::erase_if(list, [](const Level& level) { return level.rows < 2; });
  double missing = total_weight;
  for (Level& level : list) {
    missing -= level.share;
    // In single precision, so that the order in which shards add their sums does not show.
    level.share = static_cast<float>(level.share / total_weight);
  }
  missing /= total_weight;
  return {column, std::move(list), missing > 1e-9 ? static_cast<float>(missing) : 0};
}

}  // namespace

Levels::Levels(std::size_t column, std::vector<Level> list, double missing_share)
    : column_(column), list_(std::move(list)), missing_share_(missing_share) {
  for (std::size_t k = 0; k < size(); ++k) positions_.insert(list_[k].category, k);
}

bool Levels::is_common(const Level& level) const {
  return !is_rare_category(level.rows, level.share, 1 - missing_share_);
}

Levels Levels::only(const std::function<bool(const Level&)>& wanted) const {
  std::vector<Level> kept;
  std::ranges::copy_if(list_, std::back_inserter(kept), wanted);
  return {column_, std::move(kept), missing_share_};
}

std::vector<Levels> count_levels(const Columns& columns, std::span<const int> chosen,
                                 const double* weights, Reducer& reducer, Threads& threads) {
  Totals own;
  for (std::size_t row = 0; row < columns.rows(); ++row) {
    own.rows += !weights || weights[row] > 0;
    own.weight += weights ? weights[row] : 1;
  }
  std::vector<std::vector<Level>> counts(chosen.size());
  threads.run(chosen.size(), chosen.size() * columns.rows() * 3, [&](std::size_t k, std::size_t) {
    counts[k] = count_column(columns, chosen[k], weights, own);
  });

  std::vector<double> records;
  for (std::size_t k = 0; k < chosen.size(); ++k)
    for (const Level& level : std::exchange(counts[k], {}))
      records.insert(records.end(), {double(k), double(level.category), level.rows, level.share});
  records = reducer.gather(std::move(records));
  for (std::size_t i = 0; i < records.size(); i += 4)
    counts[std::size_t(records[i])].push_back(
        {std::int32_t(records[i + 1]), records[i + 2], records[i + 3]});

  const double total_weight = reducer.sum(own.weight);
  std::vector<Levels> levels;
  for (std::size_t k = 0; k < chosen.size(); ++k)
    levels.push_back(merge(chosen[k], std::move(counts[k]), total_weight));
  return levels;
}

}  // namespace adaboost_cpp
