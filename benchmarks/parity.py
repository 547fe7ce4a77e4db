"""The same call here and in scikit-learn: how far apart are the test scores?

    python benchmarks/parity.py FOLDER [rows ...]

Each line is the mean lead in accuracy or R² over repeated splits, for each of the tables.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import adaboost_cpp

TABLES = {
    "Classifier": ["magic.csv.gz", "satimage.csv.gz", "letter.csv.gz", "clf_credit.csv.gz"],
    "Regressor": ["california_housing.csv.gz", "abalone.csv", "reg_diamonds.csv.gz"],
}
TREES = {"Classifier": DecisionTreeClassifier, "Regressor": DecisionTreeRegressor}
# The family, the depth of its trees, whether the rows have weights, and other parameters.
CALLS = [
    ("AdaBoostClassifier", 1, False, {}),
    ("AdaBoostClassifier", 3, True, {"learning_rate": 0.3}),
    ("AdaBoostClassifier", 8, False, {}),
    ("AdaBoostClassifier", None, False, {}),
    ("RandomForestClassifier", None, True, {}),
    ("AdaBoostRegressor", 1, False, {}),
    ("AdaBoostRegressor", 3, False, {}),
    ("AdaBoostRegressor", 3, True, {"loss": "square", "learning_rate": 0.3}),
    ("AdaBoostRegressor", 8, False, {"loss": "exponential"}),
    ("AdaBoostRegressor", None, False, {}),
    ("RandomForestRegressor", None, False, {}),
]


def read(path: Path):
    frame = pd.read_csv(path)
    codes = {c: frame[c].factorize()[0] for c in frame.select_dtypes(exclude="number")}
    table = frame.assign(**codes).fillna(-1).to_numpy(float)
    return table[:, :-1], table[:, -1]


def lead(X, y, rows: int, seed: int, call: tuple) -> float:
    family, depth, weighted, parameters = call
    rng = np.random.default_rng(seed)
    train, test = np.split(rng.permutation(len(y))[: rows + 1000], [min(rows, len(y) - 1000)])
    weights = rng.exponential(size=len(train)) if weighted else None
    shape = {"max_depth": depth}
    if family.startswith("AdaBoost"):
        shape = {"estimator": TREES[family.removeprefix("AdaBoost")](**shape)}
    ours, theirs = (
        getattr(library, family)(n_estimators=20, random_state=seed, **shape, **parameters)
        .fit(X[train], y[train], weights)
        .score(X[test], y[test])
        for library in (adaboost_cpp, ensemble)
    )
    return ours - theirs


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", type=int, default=[100, 1000, 20_000])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = {task: [read(arguments.folder / n) for n in names] for task, names in TABLES.items()}
    leads = []
    for rows in arguments.rows:
        seeds = range(10 if rows < 500 else 3 if rows < 5000 else 1)
        for call in CALLS:
            own = tables["Regressor" if call[0].endswith("Regressor") else "Classifier"]
            line = [np.mean([lead(X, y, rows, seed, call) for seed in seeds]) for X, y in own]
            leads += line
            print(rows, *call, *(f"{value:+.3f}" for value in line), flush=True)
    print(f"{len(leads)} cells: mean {np.mean(leads):+.4f}, worst {min(leads):+.3f}")
