"""Deep trees on bins, beside the quickest gradient-boosting library in the same run.

    python benchmarks/deep.py [--seed N] [--data FOLDER] [section ...]

Each fit has 100 trees at rate 0.1. Gradient boosting has at least 20 rows a leaf, as LightGBM.
"""

import argparse
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

import lightgbm
import pandas as pd
import workloads
import xgboost
from report import header, ratio, row, show
from sklearn import ensemble, metrics
from tables import extra_bytes
from timing import best_time, fastest_fit

from adaboost_cpp import AdaBoostClassifier, GradientBoostingClassifier, GradientBoostingRegressor

ROUNDS = 100
SHAPES = {"31 leaves": (None, 31), "depth 6": (6, None), "depth 10": (10, None)}
TASKS = {"gentle": 2, "log loss": 2, "squared error": 0}


def ours(task: str, shape: str, **parameters: Any) -> Any:
    depth, leaves = SHAPES[shape]
    make = {
        "gentle": partial(AdaBoostClassifier, algorithm="gentle"),
        "log loss": partial(GradientBoostingClassifier, criterion="newton"),
        "squared error": partial(GradientBoostingRegressor, criterion="newton"),
    }[task]
    usual = {"n_estimators": ROUNDS, "learning_rate": 0.1, "splitter": "hist", "random_state": 0}
    least = 1 if task == "gentle" else 20
    return make(
        max_depth=depth, max_leaf_nodes=leaves, min_samples_leaf=least, **usual | parameters
    )


def peers(regression: bool, shape: str, rounds: int) -> dict[str, Any]:
    depth, leaves = SHAPES[shape]
    light = partial(
        lightgbm.LGBMRegressor if regression else lightgbm.LGBMClassifier,
        n_estimators=rounds,
        max_depth=depth or -1,
        num_leaves=leaves or 2**depth,
        verbose=-1,
    )
    return {
        "LightGBM": light(),
        "LightGBM, quantized": light(use_quantized_grad=True),
        "XGBoost": (xgboost.XGBRegressor if regression else xgboost.XGBClassifier)(
            n_estimators=rounds,
            learning_rate=0.1,
            max_depth=depth or 0,
            max_leaves=leaves or 0,
            grow_policy="lossguide" if leaves else "depthwise",
        ),
        "HistGB": (
            ensemble.HistGradientBoostingRegressor
            if regression
            else ensemble.HistGradientBoostingClassifier
        )(max_iter=rounds, max_depth=depth, max_leaf_nodes=leaves, early_stopping=False),
    }


def table(rows: int, features: int, seed: int, classes: int):
    """Training rows, and 50,000 more for testing."""
    X, y = workloads.normal(rows + 50_000, features, seed, classes)
    return (X[:rows], y[:rows]), (X[rows:], y[rows:])


@cache
def quickest_peer(rows: int, features: int, seed: int, classes: int, shape: str):
    train, _ = table(rows, features, seed, classes)
    return fastest_fit(partial(peers, classes == 0, shape), *train, ROUNDS)


def compare(rows: int, features: int, shape: str, seed: int) -> None:
    cells = []
    for classes in (2, 0):
        peer, name = quickest_peer(rows, features, seed, classes, shape)
        cells.append(f"{show(peer)} {name}")
        train, _ = table(rows, features, seed, classes)
        for task in (task for task, own in TASKS.items() if own == classes):
            cells.append(ratio(peer, best_time(partial(ours(task, shape).fit, *train), 0.5)))
    row(f"{rows:,} x {features}", shape, *cells)


def sizes(seed: int) -> None:
    header("table", "trees", "peer", "gentle", "log loss", "peer", "squared error")
    compare(1000, 20, "31 leaves", seed)
    for rows, features in ((5000, 20), (50_000, 30), (500_000, 28)):
        for shape in ("31 leaves", "depth 6"):
            compare(rows, features, shape, seed)
    compare(20_000, 500, "31 leaves", seed)
    compare(200_000, 28, "depth 10", seed)
    compare(5_000_000, 28, "31 leaves", seed)


