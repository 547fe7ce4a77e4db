"""Times and scores forests, explanations and the search for wrong labels.

python benchmarks/inside.py explain | hardest | forests | accuracy FOLDER
"""

import argparse
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from report import header, ratio, row
from scipy import sparse
from sklearn import ensemble
from sklearn.datasets import make_classification
from tasks import public_tasks
from workloads import normal

from adaboost_cpp import AdaBoostClassifier, RandomForestClassifier, RandomForestRegressor

sys.path.append(str(Path(__file__).parents[1] / "tests"))


def seconds(job: Callable[[], Any]) -> float:
    """The best of as many runs as fit a quarter of a second, up to 100."""
    first = timeit.timeit(job, number=1)
    return min([first, *timeit.repeat(job, number=1, repeat=min(99, int(0.25 / first)))])


def explain() -> None:
    from shap_peer import tree_explainer

    header("Model", "Rows", "1 thread", "2 threads")
    gaps = []
    for name, model, classes, rows in [
        ("200 stumps", AdaBoostClassifier(n_estimators=200), 2, 20_000),
        ("200 stumps", AdaBoostClassifier(n_estimators=200), 2, 1),
        ("200 trees of depth 3", AdaBoostClassifier(n_estimators=200, max_depth=3), 2, 2000),
        ("100 trees of depth 6", AdaBoostClassifier(n_estimators=100, max_depth=6), 2, 500),
        ("100 trees of depth 6", AdaBoostClassifier(n_estimators=100, max_depth=6), 2, 1),
        (
            "Gentle, depth 4, 10 classes",
            AdaBoostClassifier(algorithm="gentle", max_depth=4),
            10,
            2000,
        ),
        ("Forest of 20, 10 classes", RandomForestClassifier(20, random_state=0), 10, 32),
        ("Forest of 20, regression", RandomForestRegressor(20, random_state=0), 0, 32),
    ]:
        X, y = normal(20_000, 24, classes=classes)
        model.fit(X[:10_000], y[:10_000])
        gap, *ratios = compare_explanations(model, tree_explainer(model), X[:rows])
        gaps.append(gap)
        row(name, f"{rows:,}", *ratios)
    print(f"\nThe values differ by at most {max(gaps):.0e}.")


def compare_explanations(model: Any, peer: Any, X: np.ndarray) -> tuple[float, str, str]:
    X = X.astype(float)
    theirs = seconds(lambda: peer.shap_values(X, check_additivity=False))
    one, two = (seconds(partial(model.set_params(n_jobs=n).explain, X)) for n in (1, 2))
    gap = np.abs(
        model.explain(X[:5]).values - peer.shap_values(X[:5], check_additivity=False)
    ).max()
    return gap, ratio(theirs, one), ratio(theirs, two)


def hardest() -> None:
    header("Model", "2 classes", "4 classes")
    for parameters in [
        {},
        {"n_estimators": 400},
        {"algorithm": "gentle"},
        {"algorithm": "logit"},
        {"max_depth": 6, "n_estimators": 100},
    ]:
        shares = [
            np.mean([flips_found(parameters, classes, seed) for seed in range(5)])
            for classes in (2, 4)
        ]
        row(parameters, *(f"{share:.0%}" for share in shares))


def flips_found(parameters: dict[str, Any], classes: int, seed: int) -> float:
    X, y = make_classification(
        4000,
        20,
        n_informative=8,
        n_classes=classes,
        n_clusters_per_class=4 // classes,
        class_sep=2,
        flip_y=0,
        random_state=seed,
    )
    rng = np.random.default_rng(seed)
    flipped = rng.choice(len(y), len(y) // 20, replace=False)
    y[flipped] = (y[flipped] + rng.integers(1, classes, len(flipped))) % classes
    found = AdaBoostClassifier(**parameters).fit(X, y).hardest_rows(X, y, count=0.05)
    return float(np.isin(found, flipped).mean())


def forests() -> None:
    header(
        "Task",
        "Rows",
        "Trees",
        "Threads",
        "Fit",
        "First predict",
        "Predict all rows",
        "Predict one row",
    )
    for task, (X, y), trees, n_jobs in [
        ("2 classes", normal(40_000, 24), 20, 1),
        ("2 classes", normal(40_000, 24), 40, 2),
        ("10 classes", normal(40_000, 24, classes=10), 20, 2),
        ("100 classes", normal(10_000, 24, classes=100), 20, 2),
        ("regression", normal(40_000, 24, classes=0), 10, 2),
        ("2 classes, sparse", sparse_task(10_000, 5000), 20, 2),
        ("2 classes", normal(1000, 24), 100, 2),
    ]:
        kind = RandomForestRegressor if task == "regression" else RandomForestClassifier
        ours, theirs = (
            forest_times(own(trees, n_jobs=n_jobs, random_state=0), X, y)
            for own in (kind, getattr(ensemble, kind.__name__))
        )
        row(task, f"{len(y):,}", trees, n_jobs, *map(ratio, theirs, ours, strict=True))


def sparse_task(rows: int, features: int) -> tuple[Any, np.ndarray]:
    """Twenty values per row."""
    rng = np.random.default_rng(0)
    X = sparse.random(rows, features, 20 / features, "csr", np.float32, rng)
    return X, X @ rng.normal(size=features) > 0


def forest_times(model: Any, X: Any, y: np.ndarray) -> np.ndarray:
    fit = seconds(partial(model.fit, X, y))
    first = timeit.timeit(partial(model.predict, X), number=1)
    return np.array([fit, first, *(seconds(partial(model.predict, part)) for part in (X, X[:1]))])


def accuracy(folder: Path) -> None:
    """Both get the same numbers: text becomes one column per category."""
    header("Table", "scikit-learn", "adaboost_cpp", "Difference")
    differences = []
    for name, (X, y, X_test, y_test) in public_tasks(folder).items():
        X, X_test = (pd.get_dummies(pd.DataFrame(part)).to_numpy(float) for part in (X, X_test))
        seeds = range(2 if len(y) > 10_000 else 5 if len(y) > 2000 else 20)
        theirs, ours = (
            100
            * np.mean(
                [
                    kind(n_jobs=-1, random_state=seed).fit(X, y).score(X_test, y_test)
                    for seed in seeds
                ]
            )
            for kind in (ensemble.RandomForestClassifier, RandomForestClassifier)
        )
        differences.append(ours - theirs)
        row(name, f"{theirs:.2f}", f"{ours:.2f}", f"{ours - theirs:+.2f}")
    row("mean", "", "", f"{np.mean(differences):+.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["explain", "hardest", "forests", "accuracy"])
    parser.add_argument("folder", type=Path, nargs="?", help="the public tables, for accuracy")
    arguments = parser.parse_args()
    if arguments.part != "accuracy":
        globals()[arguments.part]()
    elif arguments.folder is None:
        parser.error("accuracy needs the folder of the public tables")
    else:
        accuracy(arguments.folder)
