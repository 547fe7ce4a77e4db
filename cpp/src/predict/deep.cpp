#include "predict/deep.hpp"

#include <algorithm>
#include <numeric>

namespace adaboost_cpp {
namespace {

// Measured costs, in quarters of a nanosecond.
constexpr std::size_t lockstep_cost = 4, walk_cost = 28;  // Of a step.
constexpr std::size_t turn_cost = 24, look_cost = 4;      // Of a split, and of a value, in a turns.
std::size_t key_cost(const Reader& reader) { return reader.sparse() ? 1 : 6; }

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
const Engine& DeepTrees::get(Lazy<Engine>& lazy) const {
  std::call_once(lazy.built, [&] { lazy.engine.emplace(trees_, deep_); });
  return *lazy.engine;
}

bool DeepTrees::try_turns(const Reader& reader, std::size_t begin, std::size_t count,
                          std::span<const std::size_t> chosen, const TakeLeaves& take) const {
  if (!reader.sparse() || splits_ * turn_cost > count * steps_ * walk_cost) return false;
  const Turns& turns = get(turns_);
  thread_local Turns::Columns columns;
  const std::size_t cost =
      splits_ * turn_cost + turns.count(reader, begin, count, columns) * look_cost;
  // The paths of sparse rows differ much in length, which doubles the cost of their steps.
  if (cost > count * (steps_ * 2 * lockstep_cost + turns.columns() * key_cost(reader)))
    return false;
  turns.gather(reader, begin, columns);
  thread_local Buffer<std::int32_t> storage;
  std::int32_t* leaves = storage.reserve(count);
  for (const std::size_t tree : chosen) {
    turns.find_leaves(tree, columns, leaves);
    take(tree, 0, count, leaves);
  }
  return true;
}

void DeepTrees::find_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                            std::span<const std::size_t> chosen, const TakeLeaves& take) const {
  if (chosen.empty() || try_turns(reader, begin, count, chosen, take)) return;
  const Lockstep& lockstep = get(lockstep_);
  // Where the trees use very many features, a row's keys would cost more than they save.
  const std::size_t steps = steps_ * chosen.size() / deep_.size();
  const bool converts = lockstep.columns() * key_cost(reader) < steps * (walk_cost - lockstep_cost);
  const std::size_t length = lockstep.rows_at_once();
  thread_local Lockstep::Keys keys;
  std::int32_t leaves[Lockstep::most_rows];
  for (std::size_t first = 0; first < count; first += length) {
    const std::size_t size = std::min(length, count - first);
    if (converts) lockstep.convert(reader, begin + first, size, keys);
    for (const std::size_t tree : chosen) {
      if (converts && lockstep.has(tree))
        lockstep.find_leaves(tree, keys, leaves);
      else
        walker_.find_leaves(reader, tree, begin + first, size, leaves);
      take(tree, first, size, leaves);
    }
  }
}

}  // namespace adaboost_cpp
