#include "tree/split/refiner.hpp"

#include <algorithm>
#include <numeric>

namespace adaboost_cpp {

Refiner::Refiner(const Binned& binned, Threads& threads)
    : binned_(binned),
      sorted_(binned, threads),
      sub_bins_(binned, sorted_, threads),
      bound_cache_(binned.layout()),
      scratch_(threads.count()) {}

void Refiner::enter(const RowStatistics& statistics, const CarriedRoot& root,
                    const NodeStatistics& stats, const Histogram& histogram, Rows rows) {
  bound_cache_.enter(root, stats, histogram);
  statistics_ = &statistics;
  stats_ = &stats;
  rows_ = rows;
  stamped_ = false;
  ++nodes_entered_;
  // The nodes of a subtree, and those with drawn features, come without the root's histogram.
  in_subtree_ = root.histogram.empty() && !binned_.table().sparse();
}

// A node may have fewer rows in all than the whole table has in the bin. A subtree is small too,
// and sorting the table's bins again for each thread would not pay, unless they are sparse.
bool Refiner::searches_own_rows(BinRef bin) const {
  return in_subtree_ || rows_.size() < binned_.features()[bin.slot].bins[bin.bin].rows;
}

void Refiner::tighten(std::vector<BoundedBin>& bins) {
  // At the root of class weights, cached bounds spare most bins without any pass over the rows.
  if (in_subtree_ || binned_.table().sparse() || (bound_cache_.applies() && has_all_rows())) return;
  std::erase_if(bins, [&](const BoundedBin& own) { return searches_own_rows(own.bin); });
  sub_bins_.tighten(*statistics_, *stats_, rows_, rules_, bins);
}

std::size_t Refiner::prepare(std::span<const BinRef> bins) {
  wanted_.clear();
  std::size_t cost = 0;
  for (const BinRef bin : bins) {
    cost += 200 + binned_.features()[bin.slot].bins[bin.bin].rows * 3 / 2;
    if (!searches_own_rows(bin)) wanted_.push_back(bin);
  }
  sorted_.prepare(wanted_);
  if (!wanted_.empty() && !stamped_ && !has_all_rows()) {
    if (++stamp_ <= 1) {
      stamps_.assign(binned_.table().rows(), 0);
      stamp_ = 1;
    }
    std::uint8_t* stamps = stamps_.data();
    for (const std::uint8_t stamp = stamp_; const Row row : rows_) stamps[row] = stamp;
    stamped_ = true;
  }
  return cost;
}

// A feature's bins are opened one after the other, so the thread keeps its rows grouped by bin.
std::span<const Entry> Refiner::own_entries(BinRef bin, std::size_t thread) {
  Scratch& own = scratch_[thread];
  Row* start = own.start.data();
  if (own.grouped_for != std::pair(nodes_entered_, bin.slot)) {
    own.grouped_for = {nodes_entered_, bin.slot};
    const Code* codes = binned_.codes_of(bin.slot, rows_, own.codes);
    own.start.fill(0);
    for (std::size_t i = 0; i < rows_.size(); ++i) ++start[codes[i] + 2];
    std::partial_sum(own.start.begin(), own.start.end(), start);
    Row* grouped = own.grouped.reserve(rows_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) grouped[start[codes[i] + 1]++] = rows_[i];
  }
  const std::size_t count = start[bin.bin + 1] - start[bin.bin];
  const std::span<Entry> entries(own.entries.reserve(count), count);
  std::copy_n(own.grouped.data() + start[bin.bin], count, entries.begin());
  sorted_.sort(bin.slot, entries, thread);
  return entries;
}

std::span<const Entry> Refiner::entries(BinRef bin, std::size_t thread) {
  if (searches_own_rows(bin)) return own_entries(bin, thread);
  Scratch& own = scratch_[thread];
  std::size_t count = 0;
  const std::span<const Entry> all = sorted_.entries(bin);
  if (has_all_rows()) return all;
  Entry* out = own.entries.reserve(all.size());
  const std::uint8_t* stamps = stamps_.data();
  const std::uint8_t stamp = stamp_;
  // Where no values are equal, the node's entries can be picked out by vector instructions.
  Code* marks = own.marks.reserve(all.size());
  Entry distinct = new_value;
  marks[0] = stamps[row_of(all[0])];
  for (std::size_t i = 1; i < all.size(); ++i) {
    marks[i] = stamps[row_of(all[i])];
    distinct &= all[i];
  }
  if (distinct) {
    std::uint64_t* mask = own.mask.reserve(ceil_div(all.size(), 64));
    kernels().mask_codes(marks, all.size(), stamp, stamp, mask);
    return {out, kernels().select_rows(mask, true, 0, all.size(), all.data(), out)};
  }
  // A rise in value at a row of another node passes on to the next row of this one.
  Entry risen = 0;
  for (const Entry entry : all) {
    const bool member = *marks++ == stamp;
    risen |= entry & new_value;
    out[count] = entry | risen;
    count += member;
    risen &= Entry{member} - 1;
  }
  return {out, count};
}

double Refiner::best_gain(BinRef bin, const Fixed* start, double floor, std::size_t thread) {
  return search(start, {floor, false, bin}, thread).gain;
}

std::optional<Refiner::Cut> Refiner::first_cut(BinRef bin, const Fixed* start, double floor) {
  Cut cut = search(start, {floor, true, bin}, 0);
  return cut.position > 0 ? std::optional(std::move(cut)) : std::nullopt;
}

Refiner::Cut Refiner::search(const Fixed* start, Query query, std::size_t thread) {
  Scratch& own = scratch_[thread];
  if (!std::exchange(own.bound, true)) own.scorer.bind(rules_, *stats_);
  for (std::size_t lane = 0; lane < lanes; ++lane)
    own.scorer.direct(lane, binned_.features()[query.bin.slot].index);
  if (bound_cache_.rules_out(query.bin, start, query.floor, own.scorer, own.levels[0].scores,
                             own.levels[0].cells))
    return {};
  const std::span<const Entry> rows = entries(query.bin, thread);
  if (rows.size() > 1) descend(rows, start, 0, query, own);
  return std::move(query.found);
}

// Scans runs of entries, and then the entries of each promising run. Returns true if the query
// asks for the first threshold that reaches its floor, and that has been found.
bool Refiner::descend(std::span<const Entry> entries, const Fixed* start, std::size_t depth,
                      Query& query, Scratch& own) {
  Level& level = own.levels[depth];
  const std::size_t sums = stats_->sums.size();
  const std::size_t step = depth > 0 || entries.size() <= 32 ? 1 : entries.size() <= 1024 ? 16 : 32;
  const std::size_t runs = ceil_div(entries.size(), step);
  const std::size_t bins = ceil_div(runs, lanes);
  const std::size_t planes = step > 1 ? stats_->planes() : sums;
  Fixed* run_sums = level.runs.reserve(planes * runs);
  statistics_->add_runs(*stats_, entries, step, run_sums);
  if (depth == 0 && step > 1) bound_cache_.measure(query.bin, run_sums, runs);

  // Each lane takes `bins` consecutive runs.
  Fixed* cells = level.cells.reserve(planes * bins * lanes);
  for (std::size_t k = 0; k < planes; ++k, cells += bins * lanes) {
    ScanChannel& channel = own.scorer.channel(k);
    channel.cells = cells;
    Fixed sum = k < sums ? start[k] : 0;
    for (std::size_t lane = 0, run = 0; lane < lanes; ++lane) {
      channel.start[lane] = sum;
      for (std::size_t bin = 0; bin < bins; ++bin, ++run)
        sum += cells[bin * lanes + lane] = run < runs ? run_sums[k * runs + run] : 0;
    }
  }
  const Scores& scores = level.scores;
  const std::size_t used = ceil_div(runs, bins);
  own.scorer.scan(bins, (1u << used) - 1, step > 1 ? Scorer::gains_and_bounds : Scorer::gains,
                  level.scores);

  Fixed* prefix = level.prefix.reserve(sums);
  std::copy_n(start, sums, prefix);
  auto advance_to = [&, summed = std::size_t{0}](std::size_t run) mutable {
    for (std::size_t k = 0; k < sums; ++k)
      for (std::size_t r = summed; r < run; ++r) prefix[k] += run_sums[k * runs + r];
    summed = run;
  };
  for (std::size_t lane = 0; lane < used; ++lane) {
    if (scores.best_gain[lane] < query.floor &&
        (step == 1 || scores.best_bound[lane] < query.floor))
      continue;
    for (std::size_t bin = 0, run = lane * bins; bin < bins && run < runs; ++bin, ++run) {
      const std::size_t begin = run * step;
      const std::size_t end = std::min(entries.size(), begin + step);
      if (step > 1 && scores.bound[bin * lanes + lane] >= query.floor) {
        advance_to(run);
        if (descend(entries.subspan(begin, end - begin), prefix, depth + 1, query, own)) {
          query.found.position += begin;
          return true;
        }
      }
      const double gain = scores.gain[bin * lanes + lane];
      if (gain < query.floor || end == entries.size() || !(entries[end] & new_value)) continue;
      query.found.gain = query.floor = gain;
      if (!query.first) continue;
      advance_to(run + 1);
      query.found = {
          gain, end, row_of(entries[end - 1]), row_of(entries[end]), {prefix, prefix + sums}};
      return true;
    }
  }
  return false;
}

double Refiner::extreme(BinRef ref, bool greatest) {
  const Bin& bin = binned_.features()[ref.slot].bins[ref.bin];
  if (bin.single() || has_all_rows()) return greatest ? bin.high : bin.low;
  prepare({&ref, 1});
  const std::span<const Entry> own = entries(ref, 0);
  return value_of(ref.slot, row_of(greatest ? own.back() : own.front()));
}

double Refiner::value_of(std::size_t slot, Row row) const {
  double value;
  binned_.table().gather(binned_.features()[slot].index, {&row, 1}, &value);
  return value;
}

}  // namespace adaboost_cpp
