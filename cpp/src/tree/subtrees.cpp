// The members of Grower that finish a tree's small nodes. Those are too small to share out one by
// one, so each is grown to its leaves by one thread, and the subtrees are then attached.
#include <algorithm>

#include "tree/grower.hpp"

namespace adaboost_cpp {

struct Grower::Worker {
  Worker(const Binned& binned, const TreeOptions& options) : grower(binned, options, threads) {}

  Threads threads{1};
  Grower grower;
};

Grower::Grower(const Binned& binned, const TreeOptions& options, Threads& threads)
    : binned_(binned),
      options_(options),
      threads_(threads),
      reducer_(binned.table().examples().reducer),
      histograms_(binned, threads),
      finder_(binned, options, threads),
      workers_(threads.count()) {
  while (markers_.size() < threads.count()) markers_.emplace_back(binned);
}

Grower::~Grower() = default;

bool Grower::starts_subtree(const Growth& tree, const Node& node) const {
  const bool deep = options_.max_depth == 0 || node.depth + 3 <= options_.max_depth;
  return tree.is_whole_tree && !reducer_.distributed() && deep && options_.max_leaf_nodes == 0 &&
         node.stats.rows <= std::min<std::size_t>(tree.nodes[0].stats.rows / 8, 2048);
}

void Grower::grow_subtrees(Growth& tree, Random random) {
  if (subtrees_.size() < subtree_roots_.size()) subtrees_.resize(subtree_roots_.size());
  std::size_t rows = 0;
  for (std::size_t k = 0; k < subtree_roots_.size(); ++k) {
    subtrees_[k].rows.start_subtree(tree.rows, subtree_roots_[k]);
    subtrees_[k].nodes.assign(1, tree.nodes[subtree_roots_[k]]);
    rows += tree.rows.size(subtree_roots_[k]);
  }
  const std::uint64_t seed = random.bits();
  threads_.run(subtree_roots_.size(), rows * 200, [&](std::size_t k, std::size_t thread) {
    if (!workers_[thread]) workers_[thread] = std::make_unique<Worker>(binned_, options_);
    Grower& grower = workers_[thread]->grower;
    Growth subtree{tree.statistics, subtrees_[k].rows, subtrees_[k].nodes, tree.number, false};
    grower.finder_.start_tree(tree.statistics, tree.nodes[0].stats.weight(), {}, {seed, k},
                              tree.number);
    grower.search(subtree, 0, grower.histogram_for(subtree, 0));
    grower.expand(subtree);
    subtree.rows.list_leaves();
  });
  for (std::size_t k = 0; k < subtree_roots_.size(); ++k) {
    std::vector<Node>& nodes = subtrees_[k].nodes;
    const std::size_t shift = tree.nodes.size() - 1;
    for (Node& node : nodes) node.left += node.left ? shift : 0;
    tree.nodes[subtree_roots_[k]] = std::move(nodes[0]);
    tree.nodes.insert(tree.nodes.end(), std::move_iterator(nodes.begin() + 1),
                      std::move_iterator(nodes.end()));
    tree.rows.attach(subtrees_[k].rows);
  }
  subtree_roots_.clear();
}

}  // namespace adaboost_cpp
