#include "adaboost_cpp/train.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "boost/foreign_learner.hpp"
#include "boost/rounds.hpp"
#include "data/distinct.hpp"
#include "model/classes.hpp"
#include "runtime/require.hpp"
#include "train/best_prefix.hpp"
#include "train/boosting.hpp"
#include "train/category_encoder.hpp"
#include "train/checks.hpp"
#include "train/forest.hpp"
#include "train/monitor.hpp"

namespace adaboost_cpp {
namespace {

// `data` is the caller's, whose rows are counted. The trees are grown on the encoder's.
Model boost_trees(const Dataset& data, const CategoryEncoder& encoder, const Extras& extras,
                  Threads& threads) {
  const Dataset& encoded = encoder.data();
  const Options& options = encoder.options();
  const Examples examples(encoded, fits_targets(options, data));
  const Table table(encoded.features, examples, options);
  const Binned binned(table, options, threads);
  DistinctRows distinct;
  // AdaBoost's smoothing and temperatures go by the distinct rows.
  if (form_of(options.algorithm).link == Link::half_logit)
    distinct = encoder.encodes()
                   ? count_distinct_rows(Table(data.features, Examples(data, false)), threads)
                   : count_distinct_rows(binned, threads);
  distinct.observations = count_observations(data, examples.reducer);
  const Model model = boost_binned(encoded, binned, options, extras, distinct, threads);
  if (options.algorithm != Algorithm::r2) return model;
  return keep_best_prefix(model, encoded.features, examples, {options.n_jobs, extras.poll});
}

Model train_on_weighted_rows(const Dataset& data, const Options& options, Extras extras) {
  Threads threads(options.n_jobs, extras.poll);
  std::optional<Model>& earlier = extras.warm_start;
  CategoryEncoder encoder(data, options, earlier ? &*earlier : nullptr, threads);
  if (earlier) earlier = encoder.to_learner(*earlier);
  if (extras.validation) extras.validation = encoder.encode_held_out(*extras.validation, threads);
  return encoder.from_learner(is_forest(options.algorithm)
                                  ? grow_forest(encoder.data(), encoder.options(), extras)
                                  : boost_trees(data, encoder, extras, threads));
}

Model add_weightless_classes(const Model& model, const Dataset& data) {
  const std::vector<std::int32_t>& weighted = model.history().classes;
  if (weighted.empty() || !data.weights) return model;
  std::set<std::int32_t> all(weighted.begin(), weighted.end());
  for (std::size_t row = 0; row < data.features.rows; ++row) {
    if (data.weights[row] > 0) continue;
    all.insert(data.labels[row]);
    check_class_count(all.size());
  }
  if (all.size() == weighted.size()) return model;
  const std::vector<std::int32_t> classes(all.begin(), all.end());
  std::vector<std::int32_t> weightless;
  for (std::size_t k = 0; k < classes.size(); ++k)
    if (!std::ranges::binary_search(weighted, classes[k])) weightless.push_back(std::int32_t(k));
  return with_classes(model, classes, std::move(weightless));
}

}  // namespace

Model train(const Dataset& data, const Options& options, const Extras& given) {
  check_options(options, given);
  check_features(data.features, options);
  check_initial_scores(data, options);
  // By reference, so that a callback with state of its own is the one that is called.
  Extras extras = given;
  if (given.on_round) extras.on_round = std::cref(given.on_round);
  if (given.should_stop) extras.should_stop = std::cref(given.should_stop);
  if (given.poll) extras.poll = std::cref(given.poll);
  if (given.warm_start) extras.warm_start = without_weightless_classes(*given.warm_start);
  return add_weightless_classes(train_on_weighted_rows(data, with_depth(options), extras), data);
}

History boost(const Dataset& data, const FitLearner& fit, const Options& options,
              const Extras& extras, const History& earlier) {
  check_options(options, extras);
  require(options.algorithm == Algorithm::samme || options.algorithm == Algorithm::r2,
          "Only algorithm 'samme' can boost an estimator that is not one of the built-in trees.");
  require(!extras.warm_start, "warm_start takes a model of built-in trees.");
  check_row_count(data.features.rows, "X");
  check_initial_scores(data, options);
  const Examples examples(data, options.algorithm == Algorithm::r2);
  History history = empty_history(examples, options);
  if (earlier.rounds() > 0) check_warm_start(earlier, history, options);
  Threads threads(options.n_jobs, extras.poll);
  Monitor monitor(examples, options, extras, std::nullopt, history, threads);
  const auto objective =
      make_objective(history.algorithm, examples, options, examples.size(), threads);
  ForeignLearner learner(fit, data.features.rows,
                         extras.validation ? extras.validation->features.rows : 0, examples,
                         options, *objective, threads);

  const auto find_leaves = [&](std::size_t begin, std::size_t count, std::int32_t* leaves) {
    for (std::size_t i = 0; i < count; ++i)
      leaves[i] = static_cast<std::int32_t>(learner.validation()[begin + i]);
  };
  const auto observe = [&](Fitted& fitted) {
    const std::optional<StopReason> stop =
        monitor.observe(fitted, find_leaves, fitted.values.data());
    return caller_stops(extras, history, earlier) ? StopReason::early_stopping : stop;
  };
  run_rounds(*objective, learner, options, earlier, observe, history);
  monitor.finish();
  return history;
}

}  // namespace adaboost_cpp
