#include "tree/split/presorted.hpp"

#include <algorithm>

#include "runtime/raise_to.hpp"

namespace adaboost_cpp {
namespace {

std::size_t bin_between(std::span<const SweepCandidate> cuts, std::uint32_t rank) {
  if (rank == 0) return 0;
  return 1 +
         std::size_t(std::ranges::lower_bound(cuts, rank, {}, &SweepCandidate::top) - cuts.begin());
}

}  // namespace

PresortedSearch::PresortedSearch(const Binned& binned, const TreeOptions& options, Threads& threads)
    : OwnBins(binned, options.splitter == Splitter::exact),
      threads_(threads),
      order_(binned, !grows_stumps(options), threads),
      sweeps_(threads.count()) {
  const Examples& examples = binned.table().examples();
  node_.labels = examples.label.data();
  node_.shares.reserve(examples.size());
  node_.totals.resize(examples.classes.size());
  node_.skews.reserve(examples.size());
  for (Buffer<Fixed>& fixed : fixed_) fixed.reserve(examples.size());
  plane_of_.resize(examples.classes.size());
}

bool PresortedSearch::build(const SplitRules& rules, const RowStatistics& statistics,
                            const NodeStatistics& stats, Rows rows,
                            std::span<const std::uint32_t> slots, const std::uint8_t* allowed) {
  weigh(rules, statistics, stats, rows);
  order_.enter(rows, slots, allowed);
  sweep_features();

  cuts_.clear();
  for (Cuts rest = candidates_; !rest.empty(); rest = rest.subspan(cuts_.back().size()))
    cuts_.emplace_back(rest.begin(), std::ranges::upper_bound(rest, rest[0].feature, {},
                                                              &SweepCandidate::feature));
  std::ranges::sort(cuts_, std::greater(), [](Cuts cuts) { return cuts.size(); });
  layout_.slots.clear();
  for (const Cuts cuts : cuts_) layout_.slots.push_back(order_.slot(cuts[0].feature));
  layout_.arrange([&](std::size_t position) { return cuts_[position].size() + 2; });
  if (layout_.cells > 2 * binned_.layout().cells || (!cuts_.empty() && cuts_[0].size() > 1000))
    return false;

  std::ranges::fill(make_planes(stats.sums.size()), 0);
  threads_.run(layout_.blocks.size(), cuts_.size() > lanes ? cuts_.size() * rows.size() : 0,
               [&](std::size_t index, std::size_t thread) {
                 const Block& block = layout_.blocks[index];
                 for (std::size_t lane = 0; lane < block.used; ++lane)
                   add_up(stats, block.first + lane, thread);
               });
  return true;
}

void PresortedSearch::weigh(const SplitRules& rules, const RowStatistics& statistics,
                            const NodeStatistics& stats, Rows rows) {
  const double weight = stats.weight();
  gradients_ = stats.kind == Channels::gradients;
  node_.gain_unit = 1;
  node_.ties = Ties::of(stats, rules.criterion);
  node_.stats = &stats;
  node_.criterion = gradients_ ? Criterion::gini : rules.criterion;
  node_.squares = 0;
  node_.largest_share = 0;
  node_.rounding = static_cast<double>(rows.size() + 16) * 0x1p-52;
  node_.min_rows = static_cast<std::size_t>(rules.min_rows);
  node_.min_share = rules.min_share(stats);
  if (gradients_) return weigh_gradients(statistics, stats, rows);
  // A share's square must not underflow.
  for (const Row row : rows) node_.shares[row] = 1e-100;
  for (const Row row : rows) node_.skews[row] = 0;
  Fixed* fixed = listed_.reserve(rows.size());
  for (std::size_t plane = 0; plane < stats.weights().size(); ++plane) {
    const Sum& sum = stats.sums[plane];
    const Rows own = within(rows, statistics.ranges(sum.channel)[0]);
    statistics.quantize(sum, own, fixed);
    const double unit = sum.unit / weight;
    const double skew = (plane ? -stats.sums[0].weight() : stats.sums[1].weight()) / weight;
    Fixed* by_row = fixed_[0].data();
    double largest = node_.largest_share;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const double share = static_cast<double>(by_row[own[i]] = fixed[i]) * unit;
      largest = std::max(largest, node_.shares[own[i]] += share);
      node_.skews[own[i]] += share * skew;
    }
    node_.largest_share = largest;
    const double total = sum.weight() / weight;
    node_.squares += total * total;
    plane_of_[sum.channel] = plane;
    node_.totals[sum.channel] = std::max(total, 1e-100);
  }
}

