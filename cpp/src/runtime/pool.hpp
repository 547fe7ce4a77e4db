// The process's worker threads. A round lasts microseconds, so nobody waits for a thread that is
// not running: the caller works too, and waits only for tasks that a worker has already claimed.
#pragma once

#include <cstddef>

namespace adaboost_cpp {

struct Job {
  void (*run)(void* context, std::size_t task, std::size_t thread);
  void* context;
  std::size_t tasks;    ///< Below 2^24.
  std::size_t threads;  ///< The caller is thread 0.
  /// Called now and then while the caller waits for the workers. It may throw, as a task may.
  void (*poll)(void* context);
};

/// Runs every task and rethrows the first exception. Returns false, with nothing run, while
/// another call has the pool.
bool run_on_pool(const Job& job);

}  // namespace adaboost_cpp
