#include "tree/histogram/packed_sums.hpp"

#include "simd/dispatch.hpp"

namespace adaboost_cpp {

void PackedSums::sum(const GradientPairs& pairs, Rows rows, std::size_t first_block,
                     std::size_t last_block, const Planes& planes) {
  if (!cells_.data()) std::fill_n(cells_.reserve(256 * lanes), 256 * lanes, 0);
  Fixed* words = words_.reserve(Packed::most_rows);
  for (bool begun = false; !begun || !rows.empty(); begun = true) {
    const std::size_t count = kernels().gather_packed(pairs.packed(), rows.data(), rows.size(),
                                                      pairs.packed_group(), words);
    for (std::size_t index = first_block; index < last_block; ++index) {
      const Block& block = binned_.layout().blocks[index];
      kernels().add_rows(binned_.block_codes(index), rows.data(), words, count, block.used,
                         cells_.data());
      Planes own = planes;
      for (Fixed*& plane : own) plane = plane ? plane + block.offset : nullptr;
      kernels().unpack(cells_.data(), block.bins * lanes, begun, own.data());
    }
    rows = rows.subspan(count);
  }
}

}  // namespace adaboost_cpp
