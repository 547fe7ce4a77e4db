// How a model's trees become a prediction. Prediction, explanations and exports read this, and
// never the name of the algorithm that trained the model.
//
//   raw score  = base score + the aggregate of the leaves that a row reaches
//   prediction = the inverse link of the raw score
#pragma once

#include "adaboost_cpp/options.hpp"

namespace adaboost_cpp {

enum class Task { classification, regression };

enum class LeafKind {
  vote,    ///< The position of a class, which gains the tree's weight.
  shares,  ///< The share of each class, in `Trees::class_share`. The value is the commonest class.
  vector,  ///< One number for each output.
  scalar,  ///< One number. A round has a tree per output, and tree t adds to output t % outputs.
};

enum class Aggregation {
  sum,     ///< Of each leaf times its round's alpha.
  mean,    ///< Of the leaves.
  median,  ///< Of the leaves, weighted by alpha.
};

enum class Link {
  identity,
  log,         ///< The predicted target is exp(raw score).
  logit,       ///< Raw scores are log odds: the logistic function, or softmax for many classes.
  half_logit,  ///< They are half log odds, as the exponential loss makes them.
};

/// How scikit-learn's `decision_function` follows from the raw scores of K classes.
enum class DecisionScale {
  raw,        ///< It is the raw score.
  mean,       ///< They are divided by the total alpha, and doubled for two classes.
  symmetric,  ///< They are divided by the total alpha, and multiplied by 2 (K - 1).
};

struct Form {
  Task task = Task::classification;
  LeafKind leaf = LeafKind::vote;
  Aggregation aggregation = Aggregation::sum;
  Link link = Link::half_logit;
  DecisionScale decision_scale = DecisionScale::mean;

  /// Calls `visit(name, field)` on each field of `self`.
  template <class Self, class Visit>
  static void each_field(Self& self, Visit&& visit) {
    visit("task", self.task);
    visit("leaf", self.leaf);
    visit("aggregation", self.aggregation);
    visit("link", self.link);
    visit("decision_scale", self.decision_scale);
  }

  friend bool operator==(const Form& a, const Form& b) {
    return a.task == b.task && a.leaf == b.leaf && a.aggregation == b.aggregation &&
           a.link == b.link && a.decision_scale == b.decision_scale;
  }
};

/// The form that an algorithm trains. It is also the whole migration from model format 1, which
/// named only the algorithm. For gradient boosting, the loss then sets the task and the link.
Form form_of(Algorithm algorithm);

}  // namespace adaboost_cpp
