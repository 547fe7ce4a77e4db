"""Saves a model of each kind that is not here yet, with its answers for `rows.json`.

The files stand for what users have saved, so none is ever changed or made again. After a change to
the format, add a kind under a new name, and run this from tests/: python -m saved_models.add
"""

import datetime
import decimal
import json
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    _cli,
)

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
    "v1-given-tree": (
        AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=2), n_estimators=4, class_weight={1: 2}, random_state=0
        ),
        [0, 1],
    ),
    "v1-pickled-logit": (
        AdaBoostClassifier(algorithm="logit", early_stopping=True, **SMALL),
        [0, 1],
    ),
    "v1-pickled-r2": (AdaBoostRegressor(**SMALL), None),
    "v1-pickled-forest": (RandomForestClassifier(**SMALL), ["a", "b", "c"]),
    "v1-pickled-regression_forest": (RandomForestRegressor(**SMALL), None),
    "v2-samme-2": (AdaBoostClassifier(**SMALL | {"n_estimators": 25}), [-1, 1]),
    "v2-gradient-3": (GradientBoostingClassifier(**SMALL), ["a", "b", "c"]),
    "v2-pickled-poisson": (GradientBoostingRegressor(loss="poisson", **SMALL), None),
}
# The kinds whose whole estimator is kept as a pickle too.
PICKLED = [name for name in KINDS if "pickled" in name]
# Each has a line in v1-labels.jsonl: the file of a bare `Model` without feature names.
LABELS = [
    np.array([0, 2**64 - 1], dtype=np.uint64),
    np.longdouble([-1, 1]),
    np.array([1, 10**30 + 1], dtype=object),
    np.array(["a", "b"], dtype=np.dtypes.StringDType()),
    np.array([b"a", b"\xff"]),
    np.array([b"a", b"a\0"], dtype=object),
    np.array(["1999-12", "2020-01"], dtype="M8[M]"),
    np.array([1, 2**62], dtype="m8[ns]"),
    np.array([datetime.date(2020, 2, k) for k in (1, 29)]),
    np.array([datetime.datetime(2020, 1, k, tzinfo=datetime.UTC) for k in (1, 2)]),
    np.array([datetime.time(9), datetime.time(17, 30)]),
    np.array([datetime.timedelta(days=-1, microseconds=1), datetime.timedelta(0)]),
    np.array([decimal.Decimal("1.10"), decimal.Decimal(2)]),
]
# The command line's training file and options. Only what "source" holds reads the file rightly.
COMMANDS = {
    "v1-command-csv": (
        "id,y,x\n1,a,1\n2,a,2\n3,b,3\n4,b,-9\n",
        "--target y --ignore id --missing=-9",
    ),
    "v1-command-libsvm": ("-1 2:1\n-1 2:1\n1 1:1\n1 1:1\n", ""),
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


def with_ranks_and_many_floors(frame):
    towns = pd.Categorical(frame["città"], ["Lima", "Oslo", "東京", "Zürich"], ordered=True)
    return frame.assign(città=towns, floor=frame["floor"] + 10 * (frame.index % 6))


def add_estimators():
    if not (FOLDER / "rows.json").exists():
        rows = generate(24, seed=1)[0]
        rows["città"][0], rows["floor"][1] = "unseen", 9
        (FOLDER / "rows.json").write_text(json.dumps(rows) + "\n")
    rows = as_frame(json.loads((FOLDER / "rows.json").read_text()))
    columns, score = generate(400, seed=0)
    for name, (estimator, labels) in KINDS.items():
        y = score if labels is None else np.array(labels)[pd.qcut(score, len(labels), labels=False)]
        if name.startswith("v1"):
            estimator.fit(as_frame(columns), y)
        else:
            estimator.fit(with_ranks_and_many_floors(as_frame(columns)), y if labels else y + 1)
        methods = ["predict"] + (["raw_score", "predict_proba"] if labels else [])
        answers = {method: getattr(estimator, method)(rows).tolist() for method in methods}
        keep(f"{name}.json", saved(estimator))
        keep(f"{name}.answers.json", f"{json.dumps(answers)}\n".encode())
        if name in PICKLED:
            keep(f"{name}.pickle", pickle.dumps(estimator, protocol=4))
        if name == "v1-samme-3":
            keep(f"{name}.pickle", pickle.dumps(estimator.model_, protocol=4))


def saved(model):
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        return Path(folder, "model").read_bytes()


def trained_by_command(content, options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "data").write_text(content)
        _cli.main(["train", f"{folder}/data", "-q", "-o", f"{folder}/model", *options.split()])
        return Path(folder, "model").read_bytes()


def keep(name, content):
    if not (FOLDER / name).exists():
        (FOLDER / name).write_bytes(content)


def main():
    add_estimators()
    models = [AdaBoostClassifier().fit([[0], [1]], labels).model_ for labels in LABELS]
    keep("v1-labels.jsonl", b"".join(map(saved, models)))
    for name, command in COMMANDS.items():
        keep(f"{name}.json", trained_by_command(*command))


if __name__ == "__main__":
    main()
