// Gauss-Legendre quadrature on [0, 1]: n points integrate polynomials of degree below 2 n exactly.
#pragma once

#include <cstddef>
#include <vector>

namespace adaboost_cpp {

/// Points come in pairs, t and 1 - t, which fill the narrowest vector register.
using Pair = double __attribute__((vector_size(16)));

struct Quadrature {
  explicit Quadrature(std::size_t pairs);

  std::vector<Pair> point;
  std::vector<Pair> rest;  ///< 1 - point
  std::vector<Pair> weight;
  std::vector<Pair> weight_by_rest;
};

}  // namespace adaboost_cpp
