#include "train/shard/shared_buckets.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace adaboost_cpp {
namespace {

std::size_t parts_of(const ValueBucket& bucket) {
  return std::min<std::size_t>(16, 2 * std::size_t{bucket.rows});
}

// Rises with the value. Cutting its range, and not the value's, bounds the passes for any data.
std::uint64_t rank_among_doubles(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits >> 63 ? ~bits : bits | std::uint64_t{1} << 63;
}

}  // namespace

template <class Value>
void SharedBuckets<Value>::count(const Column<Value>& column, const CellMap& map) {
  own_.count(column, map);
  sorted_ = false;
  missing_ = own_.has_missing();
  buckets_.clear();
  opened_.clear();
  clear_parts(cell_count(map));
  for (std::size_t k = 0; k < own_.buckets().size(); ++k)
    add_to_part(own_.cell_of(k), own_.buckets()[k]);
}

template <class Value>
std::vector<std::size_t> SharedBuckets<Value>::select(const Opener& wanted) const {
  std::vector<std::size_t> selected;
  Fixed before = 0;
  for (std::size_t k = 0; k < buckets_.size(); before += buckets_[k++].weight)
    if (buckets_[k].low != buckets_[k].high && wanted(buckets_[k], before)) selected.push_back(k);
  return selected;
}

template <class Value>
bool SharedBuckets<Value>::open(const Opener& wanted, const Opener& ever_wanted) {
  opened_ = select(wanted);
  if (opened_.empty()) return false;
  if (!sorted_) sort_cells(select(ever_wanted));
  std::size_t parts = 0;
  for (const std::size_t k : opened_) parts += parts_of(buckets_[k]);
  clear_parts(parts);
  const std::span<const ValueBucket> own = own_.buckets();
  std::size_t first = 0;
  for (const std::size_t k : opened_) {
    const ValueBucket& whole = buckets_[k];
    const std::uint64_t origin = rank_among_doubles(whole.low);
    const std::uint64_t width = (rank_among_doubles(whole.high) - origin) / parts_of(whole) + 1;
    for (auto bucket = std::ranges::lower_bound(own, whole.low, {}, &ValueBucket::low);
         bucket != own.end() && bucket->low <= whole.high; ++bucket)
      add_to_part(first + (rank_among_doubles(bucket->low) - origin) / width, *bucket);
    first += parts_of(whole);
  }
  return true;
}

// Later passes only open parts of these cells.
template <class Value>
void SharedBuckets<Value>::sort_cells(const std::vector<std::size_t>& cells) {
  own_.open([&](const ValueBucket& bucket, Fixed) {
    const auto found = std::ranges::lower_bound(cells, bucket.low, {},
                                                [&](std::size_t k) { return buckets_[k].high; });
    return found != cells.end() && buckets_[*found].low <= bucket.low;
  });
  sorted_ = true;
}

template <class Value>
void SharedBuckets<Value>::clear_parts(std::size_t count) {
  totals_.assign(2 * count, 0);
  ends_.assign(2 * count, -std::numeric_limits<double>::infinity());
}

template <class Value>
void SharedBuckets<Value>::add_to_part(std::size_t part, const ValueBucket& bucket) {
  totals_[2 * part] += bucket.rows;
  totals_[2 * part + 1] += bucket.weight;
  ends_[2 * part] = std::max(ends_[2 * part], -bucket.low);
  ends_[2 * part + 1] = std::max(ends_[2 * part + 1], bucket.high);
}

template <class Value>
void SharedBuckets<Value>::queue(Reducer& reducer) {
  reducer.add(totals_);
  reducer.maximize(ends_);
  reducer.maximize({&missing_, 1});
}

template <class Value>
void SharedBuckets<Value>::absorb() {
  std::vector<ValueBucket> buckets;
  std::size_t part = 0;
  const auto take_parts = [&](std::size_t count) {
    for (const std::size_t end = part + count; part < end; ++part)
      if (const auto rows = static_cast<Row>(totals_[2 * part]))
        buckets.push_back({-ends_[2 * part], ends_[2 * part + 1], totals_[2 * part + 1], rows, 0});
  };
  if (opened_.empty()) take_parts(totals_.size() / 2);
  for (std::size_t k = 0, next = 0; k < buckets_.size(); ++k) {
    const bool opened = next < opened_.size() && opened_[next] == k;
    opened ? take_parts(parts_of(buckets_[k])) : buckets.push_back(buckets_[k]);
    next += opened;
  }
  buckets_ = std::move(buckets);
  opened_.clear();
}

template <class Value>
void SharedBuckets<Value>::write_codes(Code* out) {
  auto whole = buckets_.begin();
  for (ValueBucket& bucket : own_.buckets()) {
    while (whole->high < bucket.low) ++whole;
    bucket.code = whole->code;
  }
  own_.write_codes(out);
}

template class SharedBuckets<float>;
template class SharedBuckets<double>;

}  // namespace adaboost_cpp
