"""Prints the tables of docs/accuracy.md.

Usage: python benchmarks/accuracy.py DATA_FOLDER TABLE...
"""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn import metrics
from sklearn.datasets import make_hastie_10_2
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import _safe_indexing
from tasks import ALGORITHMS, Task, generated_task, losses_at, public_tasks, split

from adaboost_cpp import AdaBoostClassifier

Tasks = dict[str, Task]
Table = Iterator[Iterable[Any]]

RECIPE = {
    "algorithm": "gentle",
    "splitter": "hist",
    "n_estimators": 100,
    "learning_rate": 0.1,
    "max_depth": None,
    "max_leaf_nodes": 31,
    "min_samples_leaf": 20,
}
NOISE_RECIPE = RECIPE | {"n_estimators": 1000, "early_stopping": True}


def boosted(**parameters: Any) -> AdaBoostClassifier:
    return AdaBoostClassifier(random_state=0, **parameters)


def error(model: Any, task: Task) -> float:
    """Percent of the test rows."""
    return 100 - 100 * model.fit(task.X, task.y).score(task.X_test, task.y_test)


def staged_errors(model: AdaBoostClassifier, task: Task, stages: list[int]) -> list[float]:
    model.set_params(n_estimators=stages[-1]).fit(task.X, task.y)
    shorter = (model.truncate(min(stage, model.n_estimators_)) for stage in stages)
    return [100 - 100 * stage.score(task.X_test, task.y_test) for stage in shorter]


def seconds(model: Any, task: Task) -> float:
    start = time.perf_counter()
    model.fit(task.X, task.y)
    return time.perf_counter() - start


def folds(task: Task) -> list[Task]:
    """Five folds of a table whose test rows are too few to show half a point."""
    if len(task.y_test) >= 4000:
        return [task]
    join = pd.concat if isinstance(task.X, pd.DataFrame) else np.vstack
    X, y = join([task.X, task.X_test]), np.r_[task.y, task.y_test]
    parts = StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    return [Task(_safe_indexing(X, a), y[a], _safe_indexing(X, b), y[b]) for a, b in parts]


def lightgbm(tasks: Tasks) -> Table:
    yield "Table", "Classes", "LightGBM", "gentle", "real"
    models = [LGBMClassifier(verbose=-1, n_jobs=1)]
    models += [boosted(**RECIPE | {"algorithm": name}) for name in ("gentle", "real")]
    gaps = []
    for name, task in tasks.items():
        errors = np.mean([[error(model, fold) for model in models] for fold in folds(task)], axis=0)
        gaps.append(errors[1:] - errors[0])
        yield name, task.y.max() + 1, *errors
    yield "Median gap", "", "", *(f"{gap:+.2f}" for gap in np.median(gaps, axis=0))


def algorithms(tasks: Tasks) -> Table:
    spheres = split(*make_hastie_10_2(12_000, random_state=1), first=2000)
    chosen = [(spheres, 1), (tasks["adult"], 1), (tasks["magic"], 4), (tasks["satimage"], 4)]
    yield "Algorithm", "spheres, stumps", "adult, stumps", "magic, depth 4", "satimage, depth 4"
    for algorithm in ALGORITHMS:
        model = boosted(algorithm=algorithm, n_estimators=400)
        settings = [({"max_depth": d, "learning_rate": 1 if d == 1 else 0.2}, t) for t, d in chosen]
        yield algorithm, *(error(model.set_params(**own), task) for own, task in settings)


def depth(tasks: Tasks) -> Table:
    names = ["adult", "magic", "letter"]
    yield "Depth", *names
    for levels in (1, 2, 4, 8):
        found = (staged_errors(boosted(max_depth=levels), tasks[name], [50, 400]) for name in names)
        yield levels, *(f"{few:.1f} / {many:.1f}" for few, many in found)


def published(tasks: Tasks) -> Table:
    yield "Table", "Algorithm", "Depth", "200 rounds", "400", "600"
    for name, levels in (("letter", 16), ("satimage", 10)):
        for algorithm in ["samme", "samme.r"] + ["real"] * (name == "satimage"):
            model = boosted(algorithm=algorithm, max_depth=levels)
            errors = staged_errors(model, tasks[name], [200, 400, 600])
            yield name, algorithm, levels, *(f"{value:.2f}" for value in errors)


