"""Unusual inputs and the less used methods, beside scikit-learn's AdaBoost and gradient boosting.

python benchmarks/sweep.py [--seed N] [--match TEXT] [--skip TEXT] [section ...]
"""

import argparse
import subprocess
import sys
import warnings
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import timing
import workloads
from report import header, ratio, row, show
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from timing import best_time

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor


@dataclass
class Case:
    X: Any
    y: Any
    rounds: int = 200
    depth: int = 1
    parameters: dict = field(default_factory=dict)
    weights: Any = None
    plain: Any = None
    """X and y as numbers without gaps, where a peer needs that. Making them is not timed."""


def cases(seed: int) -> dict:
    normal = partial(workloads.normal, seed=seed)
    rng = np.random.default_rng(seed)

    def few_values():
        X, y = normal(50_000, 30)
        return Case(np.round(X), y)

    def text_labels():
        X, y = normal(50_000, 30)
        return Case(
            pd.DataFrame(X).add_prefix("x"), pd.Series(y).map({0: "no", 1: "yes"}), plain=(X, y)
        )

    def categories():
        X, y = workloads.coded(50_000, 10, seed)
        frame = pd.DataFrame(X).add_prefix("x")
        text = {name: "c" + frame[name].astype(str) for name in frame.columns[:5]}
        return Case(frame.assign(**text), y, plain=(X, y))

    def missing():
        X, y = normal(50_000, 30)
        X[rng.random(X.shape) < 0.2] = np.nan
        return Case(X, y, plain=(np.nan_to_num(X), y))

    return {
        "200 x 20": lambda: Case(*normal(200, 20)),
        "400 x 4,000": lambda: Case(*normal(400, 4000), rounds=50),
        "100 classes, 20,000 x 20": lambda: Case(*normal(20_000, 20, classes=100), rounds=50),
        "1% positives, 50,000 x 30": lambda: Case(*normal(50_000, 30, positives=0.01)),
        "few distinct values, 50,000 x 30": few_values,
        "frame with text labels, 50,000 x 30": text_labels,
        "text categories, 50,000 x 10": categories,
        "20% missing, 50,000 x 30": missing,
        "sparse 0.4%, 50,000 x 5,000": lambda: Case(*workloads.scattered(50_000, 5000, seed)),
        "sparse, 20 classes, 50,000 x 5,000": lambda: Case(
            *workloads.scattered(50_000, 5000, seed, 20), rounds=20
        ),
        "sample weights, 50,000 x 30": lambda: Case(
            *normal(50_000, 30), weights=rng.exponential(size=50_000)
        ),
        "entropy, 50,000 x 30": lambda: Case(
            *normal(50_000, 30), parameters={"criterion": "entropy"}
        ),
        "subsample 0.5, 50,000 x 30": lambda: Case(
            *normal(50_000, 30), parameters={"subsample": 0.5}
        ),
        "5,000 rounds, 10,000 x 20": lambda: Case(*normal(10_000, 20), rounds=5000),
        "depth 10, 20 classes, 20,000 x 20": lambda: Case(
            *normal(20_000, 20, classes=20), rounds=10, depth=10
        ),
        "10,000,000 x 8": lambda: Case(*normal(10_000_000, 8), rounds=50),
    }


def boosters(X, depth: int, rounds: int) -> dict:
    models = timing.gradient_boosters(rounds, depth)
    if sparse.issparse(X):
        del models["HistGB"]
    return models


def fits(arguments) -> None:
    header("fit", "rounds", "exact", "vs scikit-learn", "fastest GBDT", "vs GBDT")
    for title, make in cases(arguments.seed).items():
        if arguments.match not in title or (arguments.skip and arguments.skip in title):
            continue
        case = make()
        own = AdaBoostClassifier(n_estimators=case.rounds, max_depth=case.depth, **case.parameters)
        seconds = best_time(partial(own.fit, case.X, case.y, case.weights), budget=0.5)
        X, y = case.plain or (case.X, case.y)
        sklearn = timing.sklearn_fit_time(X, y, len(own), case.depth, budget=0.5)
        peer, name = timing.fastest_fit(partial(boosters, X, case.depth), X, y, len(own))
        row(
            title,
            len(own),
            show(seconds),
            ratio(sklearn, seconds),
            f"{show(peer)} {name}",
            ratio(peer, seconds),
        )


