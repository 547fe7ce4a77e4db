"""The trees in `estimators_`, their shapes, and the engines that predict with them."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    export_graphviz,
    export_text,
    plot_tree,
)

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, Model

from support import (
    ALGORITHMS,
    SPLITTERS,
    assert_agrees_with_oracle,
    assert_identical,
    estimator_for,
    messy,
    smooth,
)


def assert_same_as_scikit_learns(ours, theirs, X):
    for name in ("children_left", "children_right", "feature", "n_node_samples", "n_classes"):
        assert_array_equal(getattr(ours.tree_, name), getattr(theirs.tree_, name), err_msg=name)
    for name in ("threshold", "value", "impurity", "weighted_n_node_samples"):
        assert_allclose(getattr(ours.tree_, name), getattr(theirs.tree_, name), atol=1e-9)
    for name in ("node_count", "max_depth", "n_leaves", "n_outputs", "max_n_classes"):
        assert getattr(ours.tree_, name) == getattr(theirs.tree_, name)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-9)
    assert_array_equal(ours.tree_.compute_node_depths(), theirs.tree_.compute_node_depths())
    assert_allclose(
        *(each.tree_.compute_feature_importances(normalize=False) for each in (ours, theirs))
    )
    assert_array_equal(ours.apply(X), theirs.apply(X))
    assert (ours.decision_path(X) != theirs.decision_path(X)).nnz == 0
    assert export_text(ours) == export_text(theirs)
    assert export_graphviz(ours) == export_graphviz(theirs)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_voting_trees_look_like_scikit_learns(criterion, classes):
    X, y = smooth(400, classes=classes)
    X = X.astype(np.float32)
    tree = DecisionTreeClassifier(max_depth=3, min_samples_leaf=25, criterion=criterion)
    weights = np.random.default_rng(0).uniform(1, 2, size=len(y))
    ours = AdaBoostClassifier(tree, n_estimators=3).fit(X, y, weights)
    theirs = ensemble.AdaBoostClassifier(tree, n_estimators=3, random_state=0).fit(X, y, weights)
    for view, real in zip(ours, theirs, strict=True):
        assert_same_as_scikit_learns(view, real, X)
        assert_allclose(view.predict_proba(X), real.predict_proba(X), atol=1e-9)


def test_a_regression_tree_looks_like_scikit_learns():
    X, y = smooth(classes=0)
    X = X.astype(np.float32)
    tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=10)
    view = AdaBoostRegressor(tree, sampling=None).fit(X, 100 * y + 7)[0]
    assert_same_as_scikit_learns(view, tree.fit(X, 100 * y + 7, np.full(len(y), 1 / len(y))), X)


@pytest.mark.parametrize("algorithm", ["samme", "gentle", "r2"])
def test_scikit_learn_draws_a_view(algorithm):
    figure = pytest.importorskip("matplotlib.figure").Figure()
    pytest.importorskip("matplotlib.backends.backend_agg").FigureCanvasAgg(figure)
    view = estimator_for(algorithm, max_depth=2, n_estimators=1).fit(*smooth(classes=3))[0]
    boxes = [box.get_text() for box in plot_tree(view, ax=figure.subplots(), filled=True)]
    assert sum("samples" in text for text in boxes) == view.tree_.node_count


def test_the_views_act_as_a_list_and_cannot_change_the_model():
    X, y = smooth()
    model = AdaBoostClassifier(n_estimators=6).fit(X, y)
    thresholds = [view.tree_.threshold[0] for view in model]
    assert [view.tree_.threshold[0] for view in model.estimators_[::-2]] == thresholds[::-2]
    assert model[np.int64(-1)].tree_.threshold[0] == thresholds[5]
    assert len(model) == len(model.estimators_) == 6
    assert model.estimators_.index(model[4]) == 4
    with pytest.raises(IndexError):
        model[6]
    with pytest.raises(TypeError, match="view"):
        model[0].fit(X, y)
    with pytest.raises(ValueError, match="read-only"):
        model[0].tree_.threshold[0] = 0
    with pytest.raises(AttributeError):
        model.estimators_ = model.estimators_[:2]
    assert type(clone(model[0])) is DecisionTreeClassifier
    assert_array_equal(pickle.loads(pickle.dumps(model[1])).predict(X), model[1].predict(X))


def test_a_view_does_no_work_until_it_is_read():
    model = AdaBoostClassifier(max_depth=4).fit(*smooth())
    assert "tree_" not in vars(model[3])
    assert "_trees" not in vars(model.model_)


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_max_features_draws_anew_at_each_node(splitter):
    X, y = smooth(features=9)
    fit = lambda **more: AdaBoostClassifier(splitter=splitter, max_depth=3, **more).fit(X, y)  # noqa: E731
    one = fit(max_features=1, random_state=0)
    assert len({view.tree_.feature[0] for view in one} - {-2}) >= 8
    assert len(set(one[0].tree_.feature) - {-2}) > 1
    assert one.estimator_errors_[1] != fit(max_features=1, random_state=1).estimator_errors_[1]
    for three in ("sqrt", "log2", 0.34):
        assert_identical(
            fit(max_features=three, random_state=0), fit(max_features=3, random_state=0)
        )
    assert_identical(fit(max_features=1.0), fit())


@pytest.mark.parametrize("algorithm", ["samme", "r2"])
def test_a_tree_thousands_of_levels_deep(algorithm):
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    model = pickle.loads(pickle.dumps(estimator_for(algorithm, max_depth=None).fit(X, y)))
    assert model[0].get_depth() == 2999
    assert model[0].tree_.value.shape[0] == 5999
    assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize(
    ("algorithm", "classes", "splitter", "rows"),
    [
        *(("samme", 2, splitter, 300) for splitter in SPLITTERS),
        *((name, 3, "exact", 300) for name in ALGORITHMS),
        ("samme", 2, "exact", 3000),
        ("r2", 0, "exact", 3000),
    ],
)
@pytest.mark.parametrize(("share", "depth"), [(0.03, 7), (0.45, 1)])
def test_a_leafs_least_share_of_the_weight(algorithm, classes, splitter, rows, share, depth):
    X, y, weights = messy(rows, classes, missing=True)
    model = assert_agrees_with_oracle(
        X[:, :3], y, weights, algorithm, n_estimators=3, max_depth=depth, splitter=splitter,
        min_weight_fraction_leaf=share, categorical_features=[2],
    )  # fmt: skip
    assert min(view.tree_.weighted_n_node_samples.min() for view in model) >= share - 1e-12


def leaves_by_walking(tree, X):
    leaves = np.zeros(len(X), dtype=int)
    for node in np.flatnonzero(tree.children_left >= 0):
        here = np.flatnonzero(leaves == node)
        values = X[here, tree.feature[node]].astype(np.float64)
        if node in tree.categories:
            left = np.isin(values, tree.categories[node])
        else:
            left = np.where(
                np.isnan(values), tree.missing_go_to_left[node], values <= tree.threshold[node]
            )
        leaves[here] = np.where(left, tree.children_left[node], tree.children_right[node])
    return leaves


def scores_by_walking(model, X):
    alphas, classes = model.history_["alpha"], getattr(model, "n_classes_", 0)
    outputs = np.array([view.tree_.outputs[leaves_by_walking(view.tree_, X)] for view in model])
    if not classes:
        return np.quantile(outputs[..., 0], 0.5, axis=0, weights=alphas, method="inverted_cdf")
    if model.algorithm == "samme":
        outputs = 2 * outputs - 1 if classes == 2 else outputs == np.arange(classes)
    return np.tensordot(alphas, outputs, 1).squeeze()


def probes(model, X, dtype):
    """Rows whose values lie on the thresholds and just beside them, or are odd in another way."""
    rng = np.random.default_rng(0)
    rows = X[rng.integers(len(X), size=700)].astype(dtype)
    features, thresholds = (model.model_._trees[name] for name in ("feature", "threshold"))
    for k in range(X.shape[1]):
        near = np.append(thresholds[features == k], [np.nan, np.inf, -np.inf, -1, 0.5, 1e9])
        near = near.astype(dtype)
        near = np.concatenate([near, np.nextafter(near, -9), np.nextafter(near, 9)])
        rows[::2, k] = rng.choice(near, size=350)
    return rows


def assert_engines_agree(model, X):
    for dtype in (np.float32, np.float64):
        rows = probes(model, X, dtype)
        score = model.model_.raw_score
        expected = score(rows)
        assert_allclose(expected, scores_by_walking(model, rows), rtol=0, atol=1e-11)
        forms = [np.asfortranarray(rows), sparse.csr_array(rows), sparse.csc_array(rows)]
        for form in [*forms, rows.astype(np.float64)]:
            assert_array_equal(score(form), expected)
            for count in (1, 5, 13):
                assert_array_equal(score(form[:count]), expected[:count])
        assert_array_equal(np.concatenate([score(row[None]) for row in rows]), expected)
        assert_array_equal(list(model.model_.staged_raw_score(rows))[-1], expected)
        assert_array_equal(model[-1].apply(rows), leaves_by_walking(model[-1].tree_, rows))


@pytest.mark.parametrize("depth", [1, 4, 14])
@pytest.mark.parametrize(
    ("algorithm", "classes"),
    [*((name, 2) for name in ALGORITHMS[:2]), *((name, 3) for name in ALGORITHMS[::2]), ("r2", 0)],
)
def test_every_engine_gives_the_sum_over_the_trees(algorithm, classes, depth):
    X, y, _ = messy(1500, classes, missing=True)
    model = estimator_for(
        algorithm, max_depth=depth, n_estimators=40 // depth + 1, categorical_features=[2, 7]
    ).fit(X, y)
    assert depth < 14 or model[0].tree_.node_count > 255
    assert_engines_agree(model, X)


@pytest.mark.parametrize(("depth", "rounds"), [(1, 500), (4, 60)])
def test_more_thresholds_on_a_feature_than_a_byte_counts(depth, rounds):
    X, y = smooth(3000, 1)
    sampled = {"subsample": 0.05, "random_state": 0, "learning_rate": 0.1}
    model = estimator_for("samme", max_depth=depth, n_estimators=rounds, **sampled).fit(X, y)
    assert len(np.unique(model.model_._trees["threshold"])) > 260
    assert_engines_agree(model, X)


@pytest.mark.parametrize("least", [150, 0.4])
def test_a_tree_with_min_samples_split_runs_natively(least):
    X, y = smooth(600)
    tree = DecisionTreeClassifier(max_depth=3, min_samples_split=least)
    model = AdaBoostClassifier(tree, n_estimators=5).fit(X, y)
    expected = ensemble.AdaBoostClassifier(tree, n_estimators=5).fit(X, y)
    assert isinstance(model.model_, Model)
    np.testing.assert_allclose(model.estimator_errors_, expected.estimator_errors_, rtol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_late_tree_without_error_leaves_the_earlier_ones_their_votes(algorithm):
    X, y = smooth(100, 4, 3)
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=7, n_estimators=30).fit(X, y)
    assert (model.stop_reason_, len(model) > 2) == ("perfect_learner", True)
    assert model.history_["alpha"][-1] < model.history_["alpha"][:-1].sum()


@pytest.mark.parametrize("algorithm", ["samme", "real", "gentle", "samme.r"])
def test_a_late_tree_without_error_has_the_oracles_weight(algorithm):
    model = assert_agrees_with_oracle(*smooth(100, 4, 3), None, algorithm, max_depth=7)
    assert model.stop_reason_ == "perfect_learner"


@pytest.mark.parametrize("algorithm", ["real", "gentle", "logit", "samme.r"])
def test_real_valued_trees_count_by_what_they_gain(algorithm):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(2, size=2000), rng.normal(size=2000)])
    y = rng.random(2000) < 0.2 + 0.6 * X[:, 0]
    model = AdaBoostClassifier(algorithm=algorithm, n_estimators=30).fit(X, y)
    assert model.feature_importances_[1] < 0.2
