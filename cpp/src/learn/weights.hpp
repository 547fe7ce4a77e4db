// The rows' boosting weights, as the channels that the tree grower adds up.
//
// A round multiplies all weights of one channel in one leaf by one factor. The factor of the
// largest such group goes into a lazy factor of the channel; only the other rows are rewritten,
// and their differences are all that the root's histogram needs for the next round.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "data/examples.hpp"
#include "data/sorted_bins.hpp"
#include "learn/node_rows.hpp"
#include "learn/tally.hpp"
#include "runtime/threads.hpp"

namespace adaboost_cpp {

/// A row of positive weight never drops out, however often it is predicted correctly.
inline constexpr double least_weight = 1e-200;

enum class Form {
  classes,      ///< One weight per row. Channel k is class k.
  one_vs_rest,  ///< One weight per row and class. Channel 2k + 1 is class k, and 2k the others.
  /// A weight w and a target y in [low, high] per row and column. Channel 2k holds w (high - y)
  /// and 2k + 1 holds w (y - low), so that Gini's gain on the pair is that of squared error.
  targets,
};

class Weights {
 public:
  struct Factor {
    std::size_t node;
    double factor;
    std::size_t rows = 0;  ///< Filled in by `multiply`.
  };

  /// How a channel of the root has changed since its histogram was last brought up to date.
  struct Change {
    bool wholly = true;
    std::size_t count = 0;
    Buffer<Row> rows;
    Buffer<Ticks> ticks;
  };

  Weights(const Examples& examples, Form form, std::size_t columns, bool counted, Threads& threads);

  Form form() const { return form_; }
  std::size_t columns() const { return columns_; }
  /// Without the count of rows, which follows them.
  std::size_t channels() const { return factors_.size(); }
  bool paired() const { return form_ != Form::classes; }

  /// To be filled before `restart`.
  std::span<double> column(std::size_t k) { return {stored_.data() + k * size_, size_}; }
  std::span<const double> column(std::size_t k) const {
    return {stored_.data() + k * size_, size_};
  }
  std::span<double> targets(std::size_t k) { return {targets_.data() + k * size_, size_}; }
  /// Without this, each node's own least and greatest target set its range.
  void fix_target_range(double limit) { target_limit_ = limit; }
  /// Takes the columns as they are, scaled to a total of 1. Returns their total before that.
  double restart();
  /// Becomes `other` on some ascending rows, with each row's weights times `multipliers[row]`.
  void take_sample(const Weights& other, Rows rows, const double* multipliers);

  /// Multiplies each channel's weights in some nodes, which must cover its rows, and scales the
  /// total back to 1. Returns the total before that. Not for targets.
  double multiply(const NodeRows& nodes, std::span<std::vector<Factor>> by_channel);

  Rows rows() const { return rows_; }
  const Tally& root() const { return root_; }
  /// Grows by the most that reweighting can change how far two channels' cumulative shares, along
  /// any order of any rows, lie apart.
  double drift() const { return drift_; }
  Change& change(std::size_t channel) { return changes_[channel]; }

  /// A tally in ticks that suit these rows.
  Tally measure(Rows rows) const;
  /// Whether the rows differ in class or target.
  bool is_impure(Rows rows) const;
  /// Fits the tally's tolerance to the range of the rows' targets. Returns whether it also had to
  /// be measured again.
  bool narrow(Tally& tally, Rows rows) const;

  /// The one or two ranges of rows that a channel holds.
  std::array<RowRange, 2> ranges(std::size_t channel) const;
  /// Writes the ticks of rows that the channel holds, unless `out` is null. Returns their total.
  Ticks quantize(const Sum& sum, Rows rows, Ticks* out) const;
  /// Adds up runs of `step` entries: sum k's run i goes to `out[k * runs + i]`.
  void add_runs(const Tally& tally, std::span<const Entry> entries, std::size_t step,
                Ticks* out) const;
  /// The weight of rows that the channel holds, in full precision.
  double precise_weight(std::size_t channel, Rows rows) const;
  /// A row's weight in one column, and over all of them.
  double weight_of(Row row, std::size_t column) const;
  double weight_of(Row row) const;

  // On a shard, tallies cover the rows of all shards, and these stand in for what reads rows.

  /// The nodes' census must be taken or queued.
  std::vector<Tally> measure_everywhere(NodeRows& nodes, std::span<const std::size_t> which) const;
  bool has_several_classes(const Tally& tally) const;
  /// Lets the root's next histogram travel with the totals that `multiply` has to exchange.
  void on_multiply(std::function<void()> queue_root) { queue_root_ = std::move(queue_root); }
  /// Whether it did, and still holds.
  bool root_is_pooled() const { return root_is_pooled_; }

 private:
  // What multiplying has added to a channel's ticks.
  struct Step {
    Ticks ticks;      ///< Modulo 2^64.
    double estimate;  ///< Cannot overflow.
    bool fits;        ///< No sum of the new ticks can.
  };

  std::size_t column_of(std::size_t channel) const { return paired() ? channel / 2 : 0; }
  const double* stored(std::size_t channel) const {
    return stored_.data() + column_of(channel) * size_;
  }
  template <class Body>
  auto with_amounts(const Sum& sum, Body body) const;
  Sum measure_channel(std::size_t channel, Rows rows, double low, double high) const;
  double add_amounts(const Sum& sum, Rows rows) const;
  void fit_ticks(Sum& sum, double total, double range, Rows rows) const;
  Tally assemble(std::vector<Sum> sums, std::size_t rows) const;
  std::array<double, 2> target_range(Rows rows) const;
  void remeasure(std::span<const std::size_t> which);
  void recentre(std::size_t channel);
  double common_factor(std::size_t channel, const NodeRows& nodes,
                       std::vector<Factor>& groups) const;
  Step multiply_channel(std::size_t channel, const NodeRows& nodes, std::vector<Factor>& groups);
  void take_steps();
  double normalize();

  /// Equally many of the sums, whose channels are set, belong to each list of rows.
  void measure_everywhere(std::span<Sum> sums, std::span<const Rows> rows) const;
  std::size_t count_everywhere(const NodeRows& nodes, std::size_t node, std::size_t channel) const;
  void share_steps();

  const Examples& examples_;
  Threads& threads_;
  Form form_;
  std::size_t size_;
  std::size_t columns_;
  bool counted_;
  double target_limit_ = 0;
  double drift_ = 0;
  Buffer<double> stored_;
  Buffer<double> targets_;
  std::vector<double> factors_;  ///< A weight is its stored value times its channel's factor.
  Rows rows_;
  std::vector<Sum> sums_;  ///< The root's, for every channel.
  Tally root_;
  std::vector<Change> changes_;
  std::vector<Step> steps_;
  std::function<void()> queue_root_;
  bool root_is_pooled_ = false;
};

}  // namespace adaboost_cpp
