#include "runtime/cores.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace adaboost_cpp {
namespace {

std::atomic<std::size_t> chosen_default{0};

std::size_t affinity() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&cores));
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

std::size_t cgroup_quota() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<std::size_t>(std::ceil(quota / period))
                                 : max_threads;
}

}  // namespace

std::size_t default_threads() {
  if (const std::size_t chosen = chosen_default.load()) return chosen;
  static const std::size_t quota = cgroup_quota();
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long asked = setting ? std::strtol(setting, nullptr, 10) : 0;
  return std::min(
      {affinity(), quota, max_threads, asked > 0 ? static_cast<std::size_t>(asked) : max_threads});
}

void set_default_threads(std::size_t threads) { chosen_default = std::min(threads, max_threads); }

std::size_t threads_for(int n_jobs) {
  if (n_jobs > 0) return std::min(static_cast<std::size_t>(n_jobs), max_threads);
  const long spared = n_jobs < 0 ? -1L - n_jobs : 0;
  return static_cast<std::size_t>(std::max(1L, static_cast<long>(default_threads()) - spared));
}

}  // namespace adaboost_cpp