def call(model, method: str, X, y) -> None:
    result = getattr(model, method)(*((X, y) if method.endswith("score") else (X,)))
    if method.startswith("staged"):
        deque(result, maxlen=0)


def method_cases(seed: int) -> dict:
    normal = partial(workloads.normal, 20_000, 20, seed)

    def object_labels():
        X, y = normal()
        return Case(X, np.array(["no", "yes"], dtype=object)[y], 50)

    def frame():
        X, y = normal()
        return Case(pd.DataFrame(X).add_prefix("x"), y, 50)

    return {
        "stumps": lambda: Case(*normal(), 50),
        "stumps, object labels": object_labels,
        "stumps, frame": frame,
        "stumps, 20 classes": lambda: Case(*normal(20), 50),
        "stumps, sparse": lambda: Case(*workloads.scattered(20_000, 5000, seed), 50),
        "depth 4": lambda: Case(*normal(), 50, 4),
        "depth 12": lambda: Case(*normal(), 50, 12),
        "depth 20, word counts": lambda: Case(*workloads.words(10_000, 50_000, seed, 4), 20, 20),
        "regression, depth 3": lambda: Case(*normal(0), 50, 3),
    }


METHODS = [
    prefix + name
    for prefix in ("", "staged_")
    for name in ("predict", "predict_proba", "decision_function", "score")
]


def methods(arguments) -> None:
    # scikit-learn's staged methods say this of their own conversion of a frame.
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    header("vs scikit-learn", *METHODS)
    for title, make in method_cases(arguments.seed).items():
        case = make()
        regression = case.y.dtype.kind == "f"
        own = (AdaBoostRegressor if regression else AdaBoostClassifier)(
            n_estimators=case.rounds, max_depth=case.depth
        )
        peer = timing.sklearn_adaboost(case.rounds, case.depth, regression)
        for model in (own, peer):
            model.fit(case.X[:3000], case.y[:3000])

        def per_round(model, method, case=case):
            return best_time(partial(call, model, method, case.X, case.y), budget=0.1) / len(model)

        cells = (
            ratio(per_round(peer, method), per_round(own, method)) if hasattr(peer, method) else ""
            for method in METHODS
        )
        row(title, *cells)


def chores(arguments) -> None:
    header("task", "ours", "scikit-learn", "ratio")

    def compare(title, own, peer):
        seconds, theirs = best_time(own), best_time(peer)
        row(title, show(seconds), show(theirs), ratio(theirs, seconds))

    X, y = workloads.normal(2000, 10, arguments.seed)
    own, peer = AdaBoostClassifier(), timing.sklearn_adaboost(50, 1)
    grid = {"n_estimators": [50, 100], "learning_rate": [0.3, 1.0]}
    compare(
        "grid search, 4 x 3 fits on 2,000 x 10",
        *(partial(GridSearchCV(model, grid, cv=3).fit, X, y) for model in (own, peer)),
    )

    def start(statement):
        return partial(subprocess.run, [sys.executable, "-c", statement], check=True)

    theirs = start("from sklearn.ensemble import AdaBoostClassifier")
    compare("import the estimator", start("from adaboost_cpp import AdaBoostClassifier"), theirs)
    compare("import Model", start("from adaboost_cpp import Model"), theirs)


SECTIONS = {section.__name__: section for section in (fits, methods, chores)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--match", default="", help="only the fits whose title has this text")
    parser.add_argument("--skip", help="none of the fits whose title has this text")
    parser.add_argument("--seed", type=int, default=11)
    arguments = parser.parse_args()
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](arguments)


if __name__ == "__main__":
    main()
