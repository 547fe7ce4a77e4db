#include "predict/engines/interleaved_traversal.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "model/splits.hpp"

namespace adaboost_cpp {
namespace {

constexpr InterleavedTraversal::Key greatest_key = ~InterleavedTraversal::Key{0};

using TwoValues = double __attribute__((vector_size(16)));
using TwoKeys = InterleavedTraversal::Key __attribute__((vector_size(16)));

TwoKeys keys_of(TwoValues values) {
  constexpr InterleavedTraversal::Key sign = InterleavedTraversal::Key{1} << 63;
  // Adding 0 turns -0 into 0.
  return (TwoKeys(values + 0) ^ (TwoKeys(values < 0) | sign)) | TwoKeys(values != values);
}

InterleavedTraversal::Key key_of(double value) { return keys_of(TwoValues{value, value})[0]; }

InterleavedTraversal::Key category_key(double value, std::uint32_t categories) {
  const auto whole = static_cast<std::uint32_t>(value >= 0 && value < categories ? value : 0);
  return whole == value ? whole : categories;
}

}  // namespace

InterleavedTraversal::InterleavedTraversal(const Trees& trees, std::span<const std::size_t> deep)
    : trees_(trees), compiled_(trees.count()) {
  list_columns(trees, deep);
  nodes_.reserve(trees.feature.size());
  biases_.reserve(trees.feature.size());
  leaves_.reserve(trees.feature.size());
  // A leaf reads the first column, which a lone one would not bring with it.
  for (const std::size_t tree : deep)
    if (trees.feature[trees.tree_start[tree]] >= 0 && sets_fit(trees, tree))
      compiled_[tree] = add_tree(trees, tree);
  sets_.push_back(0);
}

void InterleavedTraversal::list_columns(const Trees& trees, std::span<const std::size_t> deep) {
  IndexMap seen[2], seen_encodings;
  each_split(trees, deep, [&](std::int32_t node) {
    if (const std::int32_t encoding = encoding_of(trees, node); encoding >= 0) {
      if (seen_encodings.insert(encoding, columns()) == columns())
        columns_.push_back({trees.feature[node], 0, encoding});
      return;
    }
    const auto listed = categories_of(trees, node);
    const std::uint32_t own = seen[listed.empty()].insert(trees.feature[node], columns());
    if (own == columns()) columns_.push_back({trees.feature[node], 0, -1});
    if (!listed.empty())
      columns_[own].categories =
          std::max<std::uint32_t>(columns_[own].categories, listed.back() + 1);
  });
  // A wide row is read much faster from front to back.
  std::ranges::sort(columns_, {}, [](Column own) { return std::pair(own.feature, own.encoding); });
  column_of_encoding_.resize(trees.encoding_feature.size());
  for (std::uint32_t k = 0; k < columns(); ++k) {
    const auto [feature, categories, encoding] = columns_[k];
    (encoding >= 0 ? encoded_ : categories ? categorical_ : numeric_).insert(feature, k);
    if (encoding >= 0) column_of_encoding_[encoding] = k;
  }
}

std::uint32_t InterleavedTraversal::column_of(const Trees& trees, std::int32_t node) const {
  if (encoding_of(trees, node) >= 0) return column_of_encoding_[trees.encoding[node]];
  return (is_categorical(trees, node) ? categorical_ : numeric_)[trees.feature[node]];
}

// They may take a few times the memory that the tree has in the model.
bool InterleavedTraversal::sets_fit(const Trees& trees, std::size_t tree) const {
  const std::int32_t root = trees.tree_start[tree], end = trees.tree_start[tree + 1];
  std::size_t bytes = 0;
  for (std::int32_t node = root; node < end; ++node)
    if (is_categorical(trees, node)) bytes += columns_[column_of(trees, node)].categories + 1;
  return bytes <= 256 * std::size_t(end - root) && sets_.size() + bytes < UINT32_MAX;
}

// Nodes are renumbered, so that siblings are neighbours.
InterleavedTraversal::CompiledTree InterleavedTraversal::add_tree(const Trees& trees,
                                                                  std::size_t tree) {
  const std::int32_t root = trees.tree_start[tree];
  const auto size = static_cast<std::size_t>(trees.tree_start[tree + 1] - root);
  CompiledTree compiled{static_cast<std::uint32_t>(nodes_.size()), static_cast<std::uint32_t>(size),
                        0, has_categories(trees, tree)};
  nodes_.resize(compiled.root + size);
  biases_.resize(compiled.root + size, UINT32_MAX);  // A leaf's is beyond all sets.
  leaves_.resize(compiled.root + size, -1);

  struct Place {
    std::uint32_t slot, depth;
  };
  std::vector<Place> places(size, {compiled.root, 0});
  std::vector<double> walking(size);  // By depth: the training rows that take a step there.
  std::uint32_t vacant = compiled.root + 1;
  for (std::int32_t node = root; node < trees.tree_start[tree + 1]; ++node) {
    const auto [slot, depth] = places[node - root];
    if (trees.feature[node] < 0) {
      nodes_[slot] = {greatest_key - biases_[slot], 0, slot};
      leaves_[slot] = node;
      continue;
    }
    const std::uint32_t column = column_of(trees, node);
    const std::uint32_t categories = columns_[column].categories;
    biases_[slot] =
        categories ? add_set(categories_of(trees, node), categories) : trees.missing_left[node];
    nodes_[slot] = {categories ? greatest_key - biases_[slot] : key_of(trees.threshold[node]),
                    column * std::uint32_t{group}, vacant};
    places[trees.left[node]] = {vacant++, depth + 1};
    places[trees.right[node]] = {vacant++, depth + 1};
    walking[depth] += trees.rows[node];
  }
  compiled.depth = 1;
  while (walking[compiled.depth] > walking[0] / 5) ++compiled.depth;
  return compiled;
}

std::uint32_t InterleavedTraversal::add_set(std::span<const std::int32_t> left,
                                            std::uint32_t categories) {
  const auto start = static_cast<std::uint32_t>(sets_.size());
  sets_.resize(start + categories + 1, 1);
  for (const std::int32_t category : left) sets_[start + category] = 0;
  return start;
}

// A tree takes long to fetch for a few rows, so wide ones get more memory than the cache has.
std::size_t InterleavedTraversal::rows_at_once() const {
  const auto rows_in = [&](std::size_t bytes) { return bytes / sizeof(Key) / (columns() + 1); };
  const std::size_t least = std::clamp(rows_in(4 << 20), group, 8 * group);
  return std::bit_floor(std::clamp(rows_in(512 << 10), least, most_rows));
}

void InterleavedTraversal::convert(const Reader& reader, std::size_t begin, std::size_t rows,
                                   Keys& keys) const {
  Key* out = keys.values.reserve(ceil_div(rows, group) * group * columns());
  keys.rows = rows;
  keys.missing = reader.sparse() ? convert_sparse(reader, begin, rows, out)
                                 : convert_dense(reader, begin, rows, out);
}

bool InterleavedTraversal::convert_dense(const Reader& reader, std::size_t begin, std::size_t rows,
                                         Key* out) const {
  TwoKeys missing{};
  reader.with_cells([&](auto cell) {
    for (std::size_t first = begin, last = begin + rows - 1; first <= last; first += group)
      for (const Column column : columns_) {
        const auto value = [&](std::size_t k) -> double {
          return cell(std::min(first + k, last), column.feature);
        };
        if (column.categories) {
          for (std::size_t k = 0; k < group; ++k)
            *out++ = category_key(value(k), column.categories);
          continue;
        }
        if (column.encoding >= 0) {
          const Encoding encode(trees_, column.encoding);
          for (std::size_t k = 0; k < group; ++k) *out++ = key_of(encode(value(k)));
          continue;
        }
#pragma GCC unroll 4
        for (std::size_t k = 0; k < group; k += 2, out += 2) {
          const TwoValues values{value(k), value(k + 1)};
          const TwoKeys keys = keys_of(values);
          std::memcpy(out, &keys, sizeof keys);
          missing |= TwoKeys(values != values);
        }
      }
  });
  return missing[0] | missing[1];
}

bool InterleavedTraversal::convert_sparse(const Reader& reader, std::size_t begin, std::size_t rows,
                                          Key* out) const {
  Key* zeros = out;
  for (std::size_t first = 0; first < rows; first += group)
    for (const Column& column : columns_)
      zeros = std::fill_n(zeros, group,
                          column.categories ? 0 : key_of(encoded(trees_, column.encoding, 0)));
  bool missing = false;
  reader.each_stored(begin, rows, numeric_, [&](std::size_t row, std::size_t k, double value) {
    out[place_of(row) + k * group] = key_of(value);
    missing |= value != value;
  });
  reader.each_stored(begin, rows, categorical_, [&](std::size_t row, std::size_t k, double value) {
    out[place_of(row) + k * group] = category_key(value, columns_[k].categories);
  });
  reader.each_stored(begin, rows, encoded_, [&](std::size_t row, std::size_t k, double value) {
    for (const auto feature = columns_[k].feature; k < columns() && columns_[k].feature == feature;
         ++k)
      out[place_of(row) + k * group] = key_of(encoded(trees_, columns_[k].encoding, value));
  });
  return missing;
}

// Moves a group of rows on. `start_of(k)` is where the keys of its row k start.
template <InterleavedTraversal::Kind kind, class StartOf>
void InterleavedTraversal::advance(std::uint32_t* positions, std::size_t times,
                                   StartOf start_of) const {
  const Node* nodes = nodes_.data();
  const std::uint32_t* biases = biases_.data();
  const std::uint8_t* sets = sets_.data();
  const Key spare = sets_.size() - 1;
  std::size_t at[group];
#pragma GCC unroll 8
  for (std::size_t k = 0; k < group; ++k) at[k] = positions[k];
  do {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < group; ++k) {
      const Node& slot = nodes[at[k]];
      const Key bias = kind == Kind::plain ? 0 : biases[at[k]];
      const Key key = start_of(k)[slot.offset] + bias;
      std::size_t next = slot.left;
      // The key of a number is 0 or far beyond the sets, so it finds a spare entry.
      if (kind == Kind::categories) next += sets[std::min(key, spare)];
      at[k] = next + (slot.limit + bias < key);
    }
  } while (--times > 0);
#pragma GCC unroll 8
  for (std::size_t k = 0; k < group; ++k) positions[k] = static_cast<std::uint32_t>(at[k]);
}

