// The one tree grower. A stump is the tree that it grows at depth 1.
//
// Each leaf that can be split waits in a queue with its best split. With a limit on the leaves, the
// greatest gain goes first. Otherwise all are split in the end, and the order is one of
// convenience.
//
// On shards, dividing a node costs a round trip, so the nodes that wait are divided together: a
// whole level, or those most likely to be chosen next. A split counts only once the queue reaches
// it, and the others are taken back, so the tree is the one that a single machine grows.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "data/binned.hpp"
#include "runtime/random.hpp"
#include "tree/histogram/histograms.hpp"
#include "tree/node.hpp"
#include "tree/row_partition.hpp"
#include "tree/split/split_finder.hpp"
#include "tree/statistics/row_statistics.hpp"
#include "tree/tree_options.hpp"

namespace adaboost_cpp {

class Grower {
 public:
  Grower(const Binned& binned, const TreeOptions& options, Threads& threads);
  ~Grower();

  /// Grows a tree on `statistics.rows()`, and leaves each node's rows in `rows`. Its `number` in
  /// the model decides ties in deep nodes.
  void grow(RowStatistics& statistics, std::size_t number, Random random, RowPartition& rows,
            std::vector<Node>& nodes);

  /// On shards, the last level of a tree on gradients gets its counts in the same exchange as the
  /// leaves' values. Call this after that. Returns whether some leaves and their values changed
  /// places.
  bool finish_last_level(RowStatistics& statistics, RowPartition& rows, std::vector<Node>& nodes,
                         std::span<double> values);

  /// Sends rows down a finished tree. If `cover` is set, the nodes get these rows' cover, and
  /// missing values follow that.
  void route(std::vector<Node>& nodes, Rows root, RowPartition& rows, bool cover);

 private:
  // A leaf's best split, before it is made.
  struct PendingSplit {
    std::optional<FoundSplit> found;
    Histogram histogram;
    double gain = 0, tolerance = 0;  ///< In the unit of `Node::gain`.
  };
  struct Growth {
    RowStatistics& statistics;
    RowPartition& rows;
    std::vector<Node>& nodes;
    std::size_t number;
    bool is_whole_tree;
  };
  // A node whose rows have been divided, and whose children are yet to be searched.
  struct Division {
    std::size_t node;
    std::array<Histogram, 2> histograms{};
  };
  struct Subtree {
    RowPartition rows;
    std::vector<Node> nodes;
  };
  struct Worker;

  bool may_split(const Node& node) const;
  Histogram histogram_for(Growth& tree, std::size_t node);
  void search(Growth& tree, std::size_t node, Histogram histogram);

  void expand(Growth& tree);
  bool has_all_leaves() const { return parents_.size() + 1 == options_.max_leaf_nodes; }
  void enqueue(const Growth& tree, std::size_t node);
  std::size_t next_pending();
  void choose_batch(const Growth& tree, std::size_t first);
  void keep_only(Growth& tree, std::span<const std::size_t> parents);

  // These are in division.cpp.
  void divide_batch(Growth& tree);
  bool can_postpone(const Growth& tree) const;
  void make_children(Growth& tree, std::size_t node);
  void inherit_histogram(Growth& tree, Division& division);
  bool place_missing_values(RowStatistics& statistics, RowPartition& rows, std::vector<Node>& nodes,
                            Division& division);
  void search_children(Growth& tree, Division& division);
  void cover_children(std::vector<Node>& nodes, RowPartition& rows, std::size_t parent) const;
  std::size_t divide_rows(RowPartition& rows, std::size_t node, const Split& split);

  // And these in subtrees.cpp.
  bool starts_subtree(const Growth& tree, const Node& node) const;
  void grow_subtrees(Growth& tree, Random random);

  const Binned& binned_;
  const TreeOptions& options_;
  Threads& threads_;
  Reducer& reducer_;
  Histograms histograms_;
  SplitFinder finder_;
  std::vector<SideMarker> markers_;  ///< By thread.

  std::vector<PendingSplit> pending_;  ///< By node.
  /// Priorities and places in `arrivals_`, which lists the nodes as they joined the queue.
  std::set<std::pair<double, std::size_t>> queue_;
  std::vector<std::size_t> arrivals_;
  std::vector<std::size_t> parents_;  ///< The nodes whose splits count, in order.
  std::vector<Division> batch_;
  bool postponed_ = false;             ///< The batch waits for `finish_last_level`.
  std::vector<std::size_t> children_;  ///< Of the batch.

  std::vector<std::size_t> subtree_roots_;
  std::vector<Subtree> subtrees_;
  std::vector<std::unique_ptr<Worker>> workers_;  ///< By thread.
};

}  // namespace adaboost_cpp
