// What the core asks of the operating system. platform_posix.cpp and platform_windows.cpp answer.
#pragma once

#include <cstddef>
#include <string>

namespace adaboost_cpp::platform {

/// Aligned to a cache line at least. Throws std::bad_alloc.
void* allocate(std::size_t bytes);
void release(void* memory) noexcept;

/// Never 0.
long process_id() noexcept;

/// Has `action` called in the child of every later fork. Returns false where nothing can fork.
bool after_fork(void (*action)());

/// Has `destroy(object)` called when the calling thread ends.
void at_thread_exit(void (*destroy)(void*), void* object);

/// Empty if the variable is not set.
std::string environment(const char* name);

}  // namespace adaboost_cpp::platform
