#include "boost/tree_learner.hpp"

#include <algorithm>

#include "tree/constraints.hpp"

namespace adaboost_cpp {
namespace {

TreeOptions tree_options_for(const Options& options, const Objective& objective) {
  const auto size = [](int value) { return static_cast<std::size_t>(value); };
  const bool directed = std::ranges::any_of(options.monotonic_cst, std::identity());
  TreeOptions own{.channels = {},
                  .problems = 0,
                  .independent = is_forest(options.algorithm),
                  .criterion = options.criterion,
                  .splitter = options.splitter,
                  .method = options.split_method,
                  .max_depth = size(options.max_depth),
                  .max_leaf_nodes = size(options.max_leaf_nodes),
                  .min_samples_leaf = size(options.min_samples_leaf),
                  .min_samples_split = size(options.min_samples_split),
                  .max_features = size(options.max_features),
                  .min_weight_fraction_leaf = options.min_weight_fraction_leaf,
                  .needs_gain = false,
                  .penalized = false,
                  .min_gain = options.min_impurity_decrease,
                  .leaf_price = options.ccp_alpha,
                  .directions = directed ? options.monotonic_cst : std::vector<int>(),
                  .interaction_groups = options.interaction_cst,
                  .max_interacting = size(options.max_interacting),
                  .input_features = options.input_features};
  objective.configure(own);
  return own;
}

// A thread to each of a round's trees needs no waiting at every node. But the last trees leave
// threads idle, which matters more on large tables, and shards must exchange in one order.
bool grows_side_by_side(std::size_t trees, const Examples& examples, std::size_t threads) {
  if (trees == 1 || threads == 1 || examples.reducer.distributed()) return false;
  const std::size_t idle = ceil_div(trees, threads) * threads - trees;
  return examples.size() < 50'000 || (4 * idle <= trees && examples.size() * threads < 20'000'000);
}

void list_leaves(const std::vector<Node>& nodes, Fitted& fitted) {
  fitted.leaves.resize(nodes.size() / 2 + 1);
  auto leaf = fitted.leaves.begin();
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].left) continue;
    leaf->node = node;
    leaf++->stats = nodes[node].stats;
  }
}

}  // namespace

TreeLearner::Worker::Worker(const TreeLearner& learner, std::size_t number, Threads* shared)
    : threads(shared ? *shared : alone),
      sampler(learner.binned_.table().examples(), learner.options_, threads),
      grower(learner.binned_, learner.tree_options_, threads),
      leaf_finder(learner.binned_, threads) {
  fitted.width = learner.history_.value_width();
  fitted.worker = number;
  fitted.threads = &threads;
}

TreeLearner::TreeLearner(const Binned& binned, const Options& options, const History& history,
                         Objective& objective, Trees& trees, Threads& threads)
    : binned_(binned),
      options_(options),
      history_(history),
      objective_(objective),
      trees_(trees),
      threads_(threads),
      tree_options_(tree_options_for(options, objective)),
      replayed_(trees.count() / history.trees_per_round()),
      round_(history.trees_per_round()) {
  const bool several =
      grows_side_by_side(round_.size(), binned.table().examples(), threads.count());
  workers_.resize(several ? threads.count() : 1);
  workers_[0] = std::make_unique<Worker>(*this, 0, several ? nullptr : &threads);
}

