"""Monotonic and interaction constraints, and pruning, on each estimator of built-in trees."""

import pickle

import numpy as np
import pandas as pd
import pytest
from boosters import (
    LOSSES,
    assert_agrees_with_oracle,
    booster,
    classes_for,
    messy_table_for,
    target_for,
)
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone, is_classifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    Model,
    RandomForestClassifier,
    RandomForestRegressor,
    load,
)

from oracle.constraints import ConstrainedGrower, Steps
from support import ALGORITHMS, assert_identical, smooth

ONE_SCORE = [loss for loss in LOSSES if classes_for(loss) < 3]
DEEP = {"n_estimators": 12, "max_depth": 5, "random_state": 0}
MODELS = {
    **{name: AdaBoostClassifier(algorithm=name, **DEEP) for name in ALGORITHMS},
    "entropy": AdaBoostClassifier(criterion="entropy", subsample=0.7, **DEEP),
    "error": AdaBoostClassifier(criterion="error", **DEEP),
    "drawn": AdaBoostClassifier(algorithm="gentle", sampling="gradient", subsample=0.4, **DEEP),
    "r2": AdaBoostRegressor(**DEEP),
    "forest": RandomForestClassifier(5, random_state=0),
    "regression forest": RandomForestRegressor(5, random_state=0),
    **{loss: booster(loss, learning_rate=0.5, **DEEP) for loss in ONE_SCORE},
    "newton": booster(
        "log_loss", criterion="newton", l2_regularization=1, max_leaf_nodes=12, **DEEP
    ),
    "drawn newton": booster(
        "poisson", criterion="newton", sampling="gradient", subsample=0.4, **DEEP
    ),
    "pruned": booster("huber", ccp_alpha=0.002, max_features=2, subsample=0.6, **DEEP),
}
each_model = pytest.mark.parametrize("name", MODELS)
each_splitter = pytest.mark.parametrize("splitter", ["exact", "hist"])
each_family = pytest.mark.parametrize(
    "name", ["real", "r2", "forest", "regression forest", "log_loss", "squared_error"]
)
NAMES = list("abcde")


def table_for(model, rows=1200, classes=2):
    """Gaps, a column of mostly zeros, and a last feature that the target rises and falls with."""
    X, y = smooth(rows, 5, classes if is_classifier(model) else 0)
    X[:, 3] *= X[:, 3] > 0.8
    X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    return X, target_for(getattr(model, "loss", ""), y)


def changes_along(feature, model, X):
    """How the scores of each row change as the feature rises."""
    values = np.concatenate([[-1e9], np.linspace(-3, 3, 41), [1e9]])
    rows = X.repeat(len(values), axis=0)
    rows[:, feature] = np.tile(values, len(X))
    scores = model.predict_proba(rows)[:, 1] if is_classifier(model) else model.predict(rows)
    return np.diff(scores.reshape(len(X), -1))


def features_on_paths(model):
    for view in np.ravel(model.estimators_):
        tree, stack = view.tree_, [(0, frozenset())]
        while stack:
            node, used = stack.pop()
            if tree.feature[node] < 0:
                yield used
                continue
            for side in (tree.children_left, tree.children_right):
                stack.append((side[node], used | {tree.feature[node]}))


@each_model
@each_splitter
def test_predictions_are_monotonic_on_any_row(name, splitter):
    model = clone(MODELS[name]).set_params(splitter=splitter, monotonic_cst=[1, -1, 0, -1, 1])
    X, y = table_for(model)
    model.fit(sparse.csr_array(X) if len(name) % 3 == 0 else X, y)
    rng = np.random.default_rng(2)
    rows = np.where(rng.random((150, 5)) < 0.2, np.nan, rng.normal(size=(150, 5)))
    for feature in (0, 1, 3, 4):
        changes = changes_along(feature, model, rows) * model.monotonic_cst[feature]
        assert changes.min() >= -1e-12
        assert changes.max() > 0 or feature in (1, 3)
    assert changes_along(2, model, rows).min() < 0


@each_model
@each_splitter
def test_paths_stay_within_a_group(name, splitter):
    model = clone(MODELS[name]).set_params(splitter=splitter, interaction_cst=[[0, 1], {1, 2}])
    paths = set(features_on_paths(model.fit(*table_for(model, 400))))
    assert all(any(path <= group for group in ({0, 1}, {1, 2}, {3, 4})) for path in paths)
    assert max(map(len, paths)) == 2


