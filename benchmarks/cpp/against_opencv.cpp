// Discrete AdaBoost with 200 stumps, beside OpenCV's: the fit, and prediction one row at a time.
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

Result measure_ours(const Table& training, const Table& test) {
  ada::Options options;
  options.n_estimators = stumps;
  std::optional<ada::Predictor> predictor;
  const auto fit = [&] {
    predictor.emplace(ada::train({training.view(0, training.x.rows), training.y[0]}, options));
  };
  return measure(10, fit, test, [&](int i) {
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

}  // namespace

int main() {
  std::printf("Ours / OpenCV %s\n", CV_VERSION);
  for (const auto& [rows, columns] : {std::pair{1000, 20}, {10'000, 20}, {10'000, 50}}) {
    const Table training(rows, columns, 0), test(test_rows, columns, 1);
    const Result ours = measure_ours(training, test), peer = measure_opencv(training, test);
    std::printf("%5d x %d: fit %.1f / %.0f ms (%.0fx), ", rows, columns, 1e3 * ours.fit_seconds,
                1e3 * peer.fit_seconds, peer.fit_seconds / ours.fit_seconds);
    std::printf("one row %.0f / %.0f ns (%.1fx), ", 1e9 * ours.row_seconds, 1e9 * peer.row_seconds,
                peer.row_seconds / ours.row_seconds);
    std::printf("accuracy %.3f / %.3f\n", ours.accuracy, peer.accuracy);
  }
}
