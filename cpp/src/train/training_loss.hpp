// Caps a temperature at the one with the least log loss on the training rows: a model should not be
// surer of new rows than of those.
//
// With many classes, SAMME.R pushes the classes that a leaf lacks so far down that its exponential
// loss keeps falling while the others' scores run wild. Only the rows' log loss shows that.
#pragma once

#include <vector>

#include "data/examples.hpp"
#include "objective/fitted.hpp"

namespace adaboost_cpp {

class TrainingLoss {
 public:
  /// With `balanced`, the classes weigh the same.
  TrainingLoss(const Examples& examples, bool balanced);

  void add_round(Fitted& learner, double alpha);
  /// Call after each round. The factor that it applies is measured at ever longer intervals.
  double cap(double temperature);

 private:
  bool is_too_sure(double temperature) const;

  const Examples& examples_;
  std::size_t classes_;
  std::size_t stride_;  ///< Of a large table, one row in so many is watched.
  std::vector<double> weights_;
  std::vector<double> scores_;
  std::size_t rounds_ = 0;
  std::size_t next_measurement_ = 1;
  int steps_down_ = 0;
};

}  // namespace adaboost_cpp
