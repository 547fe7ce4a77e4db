#include "objective/objective.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace adaboost_cpp {

void Objective::write_initial_weights(std::span<double> out) const {
  for (const Row row : examples_.all()) out[row] = examples_.weight_of(row);
  if (options_.sampling != Sampling::balanced) return;
  const std::vector<Row>& start = examples_.class_start;
  for (std::size_t k = 0; k + 1 < start.size(); ++k) {
    const std::span<double> own = out.subspan(start[k], start[k + 1] - start[k]);
    const double total = std::accumulate(own.begin(), own.end(), 0.0);
    for (double& weight : own) weight /= total;
  }
}

Leads leads_of(Fitted& learner) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Leads leads{infinity, 0};
  for (const Leaf& leaf : learner.leaves) {
    // With two classes, the one score is a lead over zero.
    double first = learner.width == 1 ? 0 : -infinity;
    double second = -infinity;
    double last = learner.width == 1 ? 0 : infinity;
    for (const double value : learner.value(leaf)) {
      second = std::max(second, std::min(first, value));
      first = std::max(first, value);
      last = std::min(last, value);
    }
    leads = {std::min(leads.narrowest, first - second), std::max(leads.widest, first - last)};
  }
  return leads;
}

std::unique_ptr<Objective> make_objective(Algorithm algorithm, const Examples& examples,
                                          const Options& options, std::size_t distinct_rows,
                                          Threads& threads) {
  if (algorithm == Algorithm::samme) return make_samme(examples, options, distinct_rows, threads);
  if (algorithm == Algorithm::logit) return make_logit(examples, options, threads);
  if (algorithm == Algorithm::r2) return make_r2(examples, options, threads);
  return make_confidence_rated(examples, options, distinct_rows, threads);
}

}  // namespace adaboost_cpp
