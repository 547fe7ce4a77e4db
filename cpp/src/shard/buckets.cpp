#include "shard/buckets.hpp"

namespace adaboost_cpp {

std::vector<std::vector<Hash>> hash_into_buckets(Dataset data, std::size_t buckets,
                                                 Threads& threads) {
  const std::vector<std::int32_t> one_class(data.features.rows);
  data.labels = one_class.data();
  const Examples examples(data, false);
  Buffer<Hash> hashes(examples.size());
  hash_values(Table(data.features, examples), hashes.data(), threads);
  std::vector<std::vector<Hash>> dealt(buckets);
  for (std::vector<Hash>& bucket : dealt) bucket.reserve(examples.size() / buckets * 9 / 8);
  // These 14 bits play no part in counting, so a bucket's hashes still spread evenly there.
  for (const Row row : examples.all())
    dealt[(hashes[row] >> 34 & 0x3fff) * buckets >> 14].push_back(hashes[row]);
  return dealt;
}

}  // namespace adaboost_cpp
