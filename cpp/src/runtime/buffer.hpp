// Uninitialised, cache-line aligned storage for large arrays and scratch space.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "runtime/platform.hpp"

namespace adaboost_cpp {

template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { reserve(size); }

  /// Makes room for `size` elements. Growing discards the contents.
  T* reserve(std::size_t size) {
    if (size > capacity_ || !data_) allocate(size + (data_ ? size / 4 : 0));
    return data();
  }

  T* data() { return data_.get(); }
  const T* data() const { return data_.get(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

 private:
  void allocate(std::size_t size) {
    data_.reset();
    data_.reset(static_cast<T*>(platform::allocate(size * sizeof(T) + 1)));
    capacity_ = size;
  }

  struct Free {
    void operator()(T* memory) const { platform::release(memory); }
  };
  std::unique_ptr<T, Free> data_;
  std::size_t capacity_ = 0;
};

inline constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace adaboost_cpp
