#include "tree/split/methods.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/costs.hpp"
#include "tree/histogram/small_node.hpp"

namespace adaboost_cpp {
namespace {

std::size_t count_codes(const Binned& binned) {
  return binned.row_start(static_cast<Row>(binned.table().rows()));
}

bool can_presort(const Binned& binned, const TreeOptions& options) {
  // A Ranking lists the missing rows, and cannot where a sparse category 0 is so rare as to be one.
  const Table& table = binned.table();
  for (const Feature& feature : binned.features())
    if (feature.zero_code == 0 && table.stored_rows(feature.index).size() < table.rows())
      return false;
  return options.problems == 1 && !options.penalized && options.directions.empty() &&
         (options.criterion != Criterion::error || options.channels == Channels::gradients) &&
         count_codes(binned) < std::size_t{1} << 31;
}

// The mean size of the deepest nodes that are searched, as a share of the rows.
double least_share(const TreeOptions& options) {
  double share = options.max_depth ? std::ldexp(2, -static_cast<int>(options.max_depth)) : 0;
  if (options.max_leaf_nodes)
    share = std::max(share, 2 / static_cast<double>(options.max_leaf_nodes));
  return share;
}

// A carried histogram costs a boosted tree's root only the rows that change, so it is kept longer.
bool draws_few(const TreeOptions& options, std::size_t drawn, std::size_t features) {
  return drawn > 0 &&
         (options.independent ? costs::drawn_in_forest : costs::drawn_in_boosting) * drawn <=
             features;
}

}  // namespace

Methods::Methods(const Binned& binned, const TreeOptions& options, std::size_t drawn)
    : forced_(binned.table().examples().reducer.distributed() ? SplitMethod::histogram
                                                              : options.method),
      sparse_(binned.table().sparse()),
      targets_(options.channels == Channels::gradients),
      entropy_(!targets_ && options.criterion == Criterion::entropy),
      selective_(draws_few(options, drawn, binned.features().size())),
      rows_(static_cast<double>(binned.table().rows())),
      drawn_(static_cast<double>(drawn)),
      drawn_share_(drawn ? drawn_ / static_cast<double>(binned.features().size()) : 0),
      codes_(static_cast<double>(count_codes(binned))),
      cells_(static_cast<double>(binned.layout().cells) * (selective_ ? drawn_share_ : 1)) {
  for (const Feature& feature : binned.features()) {
    openable_ += feature.openable;
    ranked_ += rows_ - feature.bins[feature.gap_code()].rows;
  }
  if (!can_presort(binned, options)) return;
  presorts_ = forced_ == SplitMethod::presorted;
  if (forced_ != SplitMethod::automatic) return;
  const auto classes = targets_ ? 0 : static_cast<double>(binned.table().examples().classes.size());
  const auto wins = [&](double rows) {
    const double sums = std::clamp(classes, 2.0, std::max(rows, 2.0));
    return costs::presorting_margin * presorted_cost(rows, sums) <
           std::min(table_cost(sums), small_cost(rows, sums));
  };
  // Below the root, a node's items come from slower memory the larger the table is, and the
  // histograms that they replace do not. A target's loose bounds cost as much as eight classes.
  const double least_classes = std::max(7.0, std::sqrt(codes_) / 100) * (selective_ ? 3 : 1);
  const bool pays_below = sparse_ || (targets_ ? 8 : classes) >= least_classes;
  const double deepest = std::max(rows_ * least_share(options), std::min(rows_, 50.0));
  presorts_ = (pays_below && wins(deepest)) || (classes >= 7 && wins(rows_));
}

SplitMethod Methods::of(const NodeStatistics& stats) const {
  if ((forced_ == SplitMethod::small_node && stats.rows > SmallNode::most_rows) ||
      (forced_ == SplitMethod::presorted && !presorts_))
    return SplitMethod::histogram;
  if (forced_ != SplitMethod::automatic) return forced_;
  const auto rows = static_cast<double>(stats.rows);
  const auto sums = static_cast<double>(stats.weights().size());
  const double table = table_cost(stats.rows <= stats.packable_rows ? 1 : sums);
  const double small = small_cost(rows, sums);
  if (presorts_ && presorted_cost(rows, sums) < std::min(table, small))
    return SplitMethod::presorted;
  return small < table ? SplitMethod::small_node
         : selective_  ? SplitMethod::drawn_features
                       : SplitMethod::histogram;
}

double Methods::features_touched(double rows) const {
  return sparse_ ? std::min(drawn_, rows * (codes_ / rows_ + 1)) : drawn_;
}

double Methods::table_cost(double sums) const {
  // A sparse table's features have so few bins that starting on one costs as much as several.
  const double cells = cells_ + (sparse_ ? costs::sparse_feature_cells * drawn_ : 0);
  const double scanning = cells * sums *
                          (openable_ == 0 ? costs::plain_cell
                           : sums > 2     ? costs::many_class_cell
                                          : costs::bounded_cell) *
                          (entropy_ ? costs::entropy_factor : 1);
  const double opening = openable_ * (sparse_    ? costs::open_sparse
                                      : targets_ ? costs::open_gradients
                                                 : costs::open_classes);
  return scanning + drawn_share_ * (opening + (selective_ && sparse_ ? 2 * codes_ : 0));
}

double Methods::small_cost(double rows, double sums) const {
  if (rows > SmallNode::most_rows) return HUGE_VAL;
  return std::ceil(features_touched(rows) / lanes) * lanes * rows *
         (rows * costs::rank_pair + (sparse_ ? costs::gather_sparse : costs::gather_dense) +
          sums * (entropy_ ? costs::small_entropy_cell : costs::small_cell));
}

double Methods::presorted_cost(double rows, double sums) const {
  const double listing =
      rows < rows_ ? std::min(costs::list_value * codes_ * rows / rows_, ranked_) : 0;
  const double sweeping =
      ranked_ * rows / rows_ *
      (entropy_ ? costs::sweep_entropy_value : costs::sweep_value * (sums > 2 ? 1 + 2 / sums : 1));
  return drawn_share_ * (listing + sweeping) + costs::sweep_feature * features_touched(rows) +
         costs::sweep_row * rows + ranked_ / 4000 + costs::sweep_node;
}

}  // namespace adaboost_cpp
