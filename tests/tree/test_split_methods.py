"""Every method of searching a node, forced in turn, gives the same tree."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from adaboost_cpp import _core

from support import messy, smooth

METHODS = ["auto", "drawn_features", "small_node", "presorted"]
ALGORITHMS = ["samme", "gentle", "logit", "r2", "forest", "regression_forest", "gradient_boosting"]


def fit(X, y, weights, **settings):
    options = _core.Options()
    for name, value in ({"n_estimators": 3, "learning_rate": 0.5} | settings).items():
        setattr(options, name, value)
    if sparse.issparse(X):
        X = ("csc", X.shape, X.data, X.indices, X.indptr)
    y = {"targets": y} if y.dtype.kind == "f" else {"labels": y}
    return _core.train(
        _core.Data(X, weights=weights, **y), options, None, None, None
    ).trees.arrays()


def assert_same_trees(X, y, weights, variants, **settings):
    expected = fit(X, y, weights, split_method="histogram", n_jobs=1, **settings)
    assert (expected["feature"] >= 0).any()
    for variant in variants:
        np.testing.assert_equal(fit(X, y, weights, **settings | variant), expected, str(variant))


@settings(max_examples=120)
@given(
    seed=st.integers(0, 1000),
    rows=st.sampled_from([60, 240, 700]),
    classes=st.sampled_from([2, 3, 12]),
    flags=st.tuples(st.booleans(), st.booleans(), st.booleans()),
    options=st.fixed_dictionaries(
        {
            "algorithm": st.sampled_from(ALGORITHMS),
            "criterion": st.sampled_from(["gini", "entropy"]),
            "splitter": st.sampled_from(["exact", "hist"]),
            "max_depth": st.sampled_from([2, 4, 0]),
            "max_features": st.sampled_from([0, 3]),
            "min_samples_leaf": st.sampled_from([1, 5]),
            "categorical_features": st.sampled_from([[], [2]]),
        }
    ),
)
def test_each_method_finds_the_histograms_splits(seed, rows, classes, flags, options):
    missing, weighted, is_sparse = flags
    regression = options["algorithm"] in ("r2", "regression_forest")
    X, y, weights = messy(rows, 0 if regression else classes, seed, missing)
    X = sparse.csc_matrix(X) if is_sparse else X
    variants = [{"split_method": method} for method in METHODS]
    assert_same_trees(X, y, weights if weighted else None, variants, **options)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("rows", [3000, 40_000])
@pytest.mark.parametrize(
    "extra",
    [{}, {"l2_regularization": 2.0}, {"sampling": "gradient", "subsample": 0.4}],
    ids=["plain", "l2", "sampled"],
)
def test_packed_sums_are_exact_however_the_work_is_shared(classes, rows, extra):
    X, y = smooth(rows, 11, classes)
    X[::7, 1] = np.nan
    variants = [{"n_jobs": 2}, {"n_jobs": 16}, *({"split_method": m} for m in METHODS[1:])]
    shape = {"max_depth": 0, "max_leaf_nodes": 40, "min_samples_leaf": 20, "splitter": "hist"}
    newton = {"algorithm": "gradient_boosting", "criterion": "newton"}
    assert_same_trees(X, y, None, variants, **newton, **shape, **extra)


@pytest.mark.parametrize("algorithm", ["gentle", "logit", "r2"])
@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize("features", [3, 70])
def test_ranges_of_rows_add_up_to_one_threads_histogram(algorithm, depth, features):
    X, y = smooth(30_000, features, 0 if algorithm == "r2" else 3)
    options = {"algorithm": algorithm, "max_depth": depth, "min_samples_leaf": 3}
    assert_same_trees(X, y, None, [{"n_jobs": 2}, {"n_jobs": 16}], **options)


def test_subtrees_that_are_requantised_at_the_same_time_do_not_meet():
    X, y = smooth(6000, 3, 0)
    # Targets of such different sizes make most nodes too coarse.
    options = {"algorithm": "r2", "max_depth": 0, "sampling": "bootstrap"}
    assert_same_trees(X, np.exp(12 * y), None, [{"n_jobs": 4}] * 3, **options)


@pytest.mark.parametrize(
    ("algorithm", "classes", "least"),
    [("samme", 3, 1), ("gentle", 2, 50), ("r2", 0, 1), ("gradient_boosting", 2, 50)],
)
def test_sub_bins_hide_no_threshold_of_a_large_table(algorithm, classes, least):
    # A weak signal leaves many bins whose bound beats the best edge.
    rng = np.random.default_rng(classes)
    X = rng.normal(size=(250_000, 3))
    y = X[:, 0] + X[:, 1] * X[:, 2] + 5 * rng.normal(size=len(X))
    y = np.digitize(y, [0, 3][: classes - 1]).astype(np.int32) if classes else y
    X[::9, 1] = np.nan
    variants = [{"split_method": "presorted"}, {"n_jobs": 3}]
    settings = {"max_depth": 0, "max_leaf_nodes": 12, "min_samples_leaf": least, "n_estimators": 2}
    assert_same_trees(X, y, None, variants, algorithm=algorithm, splitter="exact", **settings)
