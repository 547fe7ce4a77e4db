#include "train/training_loss.hpp"

#include <algorithm>

#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

constexpr std::size_t most_watched_scores = 1 << 17;
constexpr int most_steps_down = 40;

double stepped_down(double temperature, double steps) {
  return temperature * portable_exp(-steps / 4);
}

}  // namespace

TrainingLoss::TrainingLoss(const Examples& examples, bool balanced)
    : examples_(examples),
      classes_(examples.classes.size()),
      stride_(ceil_div(examples.size() * classes_, most_watched_scores)),
      weights_(ceil_div(examples.size(), stride_)),
      scores_(weights_.size() * classes_) {
  std::vector<double> totals(classes_);
  for (std::size_t k = 0; k < classes_; ++k) totals[k] = examples.class_weight(k);
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const auto row = static_cast<Row>(i * stride_);
    weights_[i] = examples.weight_of(row) / (balanced ? totals[examples.class_of(row)] : 1);
  }
}

void TrainingLoss::add_round(Fitted& learner, double alpha) {
  ++rounds_;
  const auto stride = static_cast<Row>(stride_);
  for (const Leaf& leaf : learner.leaves) {
    const double* value = learner.value(leaf).data();
    for (const Row row : learner.rows.rows(leaf.node)) {
      if (row % stride) continue;
      double* scores = scores_.data() + row / stride * classes_;
      for (std::size_t k = 0; k < classes_; ++k) scores[k] += alpha * value[k];
    }
  }
}

// The loss is convex in the temperature, so a walk from the last answer finds the nearest step.
double TrainingLoss::cap(double temperature) {
  if (rounds_ >= next_measurement_) {
    next_measurement_ = rounds_ + rounds_ / 4 + 1;
    const int last = steps_down_;
    while (steps_down_ < most_steps_down &&
           is_too_sure(stepped_down(temperature, steps_down_ + 0.5)))
      ++steps_down_;
    if (steps_down_ == last)
      while (steps_down_ > 0 && !is_too_sure(stepped_down(temperature, steps_down_ - 0.5)))
        --steps_down_;
  }
  return steps_down_ ? stepped_down(temperature, steps_down_) : temperature;
}

// The loss's slope is the score that the probabilities expect, less that of the row's own class.
bool TrainingLoss::is_too_sure(double temperature) const {
  const std::size_t block = ceil_div(2048, classes_);
  std::vector<double> odds(block * classes_);
  double slope = 0;
  for (std::size_t begin = 0; begin < weights_.size(); begin += block) {
    const std::size_t count = std::min(block, weights_.size() - begin);
    for (std::size_t i = 0; i < count; ++i) {
      const double* scores = scores_.data() + (begin + i) * classes_;
      const double top = *std::max_element(scores, scores + classes_);
      for (std::size_t k = 0; k < classes_; ++k)
        odds[i * classes_ + k] = 2 * temperature * (scores[k] - top);
    }
    kernels().exp(odds.data(), count * classes_);
    for (std::size_t i = 0; i < count; ++i) {
      const double* scores = scores_.data() + (begin + i) * classes_;
      const double own = scores[examples_.class_of(static_cast<Row>((begin + i) * stride_))];
      double mass = 0, lead = 0;
      for (std::size_t k = 0; k < classes_; ++k) {
        mass += odds[i * classes_ + k];
        lead += odds[i * classes_ + k] * (scores[k] - own);
      }
      slope += weights_[begin + i] * lead / mass;
    }
  }
  return slope > 0;
}

}  // namespace adaboost_cpp
