#include "tree/histogram/filler.hpp"

#include <algorithm>

#include "simd/dispatch.hpp"

namespace adaboost_cpp {
namespace {

// The k-th of some equal parts.
struct Part {
  std::size_t k, count;

  std::size_t begin(std::size_t size) const { return size * k / count; }
  std::size_t end(std::size_t size) const { return size * (k + 1) / count; }
  Rows of(Rows rows) const {
    return rows.subspan(begin(rows.size()), end(rows.size()) - begin(rows.size()));
  }
};

}  // namespace

Filler::Filler(const Binned& binned, Threads& threads) : binned_(binned), threads_(threads) {
  while (adders_.size() < threads.count()) adders_.emplace_back(binned);
}

void Filler::run(const RowStatistics& statistics, const NodeStatistics& stats,
                 std::span<PlaneUpdate> updates) {
  if (updates.empty() || binned_.features().empty()) return;
  if (binned_.table().sparse()) return run_sparse(statistics, updates);
  // One pass serves all planes of an output, but has to move its cells into them afterwards.
  const bool pairs = stats.kind == Channels::gradients, words = pairs && updates.size() == 1;
  if (pairs && !words &&
      (stats.sums[0].packed || updates[0].size() > binned_.layout().blocks[0].bins))
    return run_pairs(static_cast<const GradientPairs&>(statistics), stats, updates);
  run_channels(statistics, words, updates);
}

std::span<Fixed> Filler::cells_in(Fixed* plane, BlockRange blocks) const {
  const Block& last = binned_.layout().blocks[blocks.last - 1];
  return {plane + binned_.layout().blocks[blocks.first].offset,
          plane + last.offset + last.bins * lanes};
}

void Filler::subtract(const PlaneUpdate& update, BlockRange blocks) const {
  if (!update.whole) return;
  const std::span<Fixed> part = cells_in(update.cells, blocks);
  const std::ptrdiff_t offset = part.data() - update.cells;
  kernels().subtract(update.whole + offset, part.data(), part.size(), update.rest + offset);
}

template <class ItemOf, class Add>
void Filler::share_out(std::span<PlaneUpdate> updates, std::size_t items, ItemOf item_of, Add add) {
  const Layout& layout = binned_.layout();
  const std::size_t threads = threads_.count(), blocks = layout.blocks.size();
  std::size_t rows = 0, passes = 0;
  for (std::size_t k = 0; k < updates.size(); ++k) {
    rows += items == updates.size() || k < items ? updates[k].size() : 0;
    passes += updates[k].sum.has_value() + (updates[k].whole != nullptr);
  }
  // Where blocks share no work and no memory, each is a task, and the threads balance them.
  const bool apart = binned_.band() == 1 && passes == 0;
  const bool enough = apart ? blocks * items >= 2 * threads : blocks >= 8 * threads;
  const std::size_t ranges = enough ? 1 : std::clamp<std::size_t>(rows / items / 2048, 1, threads);
  const std::size_t groups = apart ? blocks : std::min(blocks, ceil_div(threads, ranges));

  Fixed* partial = partial_.reserve((ranges - 1) * updates.size() * layout.cells);
  const auto plane = [&](std::size_t range, std::size_t k) {
    return range ? partial + ((range - 1) * updates.size() + k) * layout.cells : updates[k].cells;
  };
  const std::size_t cost = rows * blocks * 3 + passes * layout.cells / 8;
  threads_.run(ranges * groups * items, cost, [&](std::size_t task, std::size_t thread) {
    const std::size_t item = task % items, range = task / items / groups;
    const Part group{task / items % groups, groups};
    const BlockRange own{group.begin(blocks), group.end(blocks)};
    add(adders_[thread], item, Part{range, ranges}, own,
        [&](std::size_t k) { return plane(range, k); });
    if (ranges > 1) return;
    if (items == updates.size()) return subtract(updates[item], own);
    for (std::size_t k = 0; k < updates.size(); ++k)
      if (item_of(k) == item) subtract(updates[k], own);
  });
  if (ranges == 1) return;
  threads_.run(blocks * updates.size(), ranges * updates.size() * layout.cells / 2,
               [&](std::size_t task, std::size_t) {
                 const std::size_t k = task % updates.size();
                 const BlockRange own{task / updates.size(), task / updates.size() + 1};
                 const std::span<Fixed> sums = cells_in(plane(0, k), own);
                 for (std::size_t range = 1; range < ranges; ++range)
                   std::ranges::transform(sums, cells_in(plane(range, k), own), sums.begin(),
                                          std::plus());
                 subtract(updates[k], own);
               });
}

void Filler::run_channels(const RowStatistics& statistics, bool words,
                          std::span<PlaneUpdate> updates) {
  share_out(updates, updates.size(), std::identity(),
            [&](RowAdder& adder, std::size_t k, Part part, BlockRange blocks, auto plane_of) {
              const PlaneUpdate& update = updates[k];
              Fixed* plane = plane_of(k);
              if (update.sum || part.k > 0) std::ranges::fill(cells_in(plane, blocks), 0);
              const Rows rows = part.of(update.rows[0]);
              if (!update.sum)
                return adder.add_values(rows, update.values + part.begin(update.size()), blocks,
                                        plane);
              if (words)
                return adder.add_words(static_cast<const GradientPairs&>(statistics), rows, blocks,
                                       plane);
              adder.add_channel(statistics, *update.sum, rows, blocks, plane);
              adder.add_channel(statistics, *update.sum, part.of(update.rows[1]), blocks, plane);
            });
}

// The planes are each output's hessian and gradient, then any count, then any squares.
void Filler::run_pairs(const GradientPairs& pairs, const NodeStatistics& stats,
                       std::span<PlaneUpdate> updates) {
  const std::size_t sums = stats.sums.size(), outputs = pairs.outputs();
  const auto output_of = [=](std::size_t k) {
    return k < 2 * outputs ? k / 2 : k < sums ? 0 : k - sums;
  };
  share_out(updates, outputs, output_of,
            [&](RowAdder& adder, std::size_t k, Part part, BlockRange blocks, auto plane_of) {
              const RowAdder::PairPlanes planes{
                  plane_of(2 * k), plane_of(2 * k + 1),
                  stats.counted && k == 0 ? plane_of(sums - 1) : nullptr,
                  stats.has_squares ? plane_of(sums + k) : nullptr};
              const Rows rows = part.of(updates[0].rows[0]);
              if (stats.sums[0].packed) return adder.sum_packed(pairs, rows, blocks, planes);
              adder.sum_wide(pairs, k, stats.sums[2 * k].scale, rows, blocks, planes);
            });
}

void Filler::run_sparse(const RowStatistics& statistics, std::span<PlaneUpdate> updates) {
  const Layout& layout = binned_.layout();
  std::size_t rows = 0;
  for (const PlaneUpdate& update : updates) rows += update.size();
  Fixed* next = values_.reserve(rows);
  for (PlaneUpdate& update : updates)
    if (update.sum) update.values = std::exchange(next, next + update.size());

  const std::size_t per_row = binned_.table().stored() / binned_.table().rows() + 1;
  threads_.run(updates.size(), rows * (2 * per_row + 1) + layout.cells, [&](std::size_t k, auto) {
    PlaneUpdate& update = updates[k];
    if (update.sum) {
      Fixed* own = values_.data() + (update.values - values_.data());
      update.total = statistics.quantize(*update.sum, update.rows[0], own) +
                     statistics.quantize(*update.sum, update.rows[1], own + update.rows[0].size());
      std::fill_n(update.cells, layout.cells, 0);
    }
    const Fixed* value = update.values;
    for (Fixed* cells = update.cells; const Rows part : update.rows)
      for (const Row row : part) {
        const Fixed amount = *value++;
        for (const std::uint32_t cell : binned_.row_cells(row)) cells[cell] += amount;
      }
  });

  // The rows that are not stored hold whatever the others leave of the total.
  const std::size_t count = updates.size();
  threads_.run(layout.blocks.size() * count, count * layout.cells / 2, [&](std::size_t task, auto) {
    const PlaneUpdate& update = updates[task % count];
    const Block& block = layout.blocks[task / count];
    Fixed* cells = update.cells + block.offset;
    std::uint64_t stored[lanes] = {};
    for (std::size_t cell = 0; cell < block.bins * lanes; cell += lanes)
      for (std::size_t lane = 0; lane < lanes; ++lane)
        stored[lane] += static_cast<std::uint64_t>(cells[cell + lane]);
    for (std::size_t lane = 0; lane < block.used; ++lane)
      cells[binned_.features()[block.first + lane].zero_code * lanes + lane] +=
          static_cast<Fixed>(static_cast<std::uint64_t>(update.total) - stored[lane]);
    subtract(update, {task / count, task / count + 1});
  });
}

}  // namespace adaboost_cpp
