#include "model/encodings.hpp"

#include "model/splits.hpp"

namespace adaboost_cpp {
namespace {

// Removes entry k of `owners`, and range k of both lists, unless `keeps(k)`.
template <class Keeps>
void keep_lists(Keeps keeps, std::vector<std::int32_t>& owners, std::vector<std::int32_t>& start,
                std::vector<std::int32_t>& keys, std::vector<double>& values) {
  std::size_t lists = 0;
  std::int32_t size = 0;
  for (std::size_t k = 0; k < owners.size(); ++k) {
    if (!keeps(k)) continue;
    const std::int32_t begin = start[k], end = start[k + 1];
    start[lists] = size;
    for (std::int32_t i = begin; i < end; ++i, ++size) {
      keys[size] = keys[i];
      values[size] = values[i];
    }
    owners[lists++] = owners[k];
  }
  owners.resize(lists);
  start.resize(lists + 1);
  start.back() = size;
  keys.resize(size);
  values.resize(size);
}

}  // namespace

std::set<ColumnRead> columns_read(const Trees& trees) {
  std::set<ColumnRead> read;
  for (std::size_t node = 0; node < trees.feature.size(); ++node)
    if (trees.feature[node] >= 0) read.insert({trees.feature[node], encoding_of(trees, node)});
  return read;
}

void append_missing_share(std::int32_t feature, double share, Trees& trees) {
  trees.level_feature.push_back(feature);
  trees.levels.push_back(-1);
  trees.level_share.push_back(share);
  trees.level_start.push_back(std::int32_t(trees.levels.size()));
}

void clear_category_tables(Trees& trees) {
  trees.encoding = trees.encoding_feature = trees.encoding_categories = {};
  trees.level_feature = trees.levels = {};
  trees.encoding_default = trees.encoding_values = trees.level_share = {};
  trees.encoding_start = trees.level_start = {0};
}

void drop_unused_category_tables(Trees& trees) {
  std::vector<bool> used(trees.encoding_feature.size());
  for (const std::int32_t own : trees.encoding)
    if (own >= 0) used[own] = true;
  keep_lists([&](std::size_t k) { return bool(used[k]); }, trees.encoding_feature,
             trees.encoding_start, trees.encoding_categories, trees.encoding_values);
  std::vector<std::int32_t> renumbered;
  std::int32_t kept = 0;
  for (std::size_t k = 0; k < used.size(); ++k) {
    renumbered.push_back(kept);
    if (used[k]) trees.encoding_default[kept++] = trees.encoding_default[k];
  }
  trees.encoding_default.resize(kept);
  if (kept == 0) trees.encoding.clear();
  for (std::int32_t& own : trees.encoding) own = own < 0 ? own : renumbered[own];

  if (trees.level_feature.empty()) return;
  used.assign(trees.level_feature.back() + 1, false);
  for (const std::int32_t feature : trees.feature)
    if (std::size_t(feature) < used.size()) used[feature] = true;
  keep_lists([&](std::size_t k) { return bool(used[trees.level_feature[k]]); }, trees.level_feature,
             trees.level_start, trees.levels, trees.level_share);
}

}  // namespace adaboost_cpp
