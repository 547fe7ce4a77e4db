// A split in the caller's terms, and which training rows it sends left.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "data/binned.hpp"
#include "tree/statistics/node_statistics.hpp"

namespace adaboost_cpp {

struct Split {
  std::size_t feature = 0;
  double threshold = 0;
  bool missing_left = false;
  std::vector<std::int32_t> categories;          ///< If any: these go left, and all else right.
  std::vector<std::int32_t> other_categories{};  ///< Those of the node that go right.
  bool saw_missing = true;  ///< Whether the rows that chose the split had missing values.

  bool goes_left(double value) const {
    if (value != value) return missing_left;
    return categories.empty() ? value <= threshold
                              : std::binary_search(categories.begin(), categories.end(), value);
  }
};

/// For a split on categories. `left` has the left-hand sums of the node's statistics.
inline void swap_sides(Split& split, const NodeStatistics& stats, std::vector<Fixed>& left) {
  split.categories.swap(split.other_categories);
  for (std::size_t k = 0; k < left.size(); ++k) left[k] = stats.sums[k].fixed - left[k];
}

/// Decides by code wherever a whole bin goes one way, and by value elsewhere.
class SideMarker {
 public:
  explicit SideMarker(const Binned& binned) : binned_(binned) {}

  /// Sets bit i of the mask if `rows[i]` goes left, and clears it otherwise.
  void mark(const Split& split, Rows rows, std::uint64_t* mask);

 private:
  void mark_by_value(const Split& split, Rows rows, const Code* codes, Code bin,
                     std::uint64_t* mask);

  const Binned& binned_;
  Buffer<Code> codes_, sides_;
  Buffer<std::uint64_t> undecided_;
  Buffer<Row> places_, rows_;
  Buffer<double> values_;
};

}  // namespace adaboost_cpp
