// The one tree grower. A stump is the tree that it grows at depth 1.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "tree/histogram/all_reduced.hpp"
#include "tree/split/split_finder.hpp"

namespace adaboost_cpp {

/// A node has the same number here and in RowPartition.
struct Node {
  NodeStatistics stats;
  std::size_t depth = 0;
  std::size_t left = 0;  ///< The right child follows it. 0 at a leaf.
  Split split{};
  double gain = 0;      ///< In units of the whole round's weight.
  Fixed cover = 0;      ///< The caller's weight of the node's rows, on all shards.
  Fixed own_cover = 0;  ///< The part of it on this shard.
};

class Grower {
 public:
  Grower(const Binned& binned, const Options& options, Threads& threads);
  ~Grower();

  /// Grows a tree on `statistics.rows()`, and leaves each node's rows in `rows`.
  void grow(RowStatistics& statistics, Random random, RowPartition& rows, std::vector<Node>& nodes);
  /// Sends rows down a finished tree whose nodes were divided in the order of their children.
  /// If `cover` is set, the nodes get these rows' cover, and missing values follow that.
  void route(std::vector<Node>& nodes, Rows root, RowPartition& rows, bool cover);

 private:
  // A leaf whose split has been found but not made.
  struct PendingSplit {
    FoundSplit found;
    Histogram histogram;
    double gain, tolerance;  ///< In units of the whole round's weight.
  };
  struct Growth {
    RowStatistics& statistics;
    RowPartition& rows;
    std::vector<Node>& nodes;
    bool is_whole_tree;
  };
  struct Subtree {
    RowPartition rows;
    std::vector<Node> nodes;
  };
  struct Worker;

  bool may_split(const Node& node, std::size_t leaves) const;
  Histogram histogram_for(Growth& tree, std::size_t node);
  void expand(Growth& tree);
  void search(Growth& tree, std::size_t node, Histogram histogram);
  std::size_t next_pending();
  void divide(Growth& tree, std::size_t node);
  void cover_children(std::vector<Node>& nodes, RowPartition& rows, std::size_t parent) const;
  std::size_t divide_rows(RowPartition& rows, std::size_t node, const Split& split);

  // These read a node's rows, and so have to ask the shards if there are any.
  std::array<std::size_t, 2> count_children(Growth& tree, std::size_t left);
  const Histogram& whole(std::size_t node, const Histogram& own);

  bool starts_subtree(const Growth& tree, const Node& node) const;
  void grow_subtrees(Growth& tree, Random random);

  const Binned& binned_;
  const Options& options_;
  Threads& threads_;
  Reducer* reducer_;
  Histograms histograms_;
  AllReducedHistogram all_reduced_;
  ClassWeights* carried_ = nullptr;  ///< The statistics, if their root's histogram is carried.
  SplitFinder finder_;
  SideMarker marker_;
  std::vector<PendingSplit> pending_;  ///< By node.
  std::set<std::pair<double, std::size_t>> queue_;
  std::vector<std::size_t> subtree_roots_;  ///< The nodes that subtrees will grow from.
  std::vector<Subtree> subtrees_;
  std::vector<std::unique_ptr<Worker>> workers_;  ///< By thread.
};

}  // namespace adaboost_cpp
