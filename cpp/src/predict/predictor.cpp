#include "adaboost_cpp/predictor.hpp"

#include "predict/dispatcher.hpp"

namespace adaboost_cpp {
namespace {

// For sizing an output, which happens before the matrix is checked in full.
std::size_t rows_of(const Matrix& x) {
  check_row_count(x.rows, "X");
  return x.rows;
}

}  // namespace

Predictor::Predictor(Model model, Engine engine)
    : dispatcher_(std::make_shared<const Dispatcher>(std::move(model), engine)) {}

const Model& Predictor::model() const { return dispatcher_->model; }

const std::vector<double>& Predictor::contributions() const {
  return dispatcher_->contributions.by_node();
}

double Predictor::tie_tolerance() const {
  return dispatcher_->stage(model().history().rounds()).tolerance;
}

void Predictor::write(Output output, const Matrix& x, double* out, const Execution& how) const {
  const std::size_t columns = columns_of(model().history(), output);
  dispatcher_->predict(
      x, how, [&](const Stage& stage, const double* sums, std::size_t begin, std::size_t count) {
        write_output(stage, output, sums, count, out + begin * columns);
      });
}

void Predictor::class_index(const Matrix& x, std::int64_t* out, const Execution& how) const {
  require_classes(model().history());
  dispatcher_->predict(
      x, how, [&](const Stage& stage, const double* sums, std::size_t begin, std::size_t count) {
        write_class_index(stage, sums, count, out + begin);
      });
}

void Predictor::apply(const Matrix& x, std::size_t tree, std::int32_t* out,
                      const Execution& how) const {
  const Reader reader(x, model().n_features(), "X");
  const Trees& trees = model().trees();
  require(tree < trees.count(), "There is no tree ", tree, " among ", trees.count(), ".");
  each_strip(x.rows, block_rows, 5, how, [&](std::size_t begin, std::size_t count) {
    dispatcher_->plain.find_leaves(reader, tree, begin, count, out + begin);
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
  std::vector<double> out(rows_of(x) * columns_of(model().history(), Output::probabilities));
  predict_proba(x, out.data(), how);
  return out;
}

std::vector<double> Predictor::predict_targets(const Matrix& x, const Execution& how) const {
  std::vector<double> out(rows_of(x));
  write(Output::targets, x, out.data(), how);
  return out;
}

std::vector<double> Predictor::raw_score(const Matrix& x, const Execution& how) const {
  std::vector<double> out(rows_of(x) * model().history().outputs());
  raw_score(x, out.data(), how);
  return out;
}

}  // namespace adaboost_cpp
