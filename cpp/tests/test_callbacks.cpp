#include <chrono>
#include <cmath>
#include <numeric>
#include <thread>

#include "support.hpp"

namespace adaboost_cpp::tests {
namespace {

struct Stop {};

/// The built-in stump, as a caller would wrap a learner of their own.
FitLearner stump_learner(const Sample& sample) {
  return [&sample](std::size_t, const std::vector<double>& weights) {
    Dataset data = sample.dataset();
    data.weights = weights.data();
    const Predictor stump(train(data, options_for(Algorithm::samme, 1, 1)));
    std::vector<std::int64_t> positions(sample.rows);
    stump.class_index(sample.matrix(), positions.data());
    return Predictions{{positions.begin(), positions.end()}, {}};
  };
}

}  // namespace

TEST_CASE("on_round sees each round once, in order") {
  const Sample sample(200, 7, 3);
  for (const Algorithm algorithm : every<Algorithm>()) {
    INFO(std::string(name_of(algorithm)));
    std::vector<double> alphas;
    Extras extras;
    extras.on_round = [&](const History& history) {
      alphas.push_back(history.alpha.back());
      CHECK(history.rounds() == alphas.size());
    };
    const Model model = train(sample.dataset(), options_for(algorithm, 3), extras);
    if (model.history().stop_reason == StopReason::best_prefix)
      alphas.resize(model.history().rounds());
    CHECK(alphas == model.history().alpha);
  }
}

TEST_CASE("an exception from on_round reaches the caller, and the next fit is unharmed") {
  const Sample sample(2000, 9, 3);
  for (const Algorithm algorithm : every<Algorithm>()) {
    const Options options = options_for(algorithm, 3, 3);
    const Model before = train(sample.dataset(), options);
    Extras extras;
    extras.on_round = [](const History& history) {
      if (history.rounds() == 2) throw Stop{};
    };
    CHECK_THROWS_AS(train(sample.dataset(), options, extras), Stop);
    CHECK(identical(train(sample.dataset(), options), before));
  }
}

TEST_CASE("poll runs on the caller's thread, and its exception ends the fit") {
  const Sample sample(2000, 9, 2);
  Extras extras;
  extras.on_round = [](const History&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  };
  extras.poll = [caller = std::this_thread::get_id()] {
    CHECK((std::this_thread::get_id() == caller));
    throw Stop{};
  };
  CHECK_THROWS_AS(train(sample.dataset(), options_for(Algorithm::gentle, 1, 100), extras), Stop);
}

TEST_CASE("a replay shows weights that add up to 1, and meets the errors on record") {
  const Sample sample(200, 7, 3);
  for (const Algorithm algorithm : every<Algorithm>()) {
    if (is_forest(algorithm) || algorithm == Algorithm::gradient_boosting) continue;
    const Options options = options_for(algorithm, 3);
    const auto watch = [](std::size_t, const std::vector<double>& weights) {
      CHECK(std::abs(std::accumulate(weights.begin(), weights.end(), 0.0) - 1) < 1e-9);
    };
    CHECK(replay(sample.dataset(), train(sample.dataset(), options), options, watch));
  }
}

TEST_CASE("boosting the caller's own stumps equals boosting the built-in ones") {
  const Sample sample(200, 7, 2);
  const Options options = options_for(Algorithm::samme, 1);
  const History own = boost(sample.dataset(), stump_learner(sample), options);
  const History built_in = train(sample.dataset(), options).history();
  REQUIRE(own.rounds() == built_in.rounds());
  for (std::size_t round = 0; round < own.rounds(); ++round)
    CHECK(std::abs(own.alpha[round] - built_in.alpha[round]) < 1e-12);
}

TEST_CASE("the caller's own learners obey should_stop, and take no initial scores") {
  const Sample sample(200, 7, 2);
  const Options options = options_for(Algorithm::samme, 1);
  Extras extras;
  extras.should_stop = [](const History& history) { return history.rounds() == 2; };
  const History stopped = boost(sample.dataset(), stump_learner(sample), options, extras);
  CHECK(stopped.rounds() == 2);
  CHECK(stopped.stop_reason == StopReason::early_stopping);

  Dataset data = sample.dataset();
  data.initial_scores = sample.targets.data();
  check_mentions(refusal([&] { boost(data, stump_learner(sample), options); }), "Initial scores");
}

TEST_CASE("a learner's exception or bad predictions end the fit") {
  const Sample sample(20, 3, 2);
  const auto boost_with = [&](const std::vector<double>& predicted) {
    const auto fit = [&](auto, auto) { return Predictions{predicted, {}}; };
    return refusal([&] { boost(sample.dataset(), fit); });
  };
  check_mentions(boost_with({0}), "1 predictions for 20 rows");
  for (const double bad : {-1.0, 2.0, 0.5, nan})
    check_mentions(boost_with(std::vector(20, bad)), "position of a class");
  CHECK_THROWS_AS(boost(sample.dataset(), [](auto, auto) -> Predictions { throw Stop{}; }), Stop);
}

}  // namespace adaboost_cpp::tests
