#include "tree/constraints.hpp"

#include <algorithm>

namespace adaboost_cpp {
namespace {

void divide_range(int direction, double left_mean, double right_mean, Interval& left,
                  Interval& right) {
  if (direction == 0) return;
  const double middle = left.clamp(left_mean) / 2 + right.clamp(right_mean) / 2;
  (direction > 0 ? left.upper : left.lower) = middle;
  (direction > 0 ? right.lower : right.upper) = middle;
}

}  // namespace

void limit_children(const TreeOptions& options, const Node& parent, Node* children) {
  if (options.directions.empty() && !options.limits_interactions()) return;
  NodeLimits limits = parent.limits;
  const auto column = options.feature_of(parent.split.feature);
  std::vector<std::uint32_t>& ancestry = limits.ancestry;
  if (options.limits_interactions() && !std::ranges::binary_search(ancestry, column))
    ancestry.insert(std::ranges::lower_bound(ancestry, column), column);
  children[0].limits = children[1].limits = limits;
  divide_range(options.direction(column), children[0].stats.mean(), children[1].stats.mean(),
               children[0].limits.range, children[1].limits.range);
}

void enforce_directions(const TreeOptions& options, const std::vector<Node>& nodes,
                        std::span<double> values) {
  std::vector<double> means(values.begin(), values.end());
  for (std::size_t node = nodes.size(); node-- > 0;) {
    const std::size_t left = nodes[node].left;
    if (!left) continue;
    const double left_weight = nodes[left].stats.weight();
    const double share = left_weight / (left_weight + nodes[left + 1].stats.weight() + 1e-300);
    means[node] = share * means[left] + (1 - share) * means[left + 1];
  }
  std::vector<Interval> ranges(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const std::size_t left = nodes[node].left;
    if (!left) {
      values[node] = ranges[node].clamp(values[node]);
      continue;
    }
    ranges[left] = ranges[left + 1] = ranges[node];
    divide_range(options.direction(nodes[node].split.feature), means[left], means[left + 1],
                 ranges[left], ranges[left + 1]);
  }
}

Interactions::Interactions(const Binned& binned, const TreeOptions& options)
    : binned_(binned), max_interacting_(options.max_interacting) {
  for (const std::uint32_t slot : binned.slots_by_column())
    if (const std::uint32_t column = binned.features()[slot].index;
        options.feature_of(column) != column)
      further_slots_.emplace_back(options.feature_of(column), slot);
  if (options.interaction_groups.empty()) return;
  groups_of_.resize(binned.table().features());
  for (const std::vector<int>& given : options.interaction_groups) {
    std::vector<std::uint32_t>& group = groups_.emplace_back(given.begin(), given.end());
    std::ranges::sort(group);
    for (const std::uint32_t column : group)
      groups_of_[column].push_back(static_cast<std::uint32_t>(groups_.size() - 1));
  }
  std::vector<std::uint32_t>& unnamed = groups_.emplace_back();
  for (const std::uint32_t slot : binned.slots_by_column()) {
    const std::uint32_t column = options.feature_of(binned.features()[slot].index);
    if (!groups_of_[column].empty()) continue;
    groups_of_[column].push_back(static_cast<std::uint32_t>(groups_.size() - 1));
    unnamed.push_back(column);
  }
  std::ranges::sort(unnamed);
}

void Interactions::allowed_slots(const NodeLimits& limits,
                                 std::vector<std::uint32_t>& slots) const {
  const std::vector<std::uint32_t>& used = limits.ancestry;
  const bool full = max_interacting_ > 0 && used.size() >= max_interacting_;
  if (used.empty() || (groups_.empty() && !full)) {
    slots = binned_.slots_by_column();
    return;
  }
  std::vector<std::uint32_t> columns = used;
  if (!full)
    for (const std::uint32_t group : groups_of_[used[0]])
      if (std::ranges::includes(groups_[group], used))
        columns.insert(columns.end(), groups_[group].begin(), groups_[group].end());
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  slots.clear();
  for (const std::uint32_t column : columns)
    if (const auto slot = binned_.slot_of(column))
      slots.push_back(static_cast<std::uint32_t>(*slot));
  for (const auto& [feature, slot] : further_slots_)
    if (std::ranges::binary_search(columns, feature)) slots.push_back(slot);
}

}  // namespace adaboost_cpp
