// The inner loops, compiled once per instruction set and chosen at run time. No result depends on
// the vector width, so all tables give the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "adaboost_cpp/options.hpp"

namespace adaboost_cpp {

/// A training row's position.
using Row = std::uint32_t;
/// A weight or gradient in fixed point. Integer sums are exact, so their order never matters.
using Fixed = std::int64_t;
/// A bin of a feature. 0 is the bin of missing values.
using Code = std::uint8_t;

/// Histograms interleave this many features: cell (bin, lane) is at `bin * lanes + lane`.
inline constexpr std::size_t lanes = 8;
/// Prediction works on blocks of this many rows.
inline constexpr std::size_t block_rows = 128;

struct ScanChannel {
  const Fixed* cells;
  Fixed start[lanes];  ///< What lies to the left of each lane's first cell.
  Fixed total;
  double unit;  ///< The share of the node's weight that a fixed-point 1 stands for.
};

/// What the channels of a histogram hold.
enum class Channels {
  classes,    ///< Channel k is the weight of class k.
  two_class,  ///< Channels 2k and 2k + 1 are the two classes of problem k, and the gains add up.
  gradients,  ///< Channels 2k and 2k + 1 are the hessian and the gradient of output k.
};

/// Scores the split after each cell, in some lanes.
struct Scan {
  Criterion criterion;  ///< Unused for gradients.
  Channels kind;
  const ScanChannel* channels;
  std::size_t n_channels;
  /// Unless null: the cells of a hessian, a gradient and a count, as packed words. They stand in
  /// for the channels' own cells, in a scan without bounds or constraints.
  const Fixed* packed;
  const ScanChannel* counts;   ///< Rows per cell; null unless `min_rows` is above 1.
  const ScanChannel* squares;  ///< For bounds on gradients: each output's sums of g^2 / h.
  Fixed min_rows;
  /// Among many classes: whether gains must be accurate however small they are, which is slower.
  bool precise;
  bool lopsided;         ///< Of two classes: whether one has nearly all the weight.
  double min_share, l2;  ///< For gradients: the least hessian of a side, and the penalty.
  /// With one problem: whether the sides' mean responses must lie from `lower` to `upper`, and in
  /// the order that each lane's `direction` gives.
  bool constrained;
  double lower, upper, direction[lanes];
  std::size_t heaviest;  ///< The channel of the heaviest class.
  std::size_t bins;
  unsigned lane_set;  ///< A bit for each lane whose results are wanted.
  /// Per lane: a bin that holds one value and so needs no bound, or -1. Such a bin can hold most of
  /// the rows, and its loose bound would then make every feature look promising.
  std::int64_t closed[lanes];
  double* scratch;  ///< Room for 3 * bins * lanes.

  double* gain;       ///< Per cell: the drop in impurity, or -1 where a side has too few rows.
  double* bound;      ///< Per cell: no split inside it gains more. May be null.
  double* best_gain;  ///< Per lane.
  double* best_bound;
};

/// A row's hessian and gradient, in fixed point.
struct alignas(16) GradientPair {
  Fixed hessian, gradient;
};

/// A gradient, a hessian and a count of rows in one word, from the top down. Words add up field by
/// field, for as long as the hessians and the sizes of the gradients each stay below 2^`bits`.
struct Packed {
  static constexpr int count_bits = 13, bits = 25;
  static constexpr std::size_t most_rows = (1 << count_bits) - 1;
  static constexpr std::size_t group = 256;  ///< So many rows always fit.

  template <class Integer>
  [[gnu::always_inline]] static constexpr Integer word(Integer hessian, Integer gradient,
                                                       Integer rows) {
    return (gradient << (count_bits + bits)) + (hessian << count_bits) + rows;
  }
  [[gnu::always_inline]] static constexpr Fixed count(Fixed word) {
    return word & Fixed{most_rows};
  }
  [[gnu::always_inline]] static constexpr Fixed hessian(Fixed word) {
    return word >> count_bits & ((1 << bits) - 1);
  }
  [[gnu::always_inline]] static constexpr Fixed gradient(Fixed word) {
    return word >> (count_bits + bits);
  }
};

/// What has been added to some packed sums: the rows, hessians and sizes of gradients.
struct PackedLoad {
  std::size_t rows = 0;
  Fixed hessians = 0, gradients = 0;
};

/// The entries `base + rows[i] * stride` of an array, which will be needed soon.
struct Lookahead {
  const Row* rows = nullptr;
  std::size_t count = 0;
  const void* base = nullptr;
  std::size_t stride = 0;
};

/// Some rows' values, and the cells of one block of features that they are added to.
struct RowValues {
  const Code* codes;  ///< Row r's `lanes` codes start at `r * stride`.
  std::size_t stride;
  const Row* rows;
  std::size_t count;
  const Fixed* values;  ///< `words` for each row, in the order of `rows`.
  std::size_t words;    ///< 1, 2 or 4. A cell has as many, side by side.
  std::size_t used;     ///< Lanes.
  std::size_t bins;
  Fixed* cells;
  Lookahead next{};  ///< Fetched into the second cache meanwhile.
};

/// Sends the rows at `node` to `left`, or to `left + 1` where `code + bias` exceeds `limit`.
/// A bias of 255 wraps the code of missing values round to the top.
struct CodedSplit {
  std::uint32_t column;
  std::uint8_t node, left, bias, limit;
};

/// Lookups are quickest in groups of this many.
inline constexpr std::size_t lookup_group = 4;

struct Lookup {
  const Code* codes;
  const double* table;
};

/// Rows of raw scores. One column is the lead of the second of two classes.
struct Sums {
  const double* values;
  std::size_t rows, columns;
  double tolerance;   ///< Scores this close to each other tie.
  bool cold = false;  ///< Whether the rows that follow, and their outputs, should be prefetched.
};

/// The straight line on which `from` becomes exactly `to`, and 0 exactly `at_zero`.
struct Line {
  double from = 0, slope = 1, to = 0, at_zero = 0;
};

/// A rising map from values to cells. The centre is cell `half + 1`, alone; away from it, a cell is
/// the top bits of the distance, less `base`. Cell 0 is for NaN.
struct CellMap {
  double centre;
  int shift;
  std::int32_t base, half;
};

struct Kernels {
  const char* name;
  std::size_t register_bytes;  ///< Of the instruction set, for `vectorized`.

