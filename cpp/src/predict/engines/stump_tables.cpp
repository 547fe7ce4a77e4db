#include "predict/engines/stump_tables.hpp"

#include <algorithm>

#include "model/splits.hpp"

namespace adaboost_cpp {

// Each stump gives its right leaf to the base, and the difference to the codes that go left.
StumpTables::StumpTables(const Trees& trees, std::span<const std::size_t> stumps,
                         const Quantizer& quantizer, const Contributions& contributions)
    : base_(contributions.outputs()) {
  const std::size_t outputs = base_.size();
  constexpr std::size_t unused = ~std::size_t{0};
  std::vector<std::size_t> offsets(quantizer.columns().size(), unused);
  for (const std::size_t tree : stumps) {
    const std::int32_t root = trees.tree_start[tree];
    const bool leaf = trees.feature[root] < 0;
    const std::int32_t left = root + trees.left[root];
    const std::int32_t right = leaf ? root : root + trees.right[root];
    contributions.add(&right, 1, base_.data());
    if (leaf) continue;
    const auto send_left = [&](Quantizer::Place place) {
      if (offsets[place.column] == unused) {
        offsets[place.column] = entries_.size();
        entries_.resize(entries_.size() + (quantizer.columns()[place.column].count + 2) * outputs);
      }
      double* entry = entries_.data() + offsets[place.column] + place.code * outputs;
      contributions.add(&left, 1, entry);
      contributions.each(&right, 1,
                         [=](std::size_t, std::size_t k, double amount) { entry[k] -= amount; });
    };
    each_mark(trees, root, [&](double mark) {
      const auto place = quantizer.place_of(root, mark);
      send_left(place);
      if (trees.missing_left[root]) send_left({place.column, 0});
    });
  }
  for (std::size_t column = 0; column < offsets.size(); ++column) {
    if (offsets[column] == unused) continue;
    tables_.push_back({column, offsets[column]});
    if (quantizer.columns()[column].categorical) continue;
    // What goes left at one threshold also holds for all lower values.
    double* table = entries_.data() + offsets[column];
    for (std::size_t i = (quantizer.columns()[column].count + 1) * outputs; i-- > outputs;)
      table[i] += table[i + outputs];
  }
}

void StumpTables::score_block(const Code* codes, std::size_t count, double* scores) const {
  const std::size_t outputs = base_.size();
  if (outputs == 1) std::fill_n(scores, count, base_[0]);
  for (std::size_t i = 0; outputs > 1 && i < count; ++i)
    std::ranges::copy(base_, scores + i * outputs);
  for (std::size_t first = 0; first < tables_.size(); first += lookup_group) {
    const std::size_t size = std::min(lookup_group, tables_.size() - first);
    Lookup lookups[lookup_group];
    for (std::size_t k = 0; k < size; ++k)
      lookups[k] = {codes + tables_[first + k].column * block_rows,
                    entries_.data() + tables_[first + k].offset};
    kernels().add_tables(lookups, size, count, outputs, scores);
  }
}

void StumpTables::score_row(const Quantizer& quantizer, const Reader& reader, std::size_t row,
                            double* scores) const {
  const std::size_t outputs = base_.size();
  std::ranges::copy(base_, scores);
  reader.with_cells([&](auto cell) {
    double first = base_[0];
    for (const Table& table : tables_) {
      const Quantizer::Column& column = quantizer.columns()[table.column];
      const Code code =
          quantizer.code_of(column, cell(row, static_cast<std::size_t>(column.feature)));
      const double* entry = entries_.data() + table.offset + code * outputs;
      first += entry[0];
      for (std::size_t k = 1; k < outputs; ++k) scores[k] += entry[k];
    }
    scores[0] = first;
  });
}

}  // namespace adaboost_cpp
