// One call's use of the pool: its thread count, and the poll through which it can be interrupted.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <utility>

#include "runtime/buffer.hpp"
#include "runtime/cores.hpp"
#include "runtime/pace.hpp"
#include "runtime/pool.hpp"

namespace adaboost_cpp {

class Threads {
 public:
  explicit Threads(int n_jobs, std::function<void()> poll = {})
      : count_(threads_for(n_jobs)), poll_(std::move(poll)) {}

  std::size_t count() const { return count_; }

  /// Calls `body(task, thread)` for each task. `nanoseconds` is a rough cost of them all: cheap
  /// jobs run on the caller alone.
  template <class Body>
  void run(std::size_t tasks, std::size_t nanoseconds, Body&& body) {
    if (nanoseconds < pace_.worth_sharing()) {
      for (std::size_t task = 0; task < tasks; ++task) body(task, std::size_t{0});
      return;
    }
    // Claiming costs a cache miss, so short tasks go in batches.
    const std::size_t wanted = std::clamp(nanoseconds / 2000, count_, std::size_t{1} << 20);
    const std::size_t batch = std::max<std::size_t>(1, tasks / wanted);
    auto run_batch = [&](std::size_t index, std::size_t thread) {
      if (thread == 0 && nanoseconds > 1'000'000) poll();
      const std::size_t end = std::min(tasks, (index + 1) * batch);
      for (std::size_t task = index * batch; task < end; ++task) body(task, thread);
    };
    struct Context {
      decltype(run_batch)& run;
      Threads& threads;
    } context{run_batch, *this};
    const auto call = [](void* own, std::size_t index, std::size_t thread) {
      static_cast<Context*>(own)->run(index, thread);
    };
    const auto wait = [](void* own) { static_cast<Context*>(own)->threads.poll(); };
    const std::size_t batches = ceil_div(tasks, batch);
    const std::size_t threads = std::min(count_, batches);
    if (threads > 1 && run_on_pool({call, &context, batches, threads, wait})) return;
    for (std::size_t index = 0; index < batches; ++index) run_batch(index, 0);
  }

  /// Calls `body(begin, end, thread)` for consecutive ranges of `length` out of `size` items.
  template <class Body>
  void run_ranges(std::size_t size, std::size_t length, std::size_t nanoseconds, Body&& body) {
    run(ceil_div(size, length), nanoseconds, [&](std::size_t task, std::size_t thread) {
      body(task * length, std::min(size, (task + 1) * length), thread);
    });
  }

  /// Lets the caller interrupt, at most 20 times a second.
  void poll() {
    if (!poll_ || Clock::now() < next_poll_) return;
    poll_();
    next_poll_ = Clock::now() + interval;
  }

  void end_round() {
    pace_.end_round(Clock::now());
    poll();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{50};

  std::size_t count_;
  Pace pace_;
  std::function<void()> poll_;
  Clock::time_point next_poll_ = Clock::now() + interval;
};

}  // namespace adaboost_cpp
