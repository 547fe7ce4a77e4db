#include "runtime/cores.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "runtime/affinity.hpp"
#include "runtime/cgroup.hpp"
#include "runtime/platform.hpp"

namespace adaboost_cpp {
namespace {

std::atomic<std::size_t> chosen_default{0};

// Read once. A local static would be guarded by a lock, which a fork could leave locked.
std::size_t quota() {
  static constinit std::atomic<std::size_t> known{0};
  if (known == 0) known = cgroup_quota().value_or(max_threads);
  return known;
}

}  // namespace

std::size_t default_threads() {
  if (const std::size_t chosen = chosen_default.load()) return chosen;
  const long asked = std::strtol(platform::environment("OMP_NUM_THREADS").c_str(), nullptr, 10);
  return std::min({usable_cores(), quota(), max_threads,
                   asked > 0 ? static_cast<std::size_t>(asked) : max_threads});
}

void set_default_threads(std::size_t threads) { chosen_default = std::min(threads, max_threads); }

std::size_t threads_for(int n_jobs) {
  if (n_jobs > 0) return std::min(static_cast<std::size_t>(n_jobs), max_threads);
  const long spared = n_jobs < 0 ? -1L - n_jobs : 0;
  return static_cast<std::size_t>(std::max(1L, static_cast<long>(default_threads()) - spared));
}

}  // namespace adaboost_cpp