// Scaled so that no row's response is further than 1/2 from the mean, the gain is that of Gini's
// impurity on two classes, and so are its bounds.
void PresortedSearch::weigh_gradients(const RowStatistics& statistics, const NodeStatistics& stats,
                                      Rows rows) {
  Fixed* fixed = listed_.reserve(rows.size());
  for (std::size_t plane = 0; plane < 2; ++plane) {
    statistics.quantize(stats.sums[plane], rows, fixed);
    for (std::size_t i = 0; i < rows.size(); ++i) fixed_[plane][rows[i]] = fixed[i];
  }
  const auto whole = static_cast<double>(stats.sums[0].fixed);
  const double mean = static_cast<double>(stats.sums[1].fixed) / whole;
  double furthest = 1e-6 * std::abs(mean) + 1e-100;
  for (const Row row : rows) {
    const auto hessian = static_cast<double>(fixed_[0][row]);
    node_.skews[row] = static_cast<double>(fixed_[1][row]) - mean * hessian;
    furthest = std::max(furthest, std::abs(node_.skews[row]) / hessian);
    node_.largest_share = std::max(node_.largest_share, node_.shares[row] = hessian / whole);
  }
  for (const double scale = 0.5 / (furthest * whole); const Row row : rows)
    node_.skews[row] *= scale;
  node_.rounding += 0x1p-52 * std::abs(mean) / furthest;
  const double reach = furthest * stats.sums[1].gradient_unit / stats.sums[0].unit;
  node_.gain_unit = std::max(2 * reach * reach, 1e-100);
}

void PresortedSearch::sweep_features() {
  for (Sweep& sweep : sweeps_) sweep.start(node_);
  std::atomic<double> best{0};
  threads_.run(order_.features(), 2 * order_.size() + 20 * order_.features(),
               [&](std::size_t feature, std::size_t thread) {
                 Sweep& sweep = sweeps_[thread];
                 const Feature& own = binned_.features()[order_.slot(feature)];
                 if (own.categorical) return sweep.keep_all(feature, own.bins.size() - 1);
                 sweep.run(feature, order_.items(feature, thread), order_.gap_rank(feature),
                           best.load(std::memory_order_relaxed));
                 raise_to(best, sweep.best());
               });
  // Timing decides what else a thread has listed, but not what passes this floor.
  const double floor = node_.floor_under(best);
  candidates_.clear();
  for (const Sweep& sweep : sweeps_)
    for (const SweepCandidate& candidate : sweep.candidates())
      if (candidate.bound >= floor) candidates_.push_back(candidate);
  std::ranges::sort(candidates_, {}, [](const SweepCandidate& candidate) {
    return std::uint64_t{candidate.feature} << 32 | candidate.top;
  });
}

void PresortedSearch::add_up(const NodeStatistics& stats, std::size_t position,
                             std::size_t thread) {
  const Cuts cuts = cuts_[position];
  const auto cell_of = [&](std::uint32_t rank) {
    return layout_.cell(position, bin_between(cuts, rank));
  };
  std::size_t cell = cell_of(0);
  std::uint32_t top = 0;
  for (const Ranked item : order_.items(cuts[0].feature, thread)) {
    if (item.rank > top) {
      const std::size_t bin = bin_between(cuts, item.rank);
      cell = layout_.cell(position, bin);
      top = bin <= cuts.size() ? cuts[bin - 1].top : ~std::uint32_t{0};
    }
    histogram_[gradients_ ? 0 : plane_of_[node_.labels[item.row]]].cells[cell] +=
        fixed_[0][item.row];
    if (gradients_) histogram_[1].cells[cell] += fixed_[1][item.row];
    if (stats.counted) ++histogram_.back().cells[cell];
  }
  // The rows in the gap hold whatever the others leave of the total.
  const std::size_t gap = cell_of(order_.gap_rank(cuts[0].feature));
  for (std::size_t k = 0; k < histogram_.size(); ++k) {
    Fixed rest = stats.sums[k].fixed;
    for (std::size_t bin = 0; bin < cuts.size() + 2; ++bin)
      rest -= histogram_[k].cells[layout_.cell(position, bin)];
    histogram_[k].cells[gap] += rest;
  }
}

double PresortedSearch::key_of(std::size_t position, std::size_t bin, bool greatest) {
  const Cuts cuts = cuts_[position];
  const std::span<const Ranked> all = order_.items(cuts[0].feature, 0);
  const auto bin_of = [&](Ranked item) { return bin_between(cuts, item.rank); };
  const std::span<const Ranked> items(std::ranges::lower_bound(all, bin, {}, bin_of),
                                      std::ranges::upper_bound(all, bin, {}, bin_of));
  const std::uint32_t gap_rank = order_.gap_rank(cuts[0].feature);
  const bool has_gap = all.size() < node_.stats->rows && bin_between(cuts, gap_rank) == bin;
  if (!items.empty()) {
    const Ranked item = greatest ? items.back() : items.front();
    if (!has_gap || (item.rank > gap_rank) == greatest) return key_of_row(position, item.row);
  }
  const Feature& feature = binned_.features()[layout_.slots[position]];
  return exact_ && !feature.categorical ? feature.bins[feature.gap_code()].low : feature.gap_code();
}

}  // namespace adaboost_cpp
