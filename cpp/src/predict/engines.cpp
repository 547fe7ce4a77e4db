#include "predict/engines.hpp"

#include <numeric>

#include "model/scores.hpp"

namespace adaboost_cpp {
namespace {

// Coding a block costs the same however few of its rows are real.
constexpr std::size_t few_rows = 8;

}  // namespace

Predictor::Engines::Groups::Groups(const Model& model) {
  const Trees& trees = model.trees();
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    const std::int32_t size = trees.tree_start[tree + 1] - trees.tree_start[tree];
    // A regression forest's sums are not exact, so one engine adds all its trees, in their order.
    if (size > Router::most_nodes || model.history().algorithm == Algorithm::regression_forest) {
      deep.push_back(tree);
      continue;
    }
    small.push_back(tree);
    (size <= 3 && !model.history().is_regression() ? stumps : branching).push_back(tree);
  }
}

Predictor::Engines::Engines(Model trained)
    : model(std::move(trained)),
      contributions(model),
      walker(model.trees(), 0, model.trees().count()),
      groups_(model),
      coder_(model.trees(), groups_.small),
      steps_(model.trees(), groups_.stumps, coder_, contributions),
      router_(model.trees(), groups_.small, coder_, contributions),
      deep_(model.trees(), groups_.deep, walker) {
  const History& history = model.history();
  if (history.algorithm == Algorithm::r2) median = Median(model.trees().value, history.alpha);
  std::partial_sum(history.alpha.begin(), history.alpha.end(), std::back_inserter(total_alphas_));
}

Stage Predictor::Engines::stage(std::size_t rounds) const {
  const History& history = model.history();
  const double reach = history.is_regression() ? 0 : contributions.reach(rounds);
  // The reach of votes is their total alpha, rounded as they are.
  return {history, rounds, reach * score_tolerance,
          history.has_votes() ? reach : total_alphas_[rounds - 1]};
}

std::size_t Predictor::Engines::strip_rows(const Reader& reader) const {
  // A deep tree takes long to fetch, and sparse rows visit all its splits, so it should serve many
  // rows at a time.
  if (groups_.deep.empty()) return block_rows;
  const std::size_t kept =
      model.history().algorithm == Algorithm::r2 ? model.trees().count() : contributions.outputs();
  return std::clamp<std::size_t>(8192 / kept, 1, reader.sparse() ? 128 : 16) * block_rows;
}

std::size_t Predictor::Engines::row_cost() const {
  const std::size_t per_table =
      model.history().is_regression() ? 4 : 1 + contributions.outputs() / 4;
  return 2 + (coder_.columns().size() + groups_.branching.size()) * per_table + deep_.steps();
}

Code* Predictor::Engines::code_block(const Reader& reader, std::size_t begin,
                                     std::size_t count) const {
  thread_local Buffer<Code> storage;
  Code* codes = storage.reserve(router_.columns() * block_rows);
  coder_.code_block(reader, begin, count, codes);
  return codes;
}

void Predictor::Engines::find_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                                     std::size_t first_tree, std::size_t last_tree,
                                     std::int32_t* leaves, std::size_t stride) const {
  const auto leaves_of = [=](std::size_t tree) { return leaves + (tree - first_tree) * stride; };
  if (count <= few_rows) {
    for (std::size_t tree = first_tree; tree < last_tree; ++tree)
      walker.find_leaves(reader, tree, begin, count, leaves_of(tree));
    return;
  }
  const auto wanted = [&](Chosen trees) {
    return Chosen(std::ranges::lower_bound(trees, first_tree),
                  std::ranges::lower_bound(trees, last_tree));
  };
  deep_.find_leaves(
      reader, begin, count, wanted(groups_.deep),
      [&](std::size_t tree, std::size_t first, std::size_t size, const std::int32_t* found) {
        std::copy_n(found, size, leaves_of(tree) + first);
      });
  const Chosen small = wanted(groups_.small);
  if (small.empty()) return;
  each_block(count, [&](std::size_t first, std::size_t size) {
    Code* codes = code_block(reader, begin + first, size);
    for (const std::size_t tree : small)
      router_.find_leaves(tree, codes, size, leaves_of(tree) + first);
  });
}

const double* Predictor::Engines::find_sums(const Reader& reader, std::size_t begin,
                                            std::size_t count) const {
  const std::size_t outputs = contributions.outputs();
  thread_local Buffer<double> scratch;
  double* sums = scratch.reserve(count * outputs);
  if (model.history().algorithm == Algorithm::r2) {
    const std::size_t trees = model.trees().count();
    thread_local Buffer<std::int32_t> storage;
    std::int32_t* leaves = storage.reserve(trees * count);
    find_leaves(reader, begin, count, 0, trees, leaves, count);
    median.find(leaves, count, trees, count, sums);
    return sums;
  }
  if (count <= few_rows) {
    for (std::size_t i = 0; i < count; ++i) sum_row(reader, begin + i, sums + i * outputs);
    return sums;
  }
  each_block(count, [&](std::size_t first, std::size_t size) {
    Code* codes = code_block(reader, begin + first, size);
    steps_.score_block(codes, size, sums + first * outputs);
    router_.add_scores(groups_.branching, codes, size, contributions, sums + first * outputs);
  });
  deep_.find_leaves(
      reader, begin, count, groups_.deep,
      [this, sums](std::size_t, std::size_t first, std::size_t size, const std::int32_t* leaves) {
        contributions.add(leaves, size, sums + first * contributions.outputs());
      });
  return sums;
}

void Predictor::Engines::sum_row(const Reader& reader, std::size_t row, double* sums) const {
  steps_.score_row(coder_, reader, row, sums);
  for (const Chosen trees : {Chosen(groups_.branching), Chosen(groups_.deep)})
    each_block(trees.size(), [&](std::size_t first, std::size_t size) {
      std::int32_t leaves[block_rows];
      walker.find_row_leaves(reader, trees.subspan(first, size), row, leaves);
      contributions.each(leaves, size,
                         [=](std::size_t, std::size_t k, double amount) { sums[k] += amount; });
    });
}

}  // namespace adaboost_cpp
