// Each tree's rows are drawn again, so a forest does not have to remember them.
#include <limits>

#include "adaboost_cpp/forest.hpp"
#include "model/classes.hpp"
#include "predict/reader.hpp"
#include "train/category_encoder.hpp"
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

std::vector<double> out_of_bag(const Predictor& trained, const Dataset& original,
                               const Options& given, const std::function<void()>& poll) {
  check_options(given, {});
  require(trained.model().history().is_forest() && draws_rows(given),
          "Only a forest whose trees draw their rows has rows that are out of the bag.");
  check_features(original.features, given);
  // The model's encodings have seen each row's target, so the out-of-fold ones are made again.
  Threads threads(given.n_jobs, poll);
  const CategoryEncoder encoder(original, given, &trained.model(), threads);
  const Predictor forest =
      encoder.encodes() ? Predictor(encoder.to_learner(trained.model())) : trained;
  const Dataset& data = encoder.data();
  const Options& options = encoder.options();
  const Model& model = forest.model();
  const History& history = model.history();
  const Reader reader(data.features, model.n_features(), "X");
  const Examples examples(data, history.is_regression());
  require(examples.classes == weighted_classes(history),
          "y must have the classes that the forest was grown on.");

  const auto objective = make_forest_objective(examples, options, threads);
  Sampler sampler(examples, options, threads);
  const std::size_t rows = reader.rows();
  const std::size_t width = std::max<std::size_t>(1, history.classes.size());
  std::vector<double> sums(original.features.rows * width), voters(original.features.rows);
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
               &sums[encoder.source_of(row) * width]);
      ++voters[encoder.source_of(row)];
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    sums[i] = voters[i / width] > 0 ? sums[i] / voters[i / width]
                                    : std::numeric_limits<double>::quiet_NaN();
  return sums;
}

}  // namespace adaboost_cpp
