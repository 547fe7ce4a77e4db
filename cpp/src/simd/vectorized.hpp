// Plain loops outside the kernels, compiled again for AVX2 and AVX-512.
#pragma once

#include "simd/dispatch.hpp"

namespace adaboost_cpp {

#ifdef ADABOOST_CPP_X86_KERNELS
template <class Loops>
[[gnu::target("avx2"), gnu::flatten, gnu::noinline]] auto with_avx2(const Loops& loops) {
  return loops();
}

template <class Loops>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl"), gnu::flatten, gnu::noinline]] auto with_avx512(
    const Loops& loops) {
  return loops();
}
#endif

/// Returns `loops()`, which must give the same bits at any vector width. Everything that it calls
/// is inlined, so keep it small.
template <class Loops>
auto vectorized(const Loops& loops) {
#ifdef ADABOOST_CPP_X86_KERNELS
  if (kernels().register_bytes == 64) return with_avx512(loops);
  if (kernels().register_bytes == 32) return with_avx2(loops);
#endif
  return loops();
}

}  // namespace adaboost_cpp
