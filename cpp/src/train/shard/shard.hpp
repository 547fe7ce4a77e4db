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
  /// Bins the rows of some dense matrices, at least one of positive weight. `rows` has the labels
  /// or targets and the weights of them all. Neither is read afterwards. Labels lie below
  /// `classes`, and each occurs on some shard; a regression has 0 classes. `piece_order` says where
  /// each piece stands among those of all shards.
  Shard(std::span<const Matrix> pieces, std::span<const std::int64_t> piece_order,
        const Dataset& rows, std::size_t classes, Options options, Reducer reducer);
  Shard(const Shard&) = delete;
  Shard& operator=(const Shard&) = delete;

  /// Replays `earlier`, which must come from the same rows, and boosts on. Call it once. If a shard
  /// is lost, it returns the rounds so far, or throws ShardLost if `earlier` has them all.
  /// `validation` is null on all shards or on none, but may have no rows.
  Model train(DistinctRows distinct, const Dataset* validation, const std::optional<Model>& earlier,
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
