// AdaBoost's validation rows: their scores so far, their error, and their log loss at its best
// temperature. At a fixed temperature the loss would punish a growing ensemble for being sure of
// itself even while it ranks the classes better and better.
#pragma once

#include <functional>
#include <vector>

#include "adaboost_cpp/train.hpp"
#include "runtime/threads.hpp"
#include "train/rare_classes.hpp"

namespace adaboost_cpp {

class Validation {
 public:
  /// Writes, for up to `block_rows` rows, the position of each row's leaf among the values.
  using FindLeaves =
      std::function<void(std::size_t begin, std::size_t count, std::int32_t* leaves)>;

  struct Result {
    double loss, error, temperature;
  };

  /// `kind` has the algorithm and the classes, and like `classes` must outlive this. With
  /// `balanced`, the classes weigh the same, as they do in training with balanced sampling. A shard
  /// may have none of the rows.
  Validation(const Dataset& data, const History& kind, const ClassShares& classes, bool balanced,
             Reducer& reducer, Threads& threads);

  /// The temperature leans toward `estimate` where the rows are too few to tell it, or are all
  /// classified correctly. It keeps the rare classes' mean probability near their rate.
  Result add_round(const FindLeaves& find_leaves, const double* values, double alpha,
                   const TemperatureEstimate& estimate);

  /// The rows outside the commonest class, which are what tells one round from another.
  double minority_rows() const { return minority_rows_; }
  /// The error of always predicting the heaviest class.
  double baseline_error() const { return baseline_error_; }

 private:
  // The loss, and its derivatives by the logarithm of the temperature. The curvature leaves out
  // the term that vanishes at the minimum, and so is never negative.
  struct Totals {
    double loss = 0, slope = 0, curvature = 0, error = 0;
    double rare = 0, rare_slope = 0;  ///< The rare classes' mean probability, and its derivative.
  };

  void count_minority_rows(const Dataset& data);
  std::vector<double> class_weights() const;
  void balance_classes();
  void choose_rare_rate();
  RateGap rare_gap(const Totals& totals, const TemperatureEstimate& estimate) const;
  template <class Prepare>
  Totals evaluate(double temperature, Prepare prepare);
  Totals evaluate_two_classes(std::size_t begin, double temperature) const;
  Totals evaluate_many_classes(std::size_t begin, std::size_t count, double temperature,
                               double* scratch) const;

  const History& kind_;
  const ClassShares& classes_;
  Reducer& reducer_;
  Threads& threads_;
  std::vector<std::uint16_t> labels_;
  // These three are padded with zeros to whole blocks.
  std::vector<double> weights_;  ///< They add up to 1.
  std::vector<double> signs_;    ///< With two classes: 1 for the first, -1 for the second.
  std::vector<double> scores_;
  std::vector<Totals> totals_;  ///< Per block, so that the sum is the same for any thread count.
  std::vector<Buffer<double>> scratch_;
  bool equal_weights_;
  double prior_weight_;  ///< The weight of the estimate, where all the rows together weigh 1.
  double rows_;          ///< How many rows the weights stand for.
  /// What the rare classes' mean probability should be; 0 if there are none.
  double rare_rate_ = 0;
  bool shifted_ = false;  ///< Whether that rate differs from the training rows'.
  double minority_rows_ = 0;
  double baseline_error_;
  double total_alpha_ = 0;
  double offset_ = 0;  ///< The logarithm of the best temperature over the estimate, last round.
};

}  // namespace adaboost_cpp
