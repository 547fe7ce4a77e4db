"""Generated tables, and comparisons that the tests share."""

import subprocess
import sys

import numpy as np
import pytest

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor

from oracle import boosting

ALGORITHMS = ["samme", "real", "gentle", "logit", "samme.r"]
SPLITTERS = ["exact", "hist", "grid"]


def smooth(rows=300, features=5, classes=2, seed=0):
    """Normal features and a noisy rule. With no classes, the rule's value is the target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    y = (
        X[:, 0]
        + X[:, 1 % features] * X[:, 2 % features]
        + np.sin(2 * X[:, -1])
        + 0.6 * rng.normal(size=rows)
    )
    return X, np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)) if classes else y


def messy(rows=120, classes=2, seed=0, missing=False):
    """Ties, copied and constant columns, many zeros and zero weights. Columns 2 and 7 are codes."""
    X, y = smooth(rows, 9, classes, seed)
    rng = np.random.default_rng(seed + 1)
    X[:, 1] = np.round(X[:, 1], 1)
    X[:, 2] = np.digitize(X[:, 2], [-2.3, -1, -0.3, 0.2, 0.9]) * 5 % 7
    X[:, 3] = -X[:, 0]
    X[:, 4] = 3
    X[:, 5] = X[:, 8] > 0.3
    X[:, 6] = np.exp(3 * X[:, 8]) * (rng.random(rows) < 0.3)
    X[:, 7] = rng.integers(12, size=rows)
    if missing:
        X[rng.random(X.shape) < [0.2, 0.1, 0.1, 0, 0.3, 0.05, 0, 0, 0.4]] = np.nan
    return X, y, rng.integers(4, size=rows) * rng.uniform(0.5, 1, size=rows)


def estimator_for(algorithm, **parameters):
    if algorithm == "r2":
        return AdaBoostRegressor(**{"sampling": None} | parameters)
    return AdaBoostClassifier(algorithm=algorithm, **parameters)


def assert_same_tree(view, expected):
    tree, nodes = view.tree_, list(expected.walk())
    assert tree.feature.tolist() == [node.split.feature if node.children else -2 for node in nodes]
    assert tree.n_node_samples.tolist() == [len(node.rows) for node in nodes]
    for k, node in enumerate(nodes):
        if not node.children:
            np.testing.assert_allclose(tree.outputs[k], node.value, rtol=1e-9, atol=1e-9)
        elif node.split.categories:
            assert set(tree.categories[k]) == node.split.categories
        else:
            assert tree.threshold[k] == node.split.threshold
            assert tree.missing_go_to_left[k] == node.split.missing_left


def assert_agrees_with_oracle(X, y, weights=None, algorithm="samme", **parameters):
    model = estimator_for(algorithm, **parameters)
    usual = 3 if algorithm == "r2" else 1
    parameters.setdefault("max_depth", None if model.max_leaf_nodes else usual)
    rows, listed = (
        np.asarray(X, dtype=float).tolist(),
        None if weights is None else weights.tolist(),
    )
    classes, rounds = boosting.fit(rows, y.tolist(), listed, algorithm=algorithm, **parameters)
    if not rounds:
        with pytest.raises(ValueError, match="worse than random"):
            model.fit(X, y, sample_weight=weights)
        return None
    if algorithm == "r2":
        rounds = rounds[: boosting.best_prefix(rounds, rows, y.tolist(), listed or [1] * len(y))]
    model.fit(X, y, sample_weight=weights)
    # The oracle drops the rows without weight, and with them any class that has no others.
    model.model_ = model.model_._without_weightless_classes()
    for view, expected in zip(model.estimators_, rounds, strict=True):
        assert_same_tree(view, expected.tree)
    for name in ("error", "alpha", "normalizer"):
        expected = [getattr(found, name) for found in rounds]
        np.testing.assert_allclose(
            model.history_[name], expected, rtol=1e-9, atol=1e-12, err_msg=name
        )
    expected = np.reshape(
        [boosting.raw_score(classes, rounds, row) for row in rows], (len(rows), -1)
    )
    np.testing.assert_allclose(
        model.model_.raw_score(X).reshape(len(rows), -1), expected, rtol=1e-9, atol=1e-9
    )
    return model


def arrays_of(estimator):
    core = estimator.model_._core
    return core.history.arrays() | core.trees.arrays()


def assert_identical(first, second):
    for name, array in arrays_of(first).items():
        np.testing.assert_array_equal(array, arrays_of(second)[name], err_msg=name)


def assert_equivalent(first, second, X):
    """The same splits, and the same numbers but for rounding."""
    for name in ("feature", "threshold", "categories", "missing_left"):
        np.testing.assert_array_equal(arrays_of(first)[name], arrays_of(second)[name], err_msg=name)
    for name, array in first.model_.history.items():
        np.testing.assert_allclose(array, second.model_.history[name], rtol=1e-9, err_msg=name)
    np.testing.assert_allclose(
        first.model_.raw_score(X), second.model_.raw_score(X), rtol=1e-9, atol=1e-9
    )


def run_python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
