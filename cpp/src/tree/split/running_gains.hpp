// A split's gain as rows come over to the near side one by one, at a cost that does not grow with
// the classes. Class k has the share T_k of the node's weight, and N_k of it on the near side; n is
// the sum of the N_k. Running sums are rounded, so a gain is known only to lie in some range.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "runtime/buffer.hpp"
#include "tree/statistics/ties.hpp"

namespace adaboost_cpp {

struct SweptNode {
  const NodeStatistics* stats;
  Criterion criterion;
  const std::uint16_t* labels;  ///< By row.
  Buffer<double> shares;        ///< By row.
  Buffer<double> skews;         ///< By row, for two classes: its part of N_0 T_1 - N_1 T_0.
  std::vector<double> totals;   ///< By class: T.
  double squares;               ///< |T|^2
  double largest_share;
  double rounding;  ///< The relative error of a running sum is less.
  std::size_t min_rows;
  double min_share;
  Ties ties;
  double gain_unit;  ///< The scan's gain for a gain of 1 here.

  /// The scan's own rounding of class weights does not shrink with the gains.
  double floor_under(double best) const {
    if (stats->kind != Channels::gradients) return best - 2 * ties.most;
    return ties.floor_under(best * gain_unit) / gain_unit;
  }

  bool is_gini_pair() const { return criterion == Criterion::gini && stats->weights().size() == 2; }
};

/// What is kept for each class. All zero while the near side is empty.
struct NearClass {
  double share, term;
};

struct GainRange {
  double least, most;
};

/// Gini's gain is |N - n T|^2 / (n (1 - n)), and at most twice the weight of either side.
inline GainRange gini_range(double distance, double near, double rounding) {
  const double spread = distance / near;
  const double error = 8 * rounding * near;
  const double most_far = 1 - near + rounding;
  return {(spread - error) / most_far,
          std::min((spread + error) / std::max(1 - near - rounding, 1e-100), 2 * most_far)};
}

class RunningGini {
 public:
  RunningGini(const SweptNode& node, NearClass* classes)
      : shares_(node.shares.data()),
        labels_(node.labels),
        totals_(node.totals.data()),
        classes_(classes),
        total_squares_(node.squares),
        rounding_(node.rounding) {}

  void bring(Row row) {
    const double share = shares_[row];
    const std::size_t label = labels_[row];
    const double before = classes_[label].share;
    const double after = classes_[label].share = before + share;
    near_ += share;
    squares_ += share * (before + after);
    product_ += share * totals_[label];
  }
  double near() const { return near_; }
  bool is_under(double floor) const {
    return squares_ + near_ * (near_ * (total_squares_ + 8 * rounding_ + floor) - floor) <
           2 * near_ * product_;
  }
  GainRange range() const {
    return gini_range(squares_ - near_ * (2 * product_ - near_ * total_squares_), near_, rounding_);
  }

 private:
  const double* shares_;
  const std::uint16_t* labels_;
  const double* totals_;
  NearClass* classes_;
  double total_squares_, rounding_;
  double near_ = 0, squares_ = 0, product_ = 0;  ///< n, |N|^2 and N.T
};

/// For two classes, |N - n T|^2 is 2 (N_0 T_1 - N_1 T_0)^2.
class RunningPair {
 public:
  RunningPair(const SweptNode& node, NearClass*)
      : shares_(node.shares.data()), skews_(node.skews.data()), rounding_(node.rounding) {}

  void bring(Row row) {
    near_ += shares_[row];
    skew_ += skews_[row];
  }
  double near() const { return near_; }
  bool is_under(double floor) const {
    return 2 * skew_ * skew_ < near_ * (floor - near_ * (8 * rounding_ + floor));
  }
  GainRange range() const { return gini_range(2 * skew_ * skew_, near_, rounding_); }

 private:
  const double* shares_;
  const double* skews_;
  double rounding_;
  double near_ = 0, skew_ = 0;
};

/// With h(a, b) = -a ln(a / (a + b)) - b ln(b / (a + b)), the gain in entropy is h(n, 1 - n) less
/// the sum of h(N_k, T_k - N_k). The library's log will do, since it only sets a bound.
class RunningEntropy {
 public:
  RunningEntropy(const SweptNode& node, NearClass* classes) : node_(node), classes_(classes) {}

  void bring(Row row) {
    const std::size_t label = node_.labels[row];
    NearClass& own = classes_[label];
    near_ += node_.shares[row];
    own.share += node_.shares[row];
    const double term = mixing(own.share, node_.totals[label]);
    terms_ += term - own.term;
    own.term = term;
  }
  double near() const { return near_; }
  bool is_under(double floor) const { return range().most < floor; }
  GainRange range() const {
    const double gain = mixing(near_, 1) - terms_;
    // An error of e in a share moves x ln x by at most e |ln e|.
    return {gain - 100 * node_.rounding, gain + 100 * node_.rounding};
  }

 private:
  static double mixing(double part, double whole) {
    const double share = part / whole;
    return share < 1 ? -part * std::log(share) - (whole - part) * std::log(1 - share) : 0;
  }

  const SweptNode& node_;
  NearClass* classes_;
  double near_ = 0, terms_ = 0;
};

}  // namespace adaboost_cpp
