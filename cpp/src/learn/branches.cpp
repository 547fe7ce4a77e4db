// The members of Grower that finish a tree's small nodes. Those are too small to share out one by
// one, so each is grown to its leaves by one thread, and the branches are then grafted on.
#include <algorithm>

#include "learn/grower.hpp"

namespace adaboost_cpp {

struct Grower::Hand {
  Hand(const Binned& binned, const Options& options) : grower(binned, options, threads) {}

  Threads threads{1};
  Grower grower;
};

Grower::Grower(const Binned& binned, const Options& options, Threads& threads)
    : binned_(binned),
      options_(options),
      threads_(threads),
      peers_(binned.table().examples().peers),
      histograms_(binned, threads),
      finder_(binned, options, threads),
      marker_(binned),
      hands_(threads.count()) {}

Grower::~Grower() = default;

bool Grower::is_branch(const Growth& tree, const Node& node) const {
  const bool deep = options_.max_depth == 0 || node.depth + 3 <= std::size_t(options_.max_depth);
  return tree.is_trunk && !peers_ && deep && options_.max_leaf_nodes == 0 &&
         node.tally.rows <= std::min<std::size_t>(tree.nodes[0].tally.rows / 8, 2048);
}

void Grower::grow_branches(Growth& tree, Random random) {
  if (branches_.size() < stems_.size()) branches_.resize(stems_.size());
  std::size_t rows = 0;
  for (std::size_t k = 0; k < stems_.size(); ++k) {
    branches_[k].rows.branch_from(tree.rows, stems_[k]);
    branches_[k].nodes.assign(1, tree.nodes[stems_[k]]);
    rows += tree.rows.size(stems_[k]);
  }
  const std::uint64_t seed = random.bits();
  threads_.run(stems_.size(), rows * 200, [&](std::size_t k, std::size_t thread) {
    if (!hands_[thread]) hands_[thread] = std::make_unique<Hand>(binned_, options_);
    Grower& grower = hands_[thread]->grower;
    Growth branch{tree.statistics, branches_[k].rows, branches_[k].nodes, false};
    grower.finder_.start_tree(tree.statistics, tree.nodes[0].tally.weight(), {}, {seed, k});
    grower.search(branch, 0, grower.histogram_for(branch, 0));
    grower.expand(branch);
    branch.rows.list_leaves();
  });
  for (std::size_t k = 0; k < stems_.size(); ++k) {
    std::vector<Node>& nodes = branches_[k].nodes;
    const std::size_t shift = tree.nodes.size() - 1;
    for (Node& node : nodes) node.left += node.left ? shift : 0;
    tree.nodes[stems_[k]] = std::move(nodes[0]);
    tree.nodes.insert(tree.nodes.end(), std::move_iterator(nodes.begin() + 1),
                      std::move_iterator(nodes.end()));
    tree.rows.graft(branches_[k].rows);
  }
  stems_.clear();
}

}  // namespace adaboost_cpp
