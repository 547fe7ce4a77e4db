#include "train/temperature.hpp"

#include <algorithm>

#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

double estimate(const History&, const Evidence& evidence) {
  const auto power = [](double x, double y) {
    return portable_exp(y * portable_log(std::max(x, 1e-9)));
  };
  return 1.58 / (1 + 0.82 * power(4 * evidence.log_loss_drop, 0.74) *
                         power(evidence.splits / evidence.distinct_rows, 0.23));
}

// scikit-learn takes the softmax of decision_function / (K - 1).
double sklearn_temperature(const History& kind, const Evidence& evidence) {
  const auto classes = static_cast<double>(kind.classes.size());
  const bool many_votes = kind.has_votes() && classes > 2;
  return (many_votes ? classes / (2 * (classes - 1) * (classes - 1)) : 1) / evidence.total_alpha;
}

}  // namespace

double temperature_for(Calibration calibration, const History& kind, const Evidence& evidence) {
  if (calibration == Calibration::logit) return 1;
  return calibration == Calibration::sklearn ? sklearn_temperature(kind, evidence)
                                             : estimate(kind, evidence);
}

}  // namespace adaboost_cpp
