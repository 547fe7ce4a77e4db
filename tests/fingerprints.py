"""Hashes of models and predictions, on tables large enough to be shared among threads.

As a script, it prints the instruction set and then the hashes.
"""

import hashlib

import numpy as np
from scipy import sparse

from adaboost_cpp import instruction_set

from support import ALGORITHMS, arrays_of, estimator_for, messy, smooth

CASES = [
    *((name, classes, {"max_depth": classes - 1}) for name in ALGORITHMS for classes in (2, 3)),
    ("samme", 2, {"n_estimators": 40}),
    ("samme", 2, {"splitter": "hist", "criterion": "entropy", "max_depth": 4}),
    ("samme", 4, {"splitter": "grid", "criterion": "error"}),
    ("samme", 3, {"max_depth": 10, "max_features": 8, "min_samples_leaf": 2, "n_estimators": 2}),
    ("samme", 2, {"sampling": "balanced", "early_stopping": True}),
    ("gentle", 2, {"subsample": 0.5, "max_depth": None, "max_leaf_nodes": 12}),
    ("r2", 0, {"loss": "exponential"}),
    ("r2", 0, {"sampling": "bootstrap", "splitter": "hist"}),
]


def fingerprints(n_jobs):
    rows = 20_000
    X = np.column_stack([messy(rows, missing=True)[0], smooth(rows, 9, seed=5)[0]])
    forms = [X, X.astype(np.float32), sparse.csr_array(X * (np.abs(X) > 1))]
    lines = []
    for k, (algorithm, classes, options) in enumerate(CASES):
        _, y, weights = messy(rows, classes)
        shared = {"n_estimators": 4, "categorical_features": [2, 7], "random_state": 0}
        model = estimator_for(algorithm, **shared | options, n_jobs=n_jobs)
        model.fit(forms[k % 3], y, weights if k % 2 else None)
        predicted = (model.predict_proba if classes else model.predict)(forms[k % 3])
        content = b"".join(array.tobytes() for array in [*arrays_of(model).values(), predicted])
        lines.append(f"{algorithm} {classes} {options} {hashlib.sha256(content).hexdigest()}")
    return lines


if __name__ == "__main__":
    print(instruction_set(), *fingerprints(n_jobs=2), sep="\n")
