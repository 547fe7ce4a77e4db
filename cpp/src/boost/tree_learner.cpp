#include "boost/tree_learner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/require.hpp"

namespace adaboost_cpp {
namespace {

std::int32_t narrow(std::size_t count) {
  require(count <= std::size_t{std::numeric_limits<std::int32_t>::max()},
          "The model would have more than 2^31 entries. Lower n_estimators or max_depth.");
  return static_cast<std::int32_t>(count);
}

}  // namespace

TreeLearner::TreeLearner(const Binned& binned, const Options& options, const History& history,
                         Objective& objective, Trees& trees, Threads& threads)
    : examples_(binned.table().examples()),
      options_(options),
      history_(history),
      objective_(objective),
      trees_(trees),
      sampler_(examples_, options),
      grower_(binned, options, threads),
      replayed_(trees.count()) {
  fitted_.width = history.value_width();
}

Fitted& TreeLearner::fit(std::size_t round, std::size_t attempt) {
  if (round < replayed_) {
    read_tree(round);
    route_all_rows(false);
    return fitted_;
  }
  if (grow(round, attempt)) {
    route_all_rows(true);
    for (std::size_t node = 0; node < nodes_.size(); ++node)
      trees_.missing_left[places_[node]] = nodes_[node].split.missing_left;
    if (!history_.is_regression() && !history_.has_votes()) score_leaves_on_all_rows();
  }
  if (!history_.is_regression()) write_cover();
  return fitted_;
}

bool TreeLearner::grow(std::size_t round, std::size_t attempt) {
  Random random = random_for(options_, round, attempt);
  RowStatistics& seen = sampler_.draw(objective_.statistics(), random);
  grower_.grow(seen, random, fitted_.rows, nodes_);
  list_leaves();
  fitted_.values.assign(nodes_.size() * fitted_.width, 0);
  objective_.label(fitted_, seen);
  trees_.keep(kept_, fitted_.width);
  write_tree();
  return &seen != &objective_.statistics();
}

// A sample chooses the splits, but how far to step is measured on all the rows, as SAMME's alpha
// is. A leaf that is pure in the sample alone would hand all the weight to the rows it gets wrong.
void TreeLearner::score_leaves_on_all_rows() {
  objective_.label(fitted_, objective_.statistics());
  for (const Leaf& leaf : fitted_.leaves)
    std::ranges::copy(fitted_.value(leaf),
                      trees_.value.data() + places_[leaf.node] * fitted_.width);
}

void TreeLearner::list_leaves() {
  fitted_.leaves.resize(nodes_.size() / 2 + 1);
  auto leaf = fitted_.leaves.begin();
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].left) continue;
    leaf->node = node;
    leaf++->stats = nodes_[node].stats;
  }
}

void TreeLearner::route_all_rows(bool cover) {
  grower_.route(nodes_, examples_.all(), fitted_.rows, cover);
  list_leaves();
  objective_.measure_leaves(fitted_);
}

// Depth first and left first, as scikit-learn numbers its nodes.
void TreeLearner::write_tree() {
  constexpr std::size_t no_parent = ~std::size_t{0};
  const std::size_t root = trees_.feature.size();
  std::vector<std::pair<std::size_t, std::size_t>> stack{{0, no_parent}};
  places_.resize(nodes_.size());
  while (!stack.empty()) {
    const auto [index, right_of] = stack.back();
    stack.pop_back();
    const Node& node = nodes_[index];
    const std::size_t place = places_[index] = trees_.feature.size();
    if (right_of != no_parent) trees_.right[right_of] = narrow(place - root);
    trees_.feature.push_back(node.left ? narrow(node.split.feature) : -1);
    trees_.threshold.push_back(node.split.threshold);
    trees_.missing_left.push_back(node.split.missing_left);
    trees_.left.push_back(node.left ? narrow(place + 1 - root) : -1);
    trees_.right.push_back(-1);
    const double* value = fitted_.values.data() + index * fitted_.width;
    trees_.value.insert(trees_.value.end(), value, value + fitted_.width);
    trees_.categories.insert(trees_.categories.end(), node.split.categories.begin(),
                             node.split.categories.end());
    trees_.category_start.push_back(narrow(trees_.categories.size()));
    trees_.gain.push_back(node.gain);
    trees_.weight.push_back(index == 0 ? 1 : node.stats.weight());
    trees_.rows.push_back(narrow(node.stats.rows));
    if (history_.is_regression()) trees_.deviation.push_back(fitted_.deviations[index]);
    if (node.left) {
      stack.emplace_back(node.left + 1, place);
      stack.emplace_back(node.left, no_parent);
    } else if (history_.has_votes()) {
      const double weight = std::max(node.stats.weight(), 1e-300);
      for (const Sum& sum : node.stats.weights()) {
        trees_.class_index.push_back(narrow(sum.channel));
        trees_.class_share.push_back(sum.weight() / weight);
      }
    }
    trees_.class_start.push_back(narrow(trees_.class_index.size()));
  }
  trees_.tree_start.push_back(narrow(trees_.feature.size()));
}

void TreeLearner::write_cover() {
  if (trees_.cover.size() < places_[0]) trees_.cover = trees_.weight;
  trees_.cover.resize(trees_.feature.size());
  const std::size_t left = nodes_[0].left;
  const Fixed whole = left ? nodes_[left].cover + nodes_[left + 1].cover : nodes_[0].cover;
  for (std::size_t node = 0; node < nodes_.size(); ++node)
    trees_.cover[places_[node]] =
        node == 0 ? 1 : static_cast<double>(nodes_[node].cover) / static_cast<double>(whole);
}

void TreeLearner::read_tree(std::size_t tree) {
  const auto root = static_cast<std::size_t>(trees_.tree_start[tree]);
  std::vector<std::size_t> places{root};
  nodes_.clear();
  fitted_.values.clear();
  for (std::size_t index = 0; index < places.size(); ++index) {
    const std::size_t place = places[index];
    const double* value = trees_.value.data() + place * fitted_.width;
    fitted_.values.insert(fitted_.values.end(), value, value + fitted_.width);
    Node& node = nodes_.emplace_back();
    if (trees_.feature[place] < 0) continue;
    const std::int32_t* categories = trees_.categories.data();
    node.split = {
        static_cast<std::size_t>(trees_.feature[place]),
        trees_.threshold[place],
        trees_.missing_left[place] != 0,
        {categories + trees_.category_start[place], categories + trees_.category_start[place + 1]}};
    node.left = places.size();
    places.push_back(root + static_cast<std::size_t>(trees_.left[place]));
    places.push_back(root + static_cast<std::size_t>(trees_.right[place]));
  }
}

}  // namespace adaboost_cpp