// All rows go to the depth at which most of them end. The others then form new groups, again and
// again, so that a long path holds up few rows.
template <InterleavedTraversal::Kind kind>
void InterleavedTraversal::descend(const CompiledTree& compiled, const Keys& keys,
                                   std::int32_t* leaves) const {
  const Key* values = keys.values.data();
  std::uint32_t positions[most_rows + group], rows[most_rows + group];
  // A large tree has left the cache since the last rows, and comes back quickest in order.
  if (compiled.size < keys.rows * compiled.depth)
    for (std::size_t node = compiled.root; node < compiled.root + compiled.size; node += 4) {
      __builtin_prefetch(&nodes_[node], 0, 2);
      if (node % 16 < 4) __builtin_prefetch(&leaves_[node], 0, 2);
    }
  std::fill_n(positions, keys.rows + group, compiled.root);
  // A deep tree reads most of a group's keys, of which each column fills one cache line.
  const std::size_t fetched = columns() <= 4 * compiled.depth ? columns() : 0;
  for (std::size_t first = 0; first < keys.rows; first += group) {
    const Key* own = values + first * columns();
    for (std::size_t k = 0; first + group < keys.rows && k < fetched; ++k)
      __builtin_prefetch(own + (columns() + k) * group);
    advance<kind>(positions + first, compiled.depth, [own](std::size_t k) { return own + k; });
  }
  std::iota(rows, rows + keys.rows, 0);
  for (std::size_t walking = keys.rows, depth = compiled.depth;;) {
    std::size_t still = 0;
    for (std::size_t i = 0; i < walking; ++i) {
      const std::uint32_t position = positions[i], row = rows[i];
      const std::int32_t leaf = leaves[row] = leaves_[position];
      positions[still] = position;
      rows[still] = row;
      still += leaf < 0;
    }
    if ((walking = still) == 0) return;
    std::fill_n(positions + walking, group, compiled.root);
    std::fill_n(rows + walking, group, 0);
    const std::size_t times = 2 + depth / 8;
    depth += times;
    for (std::size_t first = 0; first < walking; first += group) {
      const Key* starts[group];
      for (std::size_t k = 0; k < group; ++k) starts[k] = values + place_of(rows[first + k]);
      advance<kind>(positions + first, times, [&](std::size_t k) { return starts[k]; });
    }
  }
}

void InterleavedTraversal::find_leaves(std::size_t tree, const Keys& keys,
                                       std::int32_t* leaves) const {
  const CompiledTree& compiled = compiled_[tree];
  if (compiled.categories) return descend<Kind::categories>(compiled, keys, leaves);
  keys.missing ? descend<Kind::missing>(compiled, keys, leaves)
               : descend<Kind::plain>(compiled, keys, leaves);
}

}  // namespace adaboost_cpp
