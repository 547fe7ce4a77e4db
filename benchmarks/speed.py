"""The headline figures: whole Python calls beside the peers, in one run.

python benchmarks/speed.py [--data FOLDER] [--seed N] [section ...]
"""

import argparse
import multiprocessing
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import timing
import workloads
from report import header, ratio, row, show
from timing import best_time, time_per_call

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor

ROUNDS = 200


def compare_fits(title: str, X, y, rounds: int = ROUNDS, depth: int = 1, **parameters) -> None:
    exact, hist = (
        best_time(
            partial(
                AdaBoostClassifier(
                    n_estimators=rounds, max_depth=depth, splitter=splitter, **parameters
                ).fit,
                X,
                y,
            ),
        )
        for splitter in ("exact", "hist")
    )
    peer, name = timing.fastest_fit(partial(timing.gradient_boosters, depth=depth), X, y, rounds)
    sklearn = timing.sklearn_fit_time(X, y, rounds, depth, budget=1)
    row(
        title,
        show(exact),
        show(hist),
        f"{show(peer)} {name}",
        ratio(sklearn, exact),
        ratio(peer, exact),
        ratio(peer, hist),
    )


def fit_header(title: str) -> None:
    header(
        title,
        "exact",
        "hist",
        "fastest GBDT",
        "exact vs scikit-learn",
        "exact vs GBDT",
        "hist vs GBDT",
    )


def stumps(arguments) -> None:
    fit_header("200 stumps")
    shapes = [(1000, 20), (10_000, 20), (100_000, 50), (1_000_000, 28)]
    for kind, own in ((workloads.normal, shapes), (workloads.skewed, shapes[1:3])):
        for rows, features in own:
            title = f"{kind.__name__} {rows:,} x {features}"
            compare_fits(title, *kind(rows, features, arguments.seed))
    for name in ("magic", "higgs_train", "adult_train", "satimage") if arguments.data else ():
        X, y = workloads.real(arguments.data, f"{name}.csv.gz")
        compare_fits(f"{name} {len(X):,} x {X.shape[1]}", X, y)


def variants(arguments) -> None:
    fit_header("normal 100,000 x 50")
    X, y = workloads.normal(100_000, 50, arguments.seed)
    compare_fits("1,000 stumps", X, y, rounds=1000)
    compare_fits("depth 4", X, y, depth=4)
    header("200 stumps, normal 100,000 x 50", "exact", "hist")
    for algorithm in ("real", "gentle", "samme.r", "logit"):
        models = [
            AdaBoostClassifier(n_estimators=ROUNDS, algorithm=algorithm, splitter=splitter)
            for splitter in ("exact", "hist")
        ]
        row(algorithm, *(show(best_time(partial(model.fit, X, y))) for model in models))


def deep(arguments) -> None:
    header("50 rounds", "fit", "vs scikit-learn", "predict", "vs scikit-learn")
    cases = {
        "R2, depth 3, 20,000 x 20": (workloads.normal(20_000, 20, arguments.seed, classes=0), 3)
    }
    if arguments.data:
        X, y = workloads.real(arguments.data, "letter.csv.gz")
        cases["letter, depth 16, 16,000 x 16"] = (X[:16_000], y[:16_000]), 16
    for title, ((X, y), depth) in cases.items():
        regression = y.dtype.kind == "f"
        own = (AdaBoostRegressor if regression else AdaBoostClassifier)(max_depth=depth)
        peer = timing.sklearn_adaboost(50, depth, regression)
        fits = [best_time(partial(model.fit, X, y)) for model in (own, peer)]
        predicts = [
            best_time(partial(model.predict, X), 0.3) / len(model) * 50 for model in (own, peer)
        ]
        row(
            title,
            show(fits[0]),
            ratio(fits[1], fits[0]),
            show(predicts[0]),
            ratio(predicts[1], predicts[0]),
        )


def predict(arguments) -> None:
    header("predict, 200 trees, 50 features", "ours", "fastest peer", "ratio")
    X, y = workloads.normal(100_000, 50, arguments.seed)
    train, one = slice(20_000), X[:1].copy()
    for depth in (1, 4):
        own = AdaBoostClassifier(n_estimators=ROUNDS, max_depth=depth).fit(X[train], y[train])
        peers = {
            name: model.fit(X[train], y[train])
            for name, model in timing.gradient_boosters(ROUNDS, depth).items()
        }
        for title, rows, timer in (("100,000 rows", X, best_time), ("one row", one, time_per_call)):
            seconds = timer(partial(own.predict, rows))
            peer, name = timing.fastest(
                {name: partial(model.predict, rows) for name, model in peers.items()}, timer
            )
            row(
                f"depth {depth}, {title}",
                show(seconds),
                f"{show(peer)} {name}",
                ratio(peer, seconds),
            )
        if depth == 1:
            opencv = cv2.ml.Boost_create()
            opencv.setBoostType(cv2.ml.BOOST_DISCRETE)
            opencv.setWeakCount(ROUNDS)
            opencv.setMaxDepth(1)
            opencv.train(X[:2000], cv2.ml.ROW_SAMPLE, y[:2000].astype(np.int32))
            seconds, peer = (
                time_per_call(partial(model.predict, one)) for model in (own.model_, opencv)
            )
            row(
                "depth 1, one row through Model",
                show(seconds),
                f"{show(peer)} OpenCV",
                ratio(peer, seconds),
            )


def _fit_repeatedly(shape, seed, barrier, results) -> None:
    X, y = workloads.normal(*shape, seed)
    barrier.wait()
    start = time.perf_counter()
    for _ in range(1_000_000 // len(X)):
        AdaBoostClassifier(n_estimators=ROUNDS).fit(X, y)
    results.put(time.perf_counter() - start)


def processes(arguments) -> None:
    header("two processes at once", "time over that of one")
    AdaBoostClassifier().fit(*workloads.normal(10_000, 20))
    for method, shape in (("fork", (10_000, 20)), ("fork", (100_000, 50)), ("spawn", (10_000, 20))):
        context, slowest = multiprocessing.get_context(method), []
        for count in (1, 2):
            barrier, results = context.Barrier(count), context.Queue()
            children = [
                context.Process(
                    target=_fit_repeatedly, args=(shape, arguments.seed, barrier, results)
                )
                for _ in range(count)
            ]
            for child in children:
                child.start()
            slowest.append(max(results.get() for _ in children))
            for child in children:
                child.join()
        row(f"{method}, {shape[0]:,} x {shape[1]}", ratio(slowest[1], slowest[0]))


SECTIONS = {section.__name__: section for section in (stumps, variants, deep, predict, processes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--data", type=Path, help="a folder with the real data sets")
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args()
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](arguments)


if __name__ == "__main__":
    main()
