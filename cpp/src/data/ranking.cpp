// The member of Binned that makes its Ranking.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "data/binned.hpp"

namespace adaboost_cpp {
namespace {

class alignas(64) Ranker {
 public:
  // Returns the rank of the gap.
  std::uint32_t rank(const Binned& binned, std::size_t slot, Ranked* out) {
    const Table& table = binned.table();
    const Feature& feature = binned.features()[slot];
    const Rows stored = table.stored_rows(feature.index);
    const Code* codes = binned.column(slot);
    const Code gap = feature.gap_code();
    const double* sparse_values = table.sparse() ? table.entries(feature.index).values : nullptr;
    Row* rows = rows_.reserve(stored.size());
    double* keys = keys_.reserve(stored.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (codes[i] == 0) *out++ = {stored[i], 0};
      rows[count] = stored[i];
      keys[count] = feature.openable && sparse_values ? sparse_values[i] : codes[i];
      count += codes[i] != 0 && codes[i] != gap;
    }
    if (feature.openable && !sparse_values) table.gather(feature.index, {rows, count}, keys);
    require_unchanged(std::none_of(keys, keys + count, [](double key) { return std::isnan(key); }));

    constexpr Row no_row = std::numeric_limits<Row>::max();
    Valued* items = items_.reserve(count + 1);
    // Equal values are dealt out of order. Rows come by class, and in a run of one class each step
    // of a sweep would have to wait for the one before.
    std::size_t stride = count * 3 / 8 + 1;
    while (std::gcd(stride, count) != 1) ++stride;
    for (std::size_t i = 0, k = 0; i < count; ++i, k += stride - (k + stride < count ? 0 : count))
      items[i] = {keys[k], rows[k]};
    if (gap) items[count++] = {feature.openable ? feature.bins[gap].low : gap, no_row};
    sorter_.sort({items, count});

    auto gap_rank = static_cast<std::uint32_t>(count + 1);
    for (std::uint32_t i = 0, rank = 0; i < count; ++i) {
      rank += i == 0 || items[i - 1].value < items[i].value;
      if (items[i].row == no_row)
        gap_rank = rank;
      else
        *out++ = {items[i].row, rank};
    }
    return gap_rank;
  }

 private:
  Buffer<Row> rows_;
  Buffer<double> keys_;
  Buffer<Valued> items_;
  ValueSorter sorter_;
};

void list_places(const Binned& binned, Ranking& ranking) {
  const Table& table = binned.table();
  std::vector<std::size_t> next(table.rows() + 1);
  for (Row row = 0; row < next.size(); ++row) next[row] = binned.row_start(row);
  std::uint32_t* places = ranking.places.reserve(next.back());
  std::fill_n(places, next.back(), ranking.start.back());
  for (std::size_t slot = 0; slot < binned.features().size(); ++slot)
    for (std::uint32_t place = ranking.start[slot]; place < ranking.start[slot + 1]; ++place) {
      std::size_t& start = next[ranking.items[place].row];
      places[table.sparse() ? start++ : start + slot] = place;
    }
}

}  // namespace

const Ranking& Binned::ranking(bool with_places, Threads& threads) const {
  const std::lock_guard lock(ranking_mutex_);
  if (ranking_) return *ranking_;
  Ranking made;
  made.start.assign(1, 0);
  for (const Feature& feature : features_)
    made.start.push_back(made.start.back() + static_cast<Row>(table_.rows()) -
                         feature.bins[feature.gap_code()].rows);
  made.gap_rank.resize(features_.size());
  Ranked* items = made.items.reserve(made.start.back());
  std::vector<Ranker> rankers(threads.count());
  threads.run(features_.size(), std::size_t{made.start.back()} * 15,
              [&](std::size_t slot, std::size_t thread) {
                made.gap_rank[slot] = rankers[thread].rank(*this, slot, items + made.start[slot]);
              });
  if (with_places) list_places(*this, made);
  return ranking_.emplace(std::move(made));
}

}  // namespace adaboost_cpp
