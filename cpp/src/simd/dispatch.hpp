// Which kernel tables exist, and scalar access to their exp and log. The C library's versions
// differ in the last bit from one machine to the next, and a model must not.
#pragma once

#include <vector>

#include "simd/kernels.hpp"

namespace adaboost_cpp {

/// The tables that this processor runs, widest first.
std::vector<const Kernels*> supported_kernels();

inline double portable_exp(double x) {
  kernels().exp(&x, 1);
  return x;
}

inline double portable_log(double x) {
  kernels().log(&x, 1);
  return x;
}

}  // namespace adaboost_cpp
