#include "boost/tree_arrays.hpp"

#include <algorithm>
#include <limits>

#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

std::int32_t narrow(std::size_t count) {
  require(count <= std::size_t{std::numeric_limits<std::int32_t>::max()},
          "The model would have more than 2^31 entries. Lower n_estimators or max_depth.");
  return static_cast<std::int32_t>(count);
}

void write_class_shares(const LabelledTree& tree, std::size_t leaf, Trees& trees) {
  const auto write = [&](std::size_t label, double share) {
    trees.class_index.push_back(narrow(label));
    trees.class_share.push_back(share);
  };
  if (!tree.shares.empty()) {
    if (tree.shares[leaf] < 1) write(0, 1 - tree.shares[leaf]);
    if (tree.shares[leaf] > 0) write(1, tree.shares[leaf]);
    return;
  }
  const NodeStatistics& stats = tree.nodes[leaf].stats;
  const double weight = std::max(stats.weight(), 1e-300);
  for (const Sum& sum : stats.weights()) write(sum.channel, sum.weight() / weight);
}

}  // namespace

// Depth first and left first, as scikit-learn numbers its nodes.
void write_tree(const LabelledTree& tree, const History& kind, bool cover, Trees& trees) {
  constexpr std::size_t no_parent = ~std::size_t{0};
  const std::size_t root = trees.feature.size(), width = kind.value_width();
  const std::vector<Node>& nodes = tree.nodes;
  if (cover && trees.cover.size() < root) trees.cover = trees.weight;
  const std::size_t first = nodes[0].left;
  const auto whole = static_cast<double>(first ? nodes[first].cover + nodes[first + 1].cover : 1);

  std::vector<std::pair<std::size_t, std::size_t>> stack{{0, no_parent}};
  while (!stack.empty()) {
    const auto [index, right_of] = stack.back();
    stack.pop_back();
    const Node& node = nodes[index];
    const std::size_t place = trees.feature.size();
    if (right_of != no_parent) trees.right[right_of] = narrow(place - root);
    trees.feature.push_back(node.left ? narrow(node.split.feature) : -1);
    trees.threshold.push_back(node.split.threshold);
    trees.missing_left.push_back(node.split.missing_left);
    trees.left.push_back(node.left ? narrow(place + 1 - root) : -1);
    trees.right.push_back(-1);
    const double* value = tree.values.data() + index * width;
    trees.value.insert(trees.value.end(), value, value + width);
    trees.categories.insert(trees.categories.end(), node.split.categories.begin(),
                            node.split.categories.end());
    trees.category_start.push_back(narrow(trees.categories.size()));

    trees.gain.push_back(node.gain * tree.gain_unit);
    trees.weight.push_back(index == 0 ? 1 : node.stats.weight());
    trees.rows.push_back(narrow(node.stats.rows));
    if (cover) trees.cover.push_back(index == 0 ? 1 : static_cast<double>(node.cover) / whole);
    if (!tree.deviations.empty()) trees.deviation.push_back(tree.deviations[index]);
    if (node.left) {
      stack.emplace_back(node.left + 1, place);
      stack.emplace_back(node.left, no_parent);
    } else if (kind.has_votes()) {
      write_class_shares(tree, index, trees);
    }
    trees.class_start.push_back(narrow(trees.class_index.size()));
  }
  trees.tree_start.push_back(narrow(trees.feature.size()));
}

void read_tree(const Trees& trees, std::size_t index, std::size_t width, LabelledTree& tree) {
  const auto root = static_cast<std::size_t>(trees.tree_start[index]);
  std::vector<std::size_t> places{root};
  tree.nodes.clear();
  tree.values.clear();
  for (std::size_t next = 0; next < places.size(); ++next) {
    const std::size_t place = places[next];
    const double* value = trees.value.data() + place * width;
    tree.values.insert(tree.values.end(), value, value + width);
    Node& node = tree.nodes.emplace_back();
    if (trees.feature[place] < 0) continue;
    const std::int32_t* categories = trees.categories.data();
    node.split = {
        static_cast<std::size_t>(trees.feature[place]),
        trees.threshold[place],
        trees.missing_left[place] != 0,
        {categories + trees.category_start[place], categories + trees.category_start[place + 1]}};
    node.left = places.size();
    places.push_back(root + static_cast<std::size_t>(trees.left[place]));
    places.push_back(root + static_cast<std::size_t>(trees.right[place]));
  }
}

}  // namespace adaboost_cpp
