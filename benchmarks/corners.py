"""Fits that combine several awkward traits, beside scikit-learn's AdaBoost on the same trees.

python benchmarks/corners.py [--seed N]
"""

import argparse
from functools import partial

import timing
from report import header, ratio, row, show
from timing import best_time
from workloads import coded, normal, scattered, skewed, words

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor

CATEGORIES = {"categorical_features": range(5)}
# scikit-learn takes the codes of categories as numbers, and has only SAMME.
OURS_ALONE = {"categorical_features", "algorithm"}

# The table's kind, rows, features and classes (0 for regression), the depth, and more parameters.
CORNERS = [
    (normal, 2000, 20, 100, 1, {}),
    (normal, 400, 4000, 20, 1, {}),
    (normal, 2000, 20, 100, 1, {"criterion": "entropy"}),
    (scattered, 20_000, 5000, 100, 1, {}),
    (words, 11_000, 50_000, 2, 1, {}),
    (words, 11_000, 50_000, 20, 1, {}),
    (normal, 20_000, 20, 20, 1, {"algorithm": "gentle"}),
    (normal, 20_000, 20, 20, 1, {"algorithm": "logit"}),
    (coded, 20_000, 10, 100, 1, CATEGORIES),
    (scattered, 20_000, 5000, 0, 1, {}),
    (normal, 400, 4000, 2, 1, {"max_features": "sqrt"}),
    (normal, 20_000, 20, 100, 10, {}),
    (skewed, 20_000, 20, 20, 10, {}),
    (normal, 5000, 20, 100, 8, {"criterion": "entropy"}),
    (scattered, 20_000, 5000, 20, 10, {}),
    (words, 11_000, 50_000, 20, 8, {}),
    (normal, 20_000, 20, 0, 12, {}),
    (scattered, 20_000, 5000, 0, 10, {}),
    (skewed, 20_000, 20, 20, None, {"max_leaf_nodes": 500}),
    (coded, 20_000, 10, 20, 8, CATEGORIES),
    (normal, 5000, 10, 0, None, {"min_samples_leaf": 2}),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=11)
    seed = parser.parse_args().seed
    header("50 stumps or 10 trees", "classes", "depth", "also", "exact", "vs scikit-learn")
    for kind, rows, features, classes, depth, more in CORNERS:
        X, y = kind(rows, features, seed, classes)
        estimator = AdaBoostClassifier if classes else AdaBoostRegressor
        own = estimator(n_estimators=50 if depth == 1 else 10, max_depth=depth, **more)
        seconds = best_time(partial(own.fit, X, y), budget=0.5)
        shape = {name: value for name, value in more.items() if name not in OURS_ALONE}
        peer = timing.sklearn_fit_time(X, y, len(own), depth, 1, not classes, **shape)
        also = ", ".join(f"`{name}={value!r}`" for name, value in more.items())
        title = f"{kind.__name__} {rows:,} x {features:,}"
        row(title, classes or "regression", depth, also, show(seconds), ratio(peer, seconds))


if __name__ == "__main__":
    main()
