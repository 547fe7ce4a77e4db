#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace adaboost_cpp::tests {
namespace {

bool all_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

void check_classes(const Predictor& predictor, const Matrix& x) {
  const std::vector<std::int32_t>& classes = predictor.model().history().classes;
  const std::vector<double> probabilities = predictor.predict_proba(x);
  const std::vector<std::int32_t> labels = predictor.predict(x);
  for (std::size_t row = 0; row < x.rows; ++row) {
    const double* first = probabilities.data() + row * classes.size();
    const double* last = first + classes.size();
    REQUIRE(std::abs(std::accumulate(first, last, 0.0) - 1) < 1e-8);
    REQUIRE(labels[row] == classes[std::max_element(first, last) - first]);
  }
}

}  // namespace

bool identical(const Model& first, const Model& second) {
  const auto bytes_of = [](const Model& model) {
    std::string bytes = std::to_string(model.n_features()) + name_of(model.history().algorithm);
    const auto append = [&](const char* name, const auto& array) {
      const auto* begin = reinterpret_cast<const char*>(array.data());
      bytes.append(name).append(begin, begin + array.size() * sizeof array[0]);
    };
    History::each_array(model.history(), append);
    Trees::each_array(model.trees(), append);
    return bytes;
  };
  return bytes_of(first) == bytes_of(second);
}

void check_predictions(const Model& model, const Matrix& x) {
  const Predictor predictor(model);
  const std::vector<double> scores = predictor.raw_score(x);
  REQUIRE(all_finite(scores));
  REQUIRE(all_finite(model.feature_importances()));
  if (!model.history().is_regression()) check_classes(predictor, x);

  if (x.layout != Matrix::Layout::csc) {
    Matrix first_row = x;
    first_row.rows = 1;
    const std::vector<double> alone = predictor.raw_score(first_row);
    REQUIRE(std::equal(alone.begin(), alone.end(), scores.begin()));
  }
  std::vector<double> staged(scores.size());
  for (Stages stages(predictor, x); stages.next(staged.data());) REQUIRE(all_finite(staged));
  REQUIRE(staged == scores);

  std::vector<std::int32_t> leaves(x.rows);
  predictor.apply(x, 0, leaves.data());
  for (const std::int32_t leaf : leaves) REQUIRE(model.trees().feature.at(leaf) == -1);
  REQUIRE(all_finite(Predictor(model.truncate(1)).raw_score(x)));
}

void check_mentions(const std::string& message, const std::string& part) {
  INFO("expected '", part, "' in: ", message);
  CHECK(message.find(part) != std::string::npos);
}

}  // namespace adaboost_cpp::tests
