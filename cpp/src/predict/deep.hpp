// Gives the trees that are too large for the router to the engine that suits the rows at hand.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "predict/lockstep.hpp"
#include "predict/turns.hpp"
#include "predict/walker.hpp"
#include "runtime/lazy.hpp"

namespace adaboost_cpp {

/// Takes a tree's leaves for `size` rows, which start `first` rows into the strip.
using TakeLeaves = std::function<void(std::size_t tree, std::size_t first, std::size_t size,
                                      const std::int32_t* leaves)>;

class DeepTrees {
 public:
  /// All three must outlive it.
  DeepTrees(const Trees& trees, std::span<const std::size_t> deep, const Walker& walker);

  /// Roughly how many splits a row passes in all the trees.
  std::size_t steps() const { return steps_; }

  /// For some of the trees. Each row meets them in their order.
  void find_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                   std::span<const std::size_t> chosen, const TakeLeaves& take) const;

 private:
  /// An engine is built when it is first needed: most programs need only one.
  template <class Engine>
  const Engine& get(const Lazy<Engine>& lazy) const;
  /// Null unless it is the best engine for so many of the trees.
  const Lockstep* lockstep_for(const Reader& reader, std::size_t trees) const;
  void by_turns(const Reader& reader, std::size_t begin, std::size_t count,
                std::span<const std::size_t> chosen, const TakeLeaves& take) const;

  const Trees& trees_;
  std::span<const std::size_t> deep_;
  const Walker& walker_;
  std::size_t splits_ = 0, steps_ = 0;
  Lazy<Lockstep> lockstep_;
  Lazy<Turns> turns_;
};

}  // namespace adaboost_cpp
