// Where a threshold lies between two values.
//
// Rounded data often has a value right at a midpoint: 0.2 between 0.1 and 0.3. As a float32 it is
// 0.200000003, so the same row would go left or right by the type that it arrives in. Such a
// threshold is moved, by less than one float32 step, until both forms of the decimal are on one
// side.
#pragma once

namespace adaboost_cpp {

/// a/2 + b/2, or a where that is not in [a, b). Where a and b are short decimals, the decimal
/// halfway between them goes to the side that scikit-learn's float32 arithmetic gives it.
double threshold_between(double a, double b);

/// The grid splitter's edge. A short decimal at the edge keeps the side that it has as a float64.
double grid_threshold(double edge, double step);

}  // namespace adaboost_cpp
