import _thread
import pickle
import threading
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from shap_peer import leaf_scores, tree_explainer
from sklearn.linear_model import LogisticRegression

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    Model,
    RandomForestClassifier,
    RandomForestRegressor,
    _core,
    load,
)
from adaboost_cpp._input.schema import Schema

from oracle import shapley, trees
from support import ALGORITHMS, messy, smooth


@pytest.fixture(scope="module")
def shap():
    # Its own use of its dependencies is not ours to check.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import shap
    return shap


def oracle_tree(estimator, k, node=0):
    tree = estimator.estimators_[k].tree_
    if tree.children_left[node] < 0:
        return trees.Node([], [], 0, value=leaf_scores(estimator, k)[node].tolist())
    split = trees.Split(
        tree.feature[node],
        tree.threshold[node],
        tree.missing_go_to_left[node] == 1,
        frozenset(tree.categories.get(node, ())),
    )
    children = (tree.children_left[node], tree.children_right[node])
    return trees.Node([], [], 0, split, [oracle_tree(estimator, k, child) for child in children])


def assert_shapley_values(estimator, X, weights, rows):
    found = estimator.explain(X)
    forest = [oracle_tree(estimator, k) for k in range(len(estimator.estimators_))]
    background = list(zip(X.tolist(), weights.tolist(), strict=True))
    for row in rows:
        base, values = shapley.explain(forest, X[row].tolist(), background)
        np.testing.assert_allclose(np.ravel(found.base_values[row]), base, atol=1e-11)
        np.testing.assert_allclose(found.values[row].reshape(len(values), -1), values, atol=1e-11)
    assert_adds_up(found, estimator.model_.raw_score(X))


def assert_adds_up(found, scores):
    np.testing.assert_allclose(found.base_values + found.values.sum(axis=1), scores, 1e-12, 1e-11)


def small_messy(classes, seed):
    X, y, weights = messy(50, classes, seed, missing=True)
    return X[:, [0, 1, 2, 5, 8]], y, weights


@settings(max_examples=40)
@given(
    st.sampled_from(ALGORITHMS),
    st.sampled_from([2, 3]),
    st.sampled_from([1, 2, 4, 8]),
    st.sampled_from([None, [1, 2]]),
    st.sampled_from([{}, {"subsample": 0.7}, {"sampling": "bootstrap"}]),
    st.booleans(),
    st.integers(0, 999),
)
def test_boosted_values_are_shapley_values(
    algorithm, classes, depth, categorical, drawn, weighted, seed
):
    X, y, weights = small_messy(classes, seed)
    X[:, 1] = np.abs(X[:, 1] * 3).round() if categorical else X[:, 1]
    weights = weights if weighted else np.ones(len(y))
    model = AdaBoostClassifier(
        algorithm=algorithm,
        n_estimators=4,
        max_depth=depth,
        categorical_features=categorical,
        random_state=0,
        **drawn,
    )
    assert_shapley_values(model.fit(X, y, weights), X, weights, [0, 40])


@pytest.mark.parametrize("classes", [0, 1, 2, 4])
@pytest.mark.parametrize("depth", [1, 3, None])
def test_forest_values_are_shapley_values(classes, depth):
    X, y, weights = small_messy(classes, 3)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    model = kind(
        3,
        bootstrap=False,
        max_depth=depth,
        max_features=2,
        categorical_features=[2],
        random_state=0,
    )
    assert_shapley_values(model.fit(X, y, weights), X, weights, [0, 7, 33])


@pytest.mark.parametrize(
    ("estimator", "classes"),
    [
        (AdaBoostClassifier(n_estimators=300), 2),
        (AdaBoostClassifier(n_estimators=40, max_depth=7), 5),
        (AdaBoostClassifier(algorithm="gentle", max_depth=5), 4),
        (RandomForestClassifier(8, random_state=0), 3),
        (RandomForestRegressor(4, random_state=0), 0),
    ],
    ids=repr,
)
def test_larger_models_agree_with_shap(estimator, classes, shap):
    X, y = smooth(1200, 25, classes)
    X[np.random.default_rng(0).random(X.shape) < 0.03] = np.nan
    found, peer = estimator.fit(X, y).explain(X[:70]), tree_explainer(estimator)
    np.testing.assert_allclose(
        found.values, peer.shap_values(X[:70], check_additivity=False), atol=1e-9
    )
    np.testing.assert_allclose(found.base_values[0], np.squeeze(peer.expected_value), atol=1e-9)


@pytest.mark.parametrize("depth", [1, 3])
def test_a_whole_weight_equals_repeating_the_row(depth):
    X, y = smooth(200)
    counts = np.arange(200) % 4
    weighted = AdaBoostClassifier(max_depth=depth).fit(X, y, counts)
    repeated = AdaBoostClassifier(max_depth=depth).fit(X.repeat(counts, axis=0), y.repeat(counts))
    np.testing.assert_allclose(weighted.explain(X).values, repeated.explain(X).values, atol=1e-9)
    mean = np.average(weighted.raw_score(X), weights=counts)
    np.testing.assert_allclose(weighted.explain(X).base_values, mean)


