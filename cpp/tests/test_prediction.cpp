#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace adaboost_cpp::tests {
namespace {

/// Follows model.hpp's description, and shares nothing with the engines.
std::int32_t walk_to_leaf(const Trees& trees, std::size_t tree, const double* row) {
  const std::int32_t root = trees.tree_start[tree];
  std::int32_t node = root;
  while (trees.feature[node] >= 0) {
    const double value = row[trees.feature[node]];
    const auto first = trees.categories.begin() + trees.category_start[node];
    const auto last = trees.categories.begin() + trees.category_start[node + 1];
    const bool left = first != last       ? std::find(first, last, value) != last
                      : std::isnan(value) ? trees.missing_left[node]
                                          : value <= trees.threshold[node];
    node = root + (left ? trees.left[node] : trees.right[node]);
  }
  return node;
}

/// Values that training never saw, and values on and beside the thresholds.
Sample awkward_rows(const Model& model) {
  Sample sample(150, model.n_features(), 2, 9);
  Dice dice(9);
  const std::vector<double>& thresholds = model.trees().threshold;
  for (double& value : sample.values) {
    const double edge = thresholds[dice.below(thresholds.size())];
    if (dice.below(3) == 0)
      value = dice.pick({edge, std::nextafter(edge, infinity), infinity, -infinity, nan, -0.0, -3.0,
                         3.5, 1e10, 1e300});
  }
  return sample;
}

}  // namespace

TEST_CASE("every engine reaches the leaves of a plain walk") {
  const Sample sample(400, 7, 3);
  for (const Algorithm algorithm : every<Algorithm>())
    for (const int depth : {1, 3, 0}) {
      INFO(std::string(name_of(algorithm)), " ", depth);
      const Model model = train(sample.dataset(), options_for(algorithm, depth));
      const Sample rows = awkward_rows(model);
      const Predictor predictor(model);
      for (std::size_t tree = 0; tree < model.trees().count(); ++tree) {
        std::vector<std::int32_t> leaves(rows.rows), expected;
        predictor.apply(rows.matrix(), tree, leaves.data());
        for (std::size_t row = 0; row < rows.rows; ++row)
          expected.push_back(walk_to_leaf(model.trees(), tree, &rows.values[row * 7]) -
                             model.trees().tree_start[tree]);
        CHECK(leaves == expected);
      }
      // Stages walks each tree, so this holds the merged and the branch-free engines to the walk.
      check_predictions(model, rows.matrix());
      check_predictions(model, SparseCopy(rows, Matrix::Layout::csr).matrix);
    }
}

TEST_CASE("a raw score is the sum of alpha times the leaf's value") {
  const Sample sample(300, 7, 2);
  const Model model = train(sample.dataset(), options_for(Algorithm::gentle, 3, 20));
  const std::vector<double> scores = Predictor(model).raw_score(sample.matrix());
  for (std::size_t row = 0; row < sample.rows; ++row) {
    double sum = 0;
    for (std::size_t tree = 0; tree < model.trees().count(); ++tree)
      sum += model.history().alpha[tree] *
             model.trees().value[walk_to_leaf(model.trees(), tree, &sample.values[row * 7])];
    CHECK(std::abs(scores[row] - sum) < 1e-12);
  }
}

TEST_CASE("a row's scores do not depend on how many rows come with it") {
  const Sample sample(600, 7, 3);
  for (const Algorithm algorithm : every<Algorithm>()) {
    const Predictor predictor(train(sample.dataset(), options_for(algorithm)));
    const std::vector<double> all = predictor.raw_score(sample.matrix());
    for (const std::size_t rows : {0, 1, 12, 13, 63, 64, 65, 255, 256, 257, 513}) {
      // A copy of the exact size, so that AddressSanitizer sees a read past the last row.
      const std::vector<float> head(sample.values.begin(), sample.values.begin() + rows * 7);
      const std::vector<double> scores =
          predictor.raw_score(Matrix::row_major(head.data(), rows, 7));
      CHECK(scores.size() == rows * predictor.model().history().outputs());
      CHECK(std::equal(scores.begin(), scores.end(), all.begin()));
    }
  }
}

TEST_CASE("Shapley values add up to the raw score") {
  const Sample sample(300, 7, 3), rows(70, 7, 3, 1);
  const SparseCopy sparse(rows, Matrix::Layout::csc);
  for (const Algorithm algorithm : every<Algorithm>())
    for (const int depth : {1, 3, 9}) {
      if (algorithm == Algorithm::r2) continue;  // A median is no sum.
      const Predictor predictor(train(sample.dataset(), options_for(algorithm, depth, 3)));
      const Explainer explainer(predictor);
      const std::size_t outputs = explainer.base_values().size();
      const std::vector<double> values =
          explainer.values(depth == 3 ? sparse.matrix : rows.matrix());
      std::vector<double> rest = predictor.raw_score(rows.matrix());
      for (std::size_t i = 0; i < values.size(); ++i)
        rest[i / (7 * outputs) * outputs + i % outputs] -= values[i];
      for (std::size_t i = 0; i < rest.size(); ++i)
        REQUIRE(std::abs(rest[i] - explainer.base_values()[i % outputs]) < 1e-9);
    }
}

TEST_CASE("unsorted and repeated sparse entries add up") {
  const Sample sample(200, 3, 2);
  const Predictor predictor(train(sample.dataset(), options_for(Algorithm::real)));
  const float values[] = {3, 0.25f, -0.5f, 0.5f};
  const std::int64_t indices[] = {2, 0, 1, 0};
  const std::int32_t starts[] = {0, 4, 4};
  const double dense[] = {0.75, -0.5, 3, 0, 0, 0};
  CHECK(
      predictor.raw_score(Matrix::sparse(Matrix::Layout::csr, values, indices, starts, 4, 2, 3)) ==
      predictor.raw_score(Matrix::row_major(dense, 2, 3)));
}

}  // namespace adaboost_cpp::tests
