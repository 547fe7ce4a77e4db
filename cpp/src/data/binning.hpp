// Where each splitter puts a feature's bin edges.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/options.hpp"
#include "data/value_buckets.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {

/// The least and greatest training value of a bin. No bin is empty.
struct Bin {
  double low, high;
  Row rows;

  bool single() const { return low == high; }
};

struct Feature {
  std::uint32_t index = 0;  ///< Its column in the caller's matrix.
  bool categorical = false;
  bool only_replayed = false;  ///< Earlier trees read it, but no new split may.
  bool has_missing = false;    ///< Rare categories count as missing.
  bool openable = false;       ///< Whether the exact splitter may have to open (sort) a bin.
  Code zero_code = 0;          ///< In sparse data, the code of the rows that are not stored.
  Code mode_code = 0;          ///< The fullest bin that is never opened, if there is one.
  std::vector<Bin> bins;       ///< By code; the first stands for the missing values.
  std::vector<double> grid;    ///< For the grid splitter: each bin's upper edge.

  /// The bin whose rows a Ranking leaves out, or 0 for none.
  Code gap_code() const { return zero_code ? zero_code : mode_code; }
  bool can_split() const { return !only_replayed && bins.size() + has_missing + openable > 2; }
};

inline bool is_category_code(double value) {
  return value >= 0 && value <= max_category && value == static_cast<std::int32_t>(value);
}

inline void require_category(double value, std::size_t column) {
  require(is_category_code(value), "Column ", column,
          " is categorical, so it must hold whole numbers from 0 to ", max_category,
          " or NaN, but it has ", value, ".");
}

/// Whether a search of subsets would fit mostly the noise of a category. A few rows tell little,
/// unless the table is small too.
template <class Weight>
bool is_rare_category(double rows, Weight weight, Weight total) {
  return rows < 2 || (rows < 10 && weight < total / 50);
}

/// Whether binning reads the rows' weights.
inline bool bins_need_weights(const Options& options, bool categorical) {
  return categorical || options.splitter == Splitter::hist;
}

// The rules of the hist splitter and of categories. Shards apply them too, to their joint buckets.

/// The `precision` of the cells in which so many rows are counted (see `map_for`).
int quantile_precision(std::size_t rows);
/// Opens the buckets in which an edge may fall. Unless this is the last pass, it may leave some for
/// the next.
Opener quantile_opener(std::span<const ValueBucket> buckets, std::size_t bins, bool last_pass);
/// These two set the codes of buckets that have been opened as far as they need.
void code_quantiles(std::span<ValueBucket> buckets, std::size_t bins);
void code_categories(std::span<ValueBucket> buckets, std::size_t column);
/// Fills in the feature's bins from buckets that have their codes.
void list_bins(std::span<const ValueBucket> buckets, bool has_missing, Feature& feature);

template <class Value>
class Binner {
 public:
  explicit Binner(const Options& options) : options_(options) {}

  /// Fills in the feature's bins, and writes one code per value.
  void bin(const Column<Value>& column, Feature& feature, Code* codes);

 private:
  void exact(const Column<Value>& column);
  void quantiles(const Column<Value>& column);
  void grid(const Column<Value>& column, Feature& feature);
  void categories(const Column<Value>& column, Feature& feature);

  const Options& options_;
  ValueBuckets<Value> buckets_;
  std::vector<double> targets_;
};

}  // namespace adaboost_cpp
