import _thread
import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import ensemble
from sklearn.metrics import balanced_accuracy_score, f1_score, r2_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from adaboost_cpp import Model, RandomForestClassifier, RandomForestRegressor

from oracle import forests
from support import assert_equivalent, assert_identical, messy, smooth


def forest_for(classes, n_estimators=5, **parameters):
    kind = RandomForestClassifier if classes else RandomForestRegressor
    return kind(n_estimators, **{"random_state": 0} | parameters)


def outputs_of(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.predict(X)[:, None]


def assert_best_splits(view, judge, least_split=2):
    tree = view.tree_
    passes = view.decision_path(np.array(judge.X)).toarray().T
    rows_in = [np.flatnonzero(marks).tolist() for marks in passes]
    for node, rows in enumerate(rows_in):
        best = judge.best_gain(rows) if len(rows) >= least_split else None
        left, right = tree.children_left[node], tree.children_right[node]
        assert (best is None) == (left < 0)
        if best is None:
            np.testing.assert_allclose(tree.value[node].ravel(), judge.leaf_value(rows), atol=1e-12)
        else:
            assert judge.gain(rows_in[left], rows_in[right]) == pytest.approx(best, abs=1e-9)


def draws_of(rows, n_estimators, weights=None, **parameters):
    """Where every row has its own target, each drawn row gets a leaf that holds its share."""
    ids = np.arange(rows, dtype=float)
    model = forest_for(0, n_estimators, **parameters).fit(ids[:, None], ids, weights)
    shares = np.zeros((n_estimators, rows))
    for own, view in zip(shares, model.estimators_, strict=True):
        leaves = view.tree_.children_left < 0
        own[view.tree_.value[leaves].ravel().astype(int)] = view.tree_.weighted_n_node_samples[
            leaves
        ]
    return shares


@settings(max_examples=25)
@given(
    st.sampled_from([0, 2, 4]),
    st.integers(0, 1000),
    st.sampled_from([1, 3]),
    st.sampled_from([2, 9]),
    st.sampled_from([(), (2, 7)]),
)
def test_every_split_is_a_best_one(classes, seed, least_leaf, least_split, categorical):
    X, y, weights = messy(40, classes, seed, missing=True)
    tree = {"min_samples_leaf": least_leaf, "categorical_features": categorical}
    model = forest_for(
        classes, 2, bootstrap=False, max_features=None, min_samples_split=least_split, **tree
    )
    model.fit(X, y, weights + 0.5)
    judge = forests.Judge(X.tolist(), y.tolist(), (weights + 0.5).tolist(), classes, **tree)
    assert_best_splits(model.estimators_[1], judge, least_split)


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csc_array])
def test_a_drawn_feature_is_split_at_its_best_place(classes, layout):
    X, y, weights = messy(1500, classes, missing=True)
    weights += 0.5
    model = forest_for(classes, 2, bootstrap=False, max_features=2, max_depth=3, min_samples_leaf=2)
    for view in model.fit(layout(X), y, weights).estimators_:
        tree = view.tree_
        rows_in = [np.flatnonzero(marks).tolist() for marks in view.decision_path(X).toarray().T]
        for node in np.flatnonzero(tree.feature >= 0):
            column = X[:, [tree.feature[node]]].tolist()
            judge = forests.Judge(column, y.tolist(), weights.tolist(), classes, min_samples_leaf=2)
            gain = judge.gain(rows_in[tree.children_left[node]], rows_in[tree.children_right[node]])
            assert gain == pytest.approx(judge.best_gain(rows_in[node]), abs=1e-9)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_trees_are_grown_on_their_draws_and_judged_on_the_rest(classes):
    X, y = smooth(60, 3, classes)
    X, y = X[np.argsort(y)], np.sort(y)
    shares = draws_of(60, 25)
    model = forest_for(classes, 25, max_features=None, min_samples_leaf=2, oob_score=True).fit(X, y)
    for view, own in zip(model.estimators_[:3], shares, strict=False):
        drawn = own > 0
        judge = forests.Judge(
            X[drawn].tolist(), y[drawn].tolist(), own[drawn].tolist(), classes, min_samples_leaf=2
        )
        assert_best_splits(view, judge)

    by_tree = np.array([outputs_of(view, X) for view in model.estimators_])
    expected = [forests.mean(by_tree[:, row].tolist()) for row in range(60)]
    np.testing.assert_allclose(outputs_of(model, X), expected, atol=1e-13)
    expected = np.array(
        [forests.mean(by_tree[shares[:, row] == 0, row].tolist()) for row in range(60)]
    )
    if classes:
        np.testing.assert_allclose(model.oob_decision_function_, expected, atol=1e-13)
        assert model.oob_score_ == np.mean(model.oob_decision_function_.argmax(axis=1) == y)
    else:
        np.testing.assert_allclose(model.oob_prediction_, expected[:, 0], atol=1e-13)
        assert model.oob_score_ == pytest.approx(r2_score(y, expected))


