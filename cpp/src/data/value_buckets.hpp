// A column in value order without sorting it. One pass counts the values into cells whose width
// grows with their distance from the median, as a float's steps do. Only cells in which a bin
// edge must fall are then opened, that is, sorted. The result is a run of buckets: whole cells,
// short runs of values and single values.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/sort.hpp"

namespace adaboost_cpp {

struct ValueBucket {
  double low, high;
  Fixed weight;
  Row rows;
  Code code;  ///< Left for the caller to set.
};

template <class Value>
struct Column {
  std::span<const Value> values;
  const Fixed* weights = nullptr;  ///< Null for 1 each.
  Row zeros = 0;  ///< If not 0, the last value is a zero that stands for this many rows.
};

/// Sees a bucket that has several values, with the weight before it, and says whether to open it.
using Opener = std::function<bool(const ValueBucket&, Fixed before)>;

/// How many values, evenly spaced, decide a column's cells.
inline constexpr std::size_t cell_sample = 33;

/// Cells centred on a sample's median and scaled to its spread, 2^`precision` to each power of two.
template <class Value>
CellMap map_for(const Column<Value>& column, int precision);

inline std::size_t cell_count(const CellMap& map) {
  return 2 * static_cast<std::size_t>(map.half) + 2;
}

template <class Value>
class ValueBuckets {
 public:
  /// Makes each non-empty cell a bucket.
  void count(const Column<Value>& column, const CellMap& map);
  void count(const Column<Value>& column, int precision) {
    count(column, map_for(column, precision));
  }
  /// Replaces buckets by their single values. `wanted` sees them in order, and then the parts of
  /// those that it chose.
  void open(const Opener& wanted);
  /// Gives each value its bucket's code, and NaN the code 0.
  void write_codes(Code* out);

  std::span<ValueBucket> buckets() { return buckets_; }
  std::size_t cell_of(std::size_t bucket) const { return origins_[bucket].cell; }
  bool has_missing() const { return cells_[0].rows > 0; }

 private:
  struct Cell {
    Value low, high;
    Row rows;
  };
  struct Origin {
    std::uint16_t cell;
    Row items;  ///< How many of `items_` are this bucket's.
  };

  void sort_opened(std::size_t count, const Opener& wanted);

  Column<Value> column_;
  std::vector<Cell> cells_;
  std::vector<Fixed> cell_weights_;
  std::vector<std::uint8_t> flags_;
  Buffer<Row> next_;
  Buffer<std::uint16_t> cell_of_;
  Buffer<Row> picked_;
  Buffer<Valued> items_;
  std::vector<ValueBucket> buckets_, whole_buckets_;
  std::vector<Origin> origins_, whole_origins_;
  ValueSorter sorter_;
};

}  // namespace adaboost_cpp
