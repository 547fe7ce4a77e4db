"""Each prediction engine, forced, beside the automatic choice: nanoseconds per row and tree.

cpp/src/runtime/costs.hpp says how to refit the constants that make the choice.
"""

import numpy as np
from report import header, row
from scipy import sparse
from timing import best_time

from adaboost_cpp import AdaBoostClassifier, RandomForestClassifier, _core


def dense(features):
    X = np.random.default_rng(0).normal(size=(10_000, features))
    return X, X[:, :10].sum(axis=1) + np.sin(9 * X[:, -1]) > 0


def words(features):
    rng, rows = np.random.default_rng(0), 5000
    columns = (features ** rng.random(rows * 40)).astype(int) - 1
    X = sparse.csr_array((np.ones(len(columns)), (np.arange(rows).repeat(40), columns)))
    return X, X @ rng.normal(size=X.shape[1]) > 0


def cases():
    X, y = dense(20)
    yield "500 stumps", AdaBoostClassifier(n_estimators=500).fit(X, y), X
    for leaves in (8, 31, 128):
        yield f"{leaves} leaves", AdaBoostClassifier(max_leaf_nodes=leaves).fit(X, y), X
    forest = RandomForestClassifier(30, random_state=0)
    for rows in (len(X), 16, 4):
        yield f"forest, {rows:,} rows", forest.fit(X, y), X[:rows]
    X, y = words(20_000)
    forest.fit(X, y)
    for rows in (X.shape[0], 100):
        yield f"forest, {rows:,} sparse rows", forest, X[:rows]


def nanoseconds(model, X, engine):
    rows = model._matrix(X)
    try:
        predictor = _core.Predictor(model._core, engine)
        seconds = best_time(lambda: predictor.predict(rows, _core.RAW_SCORE, 1), budget=0.1)
    except ValueError:
        return "cannot"
    return f"{seconds * 1e9 / X.shape[0] / model.n_estimators:.3g}"


if __name__ == "__main__":
    header("Model", *_core.ENGINES)
    for name, estimator, X in cases():
        row(name, *(nanoseconds(estimator.model_, X, engine) for engine in _core.ENGINES))
