#include "data/binned.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

#include "runtime/require.hpp"

namespace adaboost_cpp {

Fixed fixed_point_one(const Examples& examples) {
  return Fixed{1} << (62 - std::bit_width(examples.size() + examples.rows_elsewhere));
}

std::vector<Fixed> fixed_point_weights(const Examples& examples, bool always) {
  const auto scale = static_cast<double>(fixed_point_one(examples));
  std::vector<Fixed> fixed(always ? examples.size() : examples.weights.size());
  for (Row row = 0; row < fixed.size(); ++row)
    fixed[row] = std::max<Fixed>(1, static_cast<Fixed>(examples.weight_of(row) * scale));
  return fixed;
}

std::vector<Feature> blank_features(const Table& table, const Options& options) {
  std::vector<int> categorical = options.categorical_features;
  std::ranges::sort(categorical);
  std::vector<Feature> features;
  for (std::size_t column = 0; column < table.features(); ++column) {
    if (table.sparse() && table.entries(column).rows.empty()) continue;
    Feature& feature = features.emplace_back();
    feature.index = static_cast<std::uint32_t>(column);
    feature.categorical = std::ranges::binary_search(categorical, static_cast<int>(column));
    feature.only_replayed = !options.input_features.empty() && options.input_features[column] < 0;
  }
  return features;
}

Binned::Binned(const Table& table, std::vector<Feature> features, Buffer<Code> codes,
               const Options& options, Threads& threads)
    : table_(table), features_(std::move(features)), column_codes_(std::move(codes)) {
  arrange();
  interleave(options, threads);
}

Binned::Binned(const Table& table, const Options& options, Threads& threads)
    : table_(table), features_(blank_features(table, options)) {
  if (table.sparse())
    bin_sparse(options, threads);
  else if (table.matrix().single_precision)
    bin_dense<float>(options, threads);
  else
    bin_dense<double>(options, threads);
  arrange();
  table.sparse() ? list_row_cells() : interleave(options, threads);
}

template <class Value>
void Binned::bin_dense(const Options& options, Threads& threads) {
  const std::size_t rows = table_.rows();
  const std::size_t columns = features_.size();
  column_codes_.reserve(rows * columns);
  // Copying several columns at once reads each cache line of X less often. The copies borrow the
  // memory that the blocks' codes will need afterwards.
  const std::size_t room = ceil_div(columns, lanes) * lanes;
  const std::size_t most = std::min(room / sizeof(Value), (std::size_t{1} << 24) / rows);
  const std::size_t group =
      std::min(columns, std::max(most / threads.count(), std::size_t{1}) * threads.count());
  auto* copies =
      reinterpret_cast<Value*>(block_codes_.reserve(std::max(room, group * sizeof(Value)) * rows));
  std::vector<Binner<Value>> binners;
  for (std::size_t thread = 0; thread < threads.count(); ++thread) binners.emplace_back(options);
  for (std::size_t first = 0; first < columns; first += group) {
    const std::size_t count = std::min(group, columns - first);
    threads.run_ranges(rows, 1024, rows * count,
                       [&](std::size_t begin, std::size_t end, std::size_t) {
                         table_.copy_columns(first, count, begin, end, copies);
                       });
    threads.run(count, (rows + 500) * count * 4, [&](std::size_t k, std::size_t thread) {
      Feature& feature = features_[first + k];
      const bool weighted = !weights_.empty() && bins_need_weights(options, feature.categorical);
      binners[thread].bin({{copies + k * rows, rows}, weighted ? weights_.data() : nullptr},
                          feature, column_codes_.data() + (first + k) * rows);
    });
  }
}

void Binned::bin_sparse(const Options& options, Threads& threads) {
  struct Scratch {
    Binner<double> binner;
    std::vector<double> values{};
    std::vector<Fixed> weights{};
    Buffer<Code> codes{};
  };
  std::vector<Scratch> scratch;
  for (std::size_t thread = 0; thread < threads.count(); ++thread)
    scratch.push_back({Binner<double>(options)});
  const Fixed total = weights_.empty() ? static_cast<Fixed>(table_.rows()) : total_weight_;
  column_codes_.reserve(table_.stored());
  threads.run(features_.size(), table_.stored() * 20, [&](std::size_t task, std::size_t thread) {
    Feature& feature = features_[task];
    Scratch& own = scratch[thread];
    const Table::Entries entries = table_.entries(feature.index);
    const auto zeros = static_cast<Row>(table_.rows() - entries.rows.size());
    own.values.assign(entries.values, entries.values + entries.rows.size());
    if (zeros) own.values.push_back(0);
    const bool weighted = bins_need_weights(options, feature.categorical);
    if (weighted) {
      own.weights.clear();
      for (const Row row : entries.rows)
        own.weights.push_back(weights_.empty() ? 1 : weights_[row]);
      own.weights.push_back(total - std::reduce(own.weights.begin(), own.weights.end()));
    }
    Code* codes = own.codes.reserve(own.values.size());
    own.binner.bin({own.values, weighted ? own.weights.data() : nullptr, zeros}, feature, codes);
    std::copy_n(codes, entries.rows.size(), column_codes_.data() + entries.offset);
  });
}

void Binned::arrange() {
  std::erase_if(features_, [](const Feature& feature) { return !feature.can_split(); });
  std::ranges::stable_sort(features_, std::greater(),
                           [](const Feature& feature) { return feature.bins.size(); });
  has_categories_ = std::ranges::any_of(features_, &Feature::categorical);
  layout_.slots.resize(features_.size());
  std::iota(layout_.slots.begin(), layout_.slots.end(), 0u);
  layout_.arrange([&](std::size_t slot) { return features_[slot].bins.size(); });
  slots_by_column_ = layout_.slots;
  std::ranges::sort(slots_by_column_, {},
                    [&](std::uint32_t slot) { return features_[slot].index; });
}

void Binned::interleave(const Options& options, Threads& threads) {
  constexpr std::size_t strip = 2048;
  const std::size_t rows = table_.rows();
  const std::size_t blocks = layout_.blocks.size();
  band_ = grows_stumps(options) ? 1 : 64 / lanes;
  block_codes_.reserve(blocks * rows * lanes);
  const std::vector<Code> unused(strip);
  const std::size_t strips = ceil_div(rows, strip);
  threads.run(ceil_div(blocks, band_) * strips, blocks * rows * 2, [&](std::size_t task, auto) {
    const std::size_t begin = task % strips * strip, count = std::min(strip, rows - begin);
    const std::size_t first = task / strips * band_;
    for (std::size_t index = first; index < std::min(blocks, first + band_); ++index) {
      const Block& block = layout_.blocks[index];
      const Code* in[lanes];
      for (std::size_t lane = 0; lane < lanes; ++lane)
        in[lane] = lane < block.used ? column(block.first + lane) + begin : unused.data();
      Code words[strip][lanes];
      for (std::size_t row = 0; row < count; ++row)
        for (std::size_t lane = 0; lane < lanes; ++lane) words[row][lane] = in[lane][row];
      const std::size_t stride = code_stride(index);
      Code* out = const_cast<Code*>(block_codes(index)) + begin * stride;
      for (std::size_t row = 0; row < count; ++row)
        std::memcpy(out + row * stride, words[row], lanes);
    }
  });
}

void Binned::list_row_cells() {
  require(layout_.cells <= std::numeric_limits<std::uint32_t>::max(), "X needs ", layout_.cells,
          " bins over all its features; the limit is 2^32. Lower max_bins.");
  row_start_.assign(table_.rows() + 2, 0);
  for (const Feature& feature : features_)
    for (const Row row : table_.entries(feature.index).rows) ++row_start_[row + 2];
  std::partial_sum(row_start_.begin(), row_start_.end(), row_start_.begin());
  row_cells_.reserve(row_start_.back());
  for (std::size_t slot = 0; slot < features_.size(); ++slot) {
    const std::size_t first = layout_.cell(slot, 0);
    const Code* code = column(slot);
    for (const Row row : table_.entries(features_[slot].index).rows)
      row_cells_[row_start_[row + 1]++] = static_cast<std::uint32_t>(first + *code++ * lanes);
  }
}

std::optional<std::size_t> Binned::slot_of(std::size_t column) const {
  const auto found = std::ranges::lower_bound(
      slots_by_column_, column, {}, [&](std::size_t slot) { return features_[slot].index; });
  if (found == slots_by_column_.end() || features_[*found].index != column) return std::nullopt;
  return *found;
}

std::size_t Binned::slot_of_cell(std::size_t cell) const {
  return std::prev(std::ranges::upper_bound(layout_.blocks, cell, {}, &Block::offset))->first +
         cell % lanes;
}

const Code* Binned::column(std::size_t slot) const {
  const std::size_t index = features_[slot].index;
  return column_codes_.data() +
         (table_.sparse() ? table_.entries(index).offset : index * table_.rows());
}

const Code* Binned::codes_of(std::size_t slot, Rows rows, Buffer<Code>& scratch) const {
  const Code* codes = column(slot);
  if (!table_.sparse() && are_consecutive(rows)) return codes + rows.front();
  Code* out = scratch.reserve(rows.size());
  if (!table_.sparse()) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows.size(); ++i) out[i] = codes[rows[i]];
    return out;
  }
  // Both lists ascend, so each can skip ahead to the other's next row.
  std::fill_n(out, rows.size(), features_[slot].zero_code);
  const Rows stored = table_.entries(features_[slot].index).rows;
  auto row = rows.begin();
  auto entry = stored.begin();
  while (row != rows.end() && entry != stored.end()) {
    if (*row < *entry)
      row = std::lower_bound(row, row + std::min<std::ptrdiff_t>(*entry - *row, rows.end() - row),
                             *entry);
    else if (*entry < *row)
      entry = std::lower_bound(entry, stored.end(), *row);
    else
      out[row++ - rows.begin()] = codes[entry++ - stored.begin()];
  }
  return out;
}

}  // namespace adaboost_cpp
