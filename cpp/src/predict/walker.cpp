#include "predict/walker.hpp"

#include <algorithm>

namespace adaboost_cpp {

Walker::Walker(const Trees& trees, std::size_t first, std::size_t last)
    : trees_(trees), offset_(trees.tree_start[first]) {
  steps_.resize(static_cast<std::size_t>(trees.tree_start[last] - offset_));
  for (std::size_t tree = first; tree < last; ++tree) {
    const std::int32_t root = trees.tree_start[tree];
    const auto link = [&](std::int32_t child) {
      return trees.feature[root + child] < 0 ? ~(root + child) : root + child;
    };
    for (std::int32_t node = root; node < trees.tree_start[tree + 1]; ++node) {
      if (trees.feature[node] < 0) continue;
      const std::int32_t left = link(trees.left[node]);
      const std::int32_t right = link(trees.right[node]);
      steps_[node - offset_] = {trees.threshold[node],
                                trees.feature[node],
                                {right, left, trees.missing_left[node] ? left : right}};
    }
  }
}

// All rows take one step before any takes the next, so that their cache misses overlap.
void Walker::find_leaves(const Reader& reader, std::size_t tree, std::size_t begin,
                         std::size_t count, std::int32_t* leaves) const {
  const std::int32_t root = trees_.tree_start[tree];
  std::fill_n(leaves, count, root);
  if (trees_.feature[root] < 0) return;
  const Step* steps = steps_.data();
  const std::int32_t offset = offset_;
  const auto walk = [=](auto next_of) {
    struct Walking {
      std::int32_t node;
      std::uint32_t row;
    } walking[block_rows];
    for (std::uint32_t i = 0; i < count; ++i) walking[i] = {root, i};
    for (std::size_t active = count; active > 0;) {
      // Stepping and sorting out are kept apart: no load then waits for a store's address.
      for (std::size_t k = 0; k < active; ++k)
        walking[k].node = next_of(walking[k].node, begin + walking[k].row);
      std::size_t still = 0;
      for (std::size_t k = 0; k < active; ++k) {
        const Walking own = walking[k];
        leaves[own.row] = ~own.node;
        walking[still] = own;
        still += own.node >= 0;
      }
      active = still;
    }
  };
  reader.with_cells([&](auto cell) {
    const auto by_threshold = [=](std::int32_t node, std::size_t row) {
      const Step& step = steps[node - offset];
      const double value = cell(row, static_cast<std::size_t>(step.feature));
      return step.next[std::size_t{!(value > step.threshold)} + std::size_t{value != value}];
    };
    if (trees_.category_start[root] == trees_.category_start[trees_.tree_start[tree + 1]])
      return walk(by_threshold);
    walk([&](std::int32_t node, std::size_t row) {
      const std::int32_t* first = trees_.categories.data() + trees_.category_start[node];
      std::size_t size =
          static_cast<std::size_t>(trees_.category_start[node + 1] - trees_.category_start[node]);
      if (size == 0) return by_threshold(node, row);
      const Step& step = steps[node - offset];
      const double value = cell(row, static_cast<std::size_t>(step.feature));
      for (; size > 1; size -= size / 2) first += first[size / 2] <= value ? size / 2 : 0;
      return step.next[*first == value];
    });
  });
}

}  // namespace adaboost_cpp
