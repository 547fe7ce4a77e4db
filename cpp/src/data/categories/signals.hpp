// A signal is a number for each row, whose mean over a category encodes that category: the target,
// or whether the row has some class.
#pragma once

#include "data/categories/folds.hpp"

namespace adaboost_cpp {

class Signals {
 public:
  /// With more classes than this, half of the signals mark the heaviest ones. The others give each
  /// class a random number, so that the means of any two classes' categories still differ.
  static constexpr std::size_t most = 8;

  /// `rows` must outlive it. `weights` stand in for its own, may be null, and are not above 2.
  Signals(const LabelledRows& rows, const double* weights, Reducer& reducer);

  std::size_t count() const { return count_; }
  /// One value per row. They have the mean 0, and the variance 1 unless all are equal.
  std::vector<double> values(std::size_t signal) const;

  struct Residuals {
    std::vector<double> values;  ///< With the mean 0 and the variance 1.
    double deviation;            ///< Their standard deviation before that scaling.
  };
  /// The first signal's residuals after a linear regression on each of these columns in turn.
  Residuals residuals(std::span<const std::size_t> columns) const;
  /// The residuals times a column, standardized. A category's mean of that measures how its slope
  /// in the column differs from the common one.
  std::vector<double> slopes(const Residuals& residuals, std::size_t column) const;

 private:
  struct Moments {
    double mean, deviation;
  };

  void rank_classes();
  /// Values outside the range from `low` to `high` are left out.
  Moments moments(const std::vector<double>& values, double low, double high) const;
  std::vector<double> clipped_targets() const;
  /// Returns the deviation that the values had. NaN becomes 0.
  double standardize(std::vector<double>& values) const;
  std::vector<double> standardized_column(std::size_t column) const;
  double weight_of(std::size_t row) const { return weights_ ? weights_[row] : 1; }

  const LabelledRows& rows_;
  const double* weights_;
  Reducer& reducer_;
  std::size_t count_ = 1;
  bool mixes_classes_ = false;
  std::vector<std::uint16_t> ranks_;  ///< Of each row's class, the heaviest first.
};

}  // namespace adaboost_cpp
