"""Times the calls in which Python's share is largest: small tables, frames, lists and labels.

Usage: python benchmarks/overhead.py

Each figure is scikit-learn's time over ours, with 10 stumps and with 50.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from report import header, ratio, row
from sklearn import ensemble
from timing import best_time

import adaboost_cpp


def tables() -> Iterator[tuple[str, Any, Any]]:
    for rows, features in ((50, 4), (1000, 20), (100, 4000)):
        rng, shape = np.random.default_rng(0), f"{rows:,} x {features:,}"
        X = rng.normal(size=(rows, features))
        y = (X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=rows) > 0).astype(int)
        labels, names = np.array(["no", "yes"])[y], [f"x{k}" for k in range(features)]
        mixed = pd.DataFrame(X, columns=names).astype({"x0": "Float64", "x1": int, "x3": bool})
        yield f"Array, {shape}", X, y
        yield f"Lists, {shape}", X.tolist(), labels.tolist()
        yield f"pandas, {shape}", mixed, pd.Series(labels)
        yield f"Polars, {shape}", pl.from_pandas(mixed), pl.Series(labels)


def times(library: Any, rounds: int, X: Any, y: Any) -> list[float]:
    model = library.AdaBoostClassifier(n_estimators=rounds)
    jobs = partial(model.fit, X, y), partial(model.predict, X), partial(model.score, X, y)
    # One pause of the garbage collector can outlast the budget, so each job gets two tries.
    return [min(best_time(job, budget=0.05) for _ in range(2)) for job in jobs]


def main() -> None:
    header("X", "`fit`", "`predict`", "`score`")
    for name, X, y in tables():
        few, many = (
            map(
                ratio, times(ensemble, rounds, X, y), times(adaboost_cpp, rounds, X, y), strict=True
            )
            for rounds in (10, 50)
        )
        row(name, *map(" / ".join, zip(few, many, strict=True)))


if __name__ == "__main__":
    main()
