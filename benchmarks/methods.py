"""What each method of searching a node buys, and whether the automatic choice finds the quickest.

    python benchmarks/methods.py

Times are over the histogram method's. The costs that choose are in cpp/src/runtime/costs.hpp.
"""

from functools import partial

import workloads
from report import header, row
from timing import best_time

from adaboost_cpp import _core

METHODS = ["histogram", "drawn_features", "small_node", "presorted", "auto"]
FOREST = {"algorithm": "forest", "max_depth": 0, "sampling": "bootstrap", "n_estimators": 4}
CASES = {
    "stumps, 20,000 x 20": (workloads.normal(20_000, 20), {"n_estimators": 100}),
    "full trees, 10,000 x 20": (workloads.normal(10_000, 20), {"max_depth": 0, "n_estimators": 2}),
    "forest, 10,000 x 100": (workloads.normal(10_000, 100), FOREST | {"max_features": 10}),
    "depth 6, 100 classes": (
        workloads.normal(5000, 20, classes=100),
        {"max_depth": 6, "n_estimators": 5},
    ),
    "depth 6, sparse words": (workloads.words(5000, 10_000), {"max_depth": 6, "n_estimators": 10}),
}


def seconds(X, y, method: str, settings: dict) -> float:
    options = _core.Options()
    for name, value in (settings | {"split_method": method}).items():
        setattr(options, name, value)
    if hasattr(X, "indptr"):
        X = ("csr", X.shape, X.data, X.indices, X.indptr)
    return best_time(partial(_core.train, _core.Data(X, labels=y), options, None, None, None), 0.2)


if __name__ == "__main__":
    header("fit", *METHODS[1:])
    for title, (table, settings) in CASES.items():
        usual, *others = (seconds(*table, method, settings) for method in METHODS)
        row(title, *(f"{own / usual:.2f}" for own in others))
