// The members of Grower that decide which node is split next.
#include "tree/grower.hpp"

#include "tree/pruning.hpp"

namespace adaboost_cpp {

void Grower::grow(RowStatistics& statistics, std::size_t number, Random random, RowPartition& rows,
                  std::vector<Node>& nodes) {
  rows.reset(statistics.rows(), threads_);
  const NodeStatistics& totals = statistics.start_tree();
  nodes.assign(1, {totals});
  nodes[0].cover = nodes[0].own_cover =
      rows.size(0) == binned_.table().rows()
          ? binned_.sample_weight()
          : binned_.sample_weight(rows.size(0), [&] { return rows.rows(0); });
  Growth tree{statistics, rows, nodes, number, true};
  if (!may_split(nodes[0]) || !statistics.is_impure(nodes[0].stats, rows, 0)) return;

  auto* const carried = dynamic_cast<ClassWeights*>(&statistics);
  Histogram root = carried && finder_.needs_histogram(nodes[0].stats) ? histograms_.root(*carried)
                                                                      : histogram_for(tree, 0);
  if (reducer_.distributed()) nodes[0].stats = totals;
  finder_.start_tree(statistics, nodes[0].stats.weight(), {carried, root}, {random.bits(), 0},
                     number);
  search(tree, 0, std::move(root));
  expand(tree);
  if (!subtree_roots_.empty()) grow_subtrees(tree, random);
  if (options_.leaf_price > 0) keep_only(tree, splits_worth(options_.leaf_price, nodes));
}

bool Grower::may_split(const Node& node) const {
  return (options_.max_depth == 0 || node.depth < options_.max_depth) &&
         node.stats.rows >= std::max(2 * options_.min_samples_leaf, options_.min_samples_split) &&
         node.stats.weight() > 1e-280;
}

Histogram Grower::histogram_for(Growth& tree, std::size_t node) {
  if (!finder_.needs_histogram(tree.nodes[node].stats)) return {};
  return histograms_.build(tree.statistics, tree.nodes[node].stats, tree.rows.rows(node));
}

void Grower::search(Growth& tree, std::size_t index, Histogram histogram) {
  Node& node = tree.nodes[index];
  const bool last_level = node.depth + 1 == options_.max_depth;
  std::optional<FoundSplit> found =
      finder_.find(node, tree.rows.rows(index), histogram, last_level);
  if (found && tree.statistics.is_too_coarse(node.stats, found->left, found->gain)) {
    histograms_.release(histogram);
    node.stats = tree.statistics.requantize(tree.rows, index);
    return search(tree, index, histogram_for(tree, index));
  }
  const double unit = node.stats.weight() * node.stats.response_scale * node.stats.response_scale;
  // The textbook's grid starts with a threshold below every value, and that wins a tie.
  const bool needs_gain =
      options_.needs_gain || (last_level && options_.splitter == Splitter::grid);
  if (found && ((needs_gain && found->gain == 0) ||
                (found->gain + found->tolerance) * unit < options_.min_gain))
    found.reset();
  if (!found || last_level || histograms_.crowded()) histograms_.release(histogram);
  if (!found) return;
  const double gain = found->gain * unit, tolerance = found->tolerance * unit;
  if (pending_.size() <= index) pending_.resize(2 * index + 1);
  pending_[index] = {std::move(found), std::move(histogram), gain, tolerance};
}

void Grower::expand(Growth& tree) {
  arrivals_.clear();
  parents_.clear();
  enqueue(tree, 0);
  while (!queue_.empty() && !has_all_leaves()) {
    const std::size_t node = next_pending();
    parents_.push_back(node);
    if (!tree.nodes[node].left) {
      choose_batch(tree, node);
      divide_batch(tree);
    }
    enqueue(tree, tree.nodes[node].left);
    enqueue(tree, tree.nodes[node].left + 1);
    if (node % 16 == 15 || tree.rows.size(node) > 10'000) threads_.poll();
  }
  queue_.clear();
  for (std::size_t node = 0; node < std::min(pending_.size(), tree.nodes.size()); ++node) {
    histograms_.release(pending_[node].histogram);
    pending_[node].found.reset();
  }
  keep_only(tree, parents_);
}

void Grower::enqueue(const Growth& tree, std::size_t node) {
  if (node >= pending_.size() || !pending_[node].found) return;
  // Where order cannot change the tree, small nodes go first: few histograms then have to wait.
  const Node& own = tree.nodes[node];
  const auto convenience = static_cast<double>(reducer_.distributed() ? own.depth : own.stats.rows);
  queue_.emplace(options_.max_leaf_nodes ? -pending_[node].gain : convenience, arrivals_.size());
  arrivals_.push_back(node);
}

// Of the splits that tie for the best gain, the one that has waited longest.
std::size_t Grower::next_pending() {
  auto chosen = queue_.begin();
  if (options_.max_leaf_nodes) {
    const double limit = chosen->first + pending_[arrivals_[chosen->second]].tolerance;
    for (auto other = chosen; other != queue_.end() && other->first <= limit;
         other = queue_.upper_bound({other->first, arrivals_.size()}))
      if (other->second < chosen->second) chosen = other;
  }
  return arrivals_[queue_.extract(chosen).value().second];
}

void Grower::choose_batch(const Growth& tree, std::size_t first) {
  batch_.assign(1, {first});
  if (!reducer_.distributed()) return;
  // Some of the splits that remain will be of nodes that do not exist yet.
  std::size_t room = options_.max_leaf_nodes
                         ? (options_.max_leaf_nodes - parents_.size() - 1) * 3 / 4
                         : histograms_.most_at_once(tree.nodes[first].stats);
  // Go through the queue as `expand` will, as far as the nodes are known.
  std::set<std::pair<double, std::size_t>> open;
  for (const auto& [priority, arrival] : queue_) open.emplace(priority, arrivals_[arrival]);
  for (; !open.empty() && room > 0; --room) {
    const std::size_t node = open.extract(open.begin()).value().second;
    const std::size_t left = tree.nodes[node].left;
    if (!left) batch_.push_back({node});
    for (const std::size_t child : {left, left + 1})
      if (left && options_.max_leaf_nodes && child < pending_.size() && pending_[child].found)
        open.emplace(-pending_[child].gain, child);
  }
}

void Grower::keep_only(Growth& tree, std::span<const std::size_t> parents) {
  if (parents.size() == tree.nodes.size() / 2) return;
  keep_splits(parents, tree.nodes);
  route(tree.nodes, tree.statistics.rows(), tree.rows, false);
  if (tree.nodes[0].stats.kind == Channels::gradients) return;  // Only class weights need counts.
  children_.clear();
  for (std::size_t node = 0; node < tree.nodes.size(); ++node)
    if (!tree.nodes[node].left) children_.push_back(node);
  tree.rows.queue_global_counts(binned_.table().examples(), children_);
  reducer_.exchange();
}

}  // namespace adaboost_cpp
