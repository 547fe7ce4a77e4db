// Giving up and taking the GIL, in ways that are safe while the interpreter shuts down.
//
// Before 3.14, CPython ends a daemon thread that asks for the GIL during shutdown by calling
// pthread_exit. That unwinds the C++ stack, which aborts in a destructor and frees Python objects
// without the GIL. So such a thread is parked until the process ends, as 3.14 does itself.
#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>
#include <utility>

namespace adaboost_cpp::bindings {

/// Calls a function of Python's C API that may wait for the GIL. Not inlined, because a compiler
/// may drop the clean-up inside a caller that is noexcept.
template <class Function, class... Arguments>
[[gnu::noinline]] auto park_on_exit(Function function, Arguments... arguments) {
  struct Guard {
    ~Guard() {
      while (!returned) std::this_thread::sleep_for(std::chrono::hours(1));
    }
    bool returned = false;
  } guard;
  const auto result = function(arguments...);
  guard.returned = true;
  return result;
}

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
    return released_ && park_on_exit([] {
             PyEval_RestoreThread(std::exchange(released_, nullptr));
             return true;
           });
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

/// Calls a Python function, which may hand the GIL to other threads at any point.
template <class... Arguments>
pybind11::object call(pybind11::handle function, Arguments&&... arguments) {
  const pybind11::tuple packed = pybind11::make_tuple(std::forward<Arguments>(arguments)...);
  PyObject* result = park_on_exit(PyObject_CallObject, function.ptr(), packed.ptr());
  if (!result) throw pybind11::error_already_set();
  return pybind11::reinterpret_steal<pybind11::object>(result);
}

}  // namespace adaboost_cpp::bindings
