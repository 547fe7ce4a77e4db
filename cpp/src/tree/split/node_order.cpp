#include "tree/split/node_order.hpp"

#include <bit>
#include <utility>

namespace adaboost_cpp {

// A large node filters the table's lists. A small one marks its rows' places in them and reads the
// marks in order, which costs about five times as much for each item, but skips the other rows.
void NodeOrder::enter(Rows rows, std::span<const std::uint32_t> slots,
                      const std::uint8_t* allowed) {
  const Table& table = binned_.table();
  std::size_t all_items = allowed ? 0 : ranking_.start.back();
  for (std::size_t k = 0; allowed && k < slots.size(); ++k)
    all_items += ranking_.column(slots[k]).size();
  size_ = all_items * rows.size() / table.rows();
  const std::size_t marked =
      rows.size() * (table.sparse() ? table.stored() / table.rows() + 1 : slots.size());

  columns_.clear();
  filters_ = false;
  // Only a dense row's places can be found by slot, and so be shared out.
  const std::size_t parts =
      table.sparse() || marked < 5000 ? 1 : std::min(listers_.size(), slots.size());
  if (ranking_.places.data() && 5 * marked / parts < all_items / listers_.size()) {
    threads_.run(parts, 4 * marked, [&](std::size_t part, std::size_t) {
      const std::size_t first = slots.size() * part / parts;
      mark(rows, slots.subspan(first, slots.size() * (part + 1) / parts - first), listers_[part]);
      list_marked(allowed, listers_[part]);
    });
    for (const Lister& lister : std::span(listers_).first(parts))
      columns_.insert(columns_.end(), lister.columns.begin(), lister.columns.end());
    return;
  }
  for (const std::uint32_t slot : slots) columns_.push_back({slot, ranking_.column(slot)});
  if (rows.size() == table.rows()) return;
  filters_ = true;
  is_member_.assign(table.rows(), 0);
  for (const Row row : rows) is_member_[row] = 1;
}

void NodeOrder::mark(Rows rows, std::span<const std::uint32_t> slots, Lister& own) const {
  const bool all = binned_.table().sparse();
  const std::uint32_t end = ranking_.start.back();
  own.marks.resize(end / 64 + 1);
  own.marked_words.resize(ceil_div(own.marks.size(), 64));
  std::uint64_t* marks = own.marks.data();
  std::uint64_t* words = own.marked_words.data();
  std::size_t marked = 0;
  for (const Row row : rows) {
    const std::uint32_t* places = ranking_.places.data() + binned_.row_start(row);
    const std::size_t count =
        all ? binned_.row_start(row + 1) - binned_.row_start(row) : slots.size();
    for (std::size_t k = 0; k < count; ++k) {
      const std::uint32_t place = places[all ? k : slots[k]];
      marks[place / 64] |= std::uint64_t{1} << place % 64;
      words[place / 4096] |= std::uint64_t{1} << place / 64 % 64;
    }
    marked += count;
  }
  marks[end / 64] &= ~(std::uint64_t{1} << end % 64);
  own.listed.reserve(marked);
}

void NodeOrder::list_marked(const std::uint8_t* allowed, Lister& own) const {
  own.columns.clear();
  const auto each_bit = [](std::uint64_t& word, std::size_t index, auto visit) {
    for (std::uint64_t bits = std::exchange(word, 0); bits; bits &= bits - 1)
      visit(index * 64 + static_cast<std::size_t>(std::countr_zero(bits)));
  };
  const Ranked* items = ranking_.items.data();
  const std::uint32_t* start = ranking_.start.data();
  Ranked* first = own.listed.data();
  Ranked* next = first;
  std::uint32_t slot = 0;
  const auto close_column = [&] {
    if (first < next && (!allowed || allowed[slot])) own.columns.push_back({slot, {first, next}});
    first = next;
  };
  for (std::size_t group = 0; group < own.marked_words.size(); ++group)
    each_bit(own.marked_words[group], group, [&](std::size_t word) {
      each_bit(own.marks[word], word, [&](std::size_t place) {
        if (place >= start[slot + 1]) [[unlikely]] {
          close_column();
          while (place >= start[slot + 1]) ++slot;
        }
        *next++ = items[place];
      });
    });
  close_column();
}

std::span<const Ranked> NodeOrder::items(std::size_t feature, std::size_t thread) {
  const std::span<const Ranked> all = columns_[feature].items;
  if (!filters_) return all;
  const std::uint8_t* is_member = is_member_.data();
  Ranked* out = filtered_[thread].reserve(all.size());
  std::size_t count = 0;
#pragma GCC unroll 4
  for (const Ranked item : all) {
    out[count] = item;
    count += is_member[item.row];
  }
  return {out, count};
}

}  // namespace adaboost_cpp
