// Shapley values of trees of any depth, as integrals (Owen 1972).
//
// On the path to a leaf, let z be the share of the training rows that pass one feature's splits,
// and o be 1 if the row passes them and 0 if not. If each feature is known with probability t, the
// row reaches the leaf with the product of the features' factors f = z (1 - t) + o t. The leaf
// gives a feature its amount times the integral, over t, of that product times (o - z) / f.
//
// That is a polynomial of a degree below the number of features on the path, so quadrature is
// exact. One walk serves all leaves: products go down the tree, and their sums come back up. A
// row costs time in proportion to nodes times features on a path, and nothing is divided by z.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "explain/quadrature.hpp"
#include "explain/tree_sum.hpp"
#include "predict/reader.hpp"

namespace adaboost_cpp {

/// What is worked out once for a model's trees.
struct Paths {
  struct Tree {
    std::size_t root, nodes, depth;
    const Quadrature* quadrature;
  };

  /// For these trees, by number.
  Paths(const TreeSum& model, const std::vector<std::size_t>& chosen);

  std::vector<Tree> trees;
  /// By node: the depth of the nearest split above it on the same feature, or -1.
  std::vector<std::int32_t> earlier;
  std::map<std::size_t, Quadrature> quadratures;
};

/// One thread's walk.
class alignas(64) TreeShap {
 public:
  static constexpr std::size_t most_rows = 32;

  TreeShap(const TreeSum& model, const Paths& paths, const Reader& reader, double* out)
      : model_(model), paths_(paths), reader_(reader), out_(out) {}

  /// Adds a tree's values for up to `most_rows` rows.
  void add(const Paths::Tree& tree, std::size_t begin, std::size_t end);

 private:
  /// A function of t for each row: its values at the quadrature's points.
  using Plane = std::vector<Pair>;
  /// A row has failed an earlier split on the feature, fails this one, or has passed all.
  enum Standing : std::uint8_t { failed, fails, passes };

  // A split on the current path, and the branch that is being walked below it.
  struct Level {
    std::size_t node;
    int branches;  ///< How many have been entered.
    std::array<std::uint8_t, most_rows> goes_left;
    Plane product;  ///< Of the factors above the split.
    /// By output: the sum, over the leaves so far, of amount times product.
    std::vector<std::pair<std::size_t, Plane>> sums;

    double share;  ///< The feature's z, with the branch.
    std::array<std::uint8_t, most_rows> standing;
    /// By standing: what the branch does to the feature's factor, and to its (o - z) / f.
    std::vector<Pair> ratio, slope;
  };

  template <std::size_t pairs>
  void walk(std::size_t root);
  void enter_split(Level& level, std::size_t node);
  void enter_branch(Level& level, std::size_t root, bool left);
  template <std::size_t pairs>
  void multiply(const Level& level, double amount, Plane& out) const;
  template <std::size_t pairs>
  void collect(Level& level, std::size_t output, Plane& sum);
  Plane take_plane();

  const TreeSum& model_;
  const Paths& paths_;
  const Reader& reader_;
  double* out_;

  const Quadrature* quadrature_ = nullptr;
  std::size_t begin_ = 0, rows_ = 0;
  std::vector<Level> levels_;
  std::vector<Plane> spare_;
};

}  // namespace adaboost_cpp
