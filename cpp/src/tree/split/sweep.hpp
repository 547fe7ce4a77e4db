// One thread's part of the presorted search: it passes along features, and lists the thresholds
// whose gain may tie with the best.
#pragma once

#include <span>
#include <vector>

#include "data/ranking.hpp"
#include "tree/split/running_gains.hpp"

namespace adaboost_cpp {

struct SweepCandidate {
  std::uint32_t feature;
  std::uint32_t top;  ///< The highest rank that goes left. 0 for the missing against the rest.
  double bound;
};

class alignas(64) Sweep {
 public:
  void start(const SweptNode& node);
  /// `best` is a gain that some allowed split is known to reach.
  void run(std::size_t feature, std::span<const Ranked> items, std::uint32_t gap_rank, double best);
  /// Lists the cuts that keep a feature's first `ranks` ranks apart, and its missing values.
  void keep_all(std::size_t feature, std::size_t ranks);

  /// The greatest gain that is known to be reached.
  double best() const { return best_; }
  const std::vector<SweepCandidate>& candidates() const { return candidates_; }

 private:
  using Items = std::span<const Ranked>;

  template <class Running>
  void from_both_ends(Items items, std::uint32_t gap_rank);
  template <class Running, int step>
  void from_end(Items along, Items items, bool others_beyond);
  template <class Running>
  void send_back(Items items);
  void consider(GainRange gain, double near, std::size_t rows, std::uint32_t top);
  double floor() const { return node_->floor_under(best_); }

  const SweptNode* node_ = nullptr;
  std::vector<NearClass> classes_;
  std::uint32_t feature_ = 0;
  double best_ = 0;
  std::vector<SweepCandidate> candidates_;
};

}  // namespace adaboost_cpp
