// The C++ library: 200 discrete stumps beside OpenCV's, and gradient boosting, which OpenCV lacks.
#include <adaboost_cpp/adaboost_cpp.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <opencv2/ml.hpp>
#include <optional>
#include <random>
#include <vector>

namespace ada = adaboost_cpp;

namespace {

constexpr int stumps = 200;
constexpr int test_rows = 5000;

/// Normal features, and a noisy, non-linear rule of the first ten.
struct Table {
  Table(int rows, int columns, unsigned seed) : x(rows, columns), y(rows, 1) {
    std::mt19937 random(seed);
    std::normal_distribution<float> normal;
    for (float& value : x) value = normal(random);
    for (int i = 0; i < rows; ++i) {
      const float* row = x[i];
      float score = std::sin(2 * row[0]) + (row[1] * row[2] + row[3] * row[3] - 1) / 2;
      for (int k = 0; k < 10; ++k) score += row[k] * static_cast<float>(k - 4) / 9;
      y(i) = score + 0.7f * normal(random) > 0;
    }
  }

  ada::Matrix view(int first, int rows) const {
    return ada::Matrix::row_major(x[first], rows, x.cols);
  }

  cv::Mat_<float> x;
  cv::Mat_<int> y;
};

template <class Action>
double best_seconds(int repeats, Action action) {
  double best = INFINITY;
  for (int turn = 0; turn < repeats; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    action();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count());
  }
  return best;
}

struct Result {
  double fit_seconds;
  double row_seconds;
  double accuracy;
};

// Each call gets another row, so that branches are as hard to foresee as in a service.
template <class Fit, class Predict>
Result measure(int fits, Fit fit, const Table& test, Predict predict) {
  const double fit_seconds = best_seconds(fits, fit);
  double correct = 0;
  const double seconds = best_seconds(20, [&] {
    correct = 0;
    for (int i = 0; i < test_rows; ++i) correct += predict(i) == test.y(i);
  });
  return {fit_seconds, seconds / test_rows, correct / test_rows};
}

Result measure_ours(const Table& training, const Table& test, const ada::Options& options,
                    std::optional<ada::Predictor>& predictor) {
  const auto fit = [&] {
    predictor.emplace(ada::train({training.view(0, training.x.rows), training.y[0]}, options));
  };
  return measure(5, fit, test, [&](int i) {
    std::int64_t position = 0;
    predictor->class_index(test.view(i, 1), &position);
    return position;
  });
}

Result measure_opencv(const Table& training, const Table& test) {
  const auto boost = cv::ml::Boost::create();
  boost->setBoostType(cv::ml::Boost::DISCRETE);
  boost->setWeakCount(stumps);
  boost->setMaxDepth(1);
  boost->setWeightTrimRate(0);
  std::vector<cv::Mat> rows;
  for (int i = 0; i < test_rows; ++i) rows.push_back(test.x.row(i));
  const auto fit = [&] { boost->train(training.x, cv::ml::ROW_SAMPLE, training.y); };
  return measure(training.x.rows < 5000 ? 3 : 1, fit, test,
                 [&](int i) { return static_cast<int>(boost->predict(rows[i])); });
}

void compare_stumps() {
  std::puts(
      "\n| 200 stumps from C++ | fit | vs OpenCV | one row | vs OpenCV | accuracy | OpenCV's |");
  std::puts("| --- | --- | --- | --- | --- | --- | --- |");
  for (const auto& [rows, columns] : {std::pair{1000, 20}, {10'000, 50}}) {
    const Table training(rows, columns, 0), test(test_rows, columns, 1);
    ada::Options options;
    options.n_estimators = stumps;
    std::optional<ada::Predictor> predictor;
    const Result ours = measure_ours(training, test, options, predictor);
    const Result peer = measure_opencv(training, test);
    std::printf("| %d,000 x %d | %.3g ms | %.0fx | %.0f ns | %.1fx | %.3f | %.3f |\n", rows / 1000,
                columns, 1e3 * ours.fit_seconds, peer.fit_seconds / ours.fit_seconds,
                1e9 * ours.row_seconds, peer.row_seconds / ours.row_seconds, ours.accuracy,
                peer.accuracy);
  }
}

void time_gradient_boosting() {
  std::puts("\n| 100 trees of 31 leaves from C++ | fit | 5,000 rows | one row | accuracy |");
  std::puts("| --- | --- | --- | --- | --- |");
  ada::Options options;
  options.algorithm = ada::Algorithm::gradient_boosting;
  options.criterion = ada::Criterion::newton;
  options.splitter = ada::Splitter::hist;
  options.n_estimators = 100;
  options.learning_rate = 0.1;
  options.max_leaf_nodes = 31;
  options.min_samples_leaf = 20;
  for (const auto& [rows, columns] : {std::pair{1000, 20}, {100'000, 50}}) {
    const Table training(rows, columns, 0), test(test_rows, columns, 1);
    std::optional<ada::Predictor> predictor;
    const Result ours = measure_ours(training, test, options, predictor);
    const double batch = best_seconds(20, [&] { predictor->predict(test.view(0, test_rows)); });
    std::printf("| %d,000 x %d | %.0f ms | %.3g ms | %.0f ns | %.3f |\n", rows / 1000, columns,
                1e3 * ours.fit_seconds, 1e3 * batch, 1e9 * ours.row_seconds, ours.accuracy);
  }
}

}  // namespace

int main() {
  compare_stumps();
  time_gradient_boosting();
}