def rare(tasks: Tasks) -> Table:
    yield "Setting", "Recall", "Precision", "ROC AUC", "Mean probability"
    X, y, X_test, y_test = tasks["bank"]
    for setting in ({}, {"class_weight": "balanced"}, {"sampling": "balanced"}):
        model = boosted(n_estimators=200, **setting).fit(X, y)
        labels, chances = model.predict(X_test), model.predict_proba(X_test)[:, 1]
        found = [score(y_test, labels) for score in (metrics.recall_score, metrics.precision_score)]
        found += [metrics.roc_auc_score(y_test, chances), chances.mean()]
        yield setting or "default", *(f"{value:.2f}" for value in found)


def noise(tasks: Tasks) -> Table:
    yield "Setting", "magic", "magic, flipped", "adult", "adult, flipped"
    chosen = []
    for task in (tasks["magic"], tasks["adult"]):
        flipped = np.random.default_rng(0).random(len(task.y)) < 0.2
        chosen += [task, task._replace(y=task.y ^ flipped)]
    for name, setting in {
        "samme, depth 8, 200 rounds": {"max_depth": 8, "n_estimators": 200},
        "gentle, 31 leaves, rate 1, 100 rounds": RECIPE | {"learning_rate": 1},
        "gentle, 31 leaves, rate 0.1, early stopping": NOISE_RECIPE,
    }.items():
        yield name, *(error(boosted(**setting), task) for task in chosen)


def log_losses(model: AdaBoostClassifier, task: Task) -> Iterator[np.ndarray]:
    """By stage: at the default temperature, at the best, and at scikit-learn's."""
    history, classes = model.history_, model.n_classes_
    many_votes = model.algorithm == "samme" and classes > 2
    for rounds in {min(stage, model.n_estimators_) for stage in (50, 100, 300)}:
        scores, y = model.truncate(rounds).raw_score(task.X_test)[:4000], task.y_test[:4000]
        own = history["temperature"][rounds - 1]
        theirs = (classes / 2 / (classes - 1) ** 2 if many_votes else 1) / history["alpha"][
            :rounds
        ].sum()
        losses = losses_at(scores, y, np.r_[theirs, own, own * np.geomspace(1 / 8, 8, 40)])
        yield np.array([losses[1], losses.min(), losses[0]])


def probabilities(tasks: Tasks) -> Table:
    yield (
        "Algorithm",
        "Over the best: median",
        "Worst",
        "Over scikit-learn's: median",
        "On agaricus",
    )
    for algorithm in ALGORITHMS:
        found: dict[str, list[np.ndarray]] = {name: [] for name in tasks}
        for name, task in tasks.items():
            for levels in (1, 4):
                model = boosted(algorithm=algorithm, max_depth=levels, n_estimators=300)
                found[name] += log_losses(model.fit(task.X, task.y), task)
        # Its test rows are all classified correctly, so its best loss is zero and has no ratio.
        separable = max(losses[0] for losses in found.pop("agaricus"))
        default, best, theirs = np.concatenate(list(found.values())).T
        ratios = [np.median(default / best), np.max(default / best), np.median(default / theirs)]
        yield algorithm, *(f"{ratio:.2f}" for ratio in ratios), f"{separable:.3f}"


def stopping_time(_: Tasks) -> Table:
    """The time of rounds 2 to 200 with early stopping, over that without."""
    settings = {"stumps": {}, "hist stumps": {"splitter": "hist"}, "depth 4": {"max_depth": 4}}
    yield "Rows, features, classes", *settings
    for rows, features, classes in [(1000, 20, 2), (10**4, 20, 10), (10**5, 50, 2)]:
        task, ratios = generated_task("softmax", rows, 0, features=features, classes=classes), []
        for setting in settings.values():
            models = [
                boosted(n_estimators=rounds, early_stopping=stops, n_iter_no_change=200, **setting)
                for stops in (False, True)
                for rounds in (1, 200)
            ]
            repeats = 2 if rows * features * setting.get("max_depth", 1) > 10**7 else 5
            times = np.min([[seconds(model, task) for model in models] for _ in range(repeats)], 0)
            ratios.append(f"{(times[3] - times[2]) / (times[1] - times[0]):.2f}")
        yield f"{rows:,}, {features}, {classes}", *ratios


ERRORS = [lightgbm, algorithms, depth, published, rare, noise, probabilities]
TABLES = {table.__name__: table for table in [*ERRORS, stopping_time]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="+", choices=TABLES)
    given = parser.parse_args()
    tasks = public_tasks(given.folder)
    for name in given.tables:
        for index, row in enumerate(TABLES[name](tasks)):
            cells = [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row]
            print("|", " | ".join(cells), "|", flush=True)
            if index == 0:
                print("|" + "---|" * len(cells))
        print()


if __name__ == "__main__":
    main()
