#include "train/best_prefix.hpp"

#include <algorithm>
#include <cmath>

namespace adaboost_cpp {

std::size_t best_prefix(std::size_t rounds, const std::function<double(std::size_t)>& error_of) {
  std::size_t best = rounds;
  if (rounds == 1) return best;
  // Deep trees leave almost no training error, and a change in that says nothing.
  const double whole = error_of(rounds), first = error_of(1);
  double least = std::min(whole / 1.05, whole - first / 50);
  for (std::size_t count = 1; count < rounds; count += std::max<std::size_t>(1, count / 2)) {
    const double error = count == 1 ? first : error_of(count);
    if (error >= least * (1 - 1e-9)) continue;
    least = error;
    best = count;
  }
  return best;
}

Model keep_best_prefix(const Model& model, const Matrix& features, const Examples& examples,
                       const Execution& how) {
  const auto squared_error = [&](std::size_t count) {
    const std::vector<double> predicted = Predictor(model.truncate(count)).raw_score(features, how);
    double total = 0;
    for (const Row row : examples.all()) {
      const double residual = examples.targets[row] - std::ldexp(predicted[examples.source[row]],
                                                                 -examples.target_exponent);
      total += examples.weight_of(row) * residual * residual;
    }
    return total;
  };
  const std::size_t rounds = model.history().rounds();
  const std::size_t best = best_prefix(rounds, squared_error);
  if (best == rounds) return model;
  const Model prefix = model.truncate(best);
  History history = prefix.history();
  history.stop_reason = StopReason::best_prefix;
  return {prefix.n_features(), std::move(history), prefix.trees()};
}

}  // namespace adaboost_cpp
