#include "predict/engines/plain_traversal.hpp"

#include "model/splits.hpp"
#include "predict/blocks.hpp"

namespace adaboost_cpp {

PlainTraversal::PlainTraversal(const Trees& trees, std::size_t first, std::size_t last)
    : trees_(trees), offset_(trees.tree_start[first]) {
  nodes_.resize(static_cast<std::size_t>(trees.tree_start[last] - offset_));
  for (std::size_t tree = first; tree < last; ++tree) {
    const std::int32_t root = trees.tree_start[tree];
    const auto link = [&](std::int32_t child) {
      return trees.feature[root + child] < 0 ? ~(root + child) : root + child;
    };
    for (std::int32_t node = root; node < trees.tree_start[tree + 1]; ++node) {
      if (trees.feature[node] < 0) continue;
      const std::int32_t left = link(trees.left[node]);
      const std::int32_t right = link(trees.right[node]);
      nodes_[node - offset_] = {trees.threshold[node],
                                trees.feature[node],
                                {right, left, trees.missing_left[node] ? left : right}};
    }
  }
}

// All walks take one step before any takes the next, so that their cache misses overlap.
template <class RootOf, class RowOf>
void PlainTraversal::walk(const Reader& reader, bool numeric, std::size_t count, RootOf root_of,
                          RowOf row_of, std::int32_t* leaves) const {
  const Node* nodes = nodes_.data();
  const std::int32_t offset = offset_;
  const auto run = [=, this](auto next_of) {
    struct Walking {
      std::int32_t node;
      std::uint32_t index;
    } walking[block_rows];
    std::size_t active = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      walking[active] = {leaves[i] = root_of(i), i};
      active += trees_.feature[leaves[i]] >= 0;
    }
    while (active > 0) {
      // Finished walks are dropped in a second loop, so that no load waits for a store's address.
      for (std::size_t k = 0; k < active; ++k)
        walking[k].node = next_of(walking[k].node, row_of(walking[k].index));
      std::size_t still = 0;
      for (std::size_t k = 0; k < active; ++k) {
        const Walking own = walking[k];
        leaves[own.index] = ~own.node;
        walking[still] = own;
        still += own.node >= 0;
      }
      active = still;
    }
  };
  reader.with_cells([&](auto cell) {
    const auto by_threshold = [=](std::int32_t node, std::size_t row) {
      const Node& split = nodes[node - offset];
      return split.after(cell(row, static_cast<std::size_t>(split.feature)));
    };
    if (numeric) return run(by_threshold);
    run([&](std::int32_t node, std::size_t row) {
      const Node& split = nodes[node - offset];
      const double value = cell(row, static_cast<std::size_t>(split.feature));
      if (!is_categorical(trees_, node))
        return split.after(encoded(trees_, encoding_of(trees_, node), value));
      return split.next[is_among(categories_of(trees_, node), value)];
    });
  });
}

void PlainTraversal::find_leaves(const Reader& reader, std::size_t tree, std::size_t begin,
                                 std::size_t count, std::int32_t* leaves) const {
  const std::int32_t root = trees_.tree_start[tree];
  const bool numeric = !has_categories(trees_, tree) && trees_.encoding.empty();
  if (numeric && count_nodes(trees_, tree) == 3) {
    // Validation takes one stump at a time, and a single step needs no list of walks.
    return reader.with_cells([=, stump = nodes_[root - offset_]](auto cell) {
      const auto feature = static_cast<std::size_t>(stump.feature);
      for (std::size_t i = 0; i < count; ++i) leaves[i] = ~stump.after(cell(begin + i, feature));
    });
  }
  each_block(count, [&](std::size_t first, std::size_t size) {
    walk(
        reader, numeric, size, [root](std::size_t) { return root; },
        [row = begin + first](std::size_t i) { return row + i; }, leaves + first);
  });
}

void PlainTraversal::find_row_leaves(const Reader& reader, std::span<const std::size_t> trees,
                                     std::size_t row, std::int32_t* leaves) const {
  walk(
      reader, trees_.categories.empty() && trees_.encoding.empty(), trees.size(),
      [&](std::size_t i) { return trees_.tree_start[trees[i]]; },
      [row](std::size_t) { return row; }, leaves);
}

}  // namespace adaboost_cpp
