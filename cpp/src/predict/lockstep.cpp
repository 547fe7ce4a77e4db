#include "predict/lockstep.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace adaboost_cpp {
namespace {

constexpr Lockstep::Key greatest = ~Lockstep::Key{0};

Lockstep::Key key_of(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
  return value == value ? Lockstep::Key(bits ^ (bits >> 63 | INT64_MIN)) : greatest;
}

}  // namespace

// Nodes are renumbered breadth first, which makes siblings neighbours.
Lockstep::Lockstep(const Trees& trees, std::span<const std::size_t> deep)
    : roots_(trees.count(), absent) {
  const std::size_t most_features = std::min<std::size_t>(512, 32 * deep.size());
  std::unordered_map<std::int32_t, std::uint16_t> offsets;
  for (const std::size_t tree : deep) {
    const std::int32_t root = trees.tree_start[tree];
    if (trees.category_start[root] < trees.category_start[trees.tree_start[tree + 1]]) continue;
    // Leaves read the first feature's keys, which a lone leaf would not bring with it.
    if (trees.feature[root] < 0) continue;
    roots_[tree] = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back(root);
    for (std::uint32_t own = roots_[tree]; own < nodes_.size(); ++own) {
      const std::int32_t node = nodes_[own];
      if (trees.feature[node] < 0) {
        steps_.push_back({greatest, own, 0, 0});
        continue;
      }
      const auto [found, is_new] =
          offsets.try_emplace(trees.feature[node], features_.size() * group);
      if (is_new) features_.push_back(trees.feature[node]);
      if (features_.size() > most_features) {
        *this = {};
        return;
      }
      const std::uint16_t bias = trees.missing_left[node];
      steps_.push_back({key_of(trees.threshold[node]) + bias,
                        static_cast<std::uint32_t>(nodes_.size()), found->second, bias});
      nodes_.push_back(root + trees.left[node]);
      nodes_.push_back(root + trees.right[node]);
    }
  }
}

const Lockstep::Key* Lockstep::convert(const Reader& reader, std::size_t begin, std::size_t count,
                                       Buffer<Key>& storage) const {
  Key* out = storage.reserve(ceil_div(count, group) * group * features_.size());
  reader.with_cells([&](auto cell) {
    for (std::size_t first = 0; first < count; first += group)
      for (const std::int32_t feature : features_)
        for (std::size_t row = first; row < first + group; ++row)
          *out++ =
              key_of(cell(begin + std::min(row, count - 1), static_cast<std::size_t>(feature)));
  });
  return storage.data();
}

void Lockstep::find_leaves(std::size_t tree, const Key* keys, std::size_t count,
                           std::int32_t* leaves) const {
  const Step* steps = steps_.data();
  for (std::size_t first = 0; first < count; first += group, keys += group * features_.size()) {
    std::size_t at[group];
    std::fill_n(at, group, roots_[tree]);
    const auto advance = [&] {
      std::size_t moved = 0;
#pragma GCC unroll 8
      for (std::size_t k = 0; k < group; ++k) {
        const Step& step = steps[at[k]];
        const std::size_t next =
            step.left + std::size_t{step.limit < keys[step.offset + k] + step.bias};
        moved |= next ^ at[k];
        at[k] = next;
      }
      return moved != 0;
    };
    do {
      advance();
      advance();
    } while (advance());
    for (std::size_t k = 0; k < group; ++k) leaves[first + k] = nodes_[at[k]];
  }
}

}  // namespace adaboost_cpp
