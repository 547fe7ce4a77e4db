#include <malloc.h>
#include <windows.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include "adaboost_cpp/json/file_windows.hpp"
#include "runtime/platform.hpp"

namespace adaboost_cpp::platform {

void* allocate(std::size_t bytes) {
  void* memory = _aligned_malloc(bytes, 64);
  if (!memory) throw std::bad_alloc();
  return memory;
}

void release(void* memory) noexcept { _aligned_free(memory); }

long process_id() noexcept { return static_cast<long>(GetCurrentProcessId()); }

bool after_fork(void (*)()) { return false; }

void at_thread_exit(void (*destroy)(void*), void* object) {
  using Owned = std::vector<std::unique_ptr<void, void (*)(void*)>>;
  static const DWORD slot = FlsAlloc([](void* owned) { delete static_cast<Owned*>(owned); });
  if (!FlsGetValue(slot)) {
    auto owned = std::make_unique<Owned>();
    if (!FlsSetValue(slot, owned.get())) throw std::bad_alloc();
    owned.release();
  }
  static_cast<Owned*>(FlsGetValue(slot))->emplace_back(object, destroy);
}

// Each C runtime has its own copy for getenv, and Python's os.environ updates only Python's.
std::string environment(const char* name) {
  char value[256];
  const DWORD size = GetEnvironmentVariableA(name, value, sizeof value);
  return {value, size < sizeof value ? size : 0};
}

}  // namespace adaboost_cpp::platform

bool adaboost_cpp::json::detail::copy_security(const wchar_t* from, const wchar_t* to) {
  constexpr DWORD parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
  const auto read = [](const wchar_t* path) {
    DWORD size = 0;
    GetFileSecurityW(path, parts, nullptr, 0, &size);
    std::vector<char> descriptor(size);
    if (!GetFileSecurityW(path, parts, descriptor.data(), size, &size)) descriptor.clear();
    return descriptor;
  };
  std::vector<char> wanted = read(from);
  return wanted == read(to) || (!wanted.empty() && SetFileSecurityW(to, parts, wanted.data()));
}
