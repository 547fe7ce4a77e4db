#include "boost/foreign_learner.hpp"

#include <cmath>

#include "runtime/require.hpp"

namespace adaboost_cpp {

Fitted& ForeignLearner::fit(std::size_t round, std::size_t attempt) {
  Random random = random_for(options_, round, attempt);
  const RowStatistics& seen = sampler_.draw(objective_.statistics(), random);
  std::vector<double> shares(examples_.size()), weights(rows_);
  seen.write_shares(shares.data());
  for (const Row row : seen.rows()) {
    const double weight = shares[row] * static_cast<double>(sampler_.size());
    weights[examples_.source[row]] =
        options_.sampling == Sampling::bootstrap ? std::round(weight) : weight;
  }
  predictions_ = fit_(round, weights);
  check(predictions_.training, rows_);
  check(predictions_.validation, validation_rows_);

  const bool regression = examples_.classes.empty();
  const std::size_t leaves = regression ? examples_.size() : examples_.classes.size();
  const auto predicted = [&](std::size_t row) {
    return predictions_.training[examples_.source[row]];
  };
  std::vector<std::size_t> leaf_of(examples_.size());
  for (const Row row : examples_.all())
    leaf_of[row] = regression ? row : static_cast<std::size_t>(predicted(row));
  fitted_.rows.assign(leaf_of, leaves);
  fitted_.leaves.resize(leaves);
  fitted_.values.resize(leaves);
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    fitted_.leaves[leaf].node = leaf;
    fitted_.values[leaf] = regression ? predicted(leaf) : static_cast<double>(leaf);
  }
  objective_.measure_leaves(fitted_);
  return fitted_;
}

void ForeignLearner::check(const std::vector<double>& predictions, std::size_t rows) const {
  require(predictions.size() == rows, "The estimator gave ", predictions.size(),
          " predictions for ", rows, " rows.");
  const auto classes = static_cast<double>(examples_.classes.size());
  for (const double value : predictions)
    require(classes == 0 ? std::isfinite(value)
                         : value >= 0 && value < classes && value == std::floor(value),
            "The estimator predicted ", value, ", which is not ",
            classes == 0 ? "a finite number." : "the position of a class.");
}

}  // namespace adaboost_cpp
