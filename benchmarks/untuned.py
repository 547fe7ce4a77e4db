"""Test loss and time of AutoBoost, beside the defaults of LightGBM, CatBoost and InterpretML's EBM.

    python benchmarks/untuned.py FOLDER [--models auto lightgbm ...] [--tables letter ...]

FOLDER holds the tables that docs/accuracy.md lists. The loss is the log loss, or the root mean
squared error. Ratios are to the first model. `--cache` keeps the peers' results between runs.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error
from tasks import Task

# By name: the files, whether the target is a number, and how many of the first rows train. Without
# that number, a second file is the test set, or else a shuffled 70% trains.
TABLES: dict[str, tuple[list[str], bool, float | None]] = {
    "adult": (["adult_train.csv.gz", "adult_test.csv.gz"], False, None),
    "bank": (["bank.csv.gz"], False, None),
    "higgs": (["higgs_train.csv.gz"], False, None),
    "ionosphere": (["ionosphere.csv"], False, None),
    "letter": (["letter.csv.gz"], False, 16000),
    "magic": (["magic.csv.gz"], False, None),
    "pima": (["pima_missing.csv"], False, None),
    "satimage": (["satimage.csv.gz"], False, 4435),
    **{
        name: ([f"clf_{name}.csv.gz"], False, 0.7)
        for name in ("bird_strikes", "credit", "hpc", "lending", "police_stops")
    },
    "abalone": (["abalone.csv"], True, 3133),
    "california": (["california_housing.csv.gz"], True, None),
    "red_wine": (["winequality-red.csv"], True, None),
    "white_wine": (["winequality-white.csv"], True, None),
    **{
        name: ([f"reg_{name}.csv.gz"], True, 0.7)
        for name in ("ames", "diamonds", "doctor_visits", "flights", "insteval")
    },
}
OURS = {"auto": "auto", "stumps": 1}


def read_task(folder: Path, name: str) -> Task:
    files, regression, first = TABLES[name]
    separator = ";" if name == "bank" or "wine" in name else ","
    parts = [pd.read_csv(folder / file, sep=separator) for file in files]
    frame = pd.concat(parts, ignore_index=True)
    if first is None and len(parts) == 1:
        frame, first = frame.sample(frac=1, random_state=0), 0.7
    count = len(parts[0]) if first is None else int(first * len(frame) if first < 1 else first)
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number").columns, "category"))
    y = y.astype(float) if regression else np.unique(y, return_inverse=True)[1]
    return Task(X[:count], y[:count], X[count:], y[count:])


def make_model(name: str, regression: bool, threads: int) -> Any:
    kind = "Regressor" if regression else "Classifier"
    if name in OURS:
        import adaboost_cpp

        estimator = getattr(adaboost_cpp, f"AutoBoost{kind}")
        return estimator(max_depth=OURS[name], n_jobs=threads, random_state=0)
    if name == "lightgbm":
        import lightgbm

        return getattr(lightgbm, f"LGBM{kind}")(n_jobs=threads, verbose=-1)
    if name == "catboost":
        import catboost

        estimator = getattr(catboost, f"CatBoost{kind}")
        return estimator(thread_count=threads, verbose=0, allow_writing_files=False)
    from interpret import glassbox

    return getattr(glassbox, f"ExplainableBoosting{kind}")(interactions=0, n_jobs=threads)


def measure(name: str, task: Task, threads: int) -> dict[str, float]:
    X, y, X_test, y_test = task
    regression, arguments = y.dtype.kind == "f", {}
    if name == "catboost":
        text = list(X.select_dtypes("category").columns)
        X, X_test = (
            part.assign(**{column: part[column].cat.codes for column in text})
            for part in (X, X_test)
        )
        arguments = {"cat_features": text}
    model = make_model(name, regression, threads)
    start, cpu = time.perf_counter(), time.process_time()
    model.fit(X, y, **arguments)
    result = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu}
    if regression:
        return result | {"loss": root_mean_squared_error(y_test, model.predict(X_test))}
    probabilities = model.predict_proba(X_test)
    return result | {
        "loss": log_loss(y_test, probabilities, labels=model.classes_),
        "accuracy": float(np.mean(probabilities.argmax(axis=1) == y_test)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    models = [*OURS, "lightgbm", "catboost", "ebm"]
    parser.add_argument("--models", nargs="+", choices=models, default=["lightgbm", "auto"])
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    cache = arguments.cache
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    results = {}
    for table in arguments.tables:
        task = read_task(arguments.folder, table)
        for model in arguments.models:
            key = f"{table} {model} {arguments.threads}"
            results[table, model] = known.get(key) or measure(model, task, arguments.threads)
            if cache and model not in OURS:
                known[key] = results[table, model]
                cache.write_text(json.dumps(known))
    frame = pd.DataFrame(results).T.rename_axis(["table", "model"])
    print(frame.unstack().to_string(float_format="{:.5g}".format))
    ratios = frame.div(frame.xs(arguments.models[0], level="model"), level="table")
    tasks = ["regression" if TABLES[table][1] else "classification" for table, _ in ratios.index]
    print(np.exp(np.log(ratios).groupby([tasks, "model"]).mean()).round(3).to_string())


if __name__ == "__main__":
    main()
