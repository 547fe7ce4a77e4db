// Uninitialised, cache-line aligned storage for large arrays and scratch space.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

#ifdef __linux__
#include <sys/mman.h>
#endif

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
    // Huge pages spare most page faults, and the TLB misses of scattered reads.
    constexpr std::size_t huge_page = std::size_t{1} << 21;
    const std::size_t bytes = size * sizeof(T) + 1;
    const std::size_t alignment = bytes >= huge_page ? huge_page : 64;
    data_.reset();
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
#ifdef __linux__
    if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    data_.reset(static_cast<T*>(memory));
    capacity_ = size;
  }

  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> data_;
  std::size_t capacity_ = 0;
};

inline constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

}  // namespace adaboost_cpp
