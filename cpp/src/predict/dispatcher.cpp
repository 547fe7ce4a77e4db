#include "predict/dispatcher.hpp"

#include <numeric>
#include <optional>

#include "model/scores.hpp"
#include "runtime/costs.hpp"
#include "runtime/per_thread.hpp"

namespace adaboost_cpp {

Predictor::Dispatcher::Groups::Groups(const Model& model, const Contributions& contributions,
                                      Engine engine) {
  const Trees& trees = model.trees();
  const bool automatic = engine == Engine::automatic;
  bool bins = automatic || engine == Engine::stump_tables || engine == Engine::binned_trees;
  // Where a sum is not exact, one engine adds all the trees, in their order.
  if (automatic && !contributions.are_exact() && !model.history().is_median())
    for (std::size_t tree = 0; tree < trees.count(); ++tree)
      bins &= BinnedTrees::can_run(trees, tree);
  for (std::size_t tree = 0; tree < trees.count(); ++tree) {
    if (!bins || !BinnedTrees::can_run(trees, tree)) {
      deep.push_back(tree);
      continue;
    }
    small.push_back(tree);
    const bool merges =
        engine != Engine::binned_trees && StumpTables::can_run(trees, tree, contributions);
    (merges ? stumps : branching).push_back(tree);
  }
  require_runs(engine != Engine::stump_tables || stumps.size() == trees.count(), engine);
  require_runs(engine != Engine::binned_trees || deep.empty(), engine);
  const std::size_t per_round = model.history().trees_per_round();
  std::ranges::stable_sort(branching, {}, [=](std::size_t tree) { return tree % per_round; });
}

Predictor::Dispatcher::Dispatcher(Model trained, Engine engine)
    : model(std::move(trained)),
      contributions(model),
      plain(model.trees(), 0, model.trees().count()),
      few_rows_(engine == Engine::automatic ? costs::few_rows : 0),
      groups_(model, contributions, engine),
      binned_(model.trees(), groups_.small, model.history(), contributions),
      stumps_(model.trees(), groups_.stumps, binned_.quantizer(), contributions),
      deep_(model.trees(), groups_.deep, plain, engine) {
  const History& history = model.history();
  if (history.is_median()) median = Median(model.trees().value, history.alpha);
  std::partial_sum(history.alpha.begin(), history.alpha.end(), std::back_inserter(total_alphas_));
}

Stage Predictor::Dispatcher::stage(std::size_t rounds) const {
  const History& history = model.history();
  const double reach = contributions.reach(rounds);
  // The reach of votes is their total alpha, rounded as they are.
  return {history, rounds, reach * score_tolerance,
          history.has_votes() ? reach : total_alphas_[rounds - 1]};
}

std::size_t Predictor::Dispatcher::strip_rows(const Reader& reader) const {
  // A deep tree takes long to fetch, and sparse rows visit all its splits, so it should serve many
  // rows at a time.
  if (groups_.deep.empty()) return block_rows;
  const std::size_t kept =
      model.history().is_median() ? model.trees().count() : contributions.outputs();
  const std::size_t most =
      reader.sparse() ? SparseTraversal::most_rows : InterleavedTraversal::most_rows;
  return std::clamp((8192 / kept) * block_rows, block_rows, most);
}

std::size_t Predictor::Dispatcher::row_cost() const {
  const std::size_t per_table =
      model.history().is_median()
          ? 4
          : 1 + contributions.outputs() / model.history().trees_per_round() / 4;
  return 2 + (binned_.quantizer().columns().size() + groups_.branching.size()) * per_table +
         deep_.steps();
}

template <class LeavesOf>
void Predictor::Dispatcher::find_strip_leaves(const Reader& reader, std::size_t begin,
                                              std::size_t count, const BinnedTrees& binned,
                                              Chosen small, Chosen deep, LeavesOf leaves_of) const {
  if (count <= few_rows_) {
    for (const Chosen trees : {small, deep})
      for (const std::size_t tree : trees)
        plain.find_leaves(reader, tree, begin, count, leaves_of(tree));
    return;
  }
  deep_.find_leaves(
      reader, begin, count, deep,
      [&](std::size_t tree, std::size_t first, std::size_t size, const std::int32_t* found) {
        std::copy_n(found, size, leaves_of(tree) + first);
      });
  if (small.empty()) return;
  each_block(count, [&](std::size_t first, std::size_t size) {
    Code* codes = binned.code_block(reader, begin + first, size);
    for (const std::size_t tree : small)
      binned.find_leaves(tree, codes, size, leaves_of(tree) + first);
  });
}

void Predictor::Dispatcher::find_leaves(const Reader& reader, std::size_t first, std::size_t last,
                                        const Execution& how, std::int32_t* leaves) const {
  const auto wanted = [&](Chosen trees) {
    return Chosen(std::ranges::lower_bound(trees, first), std::ranges::lower_bound(trees, last));
  };
  const Chosen small = wanted(groups_.small), deep = wanted(groups_.deep);
  const std::size_t rows = reader.rows();
  // The model's own quantizer would compare each row with the thresholds of all other trees too.
  std::optional<BinnedTrees> own;
  if (rows > 2 * block_rows && small.size() < groups_.small.size())
    own.emplace(model.trees(), small, model.history(), contributions);
  each_strip(
      rows, strip_rows(reader), 4 * (last - first), how, [&](std::size_t begin, std::size_t count) {
        find_strip_leaves(reader, begin, count, own ? *own : binned_, small, deep,
                          [=](std::size_t tree) { return leaves + (tree - first) * rows + begin; });
      });
}

const double* Predictor::Dispatcher::find_sums(const Reader& reader, std::size_t begin,
                                               std::size_t count) const {
  const std::size_t outputs = contributions.outputs();
  auto& scratch = per_thread<Buffer<double>, struct StripSums>();
  double* sums = scratch.reserve(count * outputs);
  if (model.history().is_median()) {
    const std::size_t trees = model.trees().count();
    auto& storage = per_thread<Buffer<std::int32_t>, struct StripLeaves>();
    std::int32_t* leaves = storage.reserve(trees * count);
    find_strip_leaves(reader, begin, count, binned_, groups_.small, groups_.deep,
                      [=](std::size_t tree) { return leaves + tree * count; });
    median.find(leaves, count, trees, count, sums);
    return sums;
  }
  if (count <= few_rows_) {
    for (std::size_t i = 0; i < count; ++i) sum_row(reader, begin + i, sums + i * outputs);
    return sums;
  }
  each_block(count, [&](std::size_t first, std::size_t size) {
    Code* codes = binned_.code_block(reader, begin + first, size);
    stumps_.score_block(codes, size, sums + first * outputs);
    binned_.add_scores(groups_.branching, codes, size, contributions, sums + first * outputs);
  });
  deep_.find_leaves(
      reader, begin, count, groups_.deep,
      [this, sums](std::size_t, std::size_t first, std::size_t size, const std::int32_t* leaves) {
        contributions.add(leaves, size, sums + first * contributions.outputs());
      });
  return sums;
}

void Predictor::Dispatcher::sum_row(const Reader& reader, std::size_t row, double* sums) const {
  stumps_.score_row(binned_.quantizer(), reader, row, sums);
  for (const Chosen trees : {Chosen(groups_.branching), Chosen(groups_.deep)})
    each_block(trees.size(), [&](std::size_t first, std::size_t size) {
      std::int32_t leaves[block_rows];
      plain.find_row_leaves(reader, trees.subspan(first, size), row, leaves);
      contributions.each(leaves, size,
                         [=](std::size_t, std::size_t k, double amount) { sums[k] += amount; });
    });
}

}  // namespace adaboost_cpp
