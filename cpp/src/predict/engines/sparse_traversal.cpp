#include "predict/engines/sparse_traversal.hpp"

#include <algorithm>
#include <numeric>

#include "model/splits.hpp"
#include "runtime/per_thread.hpp"

namespace adaboost_cpp {

SparseTraversal::SparseTraversal(const Trees& trees, std::span<const std::size_t> deep)
    : trees_(trees), compiled_(trees.count()) {
  std::vector<std::int32_t> ends;
  for (const std::size_t tree : deep) {
    const std::int32_t root = trees.tree_start[tree];
    const std::size_t first = splits_.size();
    ends.resize(static_cast<std::size_t>(trees.tree_start[tree + 1] - root));
    for (std::int32_t node = trees.tree_start[tree + 1]; node-- > root;) {
      ends[node - root] = node;
      if (trees.feature[node] < 0) continue;
      const bool left = !SplitTest(trees, node).sends_left(0);
      const std::uint32_t column = column_of_.insert(trees.feature[node], columns_);
      columns_ += column == columns_;
      ends[node - root] = ends[left ? trees.right[node] : trees.left[node]];
      splits_.push_back({column, node, ends[node - root],
                         ends[left ? trees.left[node] : trees.right[node]], left});
    }
    std::reverse(splits_.begin() + static_cast<std::ptrdiff_t>(first), splits_.end());
    compiled_[tree] = {ends[0], first, splits_.size()};
  }
}

void SparseTraversal::gather(const Reader& reader, std::size_t begin, std::size_t rows,
                             Columns& out) const {
  // Each column's count is kept two places on; filling it then moves its start into place.
  out.rows = rows;
  out.starts.assign(columns_ + 2, 1);
  out.starts[0] = out.starts[1] = 0;
  std::size_t* counts = out.starts.data() + 2;
  reader.each_stored(begin, rows, column_of_,
                     [=](std::size_t, std::size_t column, double) { ++counts[column]; });
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  Index* row_of = out.row.reserve(out.starts.back());
  double* values = out.value.reserve(out.starts.back());
  std::size_t* ends = out.starts.data() + 1;
  for (std::size_t column = 0; column < columns_; ++column) values[ends[column]++] = 0;
  reader.each_stored(begin, rows, column_of_,
                     [=](std::size_t row, std::size_t column, double value) {
                       row_of[ends[column]] = static_cast<Index>(row);
                       values[ends[column]++] = value;
                     });

  const auto size_of = [&](std::size_t k) { return out.starts[k + 1] - out.starts[k]; };
  const auto is_full = [&](std::size_t k) { return size_of(k) > 8 + rows / 64; };
  std::size_t full = 0;
  for (std::size_t k = 0; k < columns_; ++k) full += is_full(k);
  out.entries.assign(full * rows, 0);
  out.entry_of.assign(columns_, nullptr);
  for (std::size_t k = 0; k < columns_; ++k) {
    if (!is_full(k)) continue;
    Index* entry_of = out.entry_of[k] = out.entries.data() + --full * rows;
    for (Index entry = 1; entry < size_of(k); ++entry)
      entry_of[row_of[out.starts[k] + entry]] = entry;
  }
}

std::size_t SparseTraversal::divert_stored(Split split, const Columns& columns,
                                           std::int32_t* leaves, Index* diverted) const {
  const Index* row_of = columns.row.data();
  const std::size_t end = columns.starts[split.column + 1];
  std::size_t count = 0;
  for (std::size_t entry = columns.starts[split.column] + 1; entry < end; ++entry)
    if (const Index row = row_of[entry]; leaves[row] == split.from) [[unlikely]] {
      const bool diverts =
          SplitTest(trees_, split.node).sends_left(columns.value[entry]) == split.left;
      leaves[row] = diverts ? split.to : split.from;
      diverted[count] = row;
      count += diverts;
    }
  return count;
}

std::size_t SparseTraversal::divert_listed(Split split, const Columns& columns, Index* listed,
                                           std::size_t& count, std::int32_t* leaves,
                                           Index* diverted) const {
  const SplitTest test(trees_, split.node);
  const Index* entry_of = columns.entry_of[split.column];
  const double* values = columns.value.data() + columns.starts[split.column];
  std::size_t stayed = 0, gone = 0;
  for (const Index row : std::span(listed, count)) {
    const bool here = leaves[row] == split.from;
    const bool diverts = test.sends_left(values[entry_of[row]]) == split.left;
    listed[stayed] = diverted[gone] = row;
    stayed += here & !diverts;
    gone += here & diverts;
  }
  for (const Index row : std::span(diverted, gone)) leaves[row] = split.to;
  count = stayed;
  return gone;
}

void SparseTraversal::find_leaves(std::size_t tree, const Columns& columns,
                                  std::int32_t* leaves) const {
  // By leaf: the part of the list that holds the rows which one split diverted to it.
  struct Path {
    std::size_t begin, count;
  };
  auto& path_storage = per_thread<Buffer<Path>>();
  auto& list = per_thread<std::vector<Index>, struct RowList>();
  const std::int32_t root = trees_.tree_start[tree];
  Path* paths = path_storage.reserve(static_cast<std::size_t>(trees_.tree_start[tree + 1] - root));

  const CompiledTree& compiled = compiled_[tree];
  std::size_t listed = columns.rows;
  if (list.size() < listed) list.resize(listed);
  std::iota(list.data(), list.data() + listed, Index{0});
  std::fill_n(leaves, listed, compiled.leaf);
  paths[compiled.leaf - root] = {0, listed};
  for (const Split split :
       std::span(splits_).first(compiled.last_split).subspan(compiled.first_split)) {
    Path& path = paths[split.from - root];
    if (list.size() <= listed + path.count) list.resize(2 * (listed + path.count));
    Index* diverted = list.data() + listed;
    const std::size_t stored = columns.starts[split.column + 1] - columns.starts[split.column];
    std::size_t count = 0;
    // The list is read without a branch, and so is quicker even where it is somewhat longer.
    if (columns.entry_of[split.column] && path.count < 2 * stored)
      count = divert_listed(split, columns, list.data() + path.begin, path.count, leaves, diverted);
    else if (path.count > 0)
      count = divert_stored(split, columns, leaves, diverted);
    paths[split.to - root] = {listed, count};
    listed += count;
  }
}

}  // namespace adaboost_cpp
