#include "adaboost_cpp/predictor.hpp"

#include "model/scores.hpp"
#include "predict/engines.hpp"

namespace adaboost_cpp {
namespace {

std::size_t classes_of(const Model& model) {
  require(!model.history().is_regression(),
          "A regression model has no classes; raw_score gives its predictions.");
  return model.history().classes.size();
}

// For sizing an output, which happens before the matrix is checked in full.
std::size_t rows_of(const Matrix& x) {
  require(x.rows <= max_rows, "X has ", x.rows, " rows; the limit is ", max_rows, ".");
  return x.rows;
}

double* score_scratch(std::size_t size) {
  thread_local Buffer<double> storage;
  return storage.reserve(size);
}

}  // namespace

Predictor::Predictor(Model model) : engines_(std::make_shared<const Engines>(std::move(model))) {}

const Model& Predictor::model() const { return engines_->model; }

const std::vector<double>& Predictor::contributions() const {
  return engines_->contributions.amounts;
}

double Predictor::tie_tolerance() const {
  const std::vector<double>& tolerances = engines_->contributions.tolerances;
  return tolerances.empty() ? 0 : tolerances.back();
}

void Predictor::raw_score(const Matrix& x, double* out, const Execution& how) const {
  const Reader reader(x, model().n_features(), "X");
  const History& history = model().history();
  engines_->each_strip(x.rows, engines_->row_cost, how, [&](std::size_t begin, std::size_t count) {
    double* scores = out + begin * history.outputs();
    if (history.is_regression())
      return engines_->regress(reader, begin, count, history.rounds(), scores);
    engines_->score(reader, begin, count, scores);
    settle_ties(scores, count, history.classes.size(), tie_tolerance());
    average_if_forest(history, history.rounds(), scores, count);
  });
}

void Predictor::class_index(const Matrix& x, std::int64_t* out, const Execution& how) const {
  const Reader reader(x, model().n_features(), "X");
  const std::size_t classes = classes_of(model());
  const std::size_t outputs = model().history().outputs();
  const double tolerance = tie_tolerance();
  engines_->each_strip(x.rows, engines_->row_cost, how, [&](std::size_t begin, std::size_t count) {
    double* scores = score_scratch(count * outputs);
    engines_->score(reader, begin, count, scores);
    for (std::size_t i = 0; i < count; ++i)
      out[begin + i] =
          static_cast<std::int64_t>(top_class(scores + i * outputs, classes, tolerance));
  });
}

void Predictor::predict_proba(const Matrix& x, double* out, const Execution& how) const {
  const Reader reader(x, model().n_features(), "X");
  const std::size_t classes = classes_of(model());
  const History& history = model().history();
  engines_->each_strip(x.rows, engines_->row_cost, how, [&](std::size_t begin, std::size_t count) {
    double* scores = score_scratch(count * history.outputs());
    engines_->score(reader, begin, count, scores);
    settle_ties(scores, count, classes, tie_tolerance());
    if (history.is_forest()) return to_mean_shares(history, scores, count, out + begin * classes);
    to_probabilities(scores, count, classes, history.temperature.back(), out + begin * classes);
  });
}

void Predictor::apply(const Matrix& x, std::size_t tree, std::int32_t* out,
                      const Execution& how) const {
  const Reader reader(x, model().n_features(), "X");
  const Trees& trees = model().trees();
  require(tree < trees.count(), "There is no tree ", tree, " among ", trees.count(), ".");
  engines_->each_strip(x.rows, 5, how, [&](std::size_t begin, std::size_t count) {
    each_block(count, [&](std::size_t first, std::size_t size) {
      engines_->walker.find_leaves(reader, tree, begin + first, size, out + begin + first);
    });
    for (std::size_t i = begin; i < begin + count; ++i) out[i] -= trees.tree_start[tree];
  });
}

std::vector<std::int32_t> Predictor::predict(const Matrix& x, const Execution& how) const {
  std::vector<std::int64_t> positions(rows_of(x));
  class_index(x, positions.data(), how);
  std::vector<std::int32_t> labels(x.rows);
  for (std::size_t row = 0; row < x.rows; ++row)
    labels[row] = model().history().classes[positions[row]];
  return labels;
}

std::vector<double> Predictor::predict_proba(const Matrix& x, const Execution& how) const {
  std::vector<double> out(rows_of(x) * classes_of(model()));
  predict_proba(x, out.data(), how);
  return out;
}

std::vector<double> Predictor::raw_score(const Matrix& x, const Execution& how) const {
  std::vector<double> out(rows_of(x) * model().history().outputs());
  raw_score(x, out.data(), how);
  return out;
}

struct Stages::State {
  std::shared_ptr<const Predictor::Engines> engines;
  Reader reader;
  Execution how;
  std::vector<double> scores;
  std::size_t rounds = 0;
};

Stages::Stages(const Predictor& predictor, const Matrix& x, const Execution& how)
    : state_(new State{predictor.engines_, Reader(x, predictor.model().n_features(), "X"), how,
                       std::vector<double>(x.rows * predictor.model().history().outputs())}) {}

Stages::~Stages() = default;

bool Stages::next(double* out) {
  State& state = *state_;
  const Predictor::Engines& engines = *state.engines;
  const History& history = engines.model.history();
  if (state.rounds == history.rounds()) return false;
  const std::size_t tree = state.rounds++;
  const std::size_t outputs = history.outputs();
  const bool median = history.algorithm == Algorithm::r2;
  const std::size_t cost = median ? 4 * state.rounds : 4 * outputs;
  engines.each_strip(
      state.reader.rows(), cost, state.how, [&](std::size_t begin, std::size_t count) {
        if (median) return engines.regress(state.reader, begin, count, state.rounds, out + begin);
        std::int32_t leaves[block_rows];
        double* scores = state.scores.data() + begin * outputs;
        each_block(count, [&](std::size_t first, std::size_t size) {
          engines.walker.find_leaves(state.reader, tree, begin + first, size, leaves);
          engines.contributions.add(leaves, size, scores + first * outputs);
        });
        std::copy_n(scores, count * outputs, out + begin * outputs);
        if (!history.is_regression())
          settle_ties(out + begin * outputs, count, history.classes.size(),
                      engines.contributions.tolerances[tree]);
        average_if_forest(history, state.rounds, out + begin * outputs, count);
      });
  return true;
}

}  // namespace adaboost_cpp
