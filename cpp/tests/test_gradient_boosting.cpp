#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace adaboost_cpp::tests {
namespace {

Options options_of(const GradientLoss& loss) {
  Options options = options_for(Algorithm::gradient_boosting, 3, 8);
  options.gradient_loss = loss.name;
  options.learning_rate = 0.3;
  return options;
}

/// Of two classes, and with targets that every loss takes.
Sample positive_sample(std::size_t rows, std::uint64_t seed = 0) {
  Sample sample(rows, 7, 2, seed);
  for (double& target : sample.targets) target = 1 + target * target;
  return sample;
}

}  // namespace

TEST_CASE("a round of gradient boosting that is worked by hand") {
  // From the mean of 3, the residuals add up to -4 and 4 on two rows each, and l2 counts as two.
  const double x[] = {0, 1, 2, 3}, y[] = {0, 2, 4, 6};
  Options options;
  options.algorithm = Algorithm::gradient_boosting;
  options.n_estimators = 1;
  options.learning_rate = 0.5;
  options.l2_regularization = 2;
  const Matrix features = Matrix::row_major(x, 4, 1);
  const Model model = train({features, nullptr, y}, options);
  CHECK(Predictor(model).predict_targets(features) == std::vector{2.5, 2.5, 3.5, 3.5});
  CHECK(model.history().train_loss == std::vector{3.25});
}

TEST_CASE("every loss falls on training and validation rows, and a warm start continues it") {
  const Sample sample = positive_sample(1200), unseen = positive_sample(300, 1);
  for (const GradientLoss& loss : gradient_losses())
    for (const Criterion criterion : {Criterion::gini, Criterion::newton}) {
      INFO(std::string(loss.name), " ", std::string(name_of(criterion)));
      Options options = options_of(loss);
      options.criterion = criterion;
      options.splitter = criterion == Criterion::newton ? Splitter::hist : Splitter::exact;
      Extras extras;
      extras.validation = unseen.dataset();
      const Model model = train(sample.dataset(), options, extras);
      const History& history = model.history();
      CHECK(history.form.task == loss.task);
      CHECK(history.train_loss.back() < history.train_loss.front());
      CHECK(history.validation_loss.back() < history.validation_loss.front());
      check_predictions(model, unseen.matrix());

      extras.warm_start = model.truncate(3);
      CHECK(identical(train(sample.dataset(), options, extras), model));
    }
}

TEST_CASE("every loss obeys a monotonic constraint against the trend") {
  const Sample sample = positive_sample(400);
  Sample raised = sample;
  for (std::size_t row = 0; row < raised.rows; ++row) raised.values[row * raised.columns] += 0.1;
  for (const GradientLoss& loss : gradient_losses())
    for (const int direction : {-1, 1}) {
      INFO(std::string(loss.name), " ", direction);
      Options options = options_of(loss);
      options.monotonic_cst.resize(sample.columns);
      options.monotonic_cst[0] = direction;
      const Predictor predictor(train(sample.dataset(), options));
      CHECK(std::ranges::equal(
          predictor.raw_score(sample.matrix()), predictor.raw_score(raised.matrix()),
          [&](double before, double after) { return direction * (after - before) >= 0; }));
    }
}

TEST_CASE("initial scores take the place of the base score, and should_stop ends the fit") {
  const Sample sample = positive_sample(100);
  Dataset data = sample.dataset();
  data.initial_scores = sample.targets.data();
  Extras extras;
  extras.should_stop = [](const History& history) { return history.rounds() == 2; };
  const Model model = train(data, options_of({"squared_error", Task::regression, true}), extras);
  CHECK(model.history().rounds() == 2);
  CHECK(Predictor(model).raw_score(sample.matrix()) == std::vector<double>(sample.rows));
}

TEST_CASE("a validation row's initial score must be finite, unless the row has no weight") {
  const Sample sample = positive_sample(100);
  const Options options = options_of({"squared_error", Task::regression, true});
  Dataset data = sample.dataset();
  data.initial_scores = sample.targets.data();
  std::vector<double> scores = sample.targets, weights(sample.rows, 1);
  scores[7] = nan;
  Extras extras;
  extras.validation = data;
  extras.validation->initial_scores = scores.data();
  extras.validation->weights = weights.data();
  check_mentions(refusal([&] { train(data, options, extras); }), "row 7 of X_val");
  weights[7] = 0;
  CHECK(train(data, options, extras).history().validation_loss.back() == 0);
}

TEST_CASE("gradient boosting refuses what has no meaning") {
  Sample sample(60, 7, 3);
  sample.targets.assign(sample.rows, 1);
  sample.targets[9] = -2.5;
  Options options = options_for(Algorithm::gradient_boosting);
  const auto refused = [&] { return refusal([&] { train(sample.dataset(), options); }); };
  for (const auto& [loss, part] : {std::pair("poisson", "row 9 has -2.5"),
                                   {"exponential", "3 classes"},
                                   {"hinge", "no loss named 'hinge'"}}) {
    options.gradient_loss = loss;
    check_mentions(refused(), part);
  }
  options.gradient_loss = "log_loss";
  options.monotonic_cst = {1, 0, 0, 0, 0, 0, 0};
  check_mentions(refused(), "monotonic_cst needs two classes");
}

}  // namespace adaboost_cpp::tests
