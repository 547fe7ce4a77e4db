#include "adaboost_cpp/form.hpp"

namespace adaboost_cpp {

Form form_of(Algorithm algorithm) {
  const auto adaboost = [](LeafKind leaf, DecisionScale scale) {
    return Form{Task::classification, leaf, Aggregation::sum, Link::half_logit, scale};
  };
  const auto plain = [](Task task, LeafKind leaf, Aggregation aggregation) {
    return Form{task, leaf, aggregation, Link::identity, DecisionScale::raw};
  };
  switch (algorithm) {
    case Algorithm::samme:
      return adaboost(LeafKind::vote, DecisionScale::mean);
    case Algorithm::samme_r:
      return adaboost(LeafKind::vector, DecisionScale::symmetric);
    case Algorithm::r2:
      return plain(Task::regression, LeafKind::scalar, Aggregation::median);
    case Algorithm::forest:
      return plain(Task::classification, LeafKind::shares, Aggregation::mean);
    case Algorithm::regression_forest:
      return plain(Task::regression, LeafKind::scalar, Aggregation::mean);
    case Algorithm::gradient_boosting:
      return plain(Task::regression, LeafKind::scalar, Aggregation::sum);
    default:
      return adaboost(LeafKind::vector, DecisionScale::mean);
  }
}

}  // namespace adaboost_cpp
