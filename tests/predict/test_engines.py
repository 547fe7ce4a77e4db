"""Whichever engine the shape of a model and of its input selects, the answer is a plain walk's."""

import sys

import numpy as np
import pytest
from scipy import sparse, special

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from support import smooth

ODD_VALUES = [np.nan, np.inf, -np.inf, -0.0, -3.0, 2.5, 1e10, 5e-324]


def walk(tree, X):
    """Each row's leaf."""
    leaves, pending = np.zeros(len(X), int), [(0, np.arange(len(X)))]
    while pending:
        node, rows = pending.pop()
        if tree.feature[node] < 0:
            leaves[rows] = node
            continue
        values = X[rows, tree.feature[node]]
        if node in tree.categories:
            left = np.isin(values, list(tree.categories[node]))
        else:
            left = values <= tree.threshold[node]
            left[np.isnan(values)] = tree.missing_go_to_left[node]
        pending += [
            (tree.children_left[node], rows[left]),
            (tree.children_right[node], rows[~left]),
        ]
    return leaves


def table(rows, features, density, categories, seed):
    """With `categories`, the first two columns are codes below that number."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)).round(2)
    if categories:
        X[:, :2] = rng.integers(80, size=(rows, 2)) * (categories // 80)
    return X * (rng.random(X.shape) < density), rng.normal(size=rows)


@pytest.mark.parametrize("categories", [0, 80, 60_000])
@pytest.mark.parametrize(
    ("features", "density"), [(5, 1), (8, 0.6), (60, 0.08), (300, 0.02), (600, 1)]
)
@pytest.mark.parametrize("odd", [False, True])
def test_deep_trees_reach_the_leaves_of_a_plain_walk(features, density, categories, odd):
    X, y = table(700, features, density, categories, seed=0)
    X[::7, 3] = np.nan
    forest = RandomForestRegressor(3, max_features=0.3 if features < 600 else 3, random_state=0)
    forest.set_params(categorical_features=[0, 1] if categories else None).fit(X, y)
    trees = [view.tree_ for view in forest.estimators_]

    count = 9001 if features < 100 else 1501
    X, _ = table(count, features, density, categories, seed=1)
    if odd:
        rng = np.random.default_rng(2)
        edges = trees[0].threshold[:20]
        cells = (rng.random(X.shape) < 0.2) & (X != 0)
        X[cells] = rng.choice([*ODD_VALUES, *edges, *np.nextafter(edges, np.inf)], cells.sum())
    expected = sum(tree.value[walk(tree, X)].ravel() for tree in trees) / 3
    for rows in (3, 13, count):
        for layout in (np.asarray, np.asfortranarray, sparse.csr_array):
            for n_jobs in (1, 2):
                found = forest.model_.predict(layout(X[:rows]), n_jobs=n_jobs)
                np.testing.assert_array_equal(found, expected[:rows])


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("depth", [2, 40])
@pytest.mark.parametrize("classes", [0, 2, 5])
def test_each_stage_is_the_shorter_model_and_an_array_of_its_own(classes, depth, layout):
    X, y = table(9000, 40, 0.1, 0, seed=0)
    kind = AdaBoostClassifier if classes else AdaBoostRegressor
    y = np.arange(len(y)) % classes if classes else y
    estimator = kind(n_estimators=36, max_depth=depth, min_samples_leaf=3, learning_rate=0.3)
    model, X = estimator.fit(X[:1200], y[:1200]).model_, layout(X)
    stages = list(model.staged_raw_score(X))
    assert len(stages) == model.n_estimators > 30
    assert all(stage.flags.owndata for stage in stages)
    np.testing.assert_array_equal(stages[-1], model.raw_score(X))
    for rounds in (1, 29, 30):
        shorter = model.truncate(rounds).raw_score(X)
        np.testing.assert_allclose(stages[rounds - 1], shorter, rtol=0, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3, 4, 5, 7, 8, 9, 17, 33])
def test_outputs_follow_from_the_raw_scores_for_any_number_of_classes(classes):
    X, y = smooth(700, classes=classes)
    model = AdaBoostClassifier(n_estimators=12, max_depth=3).fit(X, y)
    scores = model.raw_score(X)
    scores = np.column_stack([np.zeros(len(X)), scores]) if classes == 2 else scores
    np.testing.assert_array_equal(model.predict(X), scores.argmax(axis=1))
    expected = special.softmax(2 * model.history_["temperature"][-1] * scores, axis=1)
    np.testing.assert_allclose(model.predict_proba(X), expected, rtol=2e-14)
    if classes > 2:
        shares = scores / model.history_["alpha"].sum()
        expected = shares - (1 - shares) / (classes - 1)
        np.testing.assert_allclose(model.decision_function(X), expected, rtol=0, atol=1e-14)
        assert set(next(model.staged_decision_function(X)).flat) == {1, -1 / (classes - 1)}


@pytest.mark.parametrize("classes", [3, 6, 19])
def test_the_lowest_of_tied_classes_wins(classes):
    X, y = smooth(600, classes=classes)
    forest = RandomForestClassifier(2, random_state=0).fit(X[:300], y[:300])
    shares = forest.predict_proba(X)
    assert (shares.max(axis=1) == 0.5).sum() > 50
    np.testing.assert_array_equal(forest.predict(X), shares.argmax(axis=1))


@pytest.mark.parametrize("dtype", ["i1", "i2", "f4", ">i8", "U1", "U9", "S3", object])
def test_staged_labels_have_the_type_of_the_classes(dtype):
    X, y = smooth(3000, classes=3)
    model = AdaBoostClassifier(n_estimators=4, max_depth=2).fit(
        X, (y + 3).astype("U1").astype(dtype)
    )
    for rounds, labels in enumerate(model.staged_predict(X), 1):
        assert labels.dtype == model.classes_.dtype
        np.testing.assert_array_equal(labels, model.truncate(rounds).predict(X))
    assert next(model.staged_predict(X[:0])).shape == (0,)


def test_staged_labels_hold_one_reference_per_row():
    X, y = smooth(500)
    model = AdaBoostClassifier(n_estimators=3).fit(X, np.array(["a no", "a yes"], object)[y])
    label = model.classes_[1]
    before = sys.getrefcount(label)
    stages = list(model.staged_predict(X))
    assert sys.getrefcount(label) == before + np.sum(np.array(stages) == "a yes")
    del stages
    assert sys.getrefcount(label) == before
