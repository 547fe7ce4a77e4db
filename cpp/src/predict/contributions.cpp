#include "predict/contributions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/scores.hpp"

namespace adaboost_cpp {
namespace {

// To multiples of 2^-50 of the reach: two bits are spare, because merged stumps add differences.
void round_amounts(std::vector<double>& amounts, double reach) {
  // The last place of a sum with this number is one such multiple.
  const double shift = std::ldexp(6, std::ilogb(std::max(reach, 1e-250)));
  for (double& amount : amounts) amount = (amount + shift) - shift;
}

}  // namespace

Contributions::Contributions(const Model& model)
    : trees_(model.trees()), outputs_(model.history().outputs()) {
  const History& history = model.history();
  // Rounding to a common step would let one huge target blur all the others.
  if (history.is_regression())
    amounts_ = trees_.value;
  else if (history.is_forest())
    share_leaves(history.classes.size());
  else
    weigh_leaves(history);
}

void Contributions::weigh_leaves(const History& history) {
  if (history.has_votes() && outputs_ > 1) {
    form_ = Form::votes;
    for (const double vote : trees_.value) votes_.push_back(static_cast<std::int32_t>(vote));
  }
  const std::size_t width = history.value_width();
  amounts_.resize(trees_.value.size());
  for (std::size_t tree = 0; tree < trees_.count(); ++tree) {
    double largest = 0;
    for (std::int32_t node = trees_.tree_start[tree]; node < trees_.tree_start[tree + 1]; ++node) {
      if (trees_.feature[node] >= 0) continue;
      double* own = amounts_.data() + std::size_t(node) * width;
      if (are_votes())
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
  form_ = Form::shares;
  amounts_ = trees_.class_share;
  round_amounts(amounts_, reaches_.back());
  if (classes > 2) return;
  std::vector<double> leads(trees_.feature.size());
  for (std::int32_t node = 0; node < std::ssize(leads); ++node)
    each(&node, 1, [&](std::size_t, std::size_t k, double share) {
      leads[node] += k + 1 == classes ? share : -share;
    });
  form_ = Form::rows;
  amounts_ = std::move(leads);
}

const std::vector<double>& Contributions::by_node() const {
  if (form_ != Form::shares) return amounts_;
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
