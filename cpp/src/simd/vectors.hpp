// Vectors of the target's own width. Everything in the kernel headers has internal linkage and
// uses no library template: the linker could otherwise hand AVX code to baseline callers.
#pragma once

#include "simd/kernels.hpp"

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace adaboost_cpp {
namespace {

using std::size_t;

#if defined(__AVX512BW__)
constexpr size_t vector_bytes = 64;
#elif defined(__AVX2__)
constexpr size_t vector_bytes = 32;
#else
constexpr size_t vector_bytes = 16;
#endif

template <class T, size_t bytes = vector_bytes>
struct VectorOf {
  typedef T type __attribute__((vector_size(bytes)));
};
template <class T>
using Vector = typename VectorOf<T>::type;

using Doubles = Vector<double>;
using Longs = Vector<std::int64_t>;
using Words = Vector<std::uint64_t>;
using Bytes = Vector<std::uint8_t>;
constexpr size_t width = vector_bytes / sizeof(double);

template <class T>
inline Vector<T> load(const T* from) {
  Vector<T> vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
inline void store(void* to, V vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

inline Doubles splat(double x) { return x - Doubles{}; }

// GCC turns the portable form into a compare and a blend, which takes twice as long.
inline Doubles larger(Doubles a, Doubles b) {
#if defined(__AVX2__) && !defined(__AVX512BW__)
  return _mm256_max_pd(a, b);
#else
  return a > b ? a : b;
#endif
}

inline Doubles smaller(Doubles a, Doubles b) {
#if defined(__AVX2__) && !defined(__AVX512BW__)
  return _mm256_min_pd(a, b);
#else
  return a < b ? a : b;
#endif
}

inline Doubles square_root(Doubles x) {
  for (size_t k = 0; k < width; ++k) x[k] = __builtin_sqrt(x[k]);
  return x;
}

// Correctly rounded either way. Before AVX-512, each half goes into the mantissa of a power of two.
inline Doubles to_doubles(Longs x) {
#if defined(__AVX512DQ__) || !defined(__SSE2__)
  return __builtin_convertvector(x, Doubles);
#else
  const Doubles high = Doubles((Words(x) >> 32) ^ 0x4530000080000000) - (0x1p84 + 0x1p63 + 0x1p52);
  return high + Doubles((Words(x) & 0xffffffff) | 0x4330000000000000);
#endif
}

// One bit for each byte of a comparison's result.
inline std::uint64_t bits_of(Bytes flags) {
#if defined(__AVX512BW__)
  return _mm512_movepi8_mask(__m512i(flags));
#elif defined(__AVX2__)
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(__m256i(flags)));
#elif defined(__SSE2__)
  return static_cast<std::uint32_t>(_mm_movemask_epi8(__m128i(flags)));
#else
  const Words packed = (Words(flags) & 0x8040201008040201) * 0x0101010101010101 >> 56;
  return packed[0] | packed[1] << 8;
#endif
}

}  // namespace
}  // namespace adaboost_cpp