  void (*map_floats)(const float* values, std::size_t count, const CellMap& map,
                     std::uint16_t* cells);
  void (*map_doubles)(const double* values, std::size_t count, const CellMap& map,
                      std::uint16_t* cells);
  void (*scan)(const Scan& scan);
  void (*add_rows)(const RowValues& rows);
  /// Copies word k of each of some cells, of 2 or 4 words, to `planes[k]` unless that is null.
  void (*spread)(const Fixed* cells, std::size_t words, std::size_t count, Fixed* const* planes);
  /// Copies the rows' packed words, a `group` at a time, for as long as they fit into the load.
  /// Returns how many that is.
  std::size_t (*gather_packed)(const Fixed* words, const Row* rows, std::size_t count,
                               std::size_t group, PackedLoad& load, Fixed* out);
  /// Writes or adds the fields of some sums of packed words to the planes of hessians, gradients
  /// and, unless it is null, counts. Then clears the sums.
  void (*unpack)(Fixed* sums, std::size_t count, bool add, Fixed* const* planes);
  void (*subtract)(const Fixed* whole, const Fixed* part, std::size_t count, Fixed* rest);
  /// Per lane, 1 + the number of smaller values; 0 for NaN. At most 255 rows.
  void (*rank)(const double* values, std::size_t rows, Code* codes);

  /// Sets bit i where `first <= codes[i] <= last`, and clears the rest of the last word.
  void (*mask_codes)(const Code* codes, std::size_t count, Code first, Code last,
                     std::uint64_t* mask);
  /// Moves the rows at node `parent` to `left` where `first <= codes[i] <= last`, and else to the
  /// node after it. Returns how many went left.
  std::size_t (*descend)(const Code* codes, std::size_t count, Code first, Code last, Code parent,
                         Code left, Code* nodes);
  std::size_t (*count_bits)(const std::uint64_t* mask, std::size_t begin, std::size_t end);
  /// Copies `rows[i]`, or i if `rows` is null, wherever bit i in [begin, end) equals `bit`.
  std::size_t (*select_rows)(const std::uint64_t* mask, bool bit, std::size_t begin,
                             std::size_t end, const Row* rows, Row* out);

  /// In place. `exp` clamps its argument to ±700; `log` needs a positive normal number.
  void (*exp)(double* values, std::size_t count);
  void (*log)(double* values, std::size_t count);

  /// For a block of rows: 1 + the number of thresholds below the value; 0 for NaN.
  void (*code_floats)(const float* values, const float* thresholds, std::size_t count, Code* codes);
  void (*code_doubles)(const double* values, const double* thresholds, std::size_t count,
                       Code* codes);
  /// For a block of rows: the node that each ends at. Parents come before their children.
  void (*route)(const Code* codes, const CodedSplit* splits, std::size_t count, Code* nodes);
  /// For each of some lookups, adds row `codes[i]` of its table to row i of the scores.
  void (*add_tables)(const Lookup* lookups, std::size_t count, std::size_t rows, std::size_t width,
                     double* scores);
  /// For a block of rows: the least rank at which the trees' weights reach `half`.
  void (*median_rank)(const std::int64_t* ranks, const std::int64_t* weights, std::size_t trees,
                      std::int64_t half, int bits, std::size_t rows, std::int64_t* out);

  /// These three take up to a block of rows. The first makes the scores that tie for the top equal,
  /// so that everything derived from them agrees, and maps all along the line.
  void (*settle)(Sums sums, Line line, double* out);
  /// One probability per class, from `scale` times the scores.
  void (*softmax)(Sums sums, double scale, double* out);
  /// The lowest class that ties for each row's top score.
  void (*top_classes)(Sums sums, std::int64_t* out);
};

/// The widest table that the processor runs, or the one that ADABOOST_CPP_ISA names.
const Kernels& kernels();

}  // namespace adaboost_cpp
