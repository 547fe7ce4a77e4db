// Learns whether a point lies inside a circle, and tests that on other points.
#include <adaboost_cpp/adaboost_cpp.hpp>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace ada = adaboost_cpp;

struct Points {
  Points(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> coordinate(-1, 1);
    for (std::size_t i = 0; i < count; ++i) {
      const double x = coordinate(random);
      const double y = coordinate(random);
      coordinates.insert(coordinates.end(), {x, y});
      inside.push_back(x * x + y * y < 0.6);
    }
  }

  ada::Matrix matrix() const {
    return ada::Matrix::row_major(coordinates.data(), inside.size(), 2);
  }

  std::vector<double> coordinates;
  std::vector<std::int32_t> inside;
};

int main() {
  const Points training(5000, 1);
  const Points test(1000, 2);

  ada::Options options;
  options.algorithm = ada::Algorithm::gentle;
  options.n_estimators = 200;
  ada::Extras extras;
  extras.on_round = [](const ada::History& history) {
    if (history.rounds() % 50 == 0)
      std::printf("round %3zu: weighted error %.3f\n", history.rounds(), history.error.back());
  };
  const ada::Model model = ada::train({training.matrix(), training.inside.data()}, options, extras);

  const ada::Predictor predictor(model);
  const std::vector<std::int32_t> predicted = predictor.predict(test.matrix());
  double correct = 0;
  for (std::size_t i = 0; i < predicted.size(); ++i) correct += predicted[i] == test.inside[i];
  std::printf("test accuracy: %.3f\n", correct / static_cast<double>(predicted.size()));

  const double point[] = {0.5, 0.55};
  std::printf("P(inside) at (0.5, 0.55): %.3f\n",
              predictor.predict_proba(ada::Matrix::row_major(point, 1, 2))[1]);
}