@pytest.mark.parametrize(
    ("max_samples", "draws"),
    [(None, 40), (0.5, 20), (7, 7), (1, 1), (55, 55), (1.5, 60), (0.49, 19)],
)
def test_a_tree_draws_max_samples_rows(max_samples, draws):
    counts = draws_of(40, 20, max_samples=max_samples) * draws
    np.testing.assert_allclose(counts, counts.round(), atol=1e-9)
    assert np.gcd.reduce(counts.round().astype(int).ravel()) == 1


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3}])
def test_a_float_max_samples_is_a_multiple_of_the_total_weight(class_weight):
    X, y, weights = np.arange(40.0)[:, None], np.arange(40) % 3, 1.0 + np.arange(40) % 4
    like = {"n_estimators": 3, "class_weight": class_weight}
    theirs = ensemble.RandomForestClassifier(max_samples=0.7, **like).fit(X, y, weights)
    draws = len(theirs.estimators_samples_[0])
    ours = (forest_for(3, max_samples=each, **like).fit(X, y, weights) for each in (0.7, draws))
    assert_identical(*ours)


def test_weights_that_leave_a_tree_few_draws_get_a_warning():
    with pytest.warns(UserWarning, match=r"low number \(1\) of bootstrap samples"):
        forest_for(2, max_samples=0.5).fit(*smooth(100), np.full(100, 0.01))


def test_a_single_tree_predicts_positions_as_scikit_learns_does():
    X, y = np.arange(30.0)[:, None], np.repeat(["x", "y", "z"], 10)
    ours, theirs = (
        kind(2, bootstrap=False).fit(X, y).estimators_[0]
        for kind in (RandomForestClassifier, ensemble.RandomForestClassifier)
    )
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X), strict=True)
    np.testing.assert_array_equal(ours.classes_, theirs.classes_, strict=True)


@pytest.mark.parametrize("by_class", [True, False])
def test_heavy_rows_get_an_honest_out_of_bag_result(by_class):
    X, score = smooth(8000, classes=0)
    y = score > np.quantile(score, 0.96)
    forest = forest_for(2, 60, oob_score=balanced_accuracy_score)
    forest.set_params(class_weight="balanced" if by_class else None)
    forest.fit(X[:2500], y[:2500], None if by_class else 1 + 24 * y[:2500])
    assert not np.isnan(forest.oob_decision_function_).any()
    truth = balanced_accuracy_score(y[2500:], forest.predict(X[2500:]))
    assert forest.oob_score_ == pytest.approx(truth, abs=0.06)


def test_a_heavy_rows_own_target_does_not_reach_its_out_of_bag_result():
    X, y = smooth(200, classes=0)
    y[0], weights = 1000, np.append(100, np.ones(199))
    forest = forest_for(0, 50, oob_score=True).fit(X, y, weights)
    assert abs(forest.oob_prediction_[0]) < 10


