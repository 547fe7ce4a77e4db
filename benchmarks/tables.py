"""Raw frames, sparse matrices and growth with size, beside scikit-learn. Needs Linux.

    python benchmarks/tables.py FOLDER [adult] [sparse] [growth]

FOLDER holds adult_train.csv.gz and adult_test.csv.gz: the UCI Adult data (Ronny Kohavi and Barry
Becker) with a header, the label last, and empty cells for missing values.
"""

import argparse
import ctypes
import pathlib
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from timing import best_time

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
    own, peer = best_time(lambda: ours.fit(train, y)), best_time(lambda: theirs.fit(train, y))
    print(f"Adult, from frame to model: {peer / own:.0f}x ({own:.3f} s and {peer:.1f} s)")
    print(f"  test accuracy {ours.score(test, y_test):.2%} and {theirs.score(test, y_test):.2%}")
    for rows in (test, test[:1]):
        own, peer = (best_time(lambda: m.predict(rows)) for m in (ours, theirs))  # noqa: B023
        print(f"  predict {len(rows):,}: {peer / own:.0f}x ({own * 1e3:.2f} ms)")


def sparse_matrix() -> None:
    rng, timed_rounds = np.random.default_rng(0), 10
    X = sparse.random_array((100_000, 50_000), density=1e-3, dtype=np.float32, random_state=rng)
    y = X @ rng.normal(size=X.shape[1]) > 0
    theirs = ensemble.AdaBoostClassifier(n_estimators=timed_rounds, random_state=0)
    by_column = X.tocsc()
    peer = best_time(lambda: theirs.fit(by_column, y)) * ROUNDS / len(theirs)
    print(f"Sparse; scikit-learn {peer:.0f} s, scaled up from {timed_rounds} rounds on CSC")
    for form in (X.tocsr(), by_column):
        size = form.data.nbytes + form.indices.nbytes + form.indptr.nbytes
        own, extra = cost(form, y)
        print(f"  {form.format}: {peer / own:.0f}x ({own:.2f} s), memory {extra / size:.1f}x X's")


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
    print(f"Growth from 50,000 x 20 with 3 classes ({base[0]:.3f} s, {base[1] / 1e6:.1f} MB)")
    for name, size in (("rows", 500_000), ("features", 200), ("classes", 30)):
        time, memory = np.divide(dense(**{name: size}), base)
        print(f"  ten times the {name}: time {time:.1f}x, memory {memory:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("parts", nargs="*", help="adult, sparse or growth; all by default")
    arguments = parser.parse_args()
    parts = {"adult": lambda: adult(arguments.folder), "sparse": sparse_matrix, "growth": growth}
    if strangers := set(arguments.parts) - parts.keys():
        parser.error(f"{strangers.pop()!r} is not one of {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