@each_family
@pytest.mark.parametrize(("word", "most"), [("no_interactions", 1), ("pairwise", 2)])
def test_the_words_limit_the_features_on_a_path(name, word, most):
    model = clone(MODELS[name]).set_params(interaction_cst=word)
    assert max(map(len, features_on_paths(model.fit(*table_for(model, 400, 3))))) == most


@pytest.mark.parametrize("loss", ONE_SCORE)
@pytest.mark.parametrize(
    "parameters",
    [
        {"monotonic_cst": [1, -1, 1, 0, 0, 1, -1, 0, 1], "max_depth": 4},
        {"monotonic_cst": [1, 1, 0, -1, 0, 0, 0, 0, -1], "criterion": "newton", "splitter": "hist"}
        | {"l2_regularization": 0.5, "max_bins": 12, "max_leaf_nodes": 7, "max_depth": None},
        {"interaction_cst": [[0, 8], [8, 1, 2]], "min_samples_leaf": 3},
        {"interaction_cst": "pairwise", "max_depth": 4, "criterion": "newton"},
        {"ccp_alpha": 0.01, "max_depth": 4},
        {"min_impurity_decrease": 0.02, "criterion": "newton"},
    ],
)
def test_constrained_and_pruned_trees_are_the_oracles(loss, parameters):
    assert_agrees_with_oracle(loss, *messy_table_for(loss, 70, len(loss)), **parameters)


@pytest.mark.parametrize("criterion", ["squared_error", "newton"])
def test_constrained_thresholds_inside_bins_are_the_oracles(criterion):
    X, y = table_for(MODELS["log_loss"], 1500)
    shared = {"n_estimators": 2, "criterion": criterion, "monotonic_cst": [1, -1, 1, 0, 1]}
    assert_agrees_with_oracle("log_loss", X, y, np.linspace(1, 2, 1500), **shared)


@pytest.mark.parametrize("name", ["forest", "regression forest"])
@each_splitter
def test_a_forests_constrained_tree_is_the_oracles(name, splitter):
    """For two classes, Gini impurity is twice the squared error of the labels."""
    shared = {"splitter": splitter, "max_depth": 4, "min_samples_leaf": 8, "max_bins": 20}
    shared |= {"monotonic_cst": [1, -1, 1, 0, 1], "interaction_cst": [[0, 1, 2], [0, 3, 4]]}
    model = clone(MODELS[name]).set_params(n_estimators=1, bootstrap=False, max_features=None)
    (X, y), weights = table_for(model, 400), np.random.default_rng(0).uniform(1, 2, 400).tolist()
    grower = ConstrainedGrower(X.tolist(), weights, **shared)
    tree = grower.grow(Steps(y.tolist(), weights))
    for leaf in tree.leaves():
        leaf.value = grower.goal.mean(leaf.sums)
    grower.clip_leaves()
    model.set_params(**shared).fit(X, y, weights)
    found = model.predict_proba(X)[:, 1] if is_classifier(model) else model.predict(X)
    np.testing.assert_allclose(found, [tree.leaf_of(row).value for row in X], atol=1e-9)


@each_family
def test_names_positions_and_saved_parameters_mean_the_same(name, tmp_path):
    model = clone(MODELS[name]).set_params(n_estimators=3)
    X, y = table_for(model, 200)
    frame = pd.DataFrame(X, columns=NAMES)
    model.set_params(monotonic_cst=[1, 0, 0, 0, -1], interaction_cst=[[0, 4], [1, 2]]).fit(frame, y)
    for directions, groups in (
        ({"e": -1, 0: 1}, [{"a", "e"}, ("c", 1)]),
        (pd.Series({"e": -1, "a": 1}), np.array([[4, 0], [2, 1]])),
        (np.array([1.0, 0, 0, 0, -1]), (("a", "e"), ("b", "c"))),
    ):
        other = clone(model).set_params(monotonic_cst=directions, interaction_cst=groups)
        other.set_params(n_estimators=2).fit(frame, y).save(tmp_path / "model.json")
        for restored in (load(tmp_path / "model.json"), pickle.loads(pickle.dumps(other))):
            assert_identical(
                restored.set_params(n_estimators=3, warm_start=True).fit(frame, y), model
            )