def test_rows_are_drawn_in_proportion_to_their_weights():
    weights = np.arange(20.0) % 4
    shares = draws_of(20, 1000, weights).mean(axis=0)
    np.testing.assert_allclose(shares, weights / weights.sum(), rtol=0.15)


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("bootstrap", [True, False])
def test_threads_layout_and_warm_start_change_nothing(classes, bootstrap):
    X, y, weights = messy(700, classes, missing=True)
    like = {
        "bootstrap": bootstrap,
        "max_features": 2 if bootstrap else 5,
        "categorical_features": [7],
    }
    first = forest_for(classes, 9, n_jobs=1, **like).fit(X, y, weights)
    assert_identical(first, forest_for(classes, 9, n_jobs=4, **like).fit(X, y, weights))
    compressed = forest_for(classes, 9, **like).fit(sparse.csr_array(X), y, weights)
    assert_equivalent(first, compressed, X)
    kept = weights > 0
    assert_identical(first, forest_for(classes, 9, **like).fit(X[kept], y[kept], weights[kept]))
    growing = forest_for(classes, 4, warm_start=True, **like).fit(X, y, weights)
    np.testing.assert_array_equal(outputs_of(growing, X), outputs_of(first.truncate(4), X))
    assert_identical(first, growing.set_params(n_estimators=9).fit(X, y, weights))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("max_depth", [1, 4, None])
def test_every_way_to_predict_agrees(classes, max_depth, tmp_path):
    X, y = smooth(900, 4, classes)
    model = forest_for(classes, 6, max_depth=max_depth).fit(X, y)
    outputs, scores = outputs_of(model, X), model.model_.raw_score(X)
    by_tree = [outputs_of(view, X) for view in model.estimators_]
    np.testing.assert_allclose(outputs, np.mean(by_tree, axis=0), atol=1e-11)
    np.testing.assert_array_equal(outputs_of(model, X[:3]), outputs[:3])
    expected = outputs[:, 1] - outputs[:, 0] if classes == 2 else outputs.squeeze()
    np.testing.assert_allclose(scores, expected, atol=1e-15)
    stages = list(model.model_.staged_raw_score(X))
    # Shares are rounded to a step of 2^-50 times the number of trees.
    np.testing.assert_allclose(stages[2], model.model_.truncate(3).raw_score(X), 0, 6 * 2.0**-49)
    np.testing.assert_array_equal(stages[-1], scores)
    if classes:
        np.testing.assert_array_equal(model.predict(X), outputs.argmax(axis=1))
    np.testing.assert_array_equal(model.apply(X)[:, 2], model.estimators_[2].apply(X))
    model.save(tmp_path / "forest.json")
    np.testing.assert_array_equal(Model.load(tmp_path / "forest.json").raw_score(X), scores)
    np.testing.assert_array_equal(outputs_of(pickle.loads(pickle.dumps(model)), X), outputs)


def test_pure_leaves_give_exact_fractions():
    X, y = smooth(100)
    probabilities = forest_for(2, 100).fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(probabilities, probabilities.round(2))


@pytest.mark.parametrize("classes", [0, 2])
def test_ties_favour_no_column(classes):
    X, y = smooth(300, 1, classes)
    model = forest_for(classes, 300, max_features=None).fit(np.tile(X, 4), y)
    splits = np.concatenate([view.tree_.feature for view in model.estimators_])
    np.testing.assert_allclose(
        np.bincount(splits[splits >= 0]) / (splits >= 0).sum(), 0.25, atol=0.015
    )


@pytest.mark.parametrize("classes", [0, 3])
def test_scores_and_importances_match_scikit_learn(classes):
    X, y = smooth(3000, 6, classes)
    ours = forest_for(classes, 60).fit(X[:600], y[:600])
    theirs = getattr(ensemble, type(ours).__name__)(60, random_state=0).fit(X[:600], y[:600])
    assert ours.score(X[600:], y[600:]) == pytest.approx(theirs.score(X[600:], y[600:]), abs=0.015)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.02)


