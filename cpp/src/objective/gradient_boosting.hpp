// Gradient boosting (Friedman 2001), for any of the losses in losses/.
//
// A round grows one tree per output. By default it fits the negative gradient by squared error;
// with the Newton criterion its rows also weigh by their hessians (Chen and Guestrin 2016). Either
// way, each leaf then takes the Newton step of its rows, or their best constant.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "adaboost_cpp/train.hpp"
#include "objective/objective.hpp"
#include "objective/target_scale.hpp"
#include "tree/statistics/gradient_pairs.hpp"

namespace adaboost_cpp {

/// The loss that the options name, or else the default for the data.
std::string loss_name(const Options& options, const Dataset& data);

class GradientBoosting final : public Objective {
 public:
  /// Of `data`, only the initial scores are read. Fills in what the history says of the model, and
  /// keeps the base score of `earlier` if that has rounds.
  GradientBoosting(const Dataset& data, const Examples& examples, const Options& options,
                   double observations, const History& earlier, History& history, Threads& threads);

  const LossFunction& loss() const { return *loss_; }
  const TargetScale& scale() const { return scale_; }

  /// `listener(alpha)` is called once a round's trees are final. What it queues with the reducer
  /// travels with the training loss.
  void on_step(std::function<void(double)> listener) { on_step_ = std::move(listener); }

  RowStatistics& statistics() override { return statistics_for({}); }
  RowStatistics& statistics_for(const Fitted& tree) override;
  void configure(TreeOptions& options) const override;
  void start_round() override;
  Row* leaves_of_rows(std::size_t output) override { return leaves_.data() + output * size_; }
  void label(Fitted& tree, const RowStatistics& seen) override;
  void accept(const Fitted& tree) override;

  double weighted_error(Fitted&) override { return 0; }
  Verdict learner_weight(Fitted&, double) override { return {options_.learning_rate}; }
  double reweight(Fitted&, double alpha) override;
  void record(double, double, History& history) override;

 private:
  // Sums of weighted losses and of weights, in the bag and out of it.
  struct LossSums {
    double sums[4] = {};
    void operator+=(const LossSums& other);
    double mean(std::size_t part) const {
      return sums[2 * part + 1] > 0 ? sums[2 * part] / sums[2 * part + 1] : 0;
    }
  };

  bool uses_hessians() const { return newton_ && loss_->has_curvature(); }
  WeightedValue error_of(std::size_t row) const {
    return {examples_.targets[row] - scale_.centre() - scores_[row], weights_[row]};
  }
  void start_scores(const Dataset& data, const History& earlier, History& history);
  void choose_settings(double observations);
  /// Adds `alpha` times the round's trees to the scores, and takes the derivatives there.
  LossSums advance(double alpha);
  LossSums advance_rows(std::size_t begin, std::size_t count, double alpha);

  // These two are in leaf_values.cpp.
  void take_newton_steps(Fitted& tree, Rows rows) const;
  void search_lines(Fitted& tree, Rows rows);

  std::unique_ptr<LossFunction> loss_;
  QuantileBased* line_search_;  ///< The loss, if it is of that kind.
  TargetScale scale_;
  std::size_t size_, outputs_;
  bool newton_;
  GradientPairs::Settings settings_{};

  std::vector<double> weights_;  ///< Empty where nothing would read them.
  // Output after output. With `uses_hessians`, residuals are divided by their curvatures, and those
  // are multiplied by the weights.
  Buffer<double> scores_, residuals_, curvatures_;
  Buffer<Row> leaves_;
  std::vector<std::vector<double>> steps_;             ///< By output and node.
  std::vector<std::unique_ptr<GradientPairs>> pairs_;  ///< By worker.
  std::vector<WeightedValue> errors_;

  std::vector<std::uint8_t> out_of_bag_;  ///< By row. Empty without `subsample`.
  std::function<void(double)> on_step_;
  LossSums losses_;
  double last_oob_loss_ = 0;
};

}  // namespace adaboost_cpp
