#include "runtime/affinity.hpp"

#include <algorithm>

#ifdef __linux__
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#include <cstdlib>
#include <fstream>
#include <optional>
#include <set>
#include <string>
#include <vector>
#endif

namespace adaboost_cpp {

#ifdef __linux__
namespace {

bool openmp_may_pin() {
  return std::getenv("OMP_PROC_BIND") || std::getenv("OMP_PLACES") ||
         std::getenv("GOMP_CPU_AFFINITY") || std::getenv("KMP_AFFINITY");
}

// Wheels bring their own runtimes, with changed file names and symbols that are not global.
std::set<std::string> loaded_openmp_runtimes() {
  std::set<std::string> paths;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    for (const char* name : {"/libgomp", "/libomp", "/libiomp"})
      if (line.find(name) != line.npos) paths.insert(line.substr(line.find('/')));
  return paths;
}

void add_places(void* runtime, std::vector<cpu_set_t>& places) {
  const auto count = reinterpret_cast<int (*)()>(dlsym(runtime, "omp_get_num_places"));
  const auto size = reinterpret_cast<int (*)(int)>(dlsym(runtime, "omp_get_place_num_procs"));
  const auto list = reinterpret_cast<void (*)(int, int*)>(dlsym(runtime, "omp_get_place_proc_ids"));
  for (int place = 0; count && size && list && place < count(); ++place) {
    std::vector<int> cores(static_cast<std::size_t>(size(place)));
    list(place, cores.data());
    cpu_set_t& set = places.emplace_back();
    for (const int core : cores) CPU_SET(static_cast<std::size_t>(core), &set);
  }
}

// All of OpenMP's places if `own` is one of them, and otherwise `own`.
cpu_set_t undo_pinning(cpu_set_t own) {
  std::vector<cpu_set_t> places;
  for (const std::string& path : loaded_openmp_runtimes())
    if (void* runtime = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      add_places(runtime, places);
      dlclose(runtime);
    }
  if (std::ranges::any_of(places, [&](const cpu_set_t& place) { return CPU_EQUAL(&place, &own); }))
    for (const cpu_set_t& place : places) CPU_OR(&own, &own, &place);
  return own;
}

std::optional<cpu_set_t> usable_set() {
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0) return std::nullopt;
  // Finding the places is slow, so it is repeated only when the thread's affinity has changed.
  thread_local cpu_set_t last{}, usable{};
  if (!CPU_EQUAL(&own, &last)) {
    usable = openmp_may_pin() ? undo_pinning(own) : own;
    last = own;
  }
  return usable;
}

}  // namespace
#endif

std::size_t usable_cores() {
#ifdef __linux__
  if (const auto cores = usable_set()) return static_cast<std::size_t>(CPU_COUNT(&*cores));
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

void allow_usable_cores([[maybe_unused]] std::thread& thread) {
#ifdef __linux__
  try {
    if (const auto cores = usable_set())
      pthread_setaffinity_np(thread.native_handle(), sizeof *cores, &*cores);
  } catch (const std::bad_alloc&) {
    // The thread keeps the cores that it inherited.
  }
#endif
}

}  // namespace adaboost_cpp
