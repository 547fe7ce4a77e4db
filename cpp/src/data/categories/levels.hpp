// A column's levels: the categories that it has in more than one row. A model stores no others.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "data/binning.hpp"
#include "data/categories/columns.hpp"
#include "distributed/reducer.hpp"
#include "runtime/index_map.hpp"

namespace adaboost_cpp {

struct Level {
  std::int32_t category;
  double rows = 0;
  double share = 0;  ///< Of the weight of all rows.
};

class Levels {
 public:
  /// `list` must be by ascending category.
  Levels(std::size_t column, std::vector<Level> list, double missing_share = 0);

  std::size_t column() const { return column_; }
  const std::vector<Level>& list() const { return list_; }
  std::size_t size() const { return list_.size(); }
  /// The share of the weight in rows that have none of the levels.
  double missing_share() const { return missing_share_; }

  /// The value's position in the list, or `size()` for any other or missing value.
  std::size_t position_of(double value) const {
    if (!is_category_code(value)) return size();
    return std::min<std::size_t>(positions_[std::size_t(value)], size());
  }

  /// Whether the level has enough rows for the search of subsets.
  bool is_common(const Level& level) const;
  Levels only(const std::function<bool(const Level&)>& wanted) const;

 private:
  std::size_t column_;
  std::vector<Level> list_;
  double missing_share_;
  IndexMap positions_;
};

/// For each of the `chosen` columns, over all shards. Rows without weight do not count. `weights`
/// may be null, and must not be above 2.
std::vector<Levels> count_levels(const Columns& columns, std::span<const int> chosen,
                                 const double* weights, Reducer& reducer, Threads& threads);

}  // namespace adaboost_cpp
