// The kernels with AVX-512's 64-byte vectors, for a processor that has only AVX2: the compiler
// splits each operation in two. Linked before the library, this takes the place of its AVX2
// kernels.
#include <immintrin.h>

#include <cstdint>

namespace {

std::uint64_t sign_bits(const __m512i& bytes) {
  __m256i halves[2];
  __builtin_memcpy(halves, &bytes, sizeof halves);
  const auto of = [](__m256i half) {
    return std::uint64_t{std::uint32_t(_mm256_movemask_epi8(half))};
  };
  return of(halves[0]) | of(halves[1]) << 32;
}

}  // namespace

#define __AVX512BW__ 1
#define __AVX512DQ__ 1
#define _mm512_movepi8_mask sign_bits
#define ADABOOST_CPP_ISA wide
#define kernels_wide kernels_avx2
#include "simd/kernels.cpp"
