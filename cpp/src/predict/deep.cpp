#include "predict/deep.hpp"

#include <algorithm>
#include <numeric>

namespace adaboost_cpp {
namespace {

// Measured costs, in quarters of a nanosecond: of a step, a key, and a turn that finds few rows.
constexpr std::size_t walk_cost = 28, lockstep_cost = 4, key_cost = 6, turn_cost = 24;
// Longer paths of sparse rows are mostly runs of zeros.
constexpr std::size_t longest_sparse_path = 20;

}  // namespace

DeepTrees::DeepTrees(const Trees& trees, std::span<const std::size_t> deep, const Walker& walker)
    : trees_(trees), deep_(deep), walker_(walker) {
  for (const std::size_t tree : deep) {
    const std::int32_t root = trees.tree_start[tree], end = trees.tree_start[tree + 1];
    const auto splits = static_cast<std::size_t>(end - root) / 2;
    // Each step of a training row has brought it to one of the nodes below the root.
    const std::size_t arrivals =
        std::accumulate(trees.rows.begin() + root + 1, trees.rows.begin() + end, std::size_t{0});
    splits_ += splits;
    steps_ += 1 + std::min(splits, arrivals / (std::size_t(trees.rows[root]) + 1));
  }
}

template <class Engine>
const Engine& DeepTrees::get(const Lazy<Engine>& lazy) const {
  return lazy.get([&] { return Engine(trees_, deep_); });
}

void DeepTrees::by_turns(const Reader& reader, std::size_t begin, std::size_t count,
                         std::span<const std::size_t> chosen, const TakeLeaves& take) const {
  const Turns& turns = get(turns_);
  thread_local Turns::Columns columns;
  std::int32_t leaves[Turns::most_rows];
  for (std::size_t first = 0; first < count; first += Turns::most_rows) {
    turns.gather(reader, begin + first, std::min(Turns::most_rows, count - first), columns);
    for (const std::size_t tree : chosen) {
      turns.find_leaves(tree, columns, leaves);
      take(tree, first, columns.rows, leaves);
    }
  }
}

// Where the trees use very many features, a row's keys would cost more than they save.
const Lockstep* DeepTrees::lockstep_for(const Reader& reader, std::size_t trees) const {
  if (reader.sparse() && steps_ > longest_sparse_path * deep_.size()) return nullptr;
  const Lockstep& lockstep = get(lockstep_);
  const std::size_t saving = steps_ * trees / deep_.size() * (walk_cost - lockstep_cost);
  return lockstep.columns() * key_cost < saving ? &lockstep : nullptr;
}

void DeepTrees::find_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                            std::span<const std::size_t> chosen, const TakeLeaves& take) const {
  if (chosen.empty()) return;
  const Lockstep* lockstep = lockstep_for(reader, chosen.size());
  if (!lockstep && reader.sparse() && splits_ * turn_cost < count * steps_ * walk_cost)
    return by_turns(reader, begin, count, chosen, take);
  const std::size_t length = lockstep ? lockstep->rows_at_once() : block_rows;
  thread_local Lockstep::Keys keys;
  std::int32_t leaves[Lockstep::most_rows];
  for (std::size_t first = 0; first < count; first += length) {
    const std::size_t size = std::min(length, count - first);
    if (lockstep) lockstep->convert(reader, begin + first, size, keys);
    for (const std::size_t tree : chosen) {
      if (lockstep && lockstep->has(tree))
        lockstep->find_leaves(tree, keys, leaves);
      else
        walker_.find_leaves(reader, tree, begin + first, size, leaves);
      take(tree, first, size, leaves);
    }
  }
}

}  // namespace adaboost_cpp
