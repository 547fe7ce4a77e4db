// A bucket sort for values that lie close together, as those of one bin do. It has few branches
// to mispredict, and falls back on comparisons where the values are spread too unevenly.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>

#include "runtime/buffer.hpp"
#include "simd/kernels.hpp"

namespace adaboost_cpp {

struct Valued {
  double value;  ///< Never NaN.
  Row row;
};

class ValueSorter {
 public:
  void sort(std::span<Valued> items) {
    distribute(items, 0);
    for (std::size_t i = 1; i < items.size(); ++i) {
      if (items[i - 1].value <= items[i].value) continue;
      const Valued item = items[i];
      std::size_t place = i;
      for (; place > 0 && item.value < items[place - 1].value; --place)
        items[place] = items[place - 1];
      items[place] = item;
    }
  }

 private:
  static constexpr std::size_t few = 12;
  static constexpr std::size_t levels = 3;

  // Leaves every item within `few` places of its own.
  void distribute(std::span<Valued> items, std::size_t level) {
    if (items.size() <= few) return;
    double low = items[0].value;
    double high = low;
    for (const Valued& item : items) {
      low = std::min(low, item.value);
      high = std::max(high, item.value);
    }
    if (low == high) return;
    const std::size_t buckets = std::min<std::size_t>(2 * items.size(), 1 << 16);
    const double scale = static_cast<double>(buckets - 1) / (high - low);
    if (level == levels || !(scale > 0 && scale <= std::numeric_limits<double>::max())) {
      std::ranges::sort(items, {}, &Valued::value);
      return;
    }

    const auto bucket_of = [=](const Valued& item) {
      return static_cast<Row>((item.value - low) * scale);
    };
    Row* next = starts_[level].reserve(buckets + 1);
    Valued* copy = copy_.reserve(items.size());
    std::fill_n(next, buckets + 1, 0);
    std::ranges::copy(items, copy);
    for (const Valued& item : items) ++next[bucket_of(item)];
    Row fullest = 0;
    for (Row bucket = 0, place = 0; bucket < buckets; ++bucket) {
      const Row size = next[bucket];
      next[bucket] = place;
      place += size;
      fullest = std::max(fullest, size);
    }
    for (std::size_t i = 0; i < items.size(); ++i) items[next[bucket_of(copy[i])]++] = copy[i];
    if (fullest <= few) return;
    for (Row bucket = 0, begin = 0; bucket < buckets; begin = next[bucket++])
      if (next[bucket] - begin > few)
        distribute(items.subspan(begin, next[bucket] - begin), level + 1);
  }

  Buffer<Row> starts_[levels];
  Buffer<Valued> copy_;
};

}  // namespace adaboost_cpp
