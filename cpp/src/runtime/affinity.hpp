// The cores that the pool may run on: those of the calling thread, unless OpenMP has pinned it.
// With OMP_PROC_BIND or OMP_PLACES, merely loading an OpenMP runtime (scikit-learn has one) pins
// the main thread to one core, and new threads inherit that. The pool then takes all of OpenMP's
// places, which lie within the affinity that the process started with.
#pragma once

#include <cstddef>
#include <thread>

namespace adaboost_cpp {

std::size_t usable_cores();

/// Lets a thread that the caller has just started run on all usable cores.
void allow_usable_cores(std::thread& thread);

}  // namespace adaboost_cpp