@each_family
@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"monotonic_cst": [1, 0]}, "monotonic_cst has 2 entries, but X has 5"),
        ({"monotonic_cst": {"age": 1}}, "monotonic_cst has 'age', which is neither"),
        ({"monotonic_cst": {"b": 2}}, "must be -1, 0 or 1 for column 'b', but it is 2"),
        ({"monotonic_cst": {"b": 1, 1: -1}}, "names column 'b' twice"),
        ({"monotonic_cst": {"e": 1}}, "column 'e', whose categories have no order"),
        ({"monotonic_cst": "a"}, "'monotonic_cst' parameter must be"),
        ({"interaction_cst": ["a", "b"]}, "must hold groups of features.* it has 'a'"),
        ({"interaction_cst": [[0, 5]]}, "interaction_cst has 5, which is neither"),
        ({"interaction_cst": "none"}, "'interaction_cst' parameter must be"),
    ],
)
def test_a_constraint_without_meaning_is_refused_by_name(name, parameters, message):
    X, y = table_for(MODELS[name], 40)
    frame = pd.DataFrame(X, columns=NAMES).assign(e=["x", "y"] * 20)
    with pytest.raises(ValueError, match=message):
        clone(MODELS[name]).set_params(**parameters).fit(frame, y)


@pytest.mark.parametrize("name", ["samme", "forest", "log_loss"])
def test_many_classes_have_no_direction(name):
    with pytest.raises(ValueError, match=r"monotonic_cst needs two classes.* 3 classes"):
        clone(MODELS[name]).set_params(monotonic_cst={0: 1}).fit(*smooth(60, classes=3))


@each_family
@pytest.mark.parametrize("added", [{"monotonic_cst": {0: 1}}, {"interaction_cst": "pairwise"}])
def test_a_warm_start_cannot_add_a_constraint(name, added):
    model = clone(MODELS[name]).set_params(n_estimators=2, warm_start=True)
    model.fit(*table_for(model, 200)).set_params(n_estimators=3, **added)
    with pytest.raises(ValueError, match=f"grown without this {next(iter(added))}"):
        model.fit(*table_for(model, 200))


def test_a_learner_that_fits_itself_cannot_be_constrained():
    with pytest.raises(ValueError, match=r"monotonic_cst=.* is for the built-in trees"):
        AdaBoostRegressor(KNeighborsRegressor(), monotonic_cst={0: 1}).fit(*smooth(40, classes=0))


PRUNING = [{"ccp_alpha": 0.004}, {"min_impurity_decrease": 0.004}]


@pytest.mark.parametrize("pruning", PRUNING)
@pytest.mark.parametrize(
    ("classes", "criterion"), [(0, "squared_error"), (2, "gini"), (3, "gini"), (3, "entropy")]
)
def test_a_forests_pruned_tree_is_scikit_learns(classes, criterion, pruning):
    X, y = smooth(500, classes=classes)
    X, weights = X.astype(np.float32), np.random.default_rng(0).uniform(0.5, 2, 500)
    shared = {"criterion": criterion, "min_samples_leaf": 5} | pruning
    kind = RandomForestClassifier if classes else RandomForestRegressor
    ours = kind(1, bootstrap=False, max_features=None, **shared).fit(X, y, weights)
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    theirs = kind(**shared).fit(X, y, weights)
    assert 3 < ours[0].get_n_leaves() == theirs.get_n_leaves() < 70
    method = "predict_proba" if classes else "predict"
    np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-9)


@pytest.mark.parametrize("pruning", PRUNING)
def test_a_pruned_tree_that_is_passed_in_is_built_in(pruning):
    X, y = smooth(500)
    X, weights = X.astype(np.float32), np.random.default_rng(0).uniform(0.5, 2, 500)
    tree = DecisionTreeClassifier(max_depth=4, min_samples_leaf=15, **pruning)
    ours = AdaBoostClassifier(tree, n_estimators=8).fit(X, y, weights)
    theirs = ensemble.AdaBoostClassifier(tree, n_estimators=8).fit(X, y, weights)
    assert isinstance(ours.model_, Model)
    np.testing.assert_allclose(ours.estimator_errors_, theirs.estimator_errors_)
