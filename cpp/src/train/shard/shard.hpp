// One machine's part in a fit on rows that are spread over several. See distributed/reducer.hpp.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "data/binned.hpp"
#include "data/distinct.hpp"

namespace adaboost_cpp {

class Shard {
 public:
  /// Bins the rows of some dense matrices, at least one of positive weight. `labels` and `weights`
  /// run over them all. Nothing of the three is read afterwards. Labels lie below `classes`, and
  /// each occurs on some shard.
  Shard(std::span<const Matrix> pieces, const std::int32_t* labels, const double* weights,
        std::size_t classes, Options options, Reducer reducer);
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
  Matrix shape_;
  Examples examples_;
  double observations_;
  Table table_;
  Binned binned_;
};

}  // namespace adaboost_cpp
