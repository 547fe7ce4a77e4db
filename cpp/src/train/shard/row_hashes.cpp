#include "train/shard/row_hashes.hpp"

#include "runtime/random.hpp"

namespace adaboost_cpp {

std::vector<std::vector<Hash>> hash_into_buckets(const Dataset& data, std::size_t buckets,
                                                 Threads& threads) {
  const Examples examples(data, false);
  Buffer<Hash> hashes(examples.size());
  hash_values(Table(data.features, examples), hashes.data(), threads);
  std::vector<std::vector<Hash>> dealt(buckets);
  for (std::vector<Hash>& bucket : dealt) bucket.reserve(examples.size() / buckets * 9 / 4);
  // These 14 bits play no part in counting, so a bucket's hashes still spread evenly there.
  for (const Row row : examples.all()) {
    std::vector<Hash>& bucket = dealt[(hashes[row] >> 34 & 0x3fff) * buckets >> 14];
    const auto label = static_cast<Hash>(examples.classes[examples.class_of(row)]);
    bucket.insert(bucket.end(), {hashes[row], scramble(hashes[row] + label)});
  }
  return dealt;
}

}  // namespace adaboost_cpp