Fitted& TreeLearner::fit(std::size_t round, std::size_t attempt) {
  const auto fit_output = [&](std::size_t output, std::size_t thread) {
    if (!workers_[thread]) workers_[thread] = std::make_unique<Worker>(*this, thread, nullptr);
    fit_tree(*workers_[thread], round, attempt, output);
  };
  if (workers_.size() > 1)
    threads_.run(round_.size(), round_.size() * (20'000 + 20 * binned_.table().rows()), fit_output);
  else
    for (std::size_t output = 0; output < round_.size(); ++output) fit_output(output, 0);

  if (round >= replayed_) {
    trees_.keep(kept_ * round_.size(), history_.value_width());
    for (const LabelledTree& tree : round_)
      write_tree(tree, history_, !history_.is_median(), trees_);
  }
  return workers_[0]->fitted;
}

void TreeLearner::fit_tree(Worker& worker, std::size_t round, std::size_t attempt,
                           std::size_t output) {
  Fitted& fitted = worker.fitted;
  LabelledTree& tree = round_[output];
  fitted.output = output;
  if (round < replayed_) {
    read_tree(trees_, round * round_.size() + output, fitted.width, tree);
    fitted.values = tree.values;
    route_all_rows(worker, tree, false, false);
    return objective_.accept(fitted);
  }

  RowStatistics& seen = grow(worker, round, attempt, tree);
  const bool sampled = &seen != &objective_.statistics_for(fitted);
  if (objective_.leaves_of_rows(output)) {
    route_all_rows(worker, tree, !sampled, sampled);
    objective_.label(fitted, seen);
    if (worker.grower.finish_last_level(seen, fitted.rows, tree.nodes, fitted.values))
      route_all_rows(worker, tree, true, false);
  } else {
    // A sample chooses the splits, but how far to step is measured on all the rows, as SAMME's
    // alpha is. A leaf that is pure in the sample alone would give all weight to the rows it gets
    // wrong.
    const bool on_all_rows =
        sampled && (history_.form.leaf == LeafKind::vector ||
                    (options_.sampling == Sampling::gradient && history_.is_regression()));
    if (!on_all_rows) objective_.label(fitted, seen);
    if (sampled) route_all_rows(worker, tree, false, true);
    if (on_all_rows) objective_.label(fitted, objective_.statistics());
  }
  finish(fitted, tree);
  objective_.accept(fitted);
}

void TreeLearner::grow_independent(std::size_t draw) {
  Worker& worker = *workers_[0];
  objective_.label(worker.fitted, grow(worker, draw, 0, round_[0]));
  finish(worker.fitted, round_[0]);
  trees_.keep(0, worker.fitted.width);
  write_tree(round_[0], history_, false, trees_);
}

// A round's trees see the same rows, but draw their own features.
RowStatistics& TreeLearner::grow(Worker& worker, std::size_t round, std::size_t attempt,
                                 LabelledTree& tree) {
  Random random = random_for(options_, round, attempt);
  Fitted& fitted = worker.fitted;
  RowStatistics& seen = worker.sampler.draw(objective_.statistics_for(fitted), random);
  if (fitted.output > 0) random = {random.bits(), fitted.output};
  worker.grower.grow(seen, round * round_.size() + fitted.output, random, fitted.rows, tree.nodes);
  list_leaves(tree.nodes, fitted);
  fitted.values.assign(tree.nodes.size() * fitted.width, 0);
  return seen;
}

// `routed` says that the partition has all rows already.
void TreeLearner::route_all_rows(Worker& worker, LabelledTree& tree, bool routed, bool cover) {
  Fitted& fitted = worker.fitted;
  Row* leaf_of = objective_.leaves_of_rows(fitted.output);
  fitted.leaf_of = leaf_of;
  if (leaf_of && worker.leaf_finder.find_by_codes(tree.nodes, cover, leaf_of)) return;
  if (!routed)
    worker.grower.route(tree.nodes, binned_.table().examples().all(), fitted.rows, cover);
  if (leaf_of) return worker.leaf_finder.find_in_lists(tree.nodes, fitted.rows, leaf_of);
  list_leaves(tree.nodes, fitted);
  objective_.measure_leaves(fitted);
}

void TreeLearner::finish(Fitted& fitted, LabelledTree& tree) const {
  if (!tree_options_.directions.empty() && history_.has_votes()) {
    tree.shares.clear();
    for (const Node& node : tree.nodes) tree.shares.push_back(node.stats.mean());
    enforce_directions(tree_options_, tree.nodes, tree.shares);
    for (const Leaf& leaf : fitted.leaves)
      fitted.values[leaf.node] = tree.shares[leaf.node] > 0.5 + weight_tolerance / 2;
  } else if (!tree_options_.directions.empty()) {
    enforce_directions(tree_options_, tree.nodes, fitted.values);
  }
  tree.values = fitted.values;
  tree.deviations = fitted.deviations;
  tree.gain_unit = fitted.gain_unit;
}

}  // namespace adaboost_cpp
