#include "predict/turns.hpp"

#include <algorithm>
#include <numeric>

#include "model/splits.hpp"

namespace adaboost_cpp {

Turns::Turns(const Trees& trees, std::span<const std::size_t> deep)
    : trees_(trees), programs_(trees.count()) {
  std::vector<std::int32_t> ends;
  for (const std::size_t tree : deep) {
    const std::int32_t root = trees.tree_start[tree];
    const std::size_t first = turns_.size();
    ends.resize(static_cast<std::size_t>(trees.tree_start[tree + 1] - root));
    for (std::int32_t node = trees.tree_start[tree + 1]; node-- > root;) {
      ends[node - root] = node;
      if (trees.feature[node] < 0) continue;
      const bool left = !SplitTest(trees, node).sends_left(0);
      const std::uint32_t column = column_of_.insert(trees.feature[node], columns_);
      columns_ += column == columns_;
      ends[node - root] = ends[left ? trees.right[node] : trees.left[node]];
      turns_.push_back({column, node, ends[node - root],
                        ends[left ? trees.left[node] : trees.right[node]], left});
    }
    std::reverse(turns_.begin() + static_cast<std::ptrdiff_t>(first), turns_.end());
    programs_[tree] = {ends[0], first, turns_.size()};
  }
}

void Turns::gather(const Reader& reader, std::size_t begin, std::size_t rows, Columns& out) const {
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

std::size_t Turns::turn_stored(Turn turn, const Columns& columns, std::int32_t* leaves,
                               Index* turned) const {
  const Index* row_of = columns.row.data();
  const std::size_t end = columns.starts[turn.column + 1];
  std::size_t count = 0;
  for (std::size_t entry = columns.starts[turn.column] + 1; entry < end; ++entry)
    if (const Index row = row_of[entry]; leaves[row] == turn.from) [[unlikely]] {
      const bool turns = SplitTest(trees_, turn.node).sends_left(columns.value[entry]) == turn.left;
      leaves[row] = turns ? turn.to : turn.from;
      turned[count] = row;
      count += turns;
    }
  return count;
}

std::size_t Turns::turn_listed(Turn turn, const Columns& columns, Index* listed, std::size_t& count,
                               std::int32_t* leaves, Index* turned) const {
  const SplitTest test(trees_, turn.node);
  const Index* entry_of = columns.entry_of[turn.column];
  const double* values = columns.value.data() + columns.starts[turn.column];
  std::size_t stayed = 0, gone = 0;
  for (const Index row : std::span(listed, count)) {
    const bool here = leaves[row] == turn.from;
    const bool turns = test.sends_left(values[entry_of[row]]) == turn.left;
    listed[stayed] = turned[gone] = row;
    stayed += here & !turns;
    gone += here & turns;
  }
  for (const Index row : std::span(turned, gone)) leaves[row] = turn.to;
  count = stayed;
  return gone;
}

void Turns::find_leaves(std::size_t tree, const Columns& columns, std::int32_t* leaves) const {
  // By leaf: the part of the list with the rows that were once bound for it. One turn adds them
  // all.
  struct Path {
    std::size_t begin, count;
  };
  thread_local Buffer<Path> path_storage;
  thread_local std::vector<Index> list_storage;
  std::vector<Index>& list = list_storage;
  const std::int32_t root = trees_.tree_start[tree];
  Path* paths = path_storage.reserve(static_cast<std::size_t>(trees_.tree_start[tree + 1] - root));

  const Program& program = programs_[tree];
  std::size_t listed = columns.rows;
  if (list.size() < listed) list.resize(listed);
  std::iota(list.data(), list.data() + listed, Index{0});
  std::fill_n(leaves, listed, program.leaf);
  paths[program.leaf - root] = {0, listed};
  for (const Turn turn : std::span(turns_).first(program.last_turn).subspan(program.first_turn)) {
    Path& path = paths[turn.from - root];
    if (list.size() <= listed + path.count) list.resize(2 * (listed + path.count));
    Index* turned = list.data() + listed;
    const std::size_t stored = columns.starts[turn.column + 1] - columns.starts[turn.column];
    std::size_t count = 0;
    // The list is read without a branch, and so is quicker even where it is somewhat longer.
    if (columns.entry_of[turn.column] && path.count < 2 * stored)
      count = turn_listed(turn, columns, list.data() + path.begin, path.count, leaves, turned);
    else if (path.count > 0)
      count = turn_stored(turn, columns, leaves, turned);
    paths[turn.to - root] = {listed, count};
    listed += count;
  }
}

}  // namespace adaboost_cpp
