"""Saves a model of each kind that is not here yet, with its answers for `rows.json`.

The files stand for what users have saved, so none is ever changed or made again. After a change to
the format, add a kind under a new name, and run this from the tests folder: python -m models.add
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor
from adaboost_cpp._forest import RandomForestClassifier, RandomForestRegressor

FOLDER = Path(__file__).parent
SMALL = {"n_estimators": 4, "max_depth": 3, "random_state": 0, "categorical_features": ["floor"]}
# Each name's estimator, and its labels.
KINDS = {
    "v1-samme-2": (AdaBoostClassifier(**SMALL | {"max_depth": 1, "n_estimators": 12}), [-1, 1]),
    "v1-samme-3": (AdaBoostClassifier(**SMALL), ["007", "né", "猫"]),
    "v1-real-2": (AdaBoostClassifier(algorithm="real", **SMALL), [False, True]),
    "v1-gentle-3": (AdaBoostClassifier(algorithm="gentle", **SMALL), [1.0, 2.0, 4.0]),
    "v1-logit-3": (AdaBoostClassifier(algorithm="logit", early_stopping=True, **SMALL), [0, 1, 2]),
    "v1-samme.r-3": (AdaBoostClassifier(algorithm="samme.r", **SMALL), ["a", "b", "c"]),
    "v1-r2": (AdaBoostRegressor(**SMALL), None),
    "v1-forest-2": (RandomForestClassifier(**SMALL), ["no", "yes"]),
    "v1-forest-3": (RandomForestClassifier(**SMALL), [3, 5, 8]),
    "v1-regression_forest": (RandomForestRegressor(**SMALL), None),
}


def as_frame(columns):
    frame = pd.DataFrame(columns).astype({"size": float, "floor": float})
    return frame.assign(
        built=pd.to_datetime(frame["built"], unit="us"),
        wait=pd.to_timedelta(frame["wait"], unit="us"),
    )


def generate(rows, seed):
    rng = np.random.default_rng(seed)
    size, city, floor, built, wait = rng.integers(5, size=(5, rows))
    columns = {
        "size": np.where(size == 4, None, size / 3).tolist(),
        "città": np.array(["Oslo", "Zürich", "Lima", "東京", None])[city].tolist(),
        "floor": floor.tolist(),
        "built": (1_600_000_000_000_000 + built * 86_400_000_000).tolist(),
        "wait": (wait * 60_000_000).tolist(),
    }
    score = 2.0 * (size == 4) + 1.5 * (city % 2 + floor % 2) + (built + wait) / 2
    return columns, score + rng.normal(size=rows) / 4


def main():
    if not (FOLDER / "rows.json").exists():
        rows = generate(24, seed=1)[0]
        rows["città"][0], rows["floor"][1] = "unseen", 9
        (FOLDER / "rows.json").write_text(json.dumps(rows) + "\n")
    rows = as_frame(json.loads((FOLDER / "rows.json").read_text()))
    columns, score = generate(400, seed=0)
    for name, (estimator, labels) in KINDS.items():
        if (FOLDER / f"{name}.json").exists():
            continue
        y = score if labels is None else np.array(labels)[pd.qcut(score, len(labels), labels=False)]
        estimator.fit(as_frame(columns), y).save(FOLDER / f"{name}.json")
        methods = ["predict"] + (["raw_score", "predict_proba"] if labels else [])
        answers = {method: getattr(estimator, method)(rows).tolist() for method in methods}
        (FOLDER / f"{name}.answers.json").write_text(json.dumps(answers) + "\n")
        if name.endswith("-samme-3"):
            (FOLDER / f"{name}.pickle").write_bytes(pickle.dumps(estimator.model_, protocol=4))


if __name__ == "__main__":
    main()
