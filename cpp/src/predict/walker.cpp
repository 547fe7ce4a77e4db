#include "predict/walker.hpp"

#include <algorithm>
#include <limits>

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
      // A threshold of NaN marks a split on categories.
      const bool numeric = trees.category_start[node] == trees.category_start[node + 1];
      steps_[node - offset_] = {
          numeric ? trees.threshold[node] : std::numeric_limits<double>::quiet_NaN(),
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
  reader.with_cells([&, steps = steps_.data(), offset = offset_](auto cell) {
    const auto next_of = [&](std::int32_t node, std::size_t row) {
      const Step& step = steps[node - offset];
      const double value = cell(row, static_cast<std::size_t>(step.feature));
      if (step.threshold != step.threshold && value == value) [[unlikely]] {
        const std::int32_t* set = trees_.categories.data();
        return step.next[std::binary_search(set + trees_.category_start[node],
                                            set + trees_.category_start[node + 1], value)];
      }
      return step.next[(value <= step.threshold) + 2 * (value != value)];
    };
    std::uint32_t walking[block_rows];
    for (std::uint32_t i = 0; i < count; ++i) walking[i] = i;
    for (std::size_t active = count; active > 0;) {
      std::size_t still = 0;
      for (std::size_t k = 0; k < active; ++k) {
        const std::uint32_t i = walking[k];
        const std::int32_t next = next_of(leaves[i], begin + i);
        leaves[i] = next ^ (next >> 31);
        walking[still] = i;
        still += next >= 0;
      }
      active = still;
    }
  });
}

}  // namespace adaboost_cpp
