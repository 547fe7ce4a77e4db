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

/// The codes that a threshold sends left: none if `first` is above `last`.
struct CodeRange {
  CodeRange(const Split& split, const Feature& feature);

  Code first, last;
  bool cuts_bin;  ///< The threshold lies inside the bin after `last`.
};

/// Decides by code wherever a whole bin goes one way, and by value elsewhere.
class alignas(64) SideMarker {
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
