"""Each kind of model through each interface: the peer's time over ours.

    python benchmarks/interfaces.py [TEXT]

With TEXT, only the lines whose title has it. The peer is LightGBM with its defaults and the same
constraints or sampling, or scikit-learn for AdaBoostRegressor. LightGBM cannot read text from a
file, so its files hold the categories' codes.
"""

import pickle
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import processes
from gradient_boosting import LIKE_LIGHTGBM
from lightgbm import LGBMClassifier, LGBMModel, LGBMRegressor
from report import header, ratio, row
from timing import best_time, sklearn_adaboost, time_per_call
from workloads import normal

import adaboost_cpp as ada

SHAPES = [(3000, 12), (120_000, 17)]


class Case(NamedTuple):
    title: str
    ours: Any
    peer: Any
    options: dict[str, Any]
    flags: list[str]
    text: bool = False


def cases(features: int) -> Iterator[Case]:
    boosted, gradient = (
        partial(ada.GradientBoostingClassifier, **LIKE_LIGHTGBM),
        "--gradient-boosting",
    )
    light, usual = partial(LGBMClassifier, verbose=-1), LIKE_LIGHTGBM
    yield Case("Gradient boosting, classes", boosted(), light(), usual, [gradient])
    regressors = ada.GradientBoostingRegressor(**usual), LGBMRegressor(verbose=-1)
    yield Case("Gradient boosting, numbers", *regressors, usual, [gradient])
    yield Case("Text of many levels", boosted(), light(), usual, [gradient], text=True)
    rising, groups = [1, 0, 0, 0, 1] + [0] * (features - 5), [[0, 1, 2], list(range(3, features))]
    yield Case(
        "Both constraints",
        boosted(monotonic_cst=rising, interaction_cst=groups),
        light(monotone_constraints=rising, interaction_constraints=groups),
        usual | {"monotonic_cst": "x0=1,x4=1", "interaction_cst": "x0,x1,x2"},
        [gradient],
    )
    sampled = boosted(sampling="gradient"), light(data_sample_strategy="goss")
    yield Case('`sampling="gradient"`', *sampled, usual | {"sampling": "gradient"}, [gradient])
    resampled = ada.AdaBoostRegressor(n_estimators=10), sklearn_adaboost(10, 3, regression=True)
    yield Case("AdaBoostRegressor, 10 rounds", *resampled, {"n_estimators": 10}, [])
    yield Case("AutoBoost", ada.AutoBoostClassifier(random_state=0), light(), {}, ["--auto"])


def table(case: Case, rows: int, features: int) -> tuple[pd.DataFrame, np.ndarray]:
    """With text, the first feature is cut into a level for every 30 rows, in no order."""
    X, y = normal(rows, features, seed=3, classes=2 if hasattr(case.ours, "predict_proba") else 0)
    frame = pd.DataFrame(X).add_prefix("x")
    if case.text:
        names = [f"shop{k}" for k in np.random.default_rng(0).permutation(rows // 30)]
        frame["x0"] = pd.qcut(frame["x0"], len(names), labels=names).astype(str).astype("category")
    return frame, y


def in_process(case: Case, frame: pd.DataFrame, y: np.ndarray) -> Iterator[str]:
    X = frame if case.text else np.ascontiguousarray(frame)
    models, timer = (case.peer, case.ours), partial(best_time, budget=0.1)
    yield ratio(*(timer(partial(model.fit, X, y)) for model in models))
    yield ratio(*(timer(partial(model.predict, X)) for model in models))
    bare = getattr(case.peer, "booster_", case.peer), case.ours.model_
    yield ratio(*(timer(partial(model.predict, X)) for model in bare))
    yield ratio(*(time_per_call(partial(model.predict, X[:1])) for model in bare))


def command_line(case: Case, frame: pd.DataFrame, y: np.ndarray, folder: Path) -> Iterator[str]:
    def files(name: str, X: pd.DataFrame) -> tuple[Path, Path, Path]:
        labelled = processes.write_csv(folder / f"{name}.csv", {"y": y, **X})
        return folder / name, labelled, processes.write_csv(folder / f"{name}_new.csv", {**X})

    model, labelled, new = files("ours", frame)
    ours = (
        processes.our_train(model, labelled, case.options, *case.flags),
        processes.our_predict(model, new),
    )
    model, labelled, new = files(
        "peer", frame.assign(x0=frame["x0"].cat.codes) if case.text else frame
    )
    if isinstance(case.peer, LGBMModel):
        parameters = case.peer.booster_.params
        theirs = (
            processes.lightgbm_train(model, labelled, parameters),
            processes.lightgbm_predict(model, new),
        )
    else:
        model.write_bytes(pickle.dumps(case.peer))
        theirs = processes.sklearn_train(model, labelled), processes.sklearn_predict(model, new)
    for commands in zip(theirs, ours, strict=True):
        yield ratio(*(processes.seconds(command, budget=0.7) for command in commands))


def main(wanted: str = "") -> None:
    header(
        "Times as fast",
        "`fit`",
        "`predict`",
        "`Model`",
        "`Model`, one row",
        "Command: `train`",
        "Command: `predict`",
    )
    with tempfile.TemporaryDirectory() as folder:
        for rows, features in SHAPES:
            for case in cases(features):
                if wanted in (title := f"{case.title}, {rows:,} x {features}"):
                    X, y = table(case, rows, features)
                    row(title, *in_process(case, X, y), *command_line(case, X, y, Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
