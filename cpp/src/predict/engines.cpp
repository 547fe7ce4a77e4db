#include "predict/engines.hpp"

#include <numeric>

namespace adaboost_cpp {
namespace {

// Coding a block costs the same however few of its rows are real.
constexpr std::size_t few_rows = 8;

template <class Body>
void each_block(std::size_t count, Body body) {
  for (std::size_t first = 0; first < count; first += block_rows)
    body(first, std::min(block_rows, count - first));
}

}  // namespace

Predictor::Engines::Engines(Model trained)
    : model(std::move(trained)),
      contributions(model),
      walker(model.trees(), 0, model.trees().count()) {
  const Trees& trees = model.trees();
  const History& history = model.history();
  std::vector<std::int32_t> stumps, coded;
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    const std::int32_t root = trees.tree_start[tree];
    const std::int32_t size = trees.tree_start[tree + 1] - root;
    // A regression forest's sums are not exact, so one engine adds all its trees, in their order.
    if (size > Router::most_nodes || history.algorithm == Algorithm::regression_forest) {
      deep_.push_back(tree);
      continue;
    }
    small_.push_back(tree);
    size <= 3 && !history.is_regression() ? stumps.push_back(root) : branching_.push_back(tree);
    for (std::int32_t node = root; node < root + size; ++node)
      if (trees.feature[node] >= 0) coded.push_back(node);
  }
  coder_ = Coder(trees, coded);
  steps_ = Steps(trees, stumps, coder_, contributions);
  router_ = Router(trees, small_, coder_, contributions);
  lockstep_ = Lockstep(trees, deep_);
  if (history.algorithm == Algorithm::r2) median_ = Median(trees.value, history.alpha);
  std::partial_sum(history.alpha.begin(), history.alpha.end(), std::back_inserter(total_alphas_));
  const std::size_t per_table = history.is_regression() ? 4 : 1 + contributions.outputs / 4;
  row_cost = 2 + (coder_.columns().size() + branching_.size()) * per_table + deep_.size() * 20;
  // A deep tree takes long to fetch, so it should serve many rows while it is in the cache.
  if (!deep_.empty()) strip_rows *= 16;
}

Stage Predictor::Engines::stage(std::size_t rounds) const {
  const double tolerance =
      model.history().is_regression() ? 0 : contributions.tolerances[rounds - 1];
  return {model.history(), rounds, tolerance, total_alphas_[rounds - 1]};
}

Code* Predictor::Engines::code_block(const Reader& reader, std::size_t begin,
                                     std::size_t count) const {
  thread_local Buffer<Code> storage;
  Code* codes = storage.reserve(router_.columns() * block_rows);
  coder_.code_block(reader, begin, count, codes);
  return codes;
}

void Predictor::Engines::descend(const Reader& reader, std::size_t begin, std::size_t count,
                                 Chosen trees, const TakeLeaves& take) const {
  thread_local Buffer<Lockstep::Key> storage;
  const Lockstep::Key* keys = nullptr;
  std::int32_t leaves[block_rows];
  for (const std::size_t tree : trees) {
    const bool together = count > 2 && lockstep_.has(tree);
    if (together && !keys) keys = lockstep_.convert(reader, begin, count, storage);
    each_block(count, [&](std::size_t first, std::size_t size) {
      together ? lockstep_.find_leaves(tree, keys + first * lockstep_.keys_per_row(), size, leaves)
               : walker.find_leaves(reader, tree, begin + first, size, leaves);
      take(tree, first, size, leaves);
    });
  }
}

void Predictor::Engines::find_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                                     std::size_t first_tree, std::size_t last_tree,
                                     const TakeLeaves& take) const {
  const auto wanted = [&](Chosen trees) {
    return Chosen(std::ranges::lower_bound(trees, first_tree),
                  std::ranges::lower_bound(trees, last_tree));
  };
  descend(reader, begin, count, wanted(deep_), take);
  const Chosen small = wanted(small_);
  if (count <= few_rows || small.empty()) return descend(reader, begin, count, small, take);
  each_block(count, [&](std::size_t first, std::size_t size) {
    Code* codes = code_block(reader, begin + first, size);
    std::int32_t leaves[block_rows];
    for (const std::size_t tree : small) {
      router_.find_leaves(tree, codes, leaves);
      take(tree, first, size, leaves);
    }
  });
}

void Predictor::Engines::find_sums(const Reader& reader, std::size_t begin, std::size_t count,
                                   double* sums) const {
  if (model.history().algorithm == Algorithm::r2)
    return find_medians(reader, begin, count, model.history().rounds(), sums);
  const std::size_t outputs = contributions.outputs;
  if (count <= few_rows) {
    for (std::size_t i = 0; i < count; ++i) sum_row(reader, begin + i, sums + i * outputs);
    return;
  }
  each_block(count, [&](std::size_t first, std::size_t size) {
    Code* codes = code_block(reader, begin + first, size);
    steps_.score_block(codes, size, sums + first * outputs);
    router_.add_scores(branching_, codes, size, contributions, sums + first * outputs);
  });
  descend(
      reader, begin, count, deep_,
      [this, sums](std::size_t, std::size_t first, std::size_t size, const std::int32_t* leaves) {
        contributions.add(leaves, size, sums + first * contributions.outputs);
      });
}

void Predictor::Engines::sum_row(const Reader& reader, std::size_t row, double* sums) const {
  steps_.score_row(coder_, reader, row, sums);
  for (const Chosen trees : {Chosen(branching_), Chosen(deep_)})
    each_block(trees.size(), [&](std::size_t first, std::size_t size) {
      std::int32_t leaves[block_rows];
      walker.find_row_leaves(reader, trees.subspan(first, size), row, leaves);
      for (std::size_t k = 0; k < size; ++k) contributions.add(leaves + k, 1, sums);
    });
}

void Predictor::Engines::find_medians(const Reader& reader, std::size_t begin, std::size_t count,
                                      std::size_t rounds, double* out) const {
  thread_local Buffer<std::int64_t> storage;
  std::int64_t* ranks = storage.reserve(rounds * ceil_div(count, block_rows) * block_rows);
  find_leaves(
      reader, begin, count, 0, rounds,
      [&](std::size_t tree, std::size_t first, std::size_t size, const std::int32_t* leaves) {
        median_.write_ranks(leaves, size, ranks + first * rounds + tree * block_rows);
      });
  each_block(count, [&](std::size_t first, std::size_t size) {
    median_.find(ranks + first * rounds, rounds, size, out + first);
  });
}

}  // namespace adaboost_cpp
