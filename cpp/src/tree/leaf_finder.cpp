#include "tree/leaf_finder.hpp"

#include "simd/dispatch.hpp"

namespace adaboost_cpp {

bool LeafFinder::find_by_codes(std::vector<Node>& nodes, bool cover, Row* leaf_of) {
  if (nodes.size() > 256 || binned_.table().sparse()) return false;
  splits_.clear();
  for (const std::size_t parent : parents_of(nodes)) {
    const Split& split = nodes[parent].split;
    const auto slot = binned_.slot_of(split.feature);
    if (!slot || binned_.features()[*slot].categorical || !split.categories.empty()) return false;
    const CodeRange codes(split, binned_.features()[*slot]);
    if (codes.cuts_bin || codes.first > codes.last) return false;
    splits_.push_back({binned_.column(*slot), codes, static_cast<Code>(parent),
                       static_cast<Code>(nodes[parent].left)});
  }

  constexpr std::size_t strip = 8192;
  const Rows all = binned_.table().examples().all();
  const bool weighted = cover && !binned_.table().examples().weights.empty();
  // By thread and node: a leaf's cover if the rows' weights differ, and else a left child's rows.
  std::vector<std::array<Fixed, 256>> totals(cover ? threads_.count() : 0);
  threads_.run_ranges(
      all.size(), strip, all.size() * (8 + splits_.size()) / 32,
      [&](std::size_t begin, std::size_t end, std::size_t thread) {
        alignas(64) Code at[strip];
        std::fill_n(at, end - begin, 0);
        for (const auto& [codes, range, parent, left] : splits_) {
          const std::size_t moved = kernels().descend(codes + begin, end - begin, range.first,
                                                      range.last, parent, left, at);
          if (cover && !weighted) totals[thread][left] += static_cast<Fixed>(moved);
        }
        std::copy_n(at, end - begin, leaf_of + begin);
        for (std::size_t row = begin; weighted && row < end; ++row)
          totals[thread][at[row - begin]] += binned_.sample_weight(static_cast<Row>(row));
      });
  if (!cover) return true;

  for (std::size_t node = nodes.size(); node-- > 0;) {
    Fixed total = 0;
    for (const auto& own : totals) total += own[node];
    const std::size_t left = nodes[node].left;
    nodes[node].cover = !weighted ? total * binned_.sample_weight(Row{0})
                        : left    ? nodes[left].cover + nodes[left + 1].cover
                                  : total;
  }
  nodes[0].cover = binned_.sample_weight();
  for (const ColumnSplit& split : splits_)
    nodes[split.left + 1].cover = nodes[split.parent].cover - nodes[split.left].cover;
  follow_cover(binned_, nodes);
  return true;
}

void LeafFinder::find_in_lists(const std::vector<Node>& nodes, RowPartition& rows, Row* leaf_of) {
  std::vector<std::pair<Row, Rows>> leaves;
  for (std::size_t node = 0; node < nodes.size(); ++node)
    if (!nodes[node].left) leaves.emplace_back(static_cast<Row>(node), rows.rows(node));
  // Each thread writes its own stretch of the output, while that is in its cache.
  const std::size_t size = binned_.table().rows();
  threads_.run_ranges(size, std::max<std::size_t>(16384, 256 * leaves.size()), size,
                      [&](std::size_t begin, std::size_t end, std::size_t) {
                        for (const auto& [node, own] : leaves)
                          for (const Row row : within(own, {Row(begin), Row(end)}))
                            leaf_of[row] = node;
                      });
}

}  // namespace adaboost_cpp
