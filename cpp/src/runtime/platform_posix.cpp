#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <vector>

#include "runtime/platform.hpp"

namespace adaboost_cpp::platform {

void* allocate(std::size_t bytes) {
  // Huge pages spare most page faults, and the TLB misses of scattered reads.
  constexpr std::size_t huge_page = std::size_t{1} << 21;
  const std::size_t alignment = bytes >= huge_page ? huge_page : 64;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
#ifdef __linux__
  if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void release(void* memory) noexcept { std::free(memory); }

long process_id() noexcept { return getpid(); }

bool after_fork(void (*action)()) { return pthread_atfork(nullptr, nullptr, action) == 0; }

void at_thread_exit(void (*destroy)(void*), void* object) {
  thread_local std::vector<std::unique_ptr<void, void (*)(void*)>> owned;
  owned.emplace_back(object, destroy);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace adaboost_cpp::platform