def test_one_huge_target_does_not_blur_the_others():
    X, y = np.arange(40.0)[:, None], np.append(np.arange(39) * 1e-3, 1e30)
    np.testing.assert_allclose(forest_for(0, bootstrap=False).fit(X, y).predict(X), y, rtol=1e-14)


def test_text_columns_and_labels():
    colour = np.array(["red", "green", "blue", "grey"] * 30)
    frame = pd.DataFrame({"colour": colour, "noise": np.arange(120) % 7})
    y = np.where(np.isin(colour, ["red", "blue"]), "warm", "cold")
    model = forest_for(2, 30, oob_score=lambda a, b: f1_score(a, b, pos_label="warm")).fit(frame, y)
    assert model.oob_score_ == model.score(frame, y) == 1


def test_one_class_is_certain():
    model = forest_for(1).fit([[0], [1]], ["a", "a"])
    assert model.predict([[3]]).tolist() == ["a"]
    assert model.predict_proba([[3]]).tolist() == [[1]]


def test_rows_that_every_tree_drew_are_left_out_of_the_score():
    X, y = smooth(50, classes=0)
    with pytest.warns(UserWarning, match="do not have OOB scores"):
        model = forest_for(0, 2, oob_score=True).fit(X, y)
    scored = (draws_of(50, 2) == 0).any(axis=0)
    np.testing.assert_array_equal(np.isnan(model.oob_prediction_), ~scored)
    assert model.oob_score_ == r2_score(y[scored], model.oob_prediction_[scored])
    assert not hasattr(model.truncate(1), "oob_score_")
    assert not hasattr(model.set_params(oob_score=False).fit(X, y), "oob_score_")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"bootstrap": False, "oob_score": True}, "oob_score=True needs bootstrap"),
        ({"bootstrap": False, "max_samples": 3}, "max_samples=3 needs bootstrap"),
        ({"max_samples": 1e9}, "draws a tree may have"),
        ({"max_samples": 0.0}, "'max_samples' parameter"),
        ({"min_samples_split": 1}, "'min_samples_split' parameter"),
        ({"criterion": "poisson"}, "must be 'squared_error'"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        forest_for(0, **parameters).fit(*smooth(30, classes=0))


def test_targets_whose_sum_could_overflow_are_refused():
    with pytest.raises(ValueError, match="row 1 has 1e"):
        forest_for(0).fit([[0], [1]], [0, 1e308])


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_an_interrupt_ends_the_fit_and_keeps_the_earlier_one(n_jobs):
    X, y = smooth(20_000, classes=0)
    model = forest_for(0, 2, n_jobs=n_jobs).fit(X[:50], y[:50])
    before = model.predict(X[:50])
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        model.set_params(n_estimators=2000).fit(X, y)
    np.testing.assert_array_equal(model.predict(X[:50]), before)


def checks_that_draws_break(estimator):
    reason = "Rows are drawn, so a weight equals repeats only on average; as in scikit-learn."
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@parametrize_with_checks(
    [forest_for(2), forest_for(0)], expected_failed_checks=checks_that_draws_break
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_a_forest_has_none_of_boostings_attributes():
    model = forest_for(2).fit(*smooth(30))
    names = ["estimator_errors_", "estimator_weights_", "history_", "row_weights", "estimator"]
    assert [name for name in names if hasattr(model, name)] == []


@pytest.mark.parametrize("classes", [0, 3])
def test_each_leaf_has_its_least_share_of_the_draws(classes):
    model = forest_for(classes, min_weight_fraction_leaf=0.05).fit(*smooth(900, 9, classes))
    assert 0.05 - 1e-12 <= min(view.tree_.weighted_n_node_samples.min() for view in model) < 0.06
