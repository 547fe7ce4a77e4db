// Prints the instruction set, and then hashes of the model, predictions and explanations of many
// fits. All builds of one commit must print the same hashes: .ci/run and .ci/platforms compare
// them.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string>

#include "samples.hpp"
#include "simd/dispatch.hpp"

namespace adaboost_cpp::tests {
namespace {

/// FNV-1a.
class Hash {
 public:
  template <class T>
  void add(const std::vector<T>& values) {
    for (T value : values) {
      // The sign of a computed NaN depends on the processor.
      if (value != value) value = std::numeric_limits<T>::quiet_NaN();
      unsigned char bytes[sizeof value];
      std::memcpy(bytes, &value, sizeof value);
      for (const unsigned char byte : bytes) state_ = (state_ ^ byte) * 0x100000001b3;
    }
  }
  unsigned long long value() const { return state_; }

 private:
  std::uint64_t state_ = 0xcbf29ce484222325;
};

Matrix first_rows(const Sample& sample, std::size_t rows) {
  return Matrix::row_major(sample.values.data(), rows, sample.columns);
}

void print(const std::string& name, const Model& model, const Sample& unseen) {
  Hash arrays, predictions, explanations;
  const auto add = [&](const char*, const auto& array) { arrays.add(array); };
  History::each_array(model.history(), add);
  Trees::each_array(model.trees(), add);

  const Predictor predictor(model);
  const SparseCopy sparse(unseen, Matrix::Layout::csr);
  const std::vector<float> floats(unseen.values.begin(), unseen.values.end());
  for (const Matrix& x : {unseen.matrix(), sparse.matrix, first_rows(unseen, 1),
                          Matrix::row_major(floats.data(), unseen.rows, unseen.columns)}) {
    predictions.add(predictor.raw_score(x));
    if (model.history().is_regression()) {
      predictions.add(predictor.predict_targets(x));
    } else {
      predictions.add(predictor.predict_proba(x));
      predictions.add(predictor.predict(x));
    }
  }

  explanations.add(model.feature_importances());
  if (!model.history().is_median()) {
    const Explainer explainer(predictor);
    explanations.add(explainer.base_values());
    explanations.add(explainer.values(first_rows(unseen, 20)));
    for (const StepFunction& steps : explainer.step_functions()) explanations.add(steps.values);
  }
  std::printf("%016llx %016llx %016llx %s\n", arrays.value(), predictions.value(),
              explanations.value(), name.c_str());
}

struct Variant {
  const char* name;
  int classes;
  std::function<void(Options&)> change;
  /// Above 1,000, where gradient boosting on bins packs its sums.
  std::size_t rows = 1500;
  Matrix::Layout layout = Matrix::Layout::dense;
};

/// Adds a column of many categories, and makes the targets positive, as some losses need.
Sample make_sample(std::size_t rows, int classes, std::uint64_t seed) {
  Sample sample(rows, 11, classes, seed);
  Dice dice(seed + 100);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t shift = sample.targets[row] > 0.5 ? 20 : 0;
    sample.values[row * sample.columns + 8] = static_cast<double>(dice.below(60) + shift);
    sample.targets[row] += 2;
    if (classes > 2) sample.weights.push_back(dice.below(9) ? dice.uniform() : 0);
  }
  return sample;
}

void fit(Algorithm algorithm, const Variant& variant) {
  Options options = options_for(algorithm, 3, 4);
  options.categorical_features = {category_column, 8};
  options.n_jobs = 2;
  if (is_forest(algorithm)) options.sampling = Sampling::bootstrap;
  if (algorithm == Algorithm::gradient_boosting) options.learning_rate = 0.3;
  variant.change(options);

  const Sample sample = make_sample(variant.rows, variant.classes, 0);
  const Sample unseen = make_sample(300, variant.classes, 1);
  Dataset data = sample.dataset();
  std::optional<SparseCopy> sparse;
  if (variant.layout != Matrix::Layout::dense)
    data.features = sparse.emplace(sample, variant.layout).matrix;
  Extras extras;
  if (options.early_stopping) extras.validation = unseen.dataset();
  print(std::string(name_of(algorithm)) + ", " + variant.name, train(data, options, extras),
        unseen);
}

void on_bins(Options& options) {
  options.splitter = Splitter::hist;
  options.max_depth = 0;
  options.max_leaf_nodes = 15;
}

void newton_on_bins(Options& options) {
  on_bins(options);
  options.criterion = Criterion::newton;
  options.l2_regularization = 1;
}

void fit_every_algorithm() {
  const Variant variants[] = {
      {"stumps", 2, [](Options& o) { o.max_depth = 1, o.n_estimators = 25; }},
      {"stumps, 5 classes", 5, [](Options& o) { o.max_depth = 1; }},
      {"depth 3", 3, [](Options&) {}},
      {"bins", 2, on_bins, 6000},
      {"deep", 3, [](Options& o) { o.max_depth = 12, o.max_features = 4, o.n_estimators = 2; }},
      {"sparse", 2, [](Options& o) { o.min_samples_leaf = 5; }, 1500, Matrix::Layout::csr},
      {"subsample", 2, [](Options& o) { o.subsample = 0.6; }},
  };
  for (const Algorithm algorithm : every<Algorithm>())
    for (const Variant& variant : variants) fit(algorithm, variant);
}

void fit_adaboost_options() {
  const Variant variants[] = {
      {"entropy", 12, [](Options& o) { o.criterion = Criterion::entropy, o.max_depth = 7; }},
      {"grid", 2, [](Options& o) { o.splitter = Splitter::grid, o.criterion = Criterion::error; }},
      {"balanced", 3, [](Options& o) { o.sampling = Sampling::balanced; }},
      {"early stopping", 2, [](Options& o) { o.early_stopping = true; }},
      {"many rows", 2, [](Options& o) { o.max_depth = 2; }, 20000},
  };
  for (const Variant& variant : variants) fit(Algorithm::samme, variant);
  fit(Algorithm::r2, {"exponential", 2, [](Options& o) { o.loss = Loss::exponential; }});
  fit(Algorithm::r2, {"bootstrap", 2, [](Options& o) { o.sampling = Sampling::bootstrap; }});
}

void fit_gradient_options() {
  constexpr Algorithm algorithm = Algorithm::gradient_boosting;
  for (const GradientLoss& loss : gradient_losses())
    for (const bool newton : {false, true})
      fit(algorithm, {loss.name, 2, [&](Options& o) {
                        o.gradient_loss = loss.name;
                        if (newton) newton_on_bins(o);
                      }});
  const auto by_gradient = [](Options& o) {
    o.algorithm == algorithm ? newton_on_bins(o) : on_bins(o);
    o.sampling = Sampling::gradient;
    o.subsample = 0.3;
  };
  const auto constrained = [](Options& o) {
    newton_on_bins(o);
    o.monotonic_cst = {1, 0, 0, -1, 0, 0, 0, 0, 0, 0, 0};
    o.interaction_cst = {{0, 1}, {0, 2, 3}};
  };
  const Variant variants[] = {
      {"newton", 2, newton_on_bins, 20000},
      {"newton, 4 classes", 4, newton_on_bins, 3000},
      {"gradient sampling", 2, by_gradient, 20000},
      {"gradient sampling, 3 classes", 3, by_gradient, 5000},
      {"constraints", 2, constrained},
      {"early stopping", 2, [](Options& o) { o.early_stopping = true; }},
  };
  for (const Variant& variant : variants) fit(algorithm, variant);
  fit(Algorithm::gentle, {"gradient sampling", 2, by_gradient, 5000});
}

}  // namespace
}  // namespace adaboost_cpp::tests

int main() {
  std::printf("%s\n", adaboost_cpp::kernels().name);
  adaboost_cpp::tests::fit_every_algorithm();
  adaboost_cpp::tests::fit_adaboost_options();
  adaboost_cpp::tests::fit_gradient_options();
}
