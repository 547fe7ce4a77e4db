// Prediction. Each tree goes to the quickest of several engines, which all give the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "adaboost_cpp/matrix.hpp"
#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

/// How one call runs.
struct Execution {
  int n_jobs = 0;              ///< As in Options.
  std::function<void()> poll;  ///< As in Extras.
};

enum class Output {
  raw_score,
  decisions,  ///< The raw scores on the scale of scikit-learn's decision_function.
  probabilities,
  targets,  ///< A regression's predictions: the inverse link of the raw scores.
};

enum class Engine {
  automatic,
  stump_tables,           ///< Stumps, merged into one table per feature.
  binned_trees,           ///< Trees of up to 128 leaves, on blocks of one-byte bins.
  interleaved_traversal,  ///< Any tree but one with huge sets of categories; eight rows at a time.
  sparse_traversal,       ///< Any tree, on sparse rows only.
  plain_traversal,        ///< Any tree, on any rows.
};

constexpr auto names_of(Engine) {
  return std::array{
      "auto",           "stump_tables", "binned_trees", "interleaved_traversal", "sparse_traversal",
      "plain_traversal"};
}

/// The caller's own label for each class, such as a word: `bytes` each, one after the other.
struct LabelTable {
  const void* values;
  std::size_t bytes;
};

/// Immutable and cheap to copy; any number of threads may call it at once. Outputs are row-major.
/// Each method throws InvalidInput if `x` does not have the model's number of features.
class Predictor {
 public:
  /// Tests and benchmarks force an engine. InvalidInput is thrown if it cannot run the model or,
  /// later, the rows.
  explicit Predictor(Model model, Engine engine = Engine::automatic);

  const Model& model() const;

  /// The label of each row. A tied vote goes to the lowest.
  std::vector<std::int32_t> predict(const Matrix& x, const Execution& how = {}) const;
  /// One probability per row and class.
  std::vector<double> predict_proba(const Matrix& x, const Execution& how = {}) const;
  /// A regression's prediction for each row.
  std::vector<double> predict_targets(const Matrix& x, const Execution& how = {}) const;
  /// `History::outputs()` per row, as form.hpp describes them. With two classes, a vote counts -1
  /// or 1, and a leaf of shares counts the second share minus the first.
  std::vector<double> raw_score(const Matrix& x, const Execution& how = {}) const;

  /// The same into the caller's memory. `class_index` gives positions in `classes`.
  void class_index(const Matrix& x, std::int64_t* out, const Execution& how = {}) const;
  void predict_proba(const Matrix& x, double* out, const Execution& how = {}) const {
    write(Output::probabilities, x, out, how);
  }
  void raw_score(const Matrix& x, double* out, const Execution& how = {}) const {
    write(Output::raw_score, x, out, how);
  }
  void write(Output output, const Matrix& x, double* out, const Execution& how = {}) const;

  /// The leaf of one tree that each row reaches, counted from that tree's root.
  void apply(const Matrix& x, std::size_t tree, std::int32_t* out, const Execution& how = {}) const;

  /// What each node adds to the raw score, shaped like `Trees::value` (for a vote among many
  /// classes: the amount that the class gains). Leaves of shares have `History::outputs()` per
  /// node. Adding them in the order of the trees, and then the base score, gives the raw score's
  /// very bits; a mean is that sum over the number of trees.
  const std::vector<double>& contributions() const;
  /// Sums of contributions this close to each other tie.
  double tie_tolerance() const;

 private:
  friend class Stages;
  struct Dispatcher;
  std::shared_ptr<const Dispatcher> dispatcher_;
};

/// The outputs after one round, two rounds, and so on. The arrays behind `x` must outlive it.
class Stages {
 public:
  Stages(const Predictor& predictor, const Matrix& x, const Execution& how = {});
  ~Stages();

  /// Adds a round and writes the output so far. Returns false when no round is left. Once an
  /// exception from `poll` has interrupted a round, it throws InvalidInput.
  bool next(double* out, Output output = Output::raw_score);
  bool next_class_index(std::int64_t* out);
  bool next_labels(const LabelTable& labels, void* out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace adaboost_cpp
