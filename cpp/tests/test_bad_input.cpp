#include <functional>
#include <numeric>

#include "support.hpp"

namespace adaboost_cpp::tests {
namespace {

struct Fit {
  Sample sample{40, 4, 2};
  Dataset data = sample.dataset();
  Options options = options_for(Algorithm::samme);
  Extras extras;
};

void check_fit_refused(const char* part, const std::function<void(Fit&)>& spoil) {
  Fit fit;
  spoil(fit);
  check_mentions(refusal([&] { train(fit.data, fit.options, fit.extras); }), part);
}

}  // namespace

TEST_CASE("a bad option is refused by name") {
  check_fit_refused("n_estimators", [](Fit& fit) { fit.options.n_estimators = 0; });
  check_fit_refused("max_bins", [](Fit& fit) { fit.options.max_bins = 256; });
  check_fit_refused("grid_steps", [](Fit& fit) { fit.options.grid_steps = max_grid_steps + 1; });
  check_fit_refused("max_depth", [](Fit& fit) { fit.options.max_depth = -1; });
  check_fit_refused("max_leaf_nodes", [](Fit& fit) { fit.options.max_leaf_nodes = 1; });
  check_fit_refused("min_samples_leaf", [](Fit& fit) { fit.options.min_samples_leaf = 0; });
  check_fit_refused("max_features", [](Fit& fit) { fit.options.max_features = -1; });
  check_fit_refused("validation rows", [](Fit& fit) { fit.options.early_stopping = true; });
  for (const double bad : {0.0, -1.0, nan, infinity}) {
    check_fit_refused("learning_rate", [&](Fit& fit) { fit.options.learning_rate = bad; });
    check_fit_refused("subsample", [&](Fit& fit) { fit.options.subsample = bad; });
  }
  for (const int bad : {-1, 4})
    check_fit_refused("categorical_features",
                      [&](Fit& fit) { fit.options.categorical_features = {bad}; });
}

TEST_CASE("an enumeration's value without a name is refused") {
  check_fit_refused("algorithm", [](Fit& fit) { fit.options.algorithm = Algorithm{99}; });
  check_fit_refused("splitter", [](Fit& fit) { fit.options.splitter = Splitter{-1}; });
  check_mentions(refusal([] { from_name<Splitter>("best"); }), "exact, hist, grid");
}

TEST_CASE("missing or oversized arrays are refused") {
  check_fit_refused("no rows", [](Fit& fit) { fit.data.features.rows = 0; });
  check_fit_refused("no features", [](Fit& fit) { fit.data.features.columns = 0; });
  check_fit_refused("no values", [](Fit& fit) { fit.data.features.values = nullptr; });
  check_fit_refused("no labels", [](Fit& fit) { fit.data.labels = nullptr; });
  check_fit_refused("limit", [](Fit& fit) { fit.data.features.rows = max_rows + 1; });
  check_fit_refused("limit", [](Fit& fit) { fit.data.features.columns = max_columns + 1; });
  check_fit_refused("no targets", [](Fit& fit) {
    fit.options.algorithm = Algorithm::r2;
    fit.data.targets = nullptr;
  });
}

TEST_CASE("bad weights, targets, labels and categories are refused") {
  for (const double bad : {-1.0, nan, infinity, 0.0})
    check_fit_refused("sample_weight", [&](Fit& fit) {
      fit.sample.weights.assign(40, bad);
      fit.data = fit.sample.dataset();
    });
  for (const double bad : {nan, infinity})
    check_fit_refused("row 7", [&](Fit& fit) {
      fit.options.algorithm = Algorithm::r2;
      fit.sample.targets[7] = bad;
    });
  for (const double bad : {-1.0, 0.5, infinity, max_category + 1.0})
    check_fit_refused("categor", [&](Fit& fit) { fit.sample.values[category_column] = bad; });
  check_fit_refused("classes", [](Fit& fit) {
    fit.sample = Sample(max_classes + 1, 3, 2);
    std::iota(fit.sample.labels.begin(), fit.sample.labels.end(), 0);
    fit.data = fit.sample.dataset();
  });
}

TEST_CASE("validation rows and earlier models must match the training rows") {
  const Sample wider(40, 5, 2), more_classes(40, 4, 3);
  check_fit_refused("X_val", [&](Fit& fit) { fit.extras.validation = wider.dataset(); });
  check_fit_refused("y_val", [](Fit& fit) { fit.extras.validation = Dataset{fit.data.features}; });
  for (const Sample* other : {&wider, &more_classes})
    check_fit_refused("warm_start", [&](Fit& fit) {
      fit.extras.warm_start = train(other->dataset(), fit.options);
    });
}

TEST_CASE("a damaged sparse matrix is refused in training and in prediction") {
  const Sample sample(40, 4, 2);
  const Predictor predictor(train(sample.dataset()));
  const std::function<void(SparseCopy&)> faults[] = {[](SparseCopy& x) { x.indices[3] = -1; },
                                                     [](SparseCopy& x) { x.indices[3] = 40; },
                                                     [](SparseCopy& x) { x.starts[0] = -1; },
                                                     [](SparseCopy& x) { x.starts[2] = 0; },
                                                     [](SparseCopy& x) { ++x.starts.back(); },
                                                     [](SparseCopy& x) { x.matrix.starts.data = nullptr; }};
  for (const auto layout : {Matrix::Layout::csr, Matrix::Layout::csc})
    for (const auto& spoil : faults) {
      SparseCopy x(sample, layout);
      spoil(x);
      check_mentions(refusal([&] { train(sample.dataset(x.matrix)); }), "sparse");
      check_mentions(refusal([&] { predictor.predict(x.matrix); }), "sparse");
    }
}

TEST_CASE("prediction refuses what the model cannot answer") {
  const Sample sample(40, 4, 2), wider(40, 5, 2);
  const Predictor classifier(train(sample.dataset()));
  const Predictor regressor(train(sample.dataset(), options_for(Algorithm::r2)));
  check_mentions(refusal([&] { classifier.predict(wider.matrix()); }), "expecting 4");
  check_mentions(refusal([&] { Stages(classifier, wider.matrix()); }), "expecting 4");
  check_mentions(refusal([&] { classifier.apply(sample.matrix(), 50, nullptr); }), "no tree 50");
  check_mentions(refusal([&] { classifier.model().truncate(0); }), "rounds");
  check_mentions(refusal([&] { regressor.predict(sample.matrix()); }), "predict_targets");
  check_mentions(refusal([&] { regressor.predict_proba(sample.matrix()); }), "predict_targets");

  // A negative count that became a size_t must not reach the allocator.
  Matrix endless = sample.matrix();
  endless.rows = static_cast<std::size_t>(-1);
  check_mentions(refusal([&] { classifier.predict(endless); }), "limit");
  check_mentions(refusal([&] { classifier.predict_proba(endless); }), "limit");
  check_mentions(refusal([&] { classifier.raw_score(endless); }), "limit");
}

}  // namespace adaboost_cpp::tests
