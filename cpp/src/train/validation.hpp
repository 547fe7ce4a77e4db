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

  /// `kind` has the algorithm and the classes, and must outlive this.
  Validation(const Dataset& data, const History& kind, Threads& threads);

  Result add_round(const FindLeaves& find_leaves, const double* values, double alpha);

 private:
  // The loss, and the derivatives of its smoothed form by the temperature.
  struct Totals {
    double loss = 0, slope = 0, curvature = 0, error = 0;
  };

  template <class Prepare>
  Totals evaluate(Prepare prepare);
  Totals evaluate_block(std::size_t begin, std::size_t count, double* scratch) const;

  const History& kind_;
  Threads& threads_;
  std::vector<std::uint16_t> labels_;
  std::vector<double> weights_;  ///< They add up to 1.
  std::vector<double> scores_;
  std::vector<Totals> totals_;  ///< Per block, so that the sum is the same for any thread count.
  std::vector<Buffer<double>> scratch_;
  double doubt_;
  double reach_ = 0;
  double temperature_ = 1;
};

}  // namespace adaboost_cpp
