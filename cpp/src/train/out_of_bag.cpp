// Each tree's rows are drawn again, so a forest does not have to remember them.
#include <limits>

#include "adaboost_cpp/forest.hpp"
#include "model/classes.hpp"
#include "predict/reader.hpp"
#include "train/checks.hpp"
#include "train/forest.hpp"
#include "tree/sampler.hpp"

namespace adaboost_cpp {
namespace {

void add_leaf(const Model& model, std::size_t leaf, double* sums) {
  const Trees& trees = model.trees();
  if (model.history().is_regression()) {
    sums[0] += trees.value[leaf];
    return;
  }
  for (std::int32_t k = trees.class_start[leaf]; k < trees.class_start[leaf + 1]; ++k)
    sums[trees.class_index[k]] += trees.class_share[k];
}

}  // namespace

std::vector<double> out_of_bag(const Predictor& forest, const Dataset& data, const Options& options,
                               const std::function<void()>& poll) {
  const Model& model = forest.model();
  const History& history = model.history();
  check_options(options, {});
  require(history.is_forest() && draws_rows(options),
          "Only a forest whose trees draw their rows has rows that are out of the bag.");
  const Reader reader(data.features, model.n_features(), "X");
  const Examples examples(data, history.is_regression());
  require(examples.classes == weighted_classes(history),
          "y must have the classes that the forest was grown on.");

  Threads threads(options.n_jobs, poll);
  const auto objective = make_forest_objective(examples, options, threads);
  Sampler sampler(examples, options, threads);
  const std::size_t rows = reader.rows();
  const std::size_t width = std::max<std::size_t>(1, history.classes.size());
  std::vector<double> sums(rows * width), voters(rows);
  std::vector<std::int32_t> leaves(rows);
  for (std::size_t tree = 0; tree < history.rounds(); ++tree) {
    threads.poll();
    forest.apply(reader.matrix(), tree, leaves.data(), {options.n_jobs, poll});
    Random random = random_for(options, tree, 0);
    for (const Row row : sampler.draw(objective->statistics(), random).rows())
      leaves[examples.source[row]] = -1;
    for (std::size_t row = 0; row < rows; ++row) {
      if (leaves[row] < 0) continue;
      add_leaf(model, std::size_t(model.trees().tree_start[tree] + leaves[row]),
               &sums[row * width]);
      ++voters[row];
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = voters[i / width] > 0 ? sums[i] / voters[i / width]
                                    : std::numeric_limits<double>::quiet_NaN();
  return sums;
}

}  // namespace adaboost_cpp
