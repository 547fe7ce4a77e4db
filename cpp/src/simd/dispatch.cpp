#include "simd/dispatch.hpp"

#include <string>

#include "runtime/platform.hpp"
#include "runtime/require.hpp"

namespace adaboost_cpp {

extern const Kernels kernels_baseline;
#ifdef ADABOOST_CPP_X86_KERNELS
extern const Kernels kernels_avx2;
extern const Kernels kernels_avx512;
#endif

std::vector<const Kernels*> supported_kernels() {
  std::vector<const Kernels*> tables;
#ifdef ADABOOST_CPP_X86_KERNELS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
      tables.push_back(&kernels_avx512);
    tables.push_back(&kernels_avx2);
  }
#endif
  tables.push_back(&kernels_baseline);
  return tables;
}

namespace {

const Kernels& choose() {
  const auto tables = supported_kernels();
  const std::string asked = platform::environment("ADABOOST_CPP_ISA");
  if (asked.empty()) return *tables.front();
  std::string names;
  for (const Kernels* table : tables) {
    if (table->name == asked) return *table;
    names += std::string(names.empty() ? "" : ", ") + table->name;
  }
  fail("ADABOOST_CPP_ISA is '", asked, "', but this processor runs only: ", names, ".");
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace adaboost_cpp
