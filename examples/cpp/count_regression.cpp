// Gradient boosting with the Poisson loss: a shop's customers per hour, which must not rise with
// the rainfall.
#include <adaboost_cpp/adaboost_cpp.hpp>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace ada = adaboost_cpp;

double true_rate(double hour, double rain) {
  return 20 * std::exp(-std::pow((hour - 14) / 5, 2) - rain / 10);
}

struct Hours {
  Hours(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> hours(8, 20), rainfalls(0, 10);
    for (std::size_t i = 0; i < count; ++i) {
      const double hour = hours(random);
      const double rain = rainfalls(random);
      features.insert(features.end(), {hour, rain});
      customers.push_back(std::poisson_distribution<int>(true_rate(hour, rain))(random));
    }
  }

  ada::Dataset dataset() const {
    ada::Dataset data{ada::Matrix::row_major(features.data(), customers.size(), 2)};
    data.targets = customers.data();
    return data;
  }

  std::vector<double> features, customers;
};

int main() {
  const Hours training(5000, 1);
  const Hours validation(1000, 2);

  ada::Options options;
  options.algorithm = ada::Algorithm::gradient_boosting;
  options.gradient_loss = "poisson";
  options.n_estimators = 1000;
  options.learning_rate = 0.1;
  options.max_depth = 3;
  options.monotonic_cst = {0, -1};
  options.early_stopping = true;
  ada::Extras extras;
  extras.validation = validation.dataset();
  const ada::Model model = ada::train(training.dataset(), options, extras);
  std::printf("%zu rounds kept\n", model.history().rounds());

  const ada::Predictor predictor(model);
  for (const double rain : {1.0, 5.0, 9.0}) {
    const double row[] = {14, rain};
    std::printf("at 14:00 with %.0f mm of rain: %.1f customers (true rate %.1f)\n", rain,
                predictor.predict_targets(ada::Matrix::row_major(row, 1, 2))[0],
                true_rate(14, rain));
  }
}
