// The best split of a node, in terms of its bins: scan all edges, open the bins whose bound beats
// the best edge, then take the first split, by feature and threshold, that ties with the best.
#pragma once

#include <optional>
#include <vector>

#include "tree/split/candidates.hpp"
#include "tree/split/refiner.hpp"

namespace adaboost_cpp {

struct Choice {
  Candidate where;
  std::vector<Fixed> left;
  Row below = 0, above = 0;  ///< If `where.inside`: the rows on either side of the threshold.
};

class Search {
 public:
  explicit Search(Threads& threads) : threads_(threads), collectors_(threads.count()) {}

  /// `refiner` is needed if the node is `bounded`. Empty if no split is allowed.
  std::optional<Choice> find(NodeCells& node, Refiner* refiner);

 private:
  double scan_edges(const NodeCells& node);
  double open_bins(const NodeCells& node, Refiner& refiner, double best_edge);
  std::optional<Choice> first_tied(const NodeCells& node, Refiner* refiner, double floor);
  const Fixed* fixed(const Candidate& candidate) const {
    return collectors_[candidate.thread].fixed(candidate);
  }

  Threads& threads_;
  std::vector<Collector> collectors_;
  std::vector<std::size_t> categorical_;  ///< Positions in the layout.
  std::vector<Candidate> candidates_;
  std::vector<BoundedBin> bounded_;
  std::vector<Candidate*> opening_;
  std::vector<BinRef> bins_;
};

}  // namespace adaboost_cpp
