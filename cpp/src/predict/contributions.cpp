#include "predict/contributions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/scores.hpp"

namespace adaboost_cpp {
namespace {

constexpr double least_reach = 1e-250;

// To multiples of 2^-50 of the reach: two bits are spare, because merged stumps add differences.
void round_amounts(std::vector<double>& amounts, double reach) {
  // The last place of a sum with this number is one such multiple.
  const double shift = std::ldexp(6, std::ilogb(std::max(reach, least_reach)));
  for (double& amount : amounts) amount = (amount + shift) - shift;
}

}  // namespace

Contributions::Contributions(const Model& model)
    : trees_(model.trees()), outputs_(model.history().outputs()) {
  const History& history = model.history();
  if (history.form.leaf == LeafKind::scalar)
    scale_leaves(history);
  else if (history.form.leaf == LeafKind::shares)
    share_leaves(history.classes.size());
  else
    weigh_leaves(history);
}

void Contributions::scale_leaves(const History& history) {
  amounts_ = trees_.value;
  exact_ = false;
  if (history.form.aggregation != Aggregation::sum) return;
  if (outputs_ > 1) layout_ = Layout::one_amount;
  // The sums, over the trees, of the largest leaf and of the median one.
  double reach = 0, typical = 0;
  std::vector<double> sizes;
  for (std::size_t tree = 0; tree < trees_.count(); ++tree) {
    sizes.clear();
    for (std::int32_t node = trees_.tree_start[tree]; node < trees_.tree_start[tree + 1]; ++node) {
      amounts_[node] *= history.alpha[tree / outputs_];
      if (trees_.feature[node] < 0) sizes.push_back(std::abs(amounts_[node]));
    }
    if (outputs_ > 1) output_of_.resize(trees_.tree_start[tree + 1], std::int32_t(tree % outputs_));
    const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
    std::ranges::nth_element(sizes, middle);
    reach += std::ranges::max(sizes);
    typical += *middle;
  }
  exact_ = reach <= 4096 * typical && reach > least_reach;
  if (exact_) round_amounts(amounts_, reach);
}

void Contributions::weigh_leaves(const History& history) {
  if (history.has_votes() && outputs_ > 1) {
    layout_ = Layout::one_amount;
    for (const double vote : trees_.value) output_of_.push_back(static_cast<std::int32_t>(vote));
  }
  const std::size_t width = history.value_width();
  amounts_.resize(trees_.value.size());
  for (std::size_t tree = 0; tree < trees_.count(); ++tree) {
    double largest = 0;
    for (std::int32_t node = trees_.tree_start[tree]; node < trees_.tree_start[tree + 1]; ++node) {
      if (trees_.feature[node] >= 0) continue;
      double* own = amounts_.data() + std::size_t(node) * width;
      if (have_one_amount())
        *own = history.alpha[tree];
      else
        add_leaves(history, trees_.value.data(), &node, 1, history.alpha[tree], own);
      for (std::size_t k = 0; k < width; ++k) largest = std::max(largest, std::abs(own[k]));
    }
    reaches_.push_back(largest);
  }
  const double reach = std::accumulate(reaches_.begin(), reaches_.end(), 0.0);
  round_amounts(amounts_, reach);
  round_amounts(reaches_, reach);
  std::partial_sum(reaches_.begin(), reaches_.end(), reaches_.begin());
}

void Contributions::share_leaves(std::size_t classes) {
  reaches_.resize(trees_.count());
  std::iota(reaches_.begin(), reaches_.end(), 1);
  layout_ = Layout::shares;
  amounts_ = trees_.class_share;
  round_amounts(amounts_, reaches_.back());
  if (classes > 2) return;
  std::vector<double> leads(trees_.feature.size());
  for (std::int32_t node = 0; node < std::ssize(leads); ++node)
    each(&node, 1, [&](std::size_t, std::size_t k, double share) {
      leads[node] += k + 1 == classes ? share : -share;
    });
  layout_ = Layout::rows;
  amounts_ = std::move(leads);
}

const std::vector<double>& Contributions::by_node() const {
  if (layout_ != Layout::shares) return amounts_;
  return by_node_.get([&] {
    std::vector<std::int32_t> nodes(trees_.feature.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    std::vector<double> rows(nodes.size() * outputs_);
    add(nodes.data(), nodes.size(), rows.data());
    return rows;
  });
}

void Contributions::add(const std::int32_t* leaves, std::size_t rows, double* scores) const {
  if (outputs_ == 1) {
    const double* amounts = amounts_.data();
#pragma GCC unroll 4
    for (std::size_t i = 0; i < rows; ++i) scores[i] += amounts[leaves[i]];
    return;
  }
  each(leaves, rows, [scores, outputs = outputs_](std::size_t i, std::size_t k, double amount) {
    scores[i * outputs + k] += amount;
  });
}

}  // namespace adaboost_cpp
