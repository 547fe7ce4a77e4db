// Reading the splits of a model, as model.hpp describes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

inline std::int32_t count_nodes(const Trees& trees, std::size_t tree) {
  return trees.tree_start[tree + 1] - trees.tree_start[tree];
}

/// The categories that a node sends left; none for a leaf, or for a split on a threshold.
inline std::span<const std::int32_t> categories_of(const Trees& trees, std::size_t node) {
  return {trees.categories.data() + trees.category_start[node],
          trees.categories.data() + trees.category_start[node + 1]};
}

inline bool is_categorical(const Trees& trees, std::size_t node) {
  return !categories_of(trees, node).empty();
}

inline bool has_categories(const Trees& trees, std::size_t tree) {
  return trees.category_start[trees.tree_start[tree]] <
         trees.category_start[trees.tree_start[tree + 1]];
}

/// Calls `visit(node)` on each split of some trees.
template <class Visit>
void each_split(const Trees& trees, std::span<const std::size_t> chosen, Visit visit) {
  for (const std::size_t tree : chosen)
    for (std::int32_t node = trees.tree_start[tree]; node < trees.tree_start[tree + 1]; ++node)
      if (trees.feature[node] >= 0) visit(node);
}

/// Calls `visit` on each of a split's marks: its threshold, or the categories that it sends left.
template <class Visit>
void each_mark(const Trees& trees, std::size_t node, Visit visit) {
  if (!is_categorical(trees, node)) return visit(trees.threshold[node]);
  for (const std::int32_t category : categories_of(trees, node)) visit(category);
}

/// The last of the categories that is at most `value`, or else the first. There must be one.
inline const std::int32_t* bisect(std::span<const std::int32_t> categories, double value) {
  const std::int32_t* found = categories.data();
  for (std::size_t size = categories.size(); size > 1; size -= size / 2)
    found += found[size / 2] <= value ? size / 2 : 0;
  return found;
}

inline bool is_among(std::span<const std::int32_t> categories, double value) {
  return *bisect(categories, value) == value;
}

/// One of a model's tables from categories to numbers.
struct Encoding {
  Encoding(const Trees& trees, std::int32_t index)
      : categories(trees.encoding_categories.data() + trees.encoding_start[index],
                   trees.encoding_categories.data() + trees.encoding_start[index + 1]),
        values(trees.encoding_values.data() + trees.encoding_start[index]),
        fallback(trees.encoding_default[index]) {}

  double operator()(double category) const {
    if (!(category >= 0 && category <= max_category) || categories.empty()) return fallback;
    // A dictionary numbers its categories from 0, so most stand at their own position.
    const auto own = static_cast<std::size_t>(category);
    if (own < categories.size() && categories[own] == category) return values[own];
    const std::int32_t* found = bisect(categories, category);
    return *found == category ? values[found - categories.data()] : fallback;
  }

  std::span<const std::int32_t> categories;
  const double* values;
  double fallback;
};

/// The number of the node's encoding, or -1 if it has none.
inline std::int32_t encoding_of(const Trees& trees, std::size_t node) {
  return trees.encoding.empty() ? -1 : trees.encoding[node];
}

inline double encoded(const Trees& trees, std::int32_t encoding, double value) {
  return encoding < 0 ? value : Encoding(trees, encoding)(value);
}

struct SplitTest {
  SplitTest(const Trees& trees, std::size_t node)
      : threshold(trees.threshold[node]),
        missing_left(trees.missing_left[node]),
        categories(categories_of(trees, node)),
        encoding(encoding_of(trees, node)),
        all(trees) {}

  bool sends_left(double value) const {
    if (encoding >= 0) [[unlikely]]
      return Encoding(all, encoding)(value) <= threshold;
    return categories.empty() ? (value <= threshold) | (missing_left & (value != value))
                              : is_among(categories, value);
  }

  double threshold;
  bool missing_left;
  std::span<const std::int32_t> categories;
  std::int32_t encoding;
  const Trees& all;
};

}  // namespace adaboost_cpp