def loss_of(model: Any, X, y) -> float:
    if hasattr(model, "predict_proba"):
        return metrics.log_loss(y, model.predict_proba(X))
    return metrics.root_mean_squared_error(y, model.predict(X))


def sampling(seed: int) -> None:
    header("table", "task", "sampling='gradient' vs peer", "its test loss over all rows'")
    for rows, features in ((50_000, 30), (500_000, 28), (100_000, 200)):
        for task, classes in TASKS.items():
            peer, _ = quickest_peer(rows, features, seed, classes, "31 leaves")
            train, test = table(rows, features, seed, classes)
            model = ours(task, "31 leaves", sampling="gradient")
            own = best_time(partial(model.fit, *train))
            whole = ours(task, "31 leaves").fit(*train)
            change = loss_of(model, *test) / loss_of(whole, *test)
            row(f"{rows:,} x {features}", task, ratio(peer, own), f"{change:.3f}")


def classes(seed: int) -> None:
    header("table", "classes", "peer", "log loss")
    for rows, features, count in ((50_000, 30, 7), (15_000, 16, 26)):
        peer, name = quickest_peer(rows, features, seed, count, "31 leaves")
        train, _ = table(rows, features, seed, count)
        own = best_time(partial(ours("log loss", "31 leaves").fit, *train))
        row(f"{rows:,} x {features}", count, f"{show(peer)} {name}", ratio(peer, own))


def exact(seed: int) -> None:
    header("500,000 x 28, 31 leaves", "bins", "exact over bins", "subsample=0.5 over all rows")
    for task, count in TASKS.items():
        X, y = workloads.normal(500_000, 28, seed, count)
        binned, by_value, half = (
            best_time(partial(ours(task, "31 leaves", **parameters).fit, X, y))
            for parameters in ({}, {"splitter": "exact"}, {"subsample": 0.5})
        )
        row(task, show(binned), ratio(by_value, binned), f"{half / binned:.2f}")


def growth(seed: int) -> None:
    header("log loss, 31 leaves, 28 features", "time", "extra memory over X's")
    for rows in (200_000, 2_000_000):
        X, y = workloads.normal(rows, 28, seed)
        start = time.perf_counter()
        extra = extra_bytes(partial(ours("log loss", "31 leaves").fit, X, y))
        row(f"{rows:,} rows", show(time.perf_counter() - start), f"{extra / X.nbytes:.2f}")


def frames(folder: Path) -> None:
    header("from the raw frame", "LightGBM", "gradient boosting")
    for path in sorted([*folder.glob("clf_*.csv.gz"), *folder.glob("reg_*.csv.gz")]):
        X = pd.read_csv(path)
        y, regression = X.pop(X.columns[-1]), path.name.startswith("reg")
        # LightGBM needs the text as categories, and that is part of its time.
        text = dict.fromkeys(X.select_dtypes(exclude="number"), "category")
        peer = min(
            best_time(lambda model=model, X=X, y=y, text=text: model.fit(X.astype(text), y), 0.3)
            for name, model in peers(regression, "31 leaves", ROUNDS).items()
            if name.startswith("LightGBM")
        )
        model = ours("squared error" if regression else "log loss", "31 leaves")
        own = best_time(partial(model.fit, X, y), 0.3)
        row(path.name.partition(".")[0], show(peer), ratio(peer, own))


if __name__ == "__main__":
    SECTIONS = {job.__name__: job for job in (sizes, sampling, classes, exact, growth)}
    parser = argparse.ArgumentParser()
    parser.add_argument("sections", nargs="*", default=list(SECTIONS))
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--data", type=Path, help="the tables clf_*.csv.gz and reg_*.csv.gz")
    arguments = parser.parse_args()
    for section in arguments.sections:
        SECTIONS[section](arguments.seed)
    if arguments.data:
        frames(arguments.data)
