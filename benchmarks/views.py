"""Reading a fitted model's trees, beside scikit-learn's AdaBoost.

usage: python benchmarks/views.py
"""

import numpy as np
from timing import best_time, header, ratio, row, show, sklearn_adaboost

from adaboost_cpp import AdaBoostClassifier

# Rows, features, classes, rounds and depth.
SHAPES = [(200, 10, 2, 5000, 1), (2000, 10, 100, 100, 4), (100, 4000, 2, 50, 1)]


def jobs(model, X):
    return {
        "feature_importances_": lambda: model.feature_importances_,
        "each tree's importances": lambda: [tree.feature_importances_ for tree in model],
        "each tree's first threshold": lambda: [tree.tree_.threshold[0] for tree in model],
        "ten trees predict": lambda: [tree.predict(X) for tree in model.estimators_[:10]],
    }


def main():
    header("Model", "Job", "Own", "scikit-learn", "Ratio")
    for rows, features, classes, rounds, depth in SHAPES:
        rng = np.random.default_rng(0)
        X, y = rng.normal(size=(rows, features)), rng.integers(classes, size=rows)
        own = AdaBoostClassifier(n_estimators=rounds, max_depth=depth).fit(X, y)
        peer = sklearn_adaboost(rounds, depth).fit(X, y)
        fresh = rng.standard_normal((10_000_000 // features, features), dtype=np.float32)
        name = f"{len(own)} trees, {features} features, {classes} classes"
        for job in jobs(own, fresh):
            ours, theirs = (best_time(jobs(model, fresh)[job], 0.5) for model in (own, peer))
            row(name, job, show(ours), show(theirs), ratio(theirs, ours))


if __name__ == "__main__":
    main()
