#include "train/missing_shares.hpp"

#include "model/encodings.hpp"

namespace adaboost_cpp {

MissingShares::MissingShares(const Binned& binned, const Options& options)
    : binned_(binned), stumps_(grows_stumps(options)) {
  if (!stumps_) return;
  std::vector<std::size_t> columns;
  std::vector<Fixed> totals;
  for (const std::size_t slot : binned.slots_by_column()) {
    const Feature& feature = binned.features()[slot];
    if (feature.categorical || !feature.has_missing) continue;
    const Code* code = binned.column(slot);
    Fixed total = 0;
    for (const Row row : binned.table().stored_rows(feature.index))
      total += (*code++ == 0) * binned.sample_weight(row);
    columns.push_back(feature.index);
    totals.push_back(total);
  }
  if (columns.empty()) return;
  totals.push_back(binned.sample_weight());
  binned.table().examples().reducer.add(totals);
  binned.table().examples().reducer.exchange();
  for (std::size_t k = 0; k < columns.size(); ++k)
    shares_[columns[k]] = static_cast<double>(totals[k]) / static_cast<double>(totals.back());
}

void MissingShares::write(Trees& trees) const {
  clear_category_tables(trees);
  if (!stumps_) return;
  for (const auto& [column, encoding] : columns_read(trees)) {
    const auto slot = binned_.slot_of(column);
    if (!slot || binned_.features()[*slot].categorical) continue;
    const auto found = shares_.find(column);
    append_missing_share(column, found == shares_.end() ? 0 : found->second, trees);
  }
}

}  // namespace adaboost_cpp
