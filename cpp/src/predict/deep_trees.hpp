// Gives the trees that are too large to be binned to the traversal that suits the rows at hand.
#pragma once

#include <functional>
#include <span>

#include "adaboost_cpp/predictor.hpp"
#include "predict/engines/interleaved_traversal.hpp"
#include "predict/engines/plain_traversal.hpp"
#include "predict/engines/sparse_traversal.hpp"
#include "runtime/lazy.hpp"

namespace adaboost_cpp {

/// Takes a tree's leaves for `size` rows, which start `first` rows into the strip.
using TakeLeaves = std::function<void(std::size_t tree, std::size_t first, std::size_t size,
                                      const std::int32_t* leaves)>;

/// Throws InvalidInput unless an engine that was forced `can` run.
void require_runs(bool can, Engine engine);

class DeepTrees {
 public:
  /// The first three must outlive it.
  DeepTrees(const Trees& trees, std::span<const std::size_t> deep, const PlainTraversal& plain,
            Engine engine);

  /// Roughly how many splits a row passes in all the trees.
  std::size_t steps() const { return steps_; }

  /// For the `chosen` trees. `take` gets each row's leaves in the order of the trees.
  void find_leaves(const Reader& reader, std::size_t begin, std::size_t count,
                   std::span<const std::size_t> chosen, const TakeLeaves& take) const;

 private:
  /// An engine is built when it is first needed: most programs need only one.
  template <class Traversal>
  const Traversal& get(const Lazy<Traversal>& lazy) const;
  /// The quickest for so many rows and trees.
  Engine choose(const Reader& reader, std::size_t rows, std::size_t trees) const;
  void by_sparse_traversal(const Reader& reader, std::size_t begin, std::size_t count,
                           std::span<const std::size_t> chosen, const TakeLeaves& take) const;

  const Trees& trees_;
  std::span<const std::size_t> deep_;
  const PlainTraversal& plain_;
  Engine engine_;
  std::size_t splits_ = 0, steps_ = 0;
  Lazy<InterleavedTraversal> interleaved_;
  Lazy<SparseTraversal> sparse_;
};

}  // namespace adaboost_cpp
