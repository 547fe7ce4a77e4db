// Giving up and taking the GIL, in ways that are safe while the interpreter shuts down.
//
// pybind11's `gil_scoped_acquire` would make a new thread state for a daemon thread whose own is
// gone by then. These classes ask with the old one, and CPython then halts the thread.
#pragma once

#include <pybind11/pybind11.h>

#include <utility>

namespace adaboost_cpp::bindings {

/// Releases the GIL for a scope.
class WithoutGil {
 public:
  WithoutGil() { release(); }
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() { acquire(); }

 private:
  friend class WithGil;

  static void release() { released_ = PyEval_SaveThread(); }
  /// Returns false if this thread has the GIL already.
  static bool acquire() {
    if (!released_) return false;
    PyEval_RestoreThread(std::exchange(released_, nullptr));
    return true;
  }

  static inline thread_local PyThreadState* released_ = nullptr;
};

/// Holds the GIL for a scope. Only for the thread that called the core, never for a pool's worker.
class WithGil {
 public:
  WithGil() = default;
  WithGil(const WithGil&) = delete;
  ~WithGil() {
    if (acquired_) WithoutGil::release();
  }

 private:
  bool acquired_ = WithoutGil::acquire();
};

}  // namespace adaboost_cpp::bindings
