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
      const std::uint32_t column = column_of_.insert(trees.feature[node], uses_.size());
      if (column == uses_.size()) uses_.push_back(0);
      ++uses_[column];
      ends[node - root] = ends[left ? trees.right[node] : trees.left[node]];
      turns_.push_back({column, node, ends[node - root],
                        ends[left ? trees.left[node] : trees.right[node]], left});
    }
    std::reverse(turns_.begin() + static_cast<std::ptrdiff_t>(first), turns_.end());
    programs_[tree] = {ends[0], first, turns_.size()};
  }
}

std::size_t Turns::count(const Reader& reader, std::size_t begin, std::size_t rows,
                         Columns& out) const {
  out.rows = rows;
  out.starts.assign(uses_.size() + 2, 0);
  std::size_t* counts = out.starts.data() + 2;
  reader.each_stored(begin, rows, column_of_,
                     [=](std::size_t, std::size_t column, double) { ++counts[column]; });
  return std::inner_product(uses_.begin(), uses_.end(), counts, std::size_t{0});
}

void Turns::gather(const Reader& reader, std::size_t begin, Columns& out) const {
  std::partial_sum(out.starts.begin(), out.starts.end(), out.starts.begin());
  std::uint32_t* rows = out.row.reserve(out.starts.back());
  double* values = out.value.reserve(out.starts.back());
  std::size_t* ends = out.starts.data() + 1;
  reader.each_stored(begin, out.rows, column_of_,
                     [=](std::size_t row, std::size_t column, double value) {
                       rows[ends[column]] = static_cast<std::uint32_t>(row);
                       values[ends[column]++] = value;
                     });
}

void Turns::find_leaves(std::size_t tree, const Columns& columns, std::int32_t* leaves) const {
  const Program& program = programs_[tree];
  std::fill_n(leaves, columns.rows, program.leaf);
  const std::uint32_t* rows = columns.row.data();
  for (std::size_t k = program.first_turn; k < program.last_turn; ++k) {
    const Turn turn = turns_[k];
    const std::size_t end = columns.starts[turn.column + 1];
    for (std::size_t entry = columns.starts[turn.column]; entry < end; ++entry)
      if (leaves[rows[entry]] == turn.from) [[unlikely]] {
        const bool left = SplitTest(trees_, turn.node).sends_left(columns.value[entry]);
        leaves[rows[entry]] = left == turn.left ? turn.to : turn.from;
      }
  }
}

}  // namespace adaboost_cpp
