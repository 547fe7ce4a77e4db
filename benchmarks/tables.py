"""A raw frame beside scikit-learn, peak memory, and growth with size. Needs Linux.

    python benchmarks/tables.py FOLDER [adult] [memory] [growth]

FOLDER holds adult_train.csv.gz and adult_test.csv.gz: the UCI Adult data (Ronny Kohavi and Barry
Becker) with a header, the label last, and empty cells for missing values.
"""

import argparse
import ctypes
import pathlib
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from report import header, ratio, row, show
from scipy import sparse
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from timing import best_time
from workloads import normal

from adaboost_cpp import AdaBoostClassifier

ROUNDS = 200


def extra_bytes(job: Callable[[], Any]) -> int:
    """How far the job raises the resident memory at its peak."""

    def status(name: str) -> int:
        text = pathlib.Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{name}:\s*(\d+)", text)[0])

    # Freed pages would be used again without being counted.
    ctypes.CDLL(None).malloc_trim(0)
    pathlib.Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    job()
    return status("VmHWM") - before


def adult(folder: pathlib.Path) -> None:
    train, test = (pd.read_csv(folder / f"adult_{part}.csv.gz") for part in ("train", "test"))
    y, y_test = train.pop(train.columns[-1]), test.pop(test.columns[-1])
    one_hot = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    text = train.select_dtypes(exclude="number").columns
    theirs = make_pipeline(
        make_column_transformer((one_hot, text), remainder=SimpleImputer()),
        ensemble.AdaBoostClassifier(n_estimators=ROUNDS, random_state=0),
    )
    ours = AdaBoostClassifier(n_estimators=ROUNDS)
    header("Adult, 200 stumps", "ours", "scikit-learn", "ratio")
    for title, method, data in (
        ("fit", "fit", (train, y)),
        ("predict the test rows", "predict", (test,)),
        ("predict one row", "predict", (test[:1],)),
    ):
        own, peer = (best_time(partial(getattr(m, method), *data), 0.3) for m in (ours, theirs))
        row(title, show(own), show(peer), ratio(peer, own))
    print(f"\nTest accuracy: {ours.score(test, y_test):.2%} and {theirs.score(test, y_test):.2%}")


def memory() -> None:
    def measure(title: str, X: Any, y: Any, size: int, **parameters: Any) -> None:
        model = AdaBoostClassifier(n_estimators=ROUNDS, **parameters)
        row(title, f"{extra_bytes(partial(model.fit, X, y)) / size:.2f}x")

    header("Fit", "Peak extra memory, over the size of X")
    X, y = normal(1_000_000, 28)
    for splitter in ("exact", "hist"):
        measure(f"1,000,000 x 28 float32, {splitter}", X, y, X.nbytes, splitter=splitter)
    rng = np.random.default_rng(0)
    X = sparse.random_array((100_000, 50_000), density=1e-3, dtype=np.float32, random_state=rng)
    y = X @ rng.normal(size=X.shape[1]) > 0
    for form in (X.tocsr(), X.tocsc()):
        size = form.data.nbytes + form.indices.nbytes + form.indptr.nbytes
        measure(f"100,000 x 50,000 at 0.1% density, {form.format.upper()}", form, y, size)


def cost(X: Any, y: Any) -> tuple[float, int]:
    model = AdaBoostClassifier(n_estimators=ROUNDS)
    extra = extra_bytes(lambda: model.fit(X, y))
    return best_time(lambda: model.fit(X, y)) * ROUNDS / len(model), extra


def growth() -> None:
    def dense(rows: int = 50_000, features: int = 20, classes: int = 3) -> tuple[float, int]:
        rng = np.random.default_rng(0)
        X = rng.standard_normal((rows, features), dtype=np.float32)
        score = X[:, :5].sum(axis=1) + rng.normal(size=rows)
        return cost(X, np.digitize(score, np.quantile(score, np.arange(1, classes) / classes)))

    base = dense()
    header("200 stumps on 50,000 x 20 with 3 classes", "Time", "Memory")
    for name, size in (("rows", 500_000), ("features", 200), ("classes", 30)):
        row(f"Ten times the {name}", *map(ratio, dense(**{name: size}), base, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("parts", nargs="*", help="adult, memory or growth; all by default")
    arguments = parser.parse_args()
    parts = {"adult": lambda: adult(arguments.folder), "memory": memory, "growth": growth}
    if strangers := set(arguments.parts) - parts.keys():
        parser.error(f"{strangers.pop()!r} is not one of {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
