"""Tables with text columns, and a column of very many levels, beside LightGBM's defaults.

    python benchmarks/categories.py FOLDER [accuracy] [speed]

FOLDER holds the tables clf_*.csv.gz that docs/accuracy.md credits, shuffled, with the label last.
"""

import argparse
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from report import header, ratio, row, show
from sklearn.metrics import log_loss, roc_auc_score
from timing import best_time

from adaboost_cpp import AdaBoostClassifier, RandomForestClassifier


def advised(classes: int) -> AdaBoostClassifier:
    return AdaBoostClassifier(
        algorithm="real" if classes > 2 else "gentle",
        splitter="hist",
        n_estimators=100,
        learning_rate=0.1,
        max_leaf_nodes=31,
        min_samples_leaf=20,
    )


def accuracy(folder: Path) -> None:
    """Test log loss over LightGBM's. A forest gives some probabilities of 0, so its is Brier's."""
    header("Table", "31 leaves", "Stumps", "Forest (Brier score)")
    found = []
    for path in sorted(folder.glob("clf_*.csv.gz")):
        X = pd.read_csv(path)
        y = np.unique(X.pop(X.columns[-1]), return_inverse=True)[1]
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        cut, classes = int(0.7 * len(X)), y.max() + 1
        models = [lightgbm.LGBMClassifier(verbose=-1), advised(classes), AdaBoostClassifier()]
        models.append(RandomForestClassifier(random_state=0))
        chances = [model.fit(X[:cut], y[:cut]).predict_proba(X[cut:]) for model in models]
        logs = [log_loss(y[cut:], own, labels=range(classes)) for own in chances]
        squares = [((own - np.eye(classes)[y[cut:]]) ** 2).mean() for own in chances]
        found.append([logs[1] / logs[0], logs[2] / logs[0], squares[3] / squares[0]])
        row(path.name[4:-7], *(f"{value:.3f}" for value in found[-1]))
    row("geometric mean", *(f"{value:.3f}" for value in np.exp(np.log(found).mean(axis=0))))


def speed(_: Path) -> None:
    rng, rows, levels = np.random.default_rng(0), 1_100_000, 100_000
    X = pd.DataFrame(rng.normal(size=(rows, 9))).add_prefix("x")
    shop = rng.integers(levels, size=rows)
    y = X["x0"] + X["x1"] * X["x2"] + rng.normal(size=levels)[shop] + rng.logistic(size=rows) > 0
    X["shop"] = pd.Categorical.from_codes(shop, [f"s{k}" for k in range(levels)])
    train, labels, new = X[:1_000_000], y[:1_000_000], X[1_000_000:]
    header("Model", "Fit", "Speed-up", "Test AUC")
    models = {
        "LightGBM's defaults": lightgbm.LGBMClassifier(verbose=-1),
        "100 trees of 31 leaves, `gentle` on bins": advised(2),
        "50 stumps": AdaBoostClassifier(),
    }
    times = []
    for name, model in models.items():
        times.append(best_time(lambda model=model: model.fit(train, labels)))
        auc = roc_auc_score(y[1_000_000:], model.predict_proba(new)[:, 1])
        row(name, show(times[-1]), ratio(times[0], times[-1]) if times[1:] else "", f"{auc:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["accuracy", "speed"])
    given = parser.parse_args()
    for part in given.parts:
        {"accuracy": accuracy, "speed": speed}[part](given.folder)
