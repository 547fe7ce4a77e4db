#include "train/checks.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "adaboost_cpp/names.hpp"
#include "data/sparse.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {

Options with_depth(Options options) {
  if (options.max_depth == auto_depth) options.max_depth = options.max_leaf_nodes ? 0 : 1;
  return options;
}

void check_options(const Options& options, const Extras& extras) {
  const auto expect = [](bool valid, const char* name, const char* range, auto value) {
    require(valid, name, " must be ", range, ", but it is ", value, ".");
  };
  const auto expect_named = [&](const char* name, auto value) {
    expect(std::size_t(value) < names_of(value).size(), name, "an enumerator", int(value));
  };
  const Options& o = options;
  expect_named("algorithm", o.algorithm);
  expect_named("loss", o.loss);
  expect_named("criterion", o.criterion);
  expect_named("splitter", o.splitter);
  expect_named("split_method", o.split_method);
  expect_named("sampling", o.sampling);
  expect_named("scoring", o.scoring);
  expect_named("calibration", o.calibration);
  expect(o.n_estimators >= 1, "n_estimators", "at least 1", o.n_estimators);
  expect(o.learning_rate >= 1e-100 && o.learning_rate <= 1e100, "learning_rate",
         "positive, from 1e-100 to 1e100", o.learning_rate);
  expect(o.max_bins >= 2 && o.max_bins <= 255, "max_bins", "from 2 to 255", o.max_bins);
  expect(o.grid_steps >= 1 && o.grid_steps <= max_grid_steps, "grid_steps", "from 1 to 250",
         o.grid_steps);
  expect(o.max_depth >= 0 || o.max_depth == auto_depth, "max_depth", "at least 1, or unlimited",
         o.max_depth);
  expect(o.max_leaf_nodes == 0 || o.max_leaf_nodes >= 2, "max_leaf_nodes",
         "at least 2, or unlimited", o.max_leaf_nodes);
  expect(o.min_samples_leaf >= 1, "min_samples_leaf", "at least 1", o.min_samples_leaf);
  expect(o.min_samples_split >= 2, "min_samples_split", "at least 2", o.min_samples_split);
  expect(o.min_weight_fraction_leaf >= 0 && o.min_weight_fraction_leaf <= 0.5,
         "min_weight_fraction_leaf", "from 0 to 0.5", o.min_weight_fraction_leaf);
  expect(o.max_features >= 0, "max_features", "at least 1, or unlimited", o.max_features);
  for (const auto& [name, value] : {std::pair("min_impurity_decrease", o.min_impurity_decrease),
                                    {"ccp_alpha", o.ccp_alpha},
                                    {"l2_regularization", o.l2_regularization},
                                    {"tol", o.tol}})
    expect(value >= 0 && std::isfinite(value), name, "finite and at least 0", value);
  expect(o.max_interacting >= 0, "max_interacting", "at least 1, or unlimited", o.max_interacting);
  expect(o.quantile > 0 && o.quantile < 1, "quantile", "between 0 and 1", o.quantile);
  expect(o.tweedie_power >= 1 && o.tweedie_power <= 2, "tweedie_power", "from 1 to 2",
         o.tweedie_power);
  if (is_forest(o.algorithm) && o.sampling == Sampling::bootstrap)
    expect(o.subsample > 0 && o.subsample <= max_rows, "subsample", "above 0 and below 2^31",
           o.subsample);
  else
    expect(o.subsample > 0 && o.subsample <= 1, "subsample", "above 0 and at most 1", o.subsample);
  expect(o.n_iter_no_change >= 1, "n_iter_no_change", "at least 1", o.n_iter_no_change);
  if (o.algorithm == Algorithm::gradient_boosting)
    require(
        (o.sampling == Sampling::none || o.sampling == Sampling::gradient) && !o.stop_at_zero_error,
        "Gradient boosting has no bootstrap, balanced sampling or stop_at_zero_error.");
  else
    require(
        o.criterion != Criterion::newton && o.scoring != Scoring::auc && o.l2_regularization == 0,
        "criterion 'newton', scoring 'auc' and l2_regularization are for gradient boosting.");
  require(o.sampling != Sampling::gradient || !is_forest(o.algorithm),
          "Sampling by gradient is for boosting.");
  require(!o.early_stopping || extras.validation, "early_stopping needs validation rows.");
  require(o.algorithm != Algorithm::r2 ||
              !(extras.validation || o.stop_at_zero_error || o.sampling == Sampling::balanced),
          "Validation rows, stop_at_zero_error and balanced sampling are for classification only.");
}

void check_features(const Matrix& features, const Options& options) {
  check_matrix(features, "X");
  require(features.columns > 0, "X has no features; at least one is needed.");
  for (const int column : options.categorical_features)
    require(column >= 0 && std::size_t(column) < features.columns, "categorical_features has ",
            column, ", but X has ", features.columns, " features.");
  for (const std::vector<int>& group : options.interaction_cst)
    for (const int column : group)
      require(column >= 0 && std::size_t(column) < features.columns, "interaction_cst has ", column,
              ", but X has ", features.columns, " features.");

  const std::vector<int>& directions = options.monotonic_cst;
  if (directions.empty()) return;
  require(directions.size() == features.columns, "monotonic_cst has ", directions.size(),
          " entries, but X has ", features.columns, " features.");
  for (const int direction : directions)
    require(std::abs(direction) <= 1, "monotonic_cst must hold -1, 0 or 1, but it has ", direction,
            ".");
  for (const int column : options.categorical_features)
    require(directions[column] == 0, "monotonic_cst constrains feature ", column,
            ", whose categories have no order.");
}

void check_initial_scores(const Dataset& data, const Options& options) {
  require(!data.initial_scores || options.algorithm == Algorithm::gradient_boosting,
          "Initial scores are for gradient boosting.");
}

void check_constraints(const Options& options, std::size_t classes) {
  require(classes <= 2 || std::ranges::none_of(options.monotonic_cst, std::identity()),
          "monotonic_cst needs two classes or a numeric target, but y has ", classes, " classes.");
}

void check_warm_start(const History& earlier, const History& history, const Options& options) {
  require(earlier.classes == history.classes,
          "warm_start needs the same classes in y as the earlier fit had.");
  // The form of gradient boosting depends on the loss, so its objective compares that.
  require(earlier.algorithm == history.algorithm &&
              (earlier.form == history.form || history.algorithm == Algorithm::gradient_boosting),
          "warm_start needs the same algorithm as the earlier fit had.");
  require(earlier.rounds() <= std::size_t(options.n_estimators), "n_estimators is ",
          options.n_estimators, ", but warm_start continues a model of ", earlier.rounds(),
          " rounds. Use truncate to shorten a model.");
}

void check_warm_start(const Model& earlier, const Matrix& features, const History& history,
                      const Options& options) {
  check_same_features(earlier, features);
  check_warm_start(earlier.history(), history, options);
}

void check_same_features(const Model& earlier, const Matrix& features) {
  require(earlier.n_features() == features.columns, "X has ", features.columns,
          " features, but the model to replay or warm_start was fitted on ", earlier.n_features(),
          ".");
}

std::size_t validation_class(const Dataset& data, std::size_t row,
                             const std::vector<std::int32_t>& classes) {
  const auto found = std::ranges::lower_bound(classes, data.labels[row]);
  require(found != classes.end() && *found == data.labels[row], "y_val has a class, in row ", row,
          ", that no training row of positive weight has.");
  return static_cast<std::size_t>(found - classes.begin());
}

}  // namespace adaboost_cpp
