#include "tree/grower.hpp"

#include <algorithm>

namespace adaboost_cpp {
namespace {

NodeStatistics child_stats(const NodeStatistics& parent, const std::vector<Fixed>& left,
                           bool is_left, std::size_t rows) {
  NodeStatistics child = parent;
  child.rows = rows;
  child.finest = false;
  for (std::size_t k = 0; k < left.size(); ++k)
    child.sums[k].fixed = is_left ? left[k] : parent.sums[k].fixed - left[k];
  if (child.kind == Channels::classes)
    std::erase_if(child.sums, [](const Sum& sum) { return sum.fixed == 0; });
  return child;
}

// How much more of the caller's weight the left child has than the right; 0 for a tie.
double left_excess(const Node* children) {
  const auto excess = static_cast<double>(children[0].cover - children[1].cover);
  const auto both = static_cast<double>(children[0].cover + children[1].cover);
  return std::abs(excess) > weight_tolerance * both ? excess : 0;
}

}  // namespace

void Grower::grow(RowStatistics& statistics, Random random, RowPartition& rows,
                  std::vector<Node>& nodes) {
  rows.reset(statistics.rows());
  nodes.assign(1, {statistics.start_tree()});
  nodes[0].cover = nodes[0].own_cover =
      rows.size(0) == binned_.table().rows()
          ? binned_.first_weight()
          : binned_.first_weight(rows.size(0), [&] { return rows.rows(0); });
  Growth tree{statistics, rows, nodes, true};
  if (!may_split(nodes[0], 1) || !statistics.is_impure(nodes[0].stats, rows, 0)) return;
  carried_ = dynamic_cast<ClassWeights*>(&statistics);
  if (reducer_)
    carried_->on_multiply([this] {
      all_reduced_.queue(histograms_.root(*carried_), binned_.layout().cells, *reducer_);
    });
  Histogram root = carried_ && finder_.needs_histogram(nodes[0].stats) ? histograms_.root(*carried_)
                                                                       : histogram_for(tree, 0);
  finder_.start_tree(statistics, nodes[0].stats.weight(), {carried_, root}, {random.bits(), 0});
  search(tree, 0, std::move(root));
  expand(tree);
  if (!subtree_roots_.empty()) grow_subtrees(tree, random);
}

void Grower::expand(Growth& tree) {
  while (!queue_.empty()) {
    const std::size_t node = next_pending();
    if (may_split(tree.nodes[node], tree.nodes.size() / 2 + 1)) divide(tree, node);
    histograms_.release(pending_[node].histogram);
    if (node % 16 == 15 || tree.rows.size(node) > 10'000) threads_.poll();
  }
}

Histogram Grower::histogram_for(Growth& tree, std::size_t node) {
  if (!finder_.needs_histogram(tree.nodes[node].stats)) return {};
  return histograms_.build(tree.statistics, tree.nodes[node].stats, tree.rows.rows(node));
}

void Grower::route(std::vector<Node>& nodes, Rows root, RowPartition& rows, bool cover) {
  std::vector<std::size_t> parents(nodes.size() / 2);
  for (std::size_t node = 0; node < nodes.size(); ++node)
    if (nodes[node].left) parents[nodes[node].left / 2] = node;
  rows.reset(root);
  nodes[0].cover = nodes[0].own_cover = binned_.first_weight();
  for (const std::size_t parent : parents) {
    Split& split = nodes[parent].split;
    const std::size_t left = divide_rows(rows, parent, split);
    if (!cover) continue;
    cover_children(nodes, rows, parent);
    if (split.categories.empty() &&
        !binned_.features()[*binned_.slot_of(split.feature)].has_missing)
      split.missing_left = left_excess(&nodes[left]) >= 0;
  }
}

// The larger child has what the smaller one leaves, which spares listing its rows.
void Grower::cover_children(std::vector<Node>& nodes, RowPartition& rows,
                            std::size_t parent) const {
  const std::size_t left = nodes[parent].left;
  const std::size_t smaller = left + (rows.size(left + 1) < rows.size(left));
  const Fixed cover = binned_.first_weight(rows.size(smaller), [&] { return rows.rows(smaller); });
  for (const std::size_t child : {left, left + 1})
    nodes[child].cover = nodes[child].own_cover =
        child == smaller ? cover : nodes[parent].own_cover - cover;
}

std::size_t Grower::divide_rows(RowPartition& rows, std::size_t node, const Split& split) {
  return rows.divide(node, [&](Rows own, std::uint64_t* mask) { marker_.mark(split, own, mask); });
}

bool Grower::may_split(const Node& node, std::size_t leaves) const {
  return (options_.max_depth == 0 || node.depth < std::size_t(options_.max_depth)) &&
         (options_.max_leaf_nodes == 0 || leaves < std::size_t(options_.max_leaf_nodes)) &&
         node.stats.rows >= 2 * std::size_t(options_.min_samples_leaf) &&
         node.stats.rows >= std::size_t(options_.min_samples_split) && node.stats.weight() > 1e-280;
}

void Grower::search(Growth& tree, std::size_t index, Histogram histogram) {
  Node& node = tree.nodes[index];
  const bool last_level = node.depth + 1 == std::size_t(options_.max_depth);
  std::optional<FoundSplit> found =
      finder_.find(node.stats, tree.rows.rows(index), whole(index, histogram), last_level);
  if (found && tree.statistics.is_too_coarse(node.stats, found->left, found->gain)) {
    histograms_.release(histogram);
    node.stats = tree.statistics.requantize(tree.rows, index);
    return search(tree, index, histogram_for(tree, index));
  }
  // The textbook's grid starts with a threshold below every value, and that wins a tie.
  if (found && last_level && options_.splitter == Splitter::grid && found->gain == 0) found.reset();
  if (!found || last_level || histograms_.crowded()) histograms_.release(histogram);
  if (!found) return;
  const double unit = node.stats.weight() * node.stats.response_scale * node.stats.response_scale;
  const double gain = found->gain * unit, tolerance = found->tolerance * unit;
  if (pending_.size() <= index) pending_.resize(2 * index + 1);
  pending_[index] = {std::move(*found), std::move(histogram), gain, tolerance};
  // Where order cannot change the tree, small nodes go first: few histograms then have to wait.
  const bool best_first = options_.max_leaf_nodes > 0;
  queue_.emplace(best_first ? -gain : static_cast<double>(node.stats.rows), index);
}

// Of the pending splits that tie for the best gain, the oldest.
std::size_t Grower::next_pending() {
  auto chosen = queue_.begin();
  if (options_.max_leaf_nodes > 0) {
    const double limit = chosen->first + pending_[chosen->second].tolerance;
    for (auto other = chosen; other != queue_.end() && other->first <= limit;
         other = queue_.upper_bound({other->first, pending_.size()}))
      if (other->second < chosen->second) chosen = other;
  }
  return queue_.extract(chosen).value().second;
}

void Grower::divide(Growth& tree, std::size_t index) {
  RowStatistics& statistics = tree.statistics;
  PendingSplit& pending = pending_[index];
  const std::size_t left = divide_rows(tree.rows, index, pending.found.split);
  tree.nodes.resize(left + 2);
  Node& parent = tree.nodes[index];
  parent.left = left;
  parent.split = std::move(pending.found.split);
  parent.gain = pending.gain;

  cover_children(tree.nodes, tree.rows, index);
  std::array<std::size_t, 2> sizes = count_children(tree, left);
  // A missing value that the node never saw goes where a usual value would: with most of the
  // caller's weight. Boosting's own weights would send it with the hardest rows.
  if (Split& split = parent.split; !split.saw_missing && split.categories.empty()) {
    split.missing_left = left_excess(&tree.nodes[left]) >= 0;
  } else if (!split.saw_missing && left_excess(&tree.nodes[left]) > 0) {
    swap_sides(split, parent.stats, pending.found.left);
    tree.rows.swap_children();
    std::swap(tree.nodes[left], tree.nodes[left + 1]);
    std::swap(sizes[0], sizes[1]);
  }

  std::array<Histograms::Child, 2> inheriting{};
  std::array<bool, 2> searched{};
  for (std::size_t side = 0; side < 2; ++side) {
    Node& child = tree.nodes[left + side];
    child.depth = parent.depth + 1;
    child.stats = child_stats(parent.stats, pending.found.left, side == 0, sizes[side]);
    const bool measured = statistics.is_too_coarse(child.stats);
    if (measured) child.stats = statistics.requantize(tree.rows, left + side);
    searched[side] =
        may_split(child, left / 2 + 2) && statistics.is_impure(child.stats, tree.rows, left + side);
    if (searched[side] && starts_subtree(tree, child)) {
      subtree_roots_.push_back(left + side);
      searched[side] = false;
    }
    if (searched[side] && !measured && !pending.histogram.empty() &&
        finder_.needs_histogram(child.stats))
      inheriting[side].stats = &child.stats;
  }
  std::array<Histogram, 2> histograms;
  if (inheriting[0].stats || inheriting[1].stats) {
    for (std::size_t side = 0; side < 2; ++side)
      inheriting[side].rows = tree.rows.rows(left + side);
    histograms = histograms_.divide(statistics, parent.stats, pending.histogram, inheriting);
  }
  for (std::size_t side = 0; side < 2; ++side) {
    if (!searched[side]) continue;
    search(tree, left + side,
           inheriting[side].stats ? std::move(histograms[side]) : histogram_for(tree, left + side));
  }
}

std::array<std::size_t, 2> Grower::count_children(Growth& tree, std::size_t left) {
  if (!reducer_) return {tree.rows.size(left), tree.rows.size(left + 1)};
  tree.rows.queue_global_counts(binned_.table().examples(), std::array{left, left + 1});
  for (const std::size_t child : {left, left + 1}) reducer_->add({&tree.nodes[child].cover, 1});
  reducer_->exchange();
  return {tree.rows.global_counts().rows(left), tree.rows.global_counts().rows(left + 1)};
}

const Histogram& Grower::whole(std::size_t node, const Histogram& own) {
  if (!reducer_) return own;
  if (node > 0 || !carried_->root_is_reduced()) {
    all_reduced_.queue(own, binned_.layout().cells, *reducer_);
    reducer_->exchange();
  }
  return all_reduced_.histogram();
}

}  // namespace adaboost_cpp
