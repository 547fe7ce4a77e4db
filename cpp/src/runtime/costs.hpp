// The measured costs by which the core chooses between methods that give the same result. A wrong
// constant costs time, and never changes an answer.
#pragma once

#include <cstddef>

namespace adaboost_cpp::costs {

// Split search, in nanoseconds. `python benchmarks/methods.py` times each method, forced, beside
// the automatic choice. To refit a constant, move it until that choice is the quickest on every
// row.

/// Clearing, subtracting and scanning one cell of one sum: without bounds, with them, and with them
/// among many classes. Packed words cost the first once for all their sums.
inline constexpr double plain_cell = 0.5, bounded_cell = 1, many_class_cell = 2.5;
inline constexpr double entropy_factor = 5;
/// Starting on a sparse feature, in cells.
inline constexpr double sparse_feature_cells = 6;
/// Opening one feature's promising bins: if sparse, on class weights, and on gradients.
inline constexpr double open_sparse = 40, open_classes = 200, open_gradients = 800;
/// Opening a bin, for each of the table's rows in it. Against that stands a pass over the node's
/// rows, and clearing and scanning a sub-bin's cell.
inline constexpr double opened_row = 1.5, sub_bin_row = 0.7, sub_bin_cell = 2;
/// A small node's value: comparing it with another, gathering it, and scanning one of its sums.
inline constexpr double rank_pair = 1.0 / 12, gather_dense = 3, gather_sparse = 11;
inline constexpr double small_cell = 0.5, small_entropy_cell = 3;
/// The presorted search: listing and sweeping a value, and starting on a feature, a row and a node.
inline constexpr double list_value = 4, sweep_value = 2, sweep_entropy_value = 25;
inline constexpr double sweep_feature = 20, sweep_row = 10, sweep_node = 1000;
/// By how much the presorted search must win to be worth sorting the table for.
inline constexpr double presorting_margin = 1.2;
/// A node builds only its drawn features' histogram if there are this many times as many features:
/// in a forest, and where the root's histogram could be carried.
inline constexpr std::size_t drawn_in_forest = 3, drawn_in_boosting = 15;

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
