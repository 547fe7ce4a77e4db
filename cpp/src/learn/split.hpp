// A split in the caller's terms, and which training rows it sends left.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "data/binned.hpp"

namespace adaboost_cpp {

struct Split {
  std::size_t feature = 0;
  double threshold = 0;
  bool missing_left = false;
  std::vector<std::int32_t> categories;  ///< If any: these go left, and all else right.

  bool goes_left(double value) const {
    if (value != value) return missing_left;
    return categories.empty() ? value <= threshold
                              : std::binary_search(categories.begin(), categories.end(), value);
  }
};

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
