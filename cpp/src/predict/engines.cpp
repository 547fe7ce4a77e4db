#include "predict/engines.hpp"

#include "model/scores.hpp"

namespace adaboost_cpp {
namespace {

// Coding a block costs the same however few of its rows are real.
constexpr std::size_t few_rows = 12;

}  // namespace

Predictor::Engines::Engines(Model trained)
    : model(std::move(trained)),
      contributions(model),
      walker(model.trees(), 0, model.trees().count()) {
  const Trees& trees = model.trees();
  const bool regression = model.history().is_regression();
  std::vector<std::int32_t> stumps, coded;
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    const std::int32_t root = trees.tree_start[tree];
    const std::int32_t size = trees.tree_start[tree + 1] - root;
    if (size > Router::most_nodes) {
      deep_.push_back(tree);
      continue;
    }
    size <= 3 && !regression ? stumps.push_back(root) : shallow_.push_back(tree);
    for (std::int32_t node = root; node < root + size; ++node)
      if (trees.feature[node] >= 0) coded.push_back(node);
  }
  coder_ = Coder(trees, coded);
  steps_ = Steps(trees, stumps, coder_, contributions);
  router_ = Router(trees, shallow_, coder_, contributions);
  if (model.history().algorithm == Algorithm::r2)
    median_ = Median(trees.value, model.history().alpha);
  row_cost = 2 +
             (coder_.columns().size() + shallow_.size()) *
                 (regression ? 4 : 1 + contributions.outputs / 4) +
             deep_.size() * 20;
}

const Code* Predictor::Engines::code_block(const Reader& reader, std::size_t begin,
                                           std::size_t count) const {
  thread_local Buffer<Code> storage;
  Code* codes = storage.reserve(router_.columns() * block_rows);
  coder_.code_block(reader, begin, count, codes);
  router_.mark_subsets(codes);
  return codes;
}

void Predictor::Engines::score(const Reader& reader, std::size_t begin, std::size_t count,
                               double* scores) const {
  const std::size_t outputs = contributions.outputs;
  const auto walk = [&](const std::vector<std::size_t>& trees) {
    std::int32_t leaves[block_rows];
    for (const std::size_t tree : trees)
      each_block(count, [&](std::size_t first, std::size_t size) {
        walker.find_leaves(reader, tree, begin + first, size, leaves);
        contributions.add(leaves, size, scores + first * outputs);
      });
  };
  if (count <= few_rows) {
    for (std::size_t i = 0; i < count; ++i)
      steps_.score_row(coder_, reader, begin + i, scores + i * outputs);
    walk(shallow_);
  } else {
    each_block(count, [&](std::size_t first, std::size_t size) {
      const Code* codes = code_block(reader, begin + first, size);
      steps_.score_block(codes, size, scores + first * outputs);
      router_.add_scores(codes, size, contributions, scores + first * outputs);
    });
  }
  walk(deep_);
}

void Predictor::Engines::regress(const Reader& reader, std::size_t begin, std::size_t count,
                                 std::size_t rounds, double* out) const {
  thread_local Buffer<std::int64_t> storage;
  std::int64_t* ranks = storage.reserve(rounds * ceil_div(count, block_rows) * block_rows);
  std::int32_t leaves[block_rows];
  const bool mean = model.history().is_forest();
  std::fill_n(out, count, 0);
  const auto record = [&](std::size_t tree, std::size_t first, std::size_t size) {
    mean ? contributions.add(leaves, size, out + first)
         : median_.write_ranks(leaves, size, ranks + first * rounds + tree * block_rows);
  };
  const auto walk = [&](const std::vector<std::size_t>& trees) {
    for (std::size_t k = 0; k < trees.size() && trees[k] < rounds; ++k)
      each_block(count, [&](std::size_t first, std::size_t size) {
        walker.find_leaves(reader, trees[k], begin + first, size, leaves);
        record(trees[k], first, size);
      });
  };
  if (count <= few_rows)
    walk(shallow_);
  else
    each_block(count, [&](std::size_t first, std::size_t size) {
      const Code* codes = code_block(reader, begin + first, size);
      for (std::size_t k = 0; k < shallow_.size() && shallow_[k] < rounds; ++k) {
        router_.find_leaves(k, codes, leaves);
        record(shallow_[k], first, size);
      }
    });
  walk(deep_);
  if (mean) return average_if_forest(model.history(), rounds, out, count);
  each_block(count, [&](std::size_t first, std::size_t size) {
    median_.find(ranks + first * rounds, rounds, size, out + first);
  });
}

}  // namespace adaboost_cpp
