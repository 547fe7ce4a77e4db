// The rows' boosting weights, as the channels that the tree grower adds up, carried between rounds.
//
// A round multiplies all weights of one class in one leaf by one factor. The factor of the largest
// such group goes into a lazy factor of the whole class. Only the other rows are rewritten, and
// adding their differences brings the root's histogram up to date for the next round. If a stump
// gets 300 of a class's 1,000 rows wrong, say, 300 rows are touched and not 1,000. The sums are
// integers, so the histogram is exactly the one that a fresh pass would give.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/threads.hpp"
#include "tree/statistics/row_statistics.hpp"

namespace adaboost_cpp {

class ClassWeights final : public RowStatistics {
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
    Buffer<Fixed> fixed;
  };

  /// With one column, a row has one weight, and channel k is class k. With a column per class, a
  /// row has a weight in each (AdaBoost.MH): channel 2k + 1 is class k, and 2k the other classes.
  ClassWeights(const Examples& examples, std::size_t columns, bool counted, Threads& threads);

  std::size_t columns() const { return columns_; }
  /// Without the count of rows, which follows them.
  std::size_t channels() const { return factors_.size(); }
  bool one_vs_rest() const { return columns_ > 1; }

  /// To be filled before `restart`.
  std::span<double> column(std::size_t k) { return {stored_.data() + k * size_, size_}; }
  /// Takes the columns as they are, scaled to a total of 1. Returns their total before that.
  double restart();

  /// Multiplies each channel's weights in some nodes, which must cover its rows, and scales the
  /// total back to 1. Returns the total before that.
  double multiply(const RowPartition& nodes, std::span<std::vector<Factor>> by_channel);

  const NodeStatistics& root() const { return root_; }
  /// Grows by the most that reweighting can change how far two channels' cumulative shares, along
  /// any order of any rows, lie apart.
  double drift() const { return drift_; }
  Change& change(std::size_t channel) { return changes_[channel]; }

  /// The sums of these rows, in a fixed point that suits them.
  NodeStatistics measure(Rows rows) const;
  /// The weight of rows that the channel holds, in full precision.
  double precise_weight(std::size_t channel, Rows rows) const;
  /// A row's weight in one column.
  double weight_of(Row row, std::size_t column) const;

  void write_shares(double* out) const override;
  void write_influence(RowRange rows, std::size_t step, double* out) const override;
  RowStatistics& sample(Rows rows, const double* multipliers, bool by_shares) override;
  const NodeStatistics& start_tree() override { return root_; }
  bool is_impure(const NodeStatistics& stats, RowPartition& nodes, std::size_t node) const override;
  using RowStatistics::is_too_coarse;
  bool is_too_coarse(const NodeStatistics& stats) const override;
  NodeStatistics requantize(RowPartition& nodes, std::size_t node) override;
  std::array<RowRange, 2> ranges(std::size_t channel) const override;
  Fixed quantize(const Sum& sum, Rows rows, Fixed* out) const override;
  Lookahead source_of(const Sum& sum) const override {
    return {nullptr, 0, sum.channel < channels() ? stored(sum.channel) : nullptr, sizeof(double)};
  }
  void add_to_cells(const NodeStatistics& stats, Rows rows, const std::uint32_t* cells,
                    Fixed* sums) const override;
  void add_runs(const NodeStatistics& stats, std::span<const Entry> entries, std::size_t step,
                Fixed* out) const override;

  /// Roughly by how many units rounding to fixed point moves a sum over so many rows.
  static double rounding_steps(std::size_t rows);

  /// The same for some nodes, over the rows of all shards.
  std::vector<NodeStatistics> measure(RowPartition& nodes,
                                      std::span<const std::size_t> which) const;

  /// Lets the root's next histogram travel with the totals that `multiply` has to exchange.
  void on_multiply(std::function<void()> queue_root) { queue_root_ = std::move(queue_root); }
  /// Whether the shards have added up the root's histogram since the weights last changed.
  bool root_is_reduced() const { return root_is_reduced_; }

 private:
  // What multiplying has added to a channel's fixed-point total.
  struct Increment {
    Fixed fixed;      ///< Modulo 2^64.
    double estimate;  ///< Cannot overflow.
    bool fits;        ///< Whether sums of the new values cannot overflow either.
  };

  std::size_t column_of(std::size_t channel) const { return one_vs_rest() ? channel / 2 : 0; }
  const double* stored(std::size_t channel) const {
    return stored_.data() + column_of(channel) * size_;
  }
  template <class Body>
  auto with_amounts(const Sum& sum, Body body) const;
  Sum measure_channel(std::size_t channel, Rows rows) const;
  double add_amounts(const Sum& sum, Rows rows) const;
  void choose_scale(Sum& sum, double total, Rows rows) const;
  NodeStatistics assemble(std::vector<Sum> sums, std::size_t rows) const;
  void remeasure(std::span<const std::size_t> which);
  void recentre(std::size_t channel);
  double common_factor(std::size_t channel, const RowPartition& nodes,
                       std::vector<Factor>& groups) const;
  /// Without `threads`, on the calling thread.
  Increment multiply_channel(std::size_t channel, const RowPartition& nodes,
                             std::vector<Factor>& groups, Threads* threads);
  void apply_increments();
  double normalize();

  /// Equally many of the sums, whose channels are set, belong to each list of rows.
  void measure_sums(std::span<Sum> sums, std::span<const Rows> rows) const;
  std::size_t count_everywhere(const RowPartition& nodes, std::size_t node,
                               std::size_t channel) const;
  void reduce_increments();

  const Examples& examples_;
  Threads& threads_;
  std::size_t size_;
  std::size_t columns_;
  bool counted_;
  double drift_ = 0;
  Buffer<double> stored_;
  std::vector<double> factors_;  ///< A weight is its stored value times its channel's factor.
  std::vector<Sum> sums_;        ///< The root's, for every channel.
  NodeStatistics root_;
  std::vector<Change> changes_;
  std::vector<Increment> increments_;
  std::function<void()> queue_root_;
  bool root_is_reduced_ = false;
  std::unique_ptr<ClassWeights> sample_;
};

}  // namespace adaboost_cpp
