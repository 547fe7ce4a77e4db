#include <algorithm>
#include <cmath>
#include <numeric>

#include "support.hpp"

namespace adaboost_cpp::tests {
namespace {

/// The model's loss on the sample, as a share of the best constant's.
double relative_loss(const Model& model, const Sample& sample) {
  const Predictor predictor(model);
  double loss = 0;
  double constant_loss = 0;
  if (model.history().is_regression()) {
    const std::vector<double> predicted = predictor.raw_score(sample.matrix());
    const double mean =
        std::accumulate(sample.targets.begin(), sample.targets.end(), 0.0) / double(sample.rows);
    for (std::size_t row = 0; row < sample.rows; ++row) {
      loss += std::pow(predicted[row] - sample.targets[row], 2);
      constant_loss += std::pow(mean - sample.targets[row], 2);
    }
    return loss / constant_loss;
  }
  const std::vector<std::int32_t> predicted = predictor.predict(sample.matrix());
  for (std::size_t row = 0; row < sample.rows; ++row) loss += predicted[row] != sample.labels[row];
  std::ptrdiff_t commonest = 0;
  for (const std::int32_t label : model.history().classes)
    commonest = std::max(commonest, std::ranges::count(sample.labels, label));
  return loss / (double(sample.rows) - double(commonest));
}

Options draw_options(Dice& dice) {
  const auto algorithms = every<Algorithm>();
  Options options = options_for(algorithms[dice.below(algorithms.size())]);
  options.n_estimators = dice.pick({1, 4, 12});
  options.learning_rate = dice.pick({1.0, 1.0, 0.1, 3.0, 1e-100, 1e100});
  options.loss = every<Loss>()[dice.below(3)];
  options.criterion = every<Criterion>()[dice.below(3)];
  options.splitter = every<Splitter>()[dice.below(3)];
  options.max_bins = dice.pick({2, 16, 255});
  options.grid_steps = dice.pick({1, 10, max_grid_steps});
  options.max_depth = dice.pick({1, 1, 2, 5, 0});
  options.max_leaf_nodes = dice.pick({0, 0, 2, 9});
  options.min_samples_leaf = dice.pick({1, 1, 7, std::numeric_limits<int>::max()});
  options.max_features = dice.pick({0, 0, 1, 1000});
  options.sampling = every<Sampling>()[dice.below(is_regression(options.algorithm) ? 2 : 3)];
  if (options.algorithm == Algorithm::gradient_boosting) {
    options.sampling = dice.pick({Sampling::none, Sampling::gradient});
    options.criterion = dice.pick({Criterion::gini, Criterion::newton});
  }
  options.subsample = dice.pick({1.0, 1.0, 0.5, 1e-9});
  options.random_state = dice.below(100);
  if (dice.below(2)) options.categorical_features.clear();
  return options;
}

void add_extremes(Sample& sample, Dice& dice) {
  constexpr double huge = std::numeric_limits<double>::max();
  const std::size_t rarity = dice.pick({1, 3, 50});
  for (std::size_t i = 0; i < sample.values.size(); ++i)
    if (i % sample.columns != category_column && dice.below(rarity) == 0)
      sample.values[i] = dice.pick({infinity, -infinity, huge, -huge, 5e-324, -0.0, 1e-300, nan});
  const double scale = dice.pick({1.0, 1e-300, 1e90});
  for (double& target : sample.targets) target *= scale;
  if (dice.below(2)) return;
  for (std::size_t row = 0; row < sample.rows; ++row)
    sample.weights.push_back(row ? dice.pick({0.0, 1.0, 3.0, 5e-324, 1e-150, 1e150, huge}) : 1);
}

}  // namespace

TEST_CASE("three stumps solve a problem that is worked by hand") {
  // No stump gets the middle right as well as both ends. The errors are 1/3, 1/4 and 1/6.
  const double x[] = {0, 1, 2};
  const std::int32_t y[] = {1, -1, 1};
  Options options;
  options.n_estimators = 3;
  options.criterion = Criterion::error;
  const Matrix features = Matrix::row_major(x, 3, 1);
  const Model model = train({features, y}, options);
  const double odds[] = {2, 3, 5};
  for (std::size_t round = 0; round < 3; ++round)
    CHECK(std::abs(model.history().alpha.at(round) - std::log(odds[round]) / 2) < 1e-12);
  CHECK(Predictor(model).predict(features) == std::vector<std::int32_t>{1, -1, 1});
}

TEST_CASE("every algorithm learns with every splitter") {
  for (const int classes : {2, 4}) {
    const Sample sample(500, 7, classes), unseen(300, 7, classes, 1);
    for (const Algorithm algorithm : every<Algorithm>())
      for (const Splitter splitter : every<Splitter>()) {
        INFO(std::string(name_of(algorithm)), " ", std::string(name_of(splitter)), " ", classes);
        Options options = options_for(algorithm, 4, 10);
        options.splitter = splitter;
        const Model model = train(sample.dataset(), options);
        CHECK(relative_loss(model, unseen) < 0.6);
        check_predictions(model, unseen.matrix());
      }
  }
}

TEST_CASE("the layout and precision of the features do not change the model") {
  const Sample sample(300, 11, 3);
  const SparseCopy csr(sample, Matrix::Layout::csr), csc(sample, Matrix::Layout::csc);
  const std::vector<float> narrow(sample.values.begin(), sample.values.end());
  const std::vector<double> reversed(sample.values.rbegin(), sample.values.rend());
  std::vector<double> by_column(sample.values.size());
  for (std::size_t i = 0; i < by_column.size(); ++i)
    by_column[i % 11 * 300 + i / 11] = sample.values[i];

  for (const Algorithm algorithm : every<Algorithm>()) {
    INFO(std::string(name_of(algorithm)));
    const Model expected = train(sample.dataset(), options_for(algorithm));
    const std::vector<double> scores = Predictor(expected).raw_score(sample.matrix());
    for (const Matrix& x : {csr.matrix, csc.matrix, Matrix::row_major(narrow.data(), 300, 11),
                            Matrix::column_major(by_column.data(), 300, 11),
                            Matrix::strided(&reversed.back(), 300, 11, -11, -1)}) {
      const Model model = train(sample.dataset(x), options_for(algorithm));
      CHECK(model.trees().feature == expected.trees().feature);
      CHECK(model.trees().threshold == expected.trees().threshold);
      CHECK(model.trees().categories == expected.trees().categories);
      CHECK(Predictor(expected).raw_score(x) == scores);
    }
  }
}

TEST_CASE("a stump can split on missing values alone, or on a set of categories") {
  const std::int32_t y[] = {0, 1, 0, 1, 0, 1, 0, 1};
  const double gaps[] = {-1, nan, 1, nan, 2, nan, 3, nan};
  const double codes[] = {0, 1, 2, max_category, 0, 1, 2, max_category};
  Options options;
  CHECK(train({Matrix::row_major(gaps, 8, 1), y}, options).history().error.at(0) == 0);
  options.categorical_features = {0};
  CHECK(train({Matrix::row_major(codes, 8, 1), y}, options).history().error.at(0) == 0);
}

TEST_CASE("a warm start gives the model of one longer fit") {
  const Sample sample(300, 7, 3);
  for (const Algorithm algorithm : every<Algorithm>()) {
    if (algorithm == Algorithm::r2) continue;  // It may cut its first fit short.
    INFO(std::string(name_of(algorithm)));
    Extras extras;
    extras.warm_start = train(sample.dataset(), options_for(algorithm, 2, 3));
    const Model continued = train(sample.dataset(), options_for(algorithm), extras);
    const Model whole = train(sample.dataset(), options_for(algorithm));
    CHECK(continued.trees().feature == whole.trees().feature);
    CHECK(continued.trees().threshold == whole.trees().threshold);
  }
}

TEST_CASE("a class without weight keeps its column, with the probability 0") {
  const double x[] = {0, 1, 2, 3, 4, 5}, weights[] = {1, 1, 0, 0, 1, 1};
  const std::int32_t y[] = {3, 9, 5, 5, 3, 9};
  const Dataset data{Matrix::row_major(x, 6, 1), y, nullptr, weights};
  for (const Algorithm algorithm : {Algorithm::samme, Algorithm::real, Algorithm::forest}) {
    Options options;
    options.algorithm = algorithm;
    options.n_estimators = 2;
    Extras extras;
    extras.warm_start = train(data, options);
    options.n_estimators = 4;
    const Model model = train(data, options, extras);
    CHECK(model.history().classes == std::vector<std::int32_t>{3, 5, 9});
    const std::vector<double> probabilities = Predictor(model).predict_proba(data.features);
    for (std::size_t row = 0; row < 6; ++row) CHECK(probabilities.at(3 * row + 1) == 0);
  }
}

TEST_CASE("only the default depth gives way to max_leaf_nodes") {
  const Sample sample(300, 7, 3);
  Options options;
  options.n_estimators = 1;
  CHECK(train(sample.dataset(), options).trees().feature.size() == 3);
  options.max_leaf_nodes = 9;
  CHECK(train(sample.dataset(), options).trees().feature.size() == 17);
  options.max_depth = 1;
  CHECK(train(sample.dataset(), options).trees().feature.size() == 3);
}

TEST_CASE("early stopping keeps the round with the least validation loss") {
  const Sample sample(100, 7, 2), held_out(200, 7, 2, 1);
  Options options = options_for(Algorithm::real, 2, 500);
  options.early_stopping = true;
  Extras extras;
  extras.validation = held_out.dataset();
  const History history = train(sample.dataset(), options, extras).history();
  CHECK(history.stop_reason == StopReason::early_stopping);
  CHECK(history.validation_loss.back() == std::ranges::min(history.validation_loss));
}

TEST_CASE("a forest's out-of-bag error is near its error on unseen rows") {
  const Sample sample(600, 7, 2), unseen(600, 7, 2, 1);
  Options options = forest_options(Algorithm::forest, 7);
  options.n_estimators = 40;
  const Predictor forest(train(sample.dataset(), options));
  const std::vector<double> shares = out_of_bag(forest, sample.dataset(), options);
  const std::vector<std::int32_t> predicted = forest.predict(unseen.matrix());
  int gap = 0;
  for (std::size_t row = 0; row < 600; ++row) {
    gap += (shares.at(2 * row + 1) > 0.5) != (sample.labels[row] > 0);
    gap -= predicted[row] != unseen.labels[row];
  }
  CHECK(std::abs(gap) < 25);
}

TEST_CASE("any mix of options, shapes and extreme values gives a sound model") {
  int trained = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Options options = draw_options(dice);
    const std::size_t rows = seed % 50 ? dice.pick({1, 2, 7, 63, 64, 65, 257, 700}) : 9000;
    const std::size_t columns = dice.pick({3, 8, 9, 17});
    Sample sample(rows, columns, dice.pick({1, 2, 2, 3, 9}), seed);
    if (dice.below(2)) add_extremes(sample, dice);
    const SparseCopy sparse(sample, dice.pick({Matrix::Layout::csr, Matrix::Layout::csc}));
    const Matrix x = dice.below(3) ? sample.matrix() : sparse.matrix;
    try {
      check_predictions(train(sample.dataset(x), options), x);
      ++trained;
    } catch (const InvalidInput& error) {
      const bool by_gradient = options.algorithm == Algorithm::gradient_boosting;
      check_mentions(error.what(), by_gradient ? "needs at least 2" : "worse than random");
    }
  }
  CHECK(trained > 750);
}

}  // namespace adaboost_cpp::tests
