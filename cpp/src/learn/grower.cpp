#include "learn/grower.hpp"

#include <algorithm>

namespace adaboost_cpp {
namespace {

Tally child_tally(const Tally& parent, const std::vector<Ticks>& left, bool is_left,
                  std::size_t rows, bool paired) {
  Tally child{{}, rows, parent.counted};
  child.sums.reserve(left.size());
  for (std::size_t k = 0; k < left.size(); ++k) {
    Sum sum = parent.sums[k];
    sum.ticks = is_left ? left[k] : sum.ticks - left[k];
    if (paired || sum.ticks > 0) child.sums.push_back(sum);
  }
  return child;
}

// Gains on targets are in squares of the range that the ticks were made for.
double range_of(const Weights& weights, const Tally& tally) {
  return weights.form() == Form::targets ? tally.sums[0].origin - tally.sums[1].origin : 1;
}

}  // namespace

void Grower::grow(Weights& weights, Random random, NodeRows& rows, std::vector<Node>& nodes) {
  rows.reset(weights.rows());
  nodes.assign(1, {weights.root()});
  Growth tree{weights, rows, nodes, range_of(weights, nodes[0].tally), true};
  if (!may_split(nodes[0], 1) || !is_impure(tree, 0)) return;
  if (peers_)
    weights.on_multiply([this, &weights] {
      pooled_.queue(histograms_.root(weights), binned_.layout().cells, *peers_);
    });
  Histogram root =
      finder_.needs_histogram(nodes[0].tally) ? histograms_.root(weights) : Histogram{};
  finder_.start_tree(weights, nodes[0].tally.weight(), root, {random.bits(), 0});
  search(tree, 0, std::move(root));
  expand(tree);
  if (!stems_.empty()) grow_branches(tree, random);
}

void Grower::expand(Growth& tree) {
  while (!queue_.empty()) {
    const std::size_t node = next_bud(tree);
    if (may_split(tree.nodes[node], tree.nodes.size() / 2 + 1)) divide(tree, node);
    histograms_.release(buds_[node].histogram);
    if (node % 16 == 15 || tree.rows.size(node) > 10'000) threads_.poll();
  }
}

Histogram Grower::histogram_for(Growth& tree, std::size_t node) {
  if (!finder_.needs_histogram(tree.nodes[node].tally)) return {};
  return histograms_.build(tree.weights, tree.nodes[node].tally, tree.rows.rows(node));
}

void Grower::route(const std::vector<Node>& nodes, Rows root, NodeRows& rows) {
  std::vector<std::size_t> parents(nodes.size() / 2);
  for (std::size_t node = 0; node < nodes.size(); ++node)
    if (nodes[node].left) parents[nodes[node].left / 2] = node;
  rows.reset(root);
  for (const std::size_t parent : parents) divide_rows(rows, parent, nodes[parent].split);
}

std::size_t Grower::divide_rows(NodeRows& rows, std::size_t node, const Split& split) {
  return rows.divide(node, [&](Rows own, std::uint64_t* mask) { marker_.mark(split, own, mask); });
}

bool Grower::may_split(const Node& node, std::size_t leaves) const {
  return (options_.max_depth == 0 || node.depth < std::size_t(options_.max_depth)) &&
         (options_.max_leaf_nodes == 0 || leaves < std::size_t(options_.max_leaf_nodes)) &&
         node.tally.rows >= 2 * std::size_t(options_.min_samples_leaf) &&
         node.tally.rows >= std::size_t(options_.min_samples_split) && node.tally.weight() > 1e-280;
}

void Grower::search(Growth& tree, std::size_t index, Histogram histogram) {
  const Node& node = tree.nodes[index];
  std::optional<FoundSplit> found =
      finder_.find(node.tally, tree.rows.rows(index), whole(tree, index, histogram));
  const bool last_level = node.depth + 1 == std::size_t(options_.max_depth);
  // The textbook's grid starts with a threshold below every value, and that wins a tie.
  if (found && last_level && options_.splitter == Splitter::grid &&
      found->gain <= node.tally.tolerance)
    found.reset();
  if (!found || last_level || histograms_.crowded()) histograms_.release(histogram);
  if (!found) return;
  const double range = range_of(tree.weights, node.tally) / tree.range;
  const double gain = std::max(found->gain, 0.0) * node.tally.weight() * range * range;
  if (buds_.size() <= index) buds_.resize(2 * index + 1);
  buds_[index] = {std::move(*found), std::move(histogram), gain};
  // Where order cannot change the tree, small nodes go first: few histograms then have to wait.
  const bool best_first = options_.max_leaf_nodes > 0;
  queue_.emplace(best_first ? -gain : static_cast<double>(node.tally.rows), index);
}

// Of the buds that tie for the best gain, the oldest.
std::size_t Grower::next_bud(const Growth& tree) {
  auto chosen = queue_.begin();
  if (options_.max_leaf_nodes > 0) {
    const Tally& best = tree.nodes[chosen->second].tally;
    const double range = range_of(tree.weights, best) / tree.range;
    const double limit = chosen->first + best.tolerance * best.weight() * range * range;
    for (auto other = chosen; other != queue_.end() && other->first <= limit;
         other = queue_.upper_bound({other->first, tree.nodes.size()}))
      if (other->second < chosen->second) chosen = other;
  }
  return queue_.extract(chosen).value().second;
}

void Grower::divide(Growth& tree, std::size_t index) {
  const Weights& weights = tree.weights;
  Bud& bud = buds_[index];
  const std::size_t left = divide_rows(tree.rows, index, bud.found.split);
  tree.nodes.resize(left + 2);
  Node& parent = tree.nodes[index];
  parent.left = left;
  parent.split = std::move(bud.found.split);
  parent.gain = bud.gain;

  const std::array<std::size_t, 2> sizes = count_children(tree, left);
  std::array<Histograms::Child, 2> heirs{};
  std::array<bool, 2> searched{};
  for (std::size_t side = 0; side < 2; ++side) {
    Node& child = tree.nodes[left + side];
    const auto rows = [&] { return tree.rows.rows(left + side); };
    child.depth = parent.depth + 1;
    child.tally =
        child_tally(parent.tally, bud.found.left, side == 0, sizes[side], weights.paired());
    bool measured = child.tally.coarse();
    if (measured) child.tally = measure(tree, left + side);
    searched[side] = may_split(child, left / 2 + 2) && is_impure(tree, left + side);
    if (searched[side]) measured |= weights.narrow(child.tally, rows());
    if (searched[side] && is_branch(tree, child)) {
      stems_.push_back(left + side);
      searched[side] = false;
    }
    if (searched[side] && !measured && !bud.histogram.empty() &&
        finder_.needs_histogram(child.tally))
      heirs[side].tally = &child.tally;
  }
  std::array<Histogram, 2> histograms;
  if (heirs[0].tally || heirs[1].tally) {
    for (std::size_t side = 0; side < 2; ++side) heirs[side].rows = tree.rows.rows(left + side);
    histograms = histograms_.divide(weights, parent.tally, bud.histogram, heirs);
  }
  for (std::size_t side = 0; side < 2; ++side) {
    if (!searched[side]) continue;
    search(tree, left + side,
           heirs[side].tally ? std::move(histograms[side]) : histogram_for(tree, left + side));
  }
}

std::array<std::size_t, 2> Grower::count_children(Growth& tree, std::size_t left) {
  if (!peers_) return {tree.rows.size(left), tree.rows.size(left + 1)};
  tree.rows.queue_census(binned_.table().examples(), std::array{left, left + 1});
  peers_->exchange();
  return {tree.rows.census().rows(left), tree.rows.census().rows(left + 1)};
}

Tally Grower::measure(Growth& tree, std::size_t node) {
  return peers_ ? tree.weights.measure_everywhere(tree.rows, {&node, 1})[0]
                : tree.weights.measure(tree.rows.rows(node));
}

bool Grower::is_impure(Growth& tree, std::size_t node) {
  return peers_ ? tree.weights.has_several_classes(tree.nodes[node].tally)
                : tree.weights.is_impure(tree.rows.rows(node));
}

const Histogram& Grower::whole(const Growth& tree, std::size_t node, const Histogram& own) {
  if (!peers_) return own;
  if (node > 0 || !tree.weights.root_is_pooled()) {
    pooled_.queue(own, binned_.layout().cells, *peers_);
    peers_->exchange();
  }
  return pooled_.histogram();
}

}  // namespace adaboost_cpp
