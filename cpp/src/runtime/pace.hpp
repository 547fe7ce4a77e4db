// Whether jobs of a few microseconds are worth sharing depends on how far apart the cores are and
// on what else runs, and both change. So a fit times some rounds each way now and then, and keeps
// to the quicker. No result depends on it.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>

namespace adaboost_cpp {

class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  /// The least cost, in nanoseconds, of a job that should be shared.
  std::size_t worth_sharing() const { return eager_ ? 6000 : 40'000; }

  void end_round(Clock::time_point now) {
    const Clock::duration length = now - last_;
    last_ = now;
    if (++round_ <= trial_) return;
    const std::size_t step = round_ - trial_ - 1;
    lengths_[step % window] = length;
    if (step % window + 1 < window) return;
    // The first rounds after a change move data between the caches, so take a low quantile.
    std::ranges::sort(lengths_);
    const Clock::duration typical = lengths_[window / 3];
    if (step < window) first_way_ = typical;
    if (step < window || typical > first_way_) eager_ = !eager_;
    if (step >= window) trial_ = round_ + std::min<std::size_t>(3 * round_, 500);
  }

 private:
  static constexpr std::size_t window = 6;

  bool eager_ = true;  ///< Whether short jobs are shared.
  std::size_t round_ = 0;
  std::size_t trial_ = 12;  ///< The round after which both ways are timed again.
  Clock::time_point last_;
  Clock::duration first_way_{};  ///< A round's length in the first half of a trial.
  std::array<Clock::duration, window> lengths_{};
};

}  // namespace adaboost_cpp
