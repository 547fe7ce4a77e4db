#include "objective/base_score.hpp"

#include <limits>
#include <numeric>

#include "runtime/ordered_sum.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

double target_quantile(const Examples& examples, double share, bool interpolate) {
  std::vector<WeightedValue> values;
  for (const Row row : examples.all())
    values.push_back({examples.targets[row], examples.weight_of(row)});
  if (!interpolate) return weighted_quantile(values, share);
  const auto count = static_cast<double>(values.size());
  const double place = share * (count - 1), before = std::floor(place);
  const double low = weighted_quantile(values, (before + 0.5) / count);
  return low + (weighted_quantile(values, (before + 1.5) / count) - low) * (place - before);
}

std::vector<double> class_scores(Link link, const Examples& examples) {
  std::vector<double> scores;
  for (std::size_t k = 0; k < examples.classes.size(); ++k) {
    const Row* start = &examples.class_start[k];
    scores.push_back(ordered_sum(examples.all().subspan(start[0], start[1] - start[0]),
                                 [&](Row row) { return examples.weight_of(row); }));
  }
  examples.reducer.add(scores);
  examples.reducer.exchange();
  const double total = std::accumulate(scores.begin(), scores.end(), 0.0);
  for (double& score : scores)
    score = portable_log(std::max(score / total, std::numeric_limits<double>::epsilon()));
  if (scores.size() == 2) return {(scores[1] - scores[0]) / (link == Link::half_logit ? 2 : 1)};
  const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / double(scores.size());
  for (double& score : scores) score -= mean;
  return scores;
}

}  // namespace

void check_target(const LossFunction& loss, std::string_view name, const char* array, double target,
                  std::size_t row) {
  const char* objection = std::abs(target) <= 1e99 ? loss.objection_to(target) : "within ±1e99";
  require(!objection, "With loss '", name, "', ", array, " must be ", objection ? objection : "",
          ", but row ", row, " has ", target, ".");
}

double mean_target(const Examples& examples) {
  double sums[] = {
      ordered_sum(examples.all(),
                  [&](Row row) { return examples.weight_of(row) * examples.targets[row]; }),
      ordered_sum(examples.all(), [&](Row row) { return examples.weight_of(row); })};
  examples.reducer.add(sums);
  examples.reducer.exchange();
  return sums[0] / sums[1];
}

std::vector<double> base_scores(const LossFunction& loss, const Examples& examples,
                                bool interpolate) {
  if (!examples.classes.empty()) return class_scores(loss.link(), examples);
  if (const auto* own = dynamic_cast<const QuantileBased*>(&loss))
    return {target_quantile(examples, own->start_quantile(), interpolate)};

  const double mean = mean_target(examples);
  if (loss.link() == Link::identity) return {mean};
  require(mean > 1e-300,
          "y is 0 in every row, so a loss with a log link has no mean to start from.");
  return {portable_log(mean)};
}

}  // namespace adaboost_cpp
