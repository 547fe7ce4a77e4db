// One machine's part in a fit on rows that are spread over several. See distributed/reducer.hpp.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "data/binned.hpp"
#include "data/distinct.hpp"
#include "train/category_encoder.hpp"

namespace adaboost_cpp {

class Shard {
 public:
  /// Bins the rows of some dense matrices, at least one of positive weight. `labels` and `weights`
  /// run over them all. Nothing of the three is read afterwards. Labels lie below `classes`, and
  /// each occurs on some shard. `piece_order` says where each piece stands among those of all
  /// shards.
  Shard(std::span<const Matrix> pieces, std::span<const std::int64_t> piece_order,
        const std::int32_t* labels, const double* weights, std::size_t classes, Options options,
        Reducer reducer);
  Shard(const Shard&) = delete;
  Shard& operator=(const Shard&) = delete;

  /// Replays `earlier`, which must come from the same rows, and boosts on. Call it once. If a shard
  /// is lost, it returns the rounds so far, or throws ShardLost if `earlier` has them all.
  Model train(DistinctRows distinct, const std::optional<Model>& earlier,
              const std::function<void()>& on_round);

 private:
  Options options_;
  Reducer reducer_;
  Threads threads_;
  Dataset original_;
  CategoryEncoder encoder_;
  Matrix shape_;
  Examples examples_;
  double observations_;
  Table table_;
  Binned binned_;
};

}  // namespace adaboost_cpp
