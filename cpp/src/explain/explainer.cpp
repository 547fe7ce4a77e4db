#include <optional>

#include "adaboost_cpp/explain.hpp"
#include "explain/step_functions.hpp"
#include "explain/tree_shap.hpp"
#include "runtime/threads.hpp"

namespace adaboost_cpp {
namespace {

const Model& explainable(const Model& model) {
  require(
      !model.history().is_median(),
      "AdaBoost.R2 predicts a weighted median of its trees. That is no sum of trees, so it has no "
      "exact split into the features' parts. Use permutation importance, a sampling explainer, or "
      "a random forest.");
  return model;
}

std::vector<double> mean_scores(const TreeSum& model) {
  const Trees& trees = model.trees();
  std::vector<double> means(model.outputs()), reached;
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    const auto root = static_cast<std::size_t>(trees.tree_start[tree]);
    reached.assign(std::size_t(trees.tree_start[tree + 1]) - root, 1);
    for (std::size_t own = 0, node = root; own < reached.size(); ++own, ++node) {
      if (model.is_leaf(node))
        model.each_amount(node,
                          [&](std::size_t k, double amount) { means[k] += reached[own] * amount; });
      else
        for (const bool left : {true, false})
          reached[model.child(root, node, left) - root] =
              reached[own] * model.share(root, node, left);
    }
  }
  const std::vector<double>& base = model.base_score();
  for (std::size_t k = 0; k < base.size(); ++k) means[k] += base[k];
  return means;
}

std::vector<std::size_t> stump_roots(const Trees& trees) {
  std::vector<std::size_t> roots;
  for (std::size_t tree = 0; tree < trees.count(); ++tree)
    if (count_nodes(trees, tree) == 3) roots.push_back(std::size_t(trees.tree_start[tree]));
  return roots;
}

std::vector<std::size_t> deeper_trees(const Trees& trees) {
  std::vector<std::size_t> found;
  for (std::size_t tree = 0; tree < trees.count(); ++tree)
    if (count_nodes(trees, tree) > 3) found.push_back(tree);
  return found;
}

}  // namespace

struct Explainer::Parts {
  explicit Parts(const Model& trained)
      : model(trained),
        base_values(mean_scores(model)),
        step_functions(merge_stumps(model, stump_roots(model.trees()))),
        paths(model, deeper_trees(model.trees())) {}

  TreeSum model;
  std::vector<double> base_values;
  std::vector<StepFunction> step_functions;
  Paths paths;
};

Explainer::Explainer(const Predictor& predictor)
    : parts_(std::make_shared<const Parts>(explainable(predictor.model()))) {}

const std::vector<double>& Explainer::base_values() const { return parts_->base_values; }

const std::vector<StepFunction>& Explainer::step_functions() const {
  return parts_->step_functions;
}

std::vector<double> Explainer::values(const Matrix& x, const Execution& how) const {
  const Reader reader(x, parts_->model.features(), "X");
  std::vector<double> out(x.rows * x.columns * parts_->model.outputs());
  add_values(reader.matrix(), out.data(), how);
  return out;
}

void Explainer::add_values(const Matrix& x, double* out, const Execution& how) const {
  const TreeSum& model = parts_->model;
  const Paths& paths = parts_->paths;
  Reader reader(x, model.features(), "X");
  reader.expect_many_reads();
  if (x.rows == 0) return;
  Threads threads(how.n_jobs, how.poll);
  threads.run_ranges(x.rows, 64, x.rows * step_functions().size() * (3 + model.outputs()),
                     [&](std::size_t begin, std::size_t end, std::size_t) {
                       add_steps(model, step_functions(), reader, begin, end, out);
                     });

  // A few trees at a time: they stay in the cache, and no task keeps Ctrl-C waiting.
  constexpr std::size_t group_nodes = 20'000;
  const std::size_t block = std::min(TreeShap::most_rows, ceil_div(x.rows, threads.count()));
  std::vector<std::optional<TreeShap>> walks(threads.count());
  for (std::size_t first = 0, last = 0; first < paths.trees.size(); first = last) {
    std::size_t nodes = 0;
    while (last < paths.trees.size() && nodes < group_nodes) nodes += paths.trees[last++].nodes;
    threads.poll();
    threads.run_ranges(x.rows, block, x.rows * nodes * 4,
                       [&](std::size_t begin, std::size_t end, std::size_t thread) {
                         if (!walks[thread]) walks[thread].emplace(model, paths, reader, out);
                         for (std::size_t tree = first; tree < last; ++tree)
                           walks[thread]->add(paths.trees[tree], begin, end);
                       });
  }
}

}  // namespace adaboost_cpp
