#include "predict/deep_trees.hpp"

#include <algorithm>
#include <numeric>

#include "adaboost_cpp/names.hpp"
#include "runtime/costs.hpp"
#include "runtime/per_thread.hpp"

namespace adaboost_cpp {

void require_runs(bool can, Engine engine) {
  require(can, "The engine '", name_of(engine), "' cannot run this model on these rows.");
}

DeepTrees::DeepTrees(const Trees& trees, std::span<const std::size_t> deep,
                     const PlainTraversal& plain, Engine engine)
    : trees_(trees), deep_(deep), plain_(plain), engine_(engine) {
  for (const std::size_t tree : deep) {
    const std::int32_t root = trees.tree_start[tree], end = trees.tree_start[tree + 1];
    const auto splits = static_cast<std::size_t>(end - root) / 2;
    // Each step of a training row has brought it to one of the nodes below the root.
    const std::size_t arrivals =
        std::accumulate(trees.rows.begin() + root + 1, trees.rows.begin() + end, std::size_t{0});
    splits_ += splits;
    steps_ += 1 + std::min(splits, arrivals / (std::size_t(trees.rows[root]) + 1));
    if (engine == Engine::interleaved_traversal)
      require_runs(splits == 0 || get(interleaved_).can_run(tree), engine);
  }
}

template <class Traversal>
const Traversal& DeepTrees::get(const Lazy<Traversal>& lazy) const {
  return lazy.get([&] { return Traversal(trees_, deep_); });
}

void DeepTrees::by_sparse_traversal(const Reader& reader, std::size_t begin, std::size_t count,
                                    std::span<const std::size_t> chosen,
                                    const TakeLeaves& take) const {
  const SparseTraversal& sparse = get(sparse_);
  auto& columns = per_thread<SparseTraversal::Columns>();
  std::int32_t leaves[SparseTraversal::most_rows];
  for (std::size_t first = 0; first < count; first += SparseTraversal::most_rows) {
    sparse.gather(reader, begin + first, std::min(SparseTraversal::most_rows, count - first),
                  columns);
    for (const std::size_t tree : chosen) {
      sparse.find_leaves(tree, columns, leaves);
      take(tree, first, columns.rows, leaves);
    }
  }
}

Engine DeepTrees::choose(const Reader& reader, std::size_t rows, std::size_t trees) const {
  require_runs(engine_ != Engine::sparse_traversal || SparseTraversal::can_run(reader), engine_);
  if (engine_ != Engine::automatic) return engine_;
  if (!reader.sparse() || steps_ <= costs::longest_sparse_path * deep_.size()) {
    // Where the trees use very many features, a row's keys would cost more than they save.
    const std::size_t saving =
        steps_ * trees / deep_.size() * (costs::plain_step - costs::interleaved_step);
    if (get(interleaved_).columns() * costs::interleaved_key < saving)
      return Engine::interleaved_traversal;
  }
  const bool pays = splits_ * costs::sparse_split < rows * steps_ * costs::plain_step;
  return SparseTraversal::can_run(reader) && pays ? Engine::sparse_traversal
                                                  : Engine::plain_traversal;
}

void DeepTrees::find_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                            std::span<const std::size_t> chosen, const TakeLeaves& take) const {
  if (chosen.empty()) return;
  const Engine engine = choose(reader, count, chosen.size());
  if (engine == Engine::sparse_traversal)
    return by_sparse_traversal(reader, begin, count, chosen, take);
  const auto* interleaved = engine == Engine::interleaved_traversal ? &get(interleaved_) : nullptr;
  const std::size_t length = interleaved ? interleaved->rows_at_once() : block_rows;
  auto& keys = per_thread<InterleavedTraversal::Keys>();
  std::int32_t leaves[InterleavedTraversal::most_rows];
  for (std::size_t first = 0; first < count; first += length) {
    const std::size_t size = std::min(length, count - first);
    if (interleaved) interleaved->convert(reader, begin + first, size, keys);
    for (const std::size_t tree : chosen) {
      if (interleaved && interleaved->can_run(tree))
        interleaved->find_leaves(tree, keys, leaves);
      else
        plain_.find_leaves(reader, tree, begin + first, size, leaves);
      take(tree, first, size, leaves);
    }
  }
}

}  // namespace adaboost_cpp
