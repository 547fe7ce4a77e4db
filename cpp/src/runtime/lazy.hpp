// A value that the first thread to need it makes, while the others wait. A mutex would stay locked
// for ever in a process that is forked meanwhile; here the child makes the value again.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "runtime/platform.hpp"

namespace adaboost_cpp {

template <class T>
class Lazy {
 public:
  ~Lazy() { delete value_.load(); }

  /// Returns the value, which `make()` gives if there is none yet.
  template <class Make>
  const T& get(Make make) const {
    while (!value_.load(std::memory_order_acquire)) {
      const long process = platform::process_id();
      if (maker_.exchange(process) == process) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
        continue;
      }
      try {
        if (!value_.load()) value_.store(new T(make()));
      } catch (...) {
        maker_ = 0;
        throw;
      }
    }
    return *value_.load(std::memory_order_acquire);
  }

 private:
  mutable std::atomic<const T*> value_{nullptr};
  mutable std::atomic<long> maker_{0};  ///< The process in which a thread has begun to make it.
};

}  // namespace adaboost_cpp
