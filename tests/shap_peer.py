"""Our trees in the form that shap's TreeExplainer takes. It knows no splits on categories."""

import numpy as np


def leaf_scores(estimator, tree):
    """What each node of a tree adds to the raw scores, from the public view of that tree."""
    view, algorithm = estimator.estimators_[tree], estimator.model_.algorithm
    if algorithm.endswith("forest"):
        scores = view.tree_.value[:, 0] / len(estimator.estimators_)
    elif algorithm == "samme":
        votes = view.tree_.outputs == np.arange(estimator.n_classes_)
        scores = votes * estimator.history_["alpha"][tree]
    else:
        return view.tree_.outputs * estimator.history_["alpha"][tree]
    return np.diff(scores) if scores.shape[1] == 2 else scores


def tree_explainer(estimator):
    import shap

    arrays, trees = estimator.model_._trees, []
    covers = np.split(
        arrays["cover" if len(arrays["cover"]) else "weight"], arrays["tree_start"][1:-1]
    )
    for k, view in enumerate(estimator.estimators_):
        tree = view.tree_
        left, right = tree.children_left, tree.children_right
        trees.append(
            {
                "children_left": left,
                "children_right": right,
                "children_default": np.where(tree.missing_go_to_left, left, right),
                "features": tree.feature,
                "thresholds": tree.threshold,
                "values": leaf_scores(estimator, k),
                "node_sample_weight": covers[k].copy(),
            }
        )
    return shap.TreeExplainer({"trees": trees, "input_dtype": np.float64})
