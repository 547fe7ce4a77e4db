#include "tree/histogram/histograms.hpp"

#include <algorithm>
#include <utility>

namespace adaboost_cpp {
namespace {

constexpr std::size_t memory_budget = std::size_t{1} << 27;

std::array<Rows, 2> channel_rows(const RowStatistics& statistics, std::size_t channel, Rows rows) {
  const auto ranges = statistics.ranges(channel);
  return {within(rows, ranges[0]), within(rows, ranges[1])};
}

std::size_t size_of(const std::array<Rows, 2>& parts) { return parts[0].size() + parts[1].size(); }

}  // namespace

Fixed* Histograms::acquire() {
  if (idle_.empty()) return planes_.emplace_back(binned_.layout().cells).data();
  Fixed* cells = idle_.back();
  idle_.pop_back();
  return cells;
}

void Histograms::release(Histogram& histogram) {
  for (const Plane& plane : histogram)
    if (plane.owned) idle_.push_back(plane.cells);
  histogram.clear();
}

bool Histograms::crowded() const {
  const std::size_t held = planes_.size() - idle_.size();
  return held > 4 * std::max<std::size_t>(carried_.size(), 4) &&
         held * binned_.layout().cells * sizeof(Fixed) > memory_budget;
}

void Histograms::plan(const RowStatistics& statistics, const Sum& sum, Rows rows, Fixed* cells) {
  updates_.push_back({cells, sum, channel_rows(statistics, sum.channel, rows)});
}

std::size_t Histograms::most_at_once(const NodeStatistics& stats) const {
  return memory_budget / (2 * stats.planes() * binned_.layout().cells * sizeof(Fixed) + 1);
}

Histogram Histograms::root(ClassWeights& weights) {
  if (!reducer_.distributed()) return carry(weights);
  weights.on_multiply([this, &weights] { queue_root(weights); });
  if (!weights.root_is_reduced()) queue_root(weights);
  reducer_.exchange();
  return reduced_root_;
}

// A shard carries the histogram of its own rows, so the shards add up copies.
void Histograms::queue_root(ClassWeights& weights) {
  const Histogram own = carry(weights);
  const std::size_t cells = binned_.layout().cells;
  while (reduced_root_.size() < own.size()) reduced_root_.push_back({acquire(), false});
  for (std::size_t k = 0; k < own.size(); ++k) {
    std::copy_n(own[k].cells, cells, reduced_root_[k].cells);
    reducer_.add({reduced_root_[k].cells, cells});
  }
}

Histogram Histograms::carry(ClassWeights& weights) {
  carried_.resize(weights.channels() + 1);
  Histogram histogram;
  histogram.reserve(weights.root().sums.size());
  for (const Sum& sum : weights.root().sums) {
    Fixed*& cells = carried_[sum.channel];
    if (!cells) cells = acquire();
    ClassWeights::Change& change = weights.change(sum.channel);
    if (change.wholly)
      plan(weights, sum, weights.rows(), cells);
    else if (change.count > 0)
      updates_.push_back({cells,
                          std::nullopt,
                          {Rows{change.rows.data(), change.count}},
                          change.fixed.data(),
                          nullptr,
                          nullptr,
                          sum.fixed});
    change.wholly = false;
    change.count = 0;
    histogram.push_back({cells, false});
  }
  run_by_channel(weights);
  return histogram;
}

Histogram Histograms::build(const RowStatistics& statistics, const NodeStatistics& stats,
                            Rows rows) {
  Histogram histogram;
  for (std::size_t k = 0; k < stats.planes(); ++k) {
    histogram.push_back({acquire(), true});
    plan(statistics, stats.plane(k), rows, histogram.back().cells);
  }
  run(statistics, stats);
  reducer_.exchange();
  return histogram;
}

std::array<Histogram, 2> Histograms::divide(const RowStatistics& statistics,
                                            const NodeStatistics& stats,
                                            std::span<const Fixed> left, Histogram& histogram,
                                            const std::array<Child, 2>& children) {
  // All shards must choose the same child to build, so they go by its weight and not by their rows.
  const auto size_on = [&](std::size_t side, std::size_t k) {
    if (!reducer_.distributed())
      return size_of(channel_rows(statistics, stats.plane(k).channel, children[side].rows));
    if (stats.kind == Channels::gradients) k = 0;
    return static_cast<std::size_t>(side == 0 ? left[k] : stats.sums[k].fixed - left[k]);
  };
  std::array<Histogram, 2> result;
  for (std::size_t k = 0; k < stats.planes(); ++k) {
    const Sum sum = stats.plane(k);
    const auto wanted = [&](std::size_t side) {
      const NodeStatistics* child = children[side].stats;
      const std::size_t next = result[side].size();
      return child && next < child->planes() && child->plane(next).channel == sum.channel;
    };
    const std::array sizes{size_on(0, k), size_on(1, k)};
    const std::size_t small = sizes[1] < sizes[0];
    const bool subtracts = wanted(1 - small) && sizes[small] > 0;
    Plane rest = histogram[k];
    if (wanted(small) || subtracts) {
      const Plane part{acquire(), true};
      plan(statistics, sum, children[small].rows, part.cells);
      (wanted(small) ? result[small] : spent_).push_back(part);
    }
    if (subtracts) {
      if (!rest.owned) rest = {acquire(), true};
      updates_.back().whole = histogram[k].cells;
      updates_.back().rest = rest.cells;
    }
    (wanted(1 - small) ? result[1 - small] : spent_).push_back(rest);
  }
  run(statistics, stats);
  histogram.clear();
  return result;
}

void Histograms::finish_divisions() {
  for (const Update& update : postponed_)
    kernels().subtract(update.whole, update.cells, binned_.layout().cells, update.rest);
  postponed_.clear();
  release(spent_);
}

void Histograms::run(const RowStatistics& statistics, const NodeStatistics& stats) {
  if (reducer_.distributed())
    for (Update& update : updates_) {
      reducer_.add({update.cells, binned_.layout().cells});
      if (update.whole) postponed_.push_back(update);
      update.whole = nullptr;
    }
  if (stats.sums[0].packed && !binned_.table().sparse())
    return run_packed(static_cast<const GradientPairs&>(statistics));
  // All channels of an output have the same rows, and one pass over many rows serves them together.
  if (stats.kind == Channels::gradients && !binned_.table().sparse() &&
      !binned_.features().empty() &&
      updates_[0].rows[0].size() > 2 * binned_.layout().blocks[0].bins)
    return run_by_output(static_cast<const GradientPairs&>(statistics), stats);
  run_by_channel(statistics);
}

// Many rows are shared out in ranges, each with a histogram of its own, so that any number of
// threads have work. Few rows are shared out by features.
void Histograms::run_packed(const GradientPairs& pairs) {
  const Layout& layout = binned_.layout();
  const Rows rows = updates_[0].rows[0];
  const std::size_t threads = threads_.count(), blocks = layout.blocks.size();
  const std::size_t cost = rows.size() * blocks * 2 + layout.cells;
  const std::size_t ranges =
      blocks >= 4 * threads ? 1 : std::clamp<std::size_t>(rows.size() / 4096, 1, threads);
  const std::size_t groups = std::min(blocks, ceil_div(threads, ranges));
  const std::size_t planes = updates_.size();
  Fixed* partial = partial_.reserve((ranges - 1) * planes * layout.cells);
  const auto plane = [&](std::size_t range, std::size_t k) {
    return range ? partial + ((range - 1) * planes + k) * layout.cells : updates_[k].cells;
  };
  const auto finish = [&](std::size_t index) {
    const Block& block = layout.blocks[index];
    for (std::size_t k = 0; k < planes; ++k) {
      Fixed* __restrict cells = plane(0, k) + block.offset;
      for (std::size_t range = 1; range < ranges; ++range)
        for (std::size_t i = 0, size = block.bins * lanes; i < size; ++i)
          cells[i] += plane(range, k)[block.offset + i];
      subtract_block(updates_[k], index);
    }
  };
  while (packed_.size() < threads) packed_.emplace_back(binned_);
  threads_.run(ranges * groups, cost, [&](std::size_t task, std::size_t thread) {
    const std::size_t range = task / groups, group = task % groups;
    const std::size_t begin = rows.size() * range / ranges,
                      end = rows.size() * (range + 1) / ranges;
    const std::size_t first = blocks * group / groups, last = blocks * (group + 1) / groups;
    packed_[thread].sum(pairs, rows.subspan(begin, end - begin), first, last,
                        {plane(range, 0), plane(range, 1), planes > 2 ? plane(range, 2) : nullptr});
    for (std::size_t index = first; ranges == 1 && index < last; ++index) finish(index);
  });
  if (ranges > 1)
    threads_.run(blocks, ranges * layout.cells, [&](std::size_t index, auto) { finish(index); });
  updates_.clear();
}

void Histograms::run_by_output(const GradientPairs& statistics, const NodeStatistics& stats) {
  const Layout& layout = binned_.layout();
  const Rows rows = updates_[0].rows[0];
  const bool in_place = rows.size() == binned_.table().rows();
  GradientPair* gathered = pairs_.reserve(in_place ? 0 : rows.size());
  Fixed* squares = stats.has_squares ? fixed_.reserve(rows.size()) : nullptr;
  for (std::size_t k = 0; k < statistics.outputs(); ++k) {
    const GradientPair* pairs = statistics.pairs(k);
    const auto gather = [=, scale = stats.sums[2 * k].scale](std::size_t begin, std::size_t end,
                                                             std::size_t) {
      for (std::size_t i = begin; !in_place && i < end; ++i) gathered[i] = pairs[rows[i]];
      for (std::size_t i = begin; squares && i < end; ++i)
        squares[i] = GradientPairs::square(in_place ? pairs[i] : gathered[i], scale);
    };
    if (squares || !in_place) threads_.run_ranges(rows.size(), 2048, rows.size(), gather);

    const Update* own[] = {&updates_[2 * k], &updates_[2 * k + 1],
                           stats.counted && k == 0 ? &updates_[stats.sums.size() - 1] : nullptr,
                           squares ? &updates_[stats.sums.size() + k] : nullptr};
    const std::size_t cost = rows.size() * layout.blocks.size() * 4 + layout.cells;
    threads_.run(layout.blocks.size(), cost, [&](std::size_t index, std::size_t) {
      const Block& block = layout.blocks[index];
      PairSums sums{binned_.block_codes(index),
                    rows.data(),
                    in_place ? pairs : gathered,
                    squares,
                    rows.size(),
                    block.used,
                    block.bins,
                    {}};
      for (std::size_t i = 0; i < std::size(own); ++i)
        sums.planes[i] = own[i] ? own[i]->cells + block.offset : nullptr;
      kernels().sum_pairs(sums);
      for (const Update* update : own)
        if (update) subtract_block(*update, index);
    });
  }
  updates_.clear();
}

void Histograms::run_by_channel(const RowStatistics& statistics) {
  const Layout& layout = binned_.layout();
  std::size_t rows = 0;
  std::size_t fresh_rows = 0;
  std::size_t passes = 0;
  for (const Update& update : updates_) {
    rows += size_of(update.rows);
    if (update.sum) fresh_rows += size_of(update.rows);
    passes += update.sum.has_value() + (update.whole != nullptr);
  }
  Fixed* next = fixed_.reserve(fresh_rows);
  for (Update& update : updates_)
    if (update.sum) update.fixed = std::exchange(next, next + size_of(update.rows));

  const bool sparse = binned_.table().sparse();
  const std::size_t per_row = sparse ? binned_.table().stored() / binned_.table().rows() + 1 : 0;
  const std::size_t row_cost = fresh_rows + (sparse ? rows * per_row * 2 + layout.cells : 0);
  threads_.run(updates_.size(), row_cost, [&](std::size_t task, std::size_t) {
    Update& update = updates_[task];
    if (update.sum)
      update.total =
          statistics.quantize(*update.sum, update.rows[0], update.fixed) +
          statistics.quantize(*update.sum, update.rows[1], update.fixed + update.rows[0].size());
    if (sparse) add_sparse(update);
  });

  const std::size_t count = updates_.size();
  const std::size_t cost = passes * layout.cells / 8 +
                           (sparse ? count * layout.cells / 2 : rows * layout.blocks.size() * 3);
  threads_.run(layout.blocks.size() * count, cost, [&](std::size_t task, std::size_t) {
    fill_block(updates_[task % count], task / count);
    subtract_block(updates_[task % count], task / count);
  });
  updates_.clear();
}

void Histograms::add_sparse(const Update& update) const {
  if (update.sum) std::fill_n(update.cells, binned_.layout().cells, 0);
  const Fixed* fixed = update.fixed;
  for (const Rows part : update.rows)
    for (const Row row : part) {
      const Fixed amount = *fixed++;
      for (const std::uint32_t cell : binned_.row_cells(row)) update.cells[cell] += amount;
    }
}

void Histograms::subtract_block(const Update& update, std::size_t index) const {
  const Block& block = binned_.layout().blocks[index];
  if (update.whole)
    kernels().subtract(update.whole + block.offset, update.cells + block.offset, block.bins * lanes,
                       update.rest + block.offset);
}

void Histograms::fill_block(const Update& update, std::size_t index) const {
  const Block& block = binned_.layout().blocks[index];
  const std::size_t size = block.bins * lanes;
  Fixed* cells = update.cells + block.offset;
  if (binned_.table().sparse()) {
    // The rows that are not stored hold whatever the others leave of the total.
    std::uint64_t stored[lanes] = {};
    for (std::size_t cell = 0; cell < size; cell += lanes)
      for (std::size_t lane = 0; lane < lanes; ++lane)
        stored[lane] += static_cast<std::uint64_t>(cells[cell + lane]);
    for (std::size_t lane = 0; lane < block.used; ++lane)
      cells[binned_.features()[block.first + lane].zero_code * lanes + lane] +=
          static_cast<Fixed>(static_cast<std::uint64_t>(update.total) - stored[lane]);
  } else {
    if (update.sum) std::fill_n(cells, size, 0);
    const Fixed* fixed = update.fixed;
    for (const Rows part : update.rows) {
      kernels().add_rows(binned_.block_codes(index), part.data(), fixed, part.size(), block.used,
                         cells);
      fixed += part.size();
    }
  }
}

}  // namespace adaboost_cpp
