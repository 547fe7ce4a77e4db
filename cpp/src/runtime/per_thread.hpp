// Scratch space that each thread keeps between calls. It replaces `thread_local` for objects with a
// destructor, which MinGW's GCC would run after it has freed them (GCC bug 80816).
#pragma once

#include <memory>

#include "runtime/platform.hpp"

namespace adaboost_cpp {

/// The calling thread's object for `Tag`, as in `per_thread<Buffer<double>, struct Sums>()`.
template <class T, class Tag = T>
T& per_thread() {
  thread_local T* object = nullptr;
  if (!object) [[unlikely]] {
    auto made = std::make_unique<T>();
    platform::at_thread_exit([](void* own) { delete static_cast<T*>(own); }, made.get());
    object = made.release();
  }
  return *object;
}

}  // namespace adaboost_cpp