@pytest.mark.parametrize("depth", [1, 5])
def test_layout_threads_and_batches_change_nothing(depth, tmp_path):
    X, y, _ = messy(300, 3, missing=True)
    model = AdaBoostClassifier(max_depth=depth, categorical_features=[7], n_jobs=1).fit(X, y)
    expected = model.explain(X).values
    model.set_params(n_jobs=3).save(tmp_path / "model.json")
    for table in (np.asfortranarray(X), sparse.csr_array(X), sparse.csc_array(X), pd.DataFrame(X)):
        found = model.explain(table)
        np.testing.assert_array_equal(found.values, expected)
        np.testing.assert_array_equal(found.data, X)
    np.testing.assert_array_equal(model.explain(X[5:6]).values, expected[5:6])
    assert model.explain(X[:0]).values.shape == (0, 9, 3)
    for copy in (load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.explain(X).values, expected)
    assert_adds_up(model.truncate(7).explain(X), model.truncate(7).raw_score(X))


def people():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"age": rng.integers(18, 70, 200), "town": rng.choice(["Ayr", "Bath", "Cork"], 200)}
    )
    frame.loc[1, "town"] = None
    return frame, np.where((frame.age > 40) & (frame.town != "Bath"), "yes", "no")


def test_frames_keep_their_names_and_values():
    frame, y = people()
    model = AdaBoostClassifier(max_depth=2).fit(frame, y)
    rows = pl.DataFrame({"age": [30, None, 50], "town": ["Ayr", "unseen", None]})
    found = model.explain(rows)
    assert (found.feature_names, found.output_names) == (["age", "town"], None)
    assert found.data[:, 1].tolist() == ["Ayr", "unseen", "missing"]
    assert_adds_up(found, model.raw_score(rows))
    with pytest.raises(ValueError, match="same order"):
        model.explain(frame[["town", "age"]])


@pytest.mark.filterwarnings("ignore::DeprecationWarning:shap", "ignore::FutureWarning")
def test_shap_plots_take_an_explanation(shap):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    frame, y = people()
    found = AdaBoostClassifier(n_estimators=5).fit(frame, y).explain(frame).to_shap()
    for draw, argument in [
        (shap.plots.beeswarm, found),
        (shap.plots.bar, found),
        (shap.plots.waterfall, found[0]),
    ]:
        draw(argument, show=False)
        labels = [label.get_text() for ax in pyplot.gcf().axes for label in ax.get_yticklabels()]
        pyplot.close("all")
        assert any("town" in label for label in labels)
    many = (
        AdaBoostClassifier()
        .fit(frame[["age"]], np.array(["a", "b", "c"])[frame.age % 3])
        .explain(frame[["age"]])
    )
    np.testing.assert_array_equal(many.to_shap()[:, :, "b"].values, many.values[:, :, 1])


def chain(splits, features):
    """Split k sends x <= k to a leaf of value k, and has half of its parent's cover."""
    order = np.arange(2 * splits + 1)
    is_split = (order % 2 == 0) & (order < 2 * splits)
    arrays = _core.Trees().arrays() | {
        name: np.zeros(len(order)) for name in ("missing_left", "gain", "rows", "deviation")
    }
    arrays |= {
        "tree_start": [0, len(order)],
        "feature": np.where(is_split, order // 2 % features, -1),
        "threshold": order // 2,
        "left": np.where(is_split, order + 1, -1),
        "right": np.where(is_split, order + 2, -1),
        "value": np.where(is_split, 0, order // 2),
        "weight": 0.5 ** ((order + 1) // 2),
    }
    arrays["category_start"] = arrays["class_start"] = np.zeros(len(order) + 1)
    history = _core.History(
        "regression_forest", "n_estimators", _core.History().arrays() | {"alpha": [1.0]}
    )
    return Model(_core.Model(features, history, _core.Trees(arrays)), Schema(features), None)


@pytest.mark.parametrize(("splits", "features"), [(200_000, 3), (600, 600)])
def test_very_deep_trees_stay_exact(splits, features):
    model = chain(splits, features)
    X = np.repeat([[0.0], [splits / 3], [splits]], features, axis=1)
    assert_adds_up(model.explain(X), model.raw_score(X))


def test_an_interrupt_ends_a_long_explanation():
    X, y = smooth(3000, classes=0)
    model = RandomForestRegressor(20, random_state=0).fit(X, y)
    rows = np.tile(X, (100, 1))
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        model.explain(rows)
    assert_adds_up(model.explain(X[:2]), model.predict(X[:2]))


def test_a_median_and_other_learners_are_refused_with_the_reason():
    X, y = smooth(50)
    with pytest.raises(ValueError, match=r"weighted median of its trees\. That is no sum"):
        AdaBoostRegressor().fit(X, y).explain(X)
    with pytest.raises(TypeError, match="explain needs the built-in trees"):
        AdaBoostClassifier(LogisticRegression(), n_estimators=2).fit(X, y).explain(X)


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
def test_an_explanation_keeps_its_rows_when_the_caller_reuses_them(form):
    X = np.array([[1.0], [2.0], [3.0], [4.0]])
    rows = form(X)
    explanation = AdaBoostClassifier().fit(X, [0, 1, 1, 1]).explain(rows)
    if isinstance(rows, list):
        rows[0][0] = 9.0
    else:
        getattr(rows, "iloc", rows)[0, 0] = 9.0
    np.testing.assert_array_equal(explanation.data, X)
    assert explanation.reasons()[0] == ["x0 = 1 lowers the score of 1 by 0.75"]
