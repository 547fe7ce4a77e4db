// How many threads a call may use.
#pragma once

#include <cstddef>

namespace adaboost_cpp {

inline constexpr std::size_t max_threads = 256;

/// The least of the usable cores, cgroup quota and OMP_NUM_THREADS, unless a limit has been set.
std::size_t default_threads();

/// Replaces the default; 0 restores it.
void set_default_threads(std::size_t threads);

/// Reads `n_jobs` as Options describes it.
std::size_t threads_for(int n_jobs);

}  // namespace adaboost_cpp
