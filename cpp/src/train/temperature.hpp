// The temperature of each round's model where no validation rows can tell it.
#pragma once

#include "adaboost_cpp/model.hpp"

namespace adaboost_cpp {

/// What training alone shows of a model.
struct Evidence {
  double total_alpha = 0;
  double log_loss_drop = 0;  ///< Minus the log of the product of the normalizers.
  double splits = 0;
  double distinct_rows = 0;
};

/// `kind` has the algorithm and the classes, and its last round is the model's.
double temperature_for(Calibration calibration, const History& kind, const Evidence& evidence);

}  // namespace adaboost_cpp
