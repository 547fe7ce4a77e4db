// The held-out rows: their scores so far, their error, and their log loss at its best temperature.
// At a fixed temperature the loss would punish a growing ensemble for being sure of itself even
// while it ranks the classes better and better.
#pragma once

#include <functional>
#include <vector>

#include "adaboost_cpp/train.hpp"
#include "runtime/threads.hpp"

namespace adaboost_cpp {

class Validation {
 public:
  /// Writes, for up to `block_rows` rows, the position of each row's leaf among the values.
  using FindLeaves =
      std::function<void(std::size_t begin, std::size_t count, std::int32_t* leaves)>;

  struct Result {
    double loss, error, temperature;
  };

  /// `kind` has the algorithm and the classes, and must outlive this. With `balanced`, the classes
  /// weigh the same, as they do in training with balanced sampling.
  Validation(const Dataset& data, const History& kind, bool balanced, Threads& threads);

  /// The temperature leans toward `estimate` where the rows are too few to tell it, or are all
  /// classified correctly.
  Result add_round(const FindLeaves& find_leaves, const double* values, double alpha,
                   double estimate);

 private:
  // The loss, and its derivatives by the logarithm of the temperature. The curvature leaves out
  // the term that vanishes at the minimum, and so is never negative.
  struct Totals {
    double loss = 0, slope = 0, curvature = 0, error = 0;
  };

  void balance_classes();
  template <class Prepare>
  Totals evaluate(double temperature, Prepare prepare);
  Totals evaluate_two_classes(std::size_t begin, double temperature) const;
  Totals evaluate_many_classes(std::size_t begin, std::size_t count, double temperature,
                               double* scratch) const;

  const History& kind_;
  Threads& threads_;
  std::vector<std::uint16_t> labels_;
  // These three are padded with zeros to whole blocks.
  std::vector<double> weights_;  ///< They add up to 1.
  std::vector<double> signs_;    ///< With two classes: 1 for the first, -1 for the second.
  std::vector<double> scores_;
  std::vector<Totals> totals_;  ///< Per block, so that the sum is the same for any thread count.
  std::vector<Buffer<double>> scratch_;
  bool equal_weights_;
  double pull_;  ///< The weight of the estimate, where all the rows together weigh 1.
  double reach_ = 0;
  double offset_ = 0;  ///< The logarithm of the best temperature over the estimate, last round.
};

}  // namespace adaboost_cpp
