// Deep trees on many rows. Values become integers of the same order, and eight rows descend
// together, so a step is three loads and a comparison, with no branch.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "adaboost_cpp/model.hpp"
#include "predict/reader.hpp"

namespace adaboost_cpp {

class Lockstep {
 public:
  using Key = std::uint64_t;

  Lockstep() = default;
  /// Takes those of the trees that have no categories, unless they use so many features that
  /// converting them all would cost more than it saves.
  Lockstep(const Trees& trees, std::span<const std::size_t> deep);

  bool has(std::size_t tree) const { return tree < roots_.size() && roots_[tree] != absent; }

  /// Converts `count` rows. Those from row i on, a multiple of 8, start at `i * keys_per_row()`.
  const Key* convert(const Reader& reader, std::size_t begin, std::size_t count,
                     Buffer<Key>& storage) const;
  std::size_t keys_per_row() const { return features_.size(); }

  /// Writes `count` leaves, rounded up to a multiple of 8.
  void find_leaves(std::size_t tree, const Key* keys, std::size_t count,
                   std::int32_t* leaves) const;

 private:
  static constexpr std::size_t group = 8;
  static constexpr std::uint32_t absent = ~std::uint32_t{0};

  // Goes to `left`, or to the step after it where `key + bias > limit`. The key of NaN is the
  // greatest, and a bias of 1 wraps it round. A leaf leads to itself.
  struct Step {
    Key limit;
    std::uint32_t left;
    std::uint16_t offset, bias;
  };

  std::vector<std::int32_t> features_;
  std::vector<std::uint32_t> roots_;
  std::vector<Step> steps_;
  std::vector<std::int32_t> nodes_;  ///< The model's node for each step.
};

}  // namespace adaboost_cpp
