"""Fits the constants in cpp/src/train/temperature.cpp, and judges the rule on data left out.

Usage: python benchmarks/temperature.py DATA_FOLDER [--draws 300] [--seed 0]

Each draw takes a task at some size and fits every algorithm with random settings. Regret is a
model's test log loss over that at its best temperature. Both get two rows' worth of loss added,
because a test set without an error would have a best loss of zero.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from sklearn.utils import _safe_indexing
from tasks import ALGORITHMS, KINDS, Task, bundled_tasks, generated_task, losses_at, public_tasks

from adaboost_cpp import AdaBoostClassifier

STAGES = [1, 2, 4, 10, 25, 50, 100, 200, 300, 1000, 3000]
COARSE, FINE = np.arange(-9, 6.1, 0.5), np.arange(-9, 6.01, 0.05)  # Log temperatures.


def shrink(task: Task, rows: int, rng: np.random.Generator) -> Task:
    kept = rng.permutation(len(task.y))[:rows]
    classes, y = np.unique(task.y[kept], return_inverse=True)
    tested = np.flatnonzero(np.isin(task.y_test, classes))[:1500]
    X, X_test = _safe_indexing(task.X, kept), _safe_indexing(task.X_test, tested)
    return Task(X, y, X_test, np.searchsorted(classes, task.y_test[tested]))


def random_model(algorithm: str, task: Task, rng: np.random.Generator) -> AdaBoostClassifier:
    depth, classes = int(rng.choice([1, 1, 1, 2, 3, 4, 4, 6, 9, 16])), task.y.max() + 1
    columns = classes if classes > 2 and not algorithm.startswith("samme") else 1
    cost = task.X.size * depth**0.8 * columns + 3000 * min(2**depth, len(task.y) / 8) * classes**0.5
    longest = min(1e8 / cost, rng.choice([300, 300, 3000]))
    return AdaBoostClassifier(
        algorithm=algorithm,
        n_estimators=max(stage for stage in STAGES if stage <= max(longest, 25)),
        learning_rate=rng.choice([1, 1, 1, 1, 0.5, 0.1, 0.1, 0.02]),
        max_depth=depth,
        min_samples_leaf=rng.choice([1, 1, 1, 20]) if len(task.y) > 200 else 1,
        subsample=rng.choice([1, 1, 1, 1, 0.5]),
        splitter="hist" if len(task.y) > 1000 else "exact",
        random_state=0,
        n_jobs=1,
    )


def evidence(model: AdaBoostClassifier, task: Task) -> pd.DataFrame:
    """By round: what the rule reads."""
    history, rate, shares = model.history_, model.learning_rate, np.bincount(task.y) / len(task.y)
    trees = model.model_._core.trees.arrays()
    splits, lead = np.diff(trees["tree_start"]) // 2, 1
    if model.algorithm != "samme":
        values = trees["value"].reshape(len(trees["feature"]), -1)
        spread = np.ptp(values, axis=1) if len(shares) > 2 else np.abs(values[:, 0])
        lead = np.maximum.reduceat(spread, trees["tree_start"][:-1])
        borne_out = np.sqrt(np.minimum(np.abs(np.log(history["normalizer"])) / rate, 1))
        lead = np.minimum(lead, 4) + np.maximum(lead - 4, 0) * borne_out
    table, rounds = pd.DataFrame(task.X), np.arange(len(splits))
    distinct, labelled = (len(own.drop_duplicates()) for own in (table, table.assign(_y=task.y)))
    memorable = (1 - (labelled - distinct) / (len(shares) - 1) / (distinct + 1)) ** 2
    memorable /= 1 + (max(len(table) / distinct - 4, 0) / 12) ** 2
    noise = memorable * (splits / (distinct + 30)) ** (2 / 3)
    edge = 1 - history["error"] * len(shares) / (len(shares) - 1)
    return pd.DataFrame(
        {
            "progress": rate * (rounds + 1) / (rate * rounds + 1),
            "memorable": memorable,
            "noise": np.cumsum(history["alpha"] * lead * noise),
            "edges": np.cumsum(history["alpha"] * edge),
            "classes": np.exp(-shares @ np.log(shares)),
            "perfect": (history["error"] == 0) & (rounds == 0),
            "shipped": history["temperature"],
        }
    )


def observe(folder: Path, seeds: range) -> Iterator[dict]:
    tables = public_tasks(folder) | bundled_tasks()
    names = [*tables, *KINDS, *KINDS]
    for seed in seeds:
        rng, name = np.random.default_rng(seed), names[seed % len(names)]
        rows = int(np.exp(rng.uniform(np.log(100), np.log(30_000))))
        task = shrink(
            tables[name] if name in tables else generated_task(name, rows, seed), rows, rng
        )
        for algorithm in ALGORITHMS:
            model = random_model(algorithm, task, rng).fit(task.X, task.y)
            seen = evidence(model, task)
            for index, scores in enumerate(model.staged_raw_score(task.X_test)):
                if index + 1 not in (*STAGES, model.n_estimators_):
                    continue
                losses = losses_at(scores, task.y_test, np.exp(COARSE)) + 2 / len(scores)
                curve = CubicSpline(COARSE, np.log(losses))(FINE)
                labels = {"task": name, "algorithm": algorithm, "curve": curve - curve.min()}
                yield labels | seen.iloc[index].to_dict()


def log_regret(models: pd.DataFrame, temperatures: np.ndarray) -> np.ndarray:
    place = np.interp(np.log(temperatures), FINE[:-1], np.arange(len(FINE) - 1))
    curves, rows, below = np.stack(models.curve), np.arange(len(place)), place.astype(int)
    return curves[rows, below] + (place - below) * (curves[rows, below + 1] - curves[rows, below])


def rule(models: pd.DataFrame, constants: np.ndarray) -> np.ndarray:
    a, b, c = constants
    progress, noise, classes = models[["progress", "noise", "classes"]].to_numpy().T
    a = 1 + models.memorable.to_numpy() * (a - 1)
    return 1 / (a * progress + b * noise / classes**c)


def fit_constants(models: pd.DataFrame, start: np.ndarray) -> np.ndarray:
    def cost(constants: np.ndarray) -> float:
        return np.log1p(log_regret(models, rule(models, constants))).mean()

    options = {"eps": 1e-3, "ftol": 1e-5}
    return minimize(cost, start, bounds=[(0.01, 20)] * 3, options=options).x


def summary(regrets: np.ndarray) -> str:
    return " / ".join(f"{value:.2f}" for value in np.exp(np.quantile(regrets, [0.5, 0.9, 0.99])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    everything = pd.DataFrame(observe(given.folder, range(given.seed, given.seed + given.draws)))
    perfect, ordinary = everything[everything.perfect], everything[~everything.perfect]
    groups = dict(list(ordinary.groupby("algorithm")))
    # "As shipped" includes SAMME.R's cap and the match of rare classes; the rule does not.
    # Trees stand in for foreign learners, with their splits and rows hidden.
    groups["foreign"] = groups["samme"].assign(noise=groups["samme"].edges, memorable=1.0)
    print("Regret: median / 90th / 99th percentile")
    print("| Rule | Models | Fitted a, b, c | Each task left out | As shipped |\n|" + "---|" * 5)
    for name, models in groups.items():
        constants = fit_constants(models, np.array([1, 3, 0.5]))
        left_out = [
            log_regret(own, rule(own, fit_constants(models[models.task != task], constants)))
            for task, own in models.groupby("task")
        ]
        shipped = "" if name == "foreign" else summary(log_regret(models, models.shipped))
        cells = [name, len(models), constants.round(2), summary(np.concatenate(left_out)), shipped]
        print("|", " | ".join(map(str, cells)), "|")
    print(f"| perfect | {len(perfect)} | | | {summary(log_regret(perfect, perfect.shipped))} |")


if __name__ == "__main__":
    main()
