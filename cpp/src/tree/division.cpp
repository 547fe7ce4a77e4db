// The members of Grower that make splits: they divide the rows, and hand histograms down.
#include "tree/constraints.hpp"
#include "tree/grower.hpp"

namespace adaboost_cpp {
namespace {

NodeStatistics child_stats(const NodeStatistics& parent, const std::vector<Fixed>& left,
                           bool is_left) {
  NodeStatistics child = parent;
  child.finest = false;
  for (std::size_t k = 0; k < left.size(); ++k)
    child.sums[k].fixed = is_left ? left[k] : parent.sums[k].fixed - left[k];
  if (child.kind == Channels::classes)
    std::erase_if(child.sums, [](const Sum& sum) { return sum.fixed == 0; });
  return child;
}

}  // namespace

void Grower::divide_batch(Growth& tree) {
  children_.clear();
  for (const Division& division : batch_) make_children(tree, division.node);
  tree.rows.queue_global_counts(binned_.table().examples(), children_);
  for (const std::size_t child : children_) reducer_.add({&tree.nodes[child].cover, 1});
  if ((postponed_ = can_postpone(tree))) return;
  tree.statistics.queue_purity(tree.rows, children_);
  for (Division& division : batch_) inherit_histogram(tree, division);
  reducer_.exchange();
  histograms_.finish_divisions();
  for (Division& division : batch_) search_children(tree, division);
}

// The batch must be all that is left of the tree, and no split may be taken back afterwards.
bool Grower::can_postpone(const Growth& tree) const {
  return reducer_.distributed() && tree.nodes[0].stats.kind == Channels::gradients &&
         options_.max_leaf_nodes == 0 && options_.leaf_price == 0 &&
         tree.nodes[children_[0]].depth == options_.max_depth &&
         std::ranges::all_of(arrivals_, [&](std::size_t node) { return tree.nodes[node].left; });
}

bool Grower::finish_last_level(RowStatistics& statistics, RowPartition& rows,
                               std::vector<Node>& nodes, std::span<double> values) {
  if (!std::exchange(postponed_, false)) return false;
  for (const std::size_t child : children_) nodes[child].stats.rows = rows.global_size(child);
  bool moved = false;
  for (Division& division : batch_) {
    if (!place_missing_values(statistics, rows, nodes, division)) continue;
    const std::size_t left = nodes[division.node].left;
    std::swap(values[left], values[left + 1]);
    moved = true;
  }
  return moved;
}

void Grower::make_children(Growth& tree, std::size_t index) {
  const PendingSplit& pending = pending_[index];
  const std::size_t left = divide_rows(tree.rows, index, pending.found->split);
  tree.nodes.resize(left + 2);
  Node& parent = tree.nodes[index];
  parent.left = left;
  parent.split = std::move(pending_[index].found->split);
  parent.gain = pending.gain;
  cover_children(tree.nodes, tree.rows, index);
  for (const std::size_t child : {left, left + 1}) {
    Node& own = tree.nodes[child];
    own.depth = parent.depth + 1;
    own.stats = child_stats(parent.stats, pending.found->left, child == left);
    // Until the exchange, a shard knows only that a child has fewer rows than its parent.
    if (!reducer_.distributed()) own.stats.rows = tree.rows.size(child);
    children_.push_back(child);
  }
  limit_children(options_, parent, &tree.nodes[left]);
}

void Grower::inherit_histogram(Growth& tree, Division& division) {
  PendingSplit& pending = pending_[division.node];
  const Node& parent = tree.nodes[division.node];
  std::array<Histograms::Child, 2> children{};
  for (std::size_t side = 0; side < 2 && !pending.histogram.empty() && !has_all_leaves(); ++side) {
    const Node& child = tree.nodes[parent.left + side];
    if (may_split(child) && !starts_subtree(tree, child) && finder_.needs_histogram(child.stats) &&
        (reducer_.distributed() ||
         (!tree.statistics.is_too_coarse(child.stats) &&
          tree.statistics.is_impure(child.stats, tree.rows, parent.left + side))))
      children[side].stats = &child.stats;
  }
  if (!children[0].stats && !children[1].stats) return histograms_.release(pending.histogram);
  for (std::size_t side = 0; side < 2; ++side)
    children[side].rows = tree.rows.rows(parent.left + side);
  division.histograms = histograms_.divide(tree.statistics, parent.stats, pending.found->left,
                                           pending.histogram, children);
}

// A missing value that the node never saw goes where a usual value would: with most of the caller's
// weight. Boosting's own weights would send it with the hardest rows. Returns whether the children
// changed places.
bool Grower::place_missing_values(RowStatistics& statistics, RowPartition& rows,
                                  std::vector<Node>& nodes, Division& division) {
  Node& parent = nodes[division.node];
  Split& split = parent.split;
  if (split.saw_missing) return false;
  const double excess = left_excess(&nodes[parent.left]);
  if (split.categories.empty()) split.missing_left = excess >= 0;
  if (split.categories.empty() || excess <= 0) return false;
  // What is not in a split's categories goes right.
  split.categories.swap(split.other_categories);
  rows.swap_siblings(parent.left);
  statistics.swap_siblings(parent.left);
  std::swap(nodes[parent.left], nodes[parent.left + 1]);
  std::swap(division.histograms[0], division.histograms[1]);
  return true;
}

void Grower::search_children(Growth& tree, Division& division) {
  place_missing_values(tree.statistics, tree.rows, tree.nodes, division);
  for (std::size_t side = 0; side < 2; ++side) {
    const std::size_t index = tree.nodes[division.node].left + side;
    Node& child = tree.nodes[index];
    Histogram& histogram = division.histograms[side];
    child.stats.rows = tree.rows.global_size(index);
    if (tree.statistics.is_too_coarse(child.stats)) {
      child.stats = tree.statistics.requantize(tree.rows, index);
      histograms_.release(histogram);
    }
    if (has_all_leaves() || !may_split(child) ||
        !tree.statistics.is_impure(child.stats, tree.rows, index))
      histograms_.release(histogram);
    else if (starts_subtree(tree, child))
      subtree_roots_.push_back(index);
    else
      search(tree, index, histogram.empty() ? histogram_for(tree, index) : std::move(histogram));
  }
}

void Grower::route(std::vector<Node>& nodes, Rows root, RowPartition& rows, bool cover) {
  rows.reset(root, threads_);
  if (cover) nodes[0].cover = nodes[0].own_cover = binned_.sample_weight();
  for (const std::size_t parent : parents_of(nodes)) {
    divide_rows(rows, parent, nodes[parent].split);
    if (cover) cover_children(nodes, rows, parent);
  }
  if (cover) follow_cover(binned_, nodes);
}

// The larger child has what the smaller one leaves, which spares listing its rows.
void Grower::cover_children(std::vector<Node>& nodes, RowPartition& rows,
                            std::size_t parent) const {
  const std::size_t left = nodes[parent].left;
  const std::size_t smaller = left + (rows.size(left + 1) < rows.size(left));
  const Fixed cover = binned_.sample_weight(rows.size(smaller), [&] { return rows.rows(smaller); });
  for (const std::size_t child : {left, left + 1})
    nodes[child].cover = nodes[child].own_cover =
        child == smaller ? cover : nodes[parent].own_cover - cover;
}

std::size_t Grower::divide_rows(RowPartition& rows, std::size_t node, const Split& split) {
  return rows.divide(node, [&](Rows own, std::uint64_t* mask, std::size_t thread) {
    markers_[thread].mark(split, own, mask);
  });
}

}  // namespace adaboost_cpp
