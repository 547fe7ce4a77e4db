// The measured costs by which the core chooses between methods that give the same result. A wrong
// constant costs time, and never changes an answer.
#pragma once

#include <cstddef>

namespace adaboost_cpp::costs {

// Prediction. `python benchmarks/engines.py` times each engine, forced, beside the automatic
// choice. To refit a constant, move it until that choice is the quickest on the rows of the table
// where the engines that it separates trade places.

/// In quarters of a nanosecond: a row passing one split, in each of two traversals.
inline constexpr std::size_t plain_step = 28, interleaved_step = 4;
/// Likewise: turning one value into a key, for the interleaved traversal.
inline constexpr std::size_t interleaved_key = 6;
/// Likewise: a split of the sparse traversal that finds few rows.
inline constexpr std::size_t sparse_split = 24;
/// Paths of sparse rows that are longer than this are mostly runs of zeros.
inline constexpr std::size_t longest_sparse_path = 20;
/// Up to this many rows go one by one. Binning a block costs the same however few of its rows are
/// real.
inline constexpr std::size_t few_rows = 8;

}  // namespace adaboost_cpp::costs
