// A floating-point sum as four partial sums in a fixed order: quick, and the same on every machine.
#pragma once

#include <cstddef>
#include <span>

namespace adaboost_cpp {

/// The sum of `term(item)`.
template <class Item, class Term>
double ordered_sum(std::span<const Item> items, Term term) {
  double parts[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= items.size(); i += 4)
    for (std::size_t k = 0; k < 4; ++k) parts[k] += term(items[i + k]);
  for (; i < items.size(); ++i) parts[0] += term(items[i]);
  return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

}  // namespace adaboost_cpp
