"""A rare class's mean probability on test rows, over its rate in training.

Usage: python benchmarks/rare_classes.py DATA_FOLDER

One class of each table is thinned in the training rows. The test rows are weighted to match.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing
from tasks import ALGORITHMS, Task, public_tasks

from adaboost_cpp import AdaBoostClassifier

# The table, the class, and its rate.
THINNED = [("adult", 0, 0.03), ("bank", 1, 0.04), ("magic", 0, 0.08), ("satimage", 2, 0.02)]
# Depth, learning rate and rounds.
SETTINGS = [(1, 1, 400), (1, 0.1, 100), (4, 0.1, 60), (3, 1, 60), (8, 1, 30)]


def ratios(task: Task, label: int, rate: float) -> Iterator[dict]:
    rng, own = np.random.default_rng(1), task.y == label
    chance = rate / (1 - rate) * (~own).sum() / own.sum()
    kept = rng.permutation(np.flatnonzero(~own | (rng.random(len(own)) < chance)))[:8000]
    X, y = _safe_indexing(task.X, kept), task.y[kept]
    weights = (np.bincount(y) / len(y) / np.bincount(task.y_test))[task.y_test]
    for algorithm, (depth, step, rounds) in product(ALGORITHMS, SETTINGS):
        model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, learning_rate=step)
        model.set_params(n_estimators=rounds, splitter="hist").fit(X, y)
        for stage in {min(k, model.n_estimators_) for k in (6, 25, rounds)}:
            mean = weights @ model.truncate(stage).predict_proba(task.X_test)[:, label]
            yield {
                "algorithm": algorithm,
                "trees": (depth, step),
                "ratio": mean / np.mean(y == label),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    tasks = public_tasks(parser.parse_args().folder)
    found = pd.DataFrame(row for name, *rare in THINNED for row in ratios(tasks[name], *rare))
    print("| Depth, rate |", " | ".join(ALGORITHMS), "|\n|" + "---|" * 6)
    for (depth, step), own in found.groupby("trees", sort=False):
        groups = own.groupby("algorithm", sort=False).ratio
        cells = (f"{each.min():.2f} to {each.max():.2f}" for _, each in groups)
        print(f"| {depth}, {step} |", " | ".join(cells), "|")
    print(f"Within 20%: {(abs(found.ratio - 1) < 0.2).mean():.0%}")


if __name__ == "__main__":
    main()
