// Moves a temperature until the rare classes' mean probability on new rows should be their rate.
//
// The mean is measured on a sample of the training rows. Trees that learn the rare rows by heart
// make it look higher than it will be, so a part of those rows' probability is taken off:
//
//   mean / rate = from the other rows + P - discount * P^2
//
// where P is the mean over the rare rows. The discount grows with the noise that the trees have
// fitted, relative to the distance between the two groups' scores.
//
// A measurement costs more than a stump, so they come at growing intervals. In between, the mean
// follows from its gradient by the sampled rows' scores.
#pragma once

#include <vector>

#include "train/class_sample.hpp"
#include "train/rare_classes.hpp"

namespace adaboost_cpp {

class RateMatcher {
 public:
  struct Fit {
    double step, noise;  ///< Sums over the rounds so far; see train/temperature.hpp.
    bool abrupt;  ///< Whether this round moves some scores too far for the gradient to follow.
  };

  /// All three must outlive this. Some class must be rare.
  RateMatcher(const Examples& examples, const History& kind, const ClassShares& classes);

  /// Call once a round. On a shard, this exchanges sums with the shards.
  TemperatureEstimate add_round(Fitted& learner, double alpha, Fit fit, double estimate);

 private:
  /// Weighted sums over the sampled rows of the common classes, or of the rare ones.
  enum Sum { probability, lead, product, sum_count };

  void measure(double temperature, Fit fit);
  void measure_two_classes(std::size_t begin, std::size_t count, double scale, double* sums);
  void measure_many_classes(std::size_t begin, std::size_t count, double scale, double* sums);
  double discount(Fit fit, double common_lead, double rare_lead) const;
  RateGap gap_at(double temperature) const;

  Reducer& reducer_;
  const ClassShares& classes_;
  ClassSample sample_;
  /// The gap's derivatives by each sampled score times the temperature, laid out as the scores.
  std::vector<double> gradient_;
  std::vector<double> column_sums_;
  std::vector<double> scratch_;
  std::size_t rounds_ = 0;
  std::size_t measured_ = 0;  ///< The last round in which a measurement was due.
  double product_ = 0;        ///< The dot product of the gradient and the present scores.
  double intercept_ = 0;      ///< The gap is this plus the temperature times `product_`.
  double discounted_ = 0;     ///< discount * P^2, as last measured.
  double offset_ = 0;         ///< The logarithm of the last temperature over its estimate.
};

}  // namespace adaboost_cpp
