"""The mean probability of a rare class, and early stopping on few rare rows or on copies."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from shards import arrays, fit_shards, options_of
from sklearn.base import clone
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from adaboost_cpp import AdaBoostClassifier
from adaboost_cpp._fit.holdout import stratified_sample

from oracle import temperature
from support import ALGORITHMS


def rare(rows, seed, classes=2):
    """The last class has 3% of the rows."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    event = X @ [1.4, -1, 0.8, 0] - 5 + rng.logistic(size=rows) > 0
    other = (X[:, 3] + rng.logistic(size=rows) > 0) * (classes - 2)
    return X, np.where(event, classes - 1, other)


def ratio(model, X, y):
    return model.predict_proba(X)[:, -1].mean() / np.mean(y == y.max())


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("validated", [False, True])
@pytest.mark.parametrize(("depth", "rate", "rounds"), [(1, 1, 300), (1, 0.1, 100), (4, 0.1, 40)])
def test_the_mean_probability_is_the_rate(algorithm, classes, validated, depth, rate, rounds):
    (X, y), (X_new, _), (X_val, y_val) = (
        rare(rows, seed, classes) for seed, rows in enumerate([9000, 10_000, 1500])
    )
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, learning_rate=rate)
    model.set_params(n_estimators=rounds, splitter="hist")
    model.fit(X, y, **({"X_val": X_val, "y_val": y_val} if validated else {}))
    for stage in (10, rounds // 2, rounds):
        assert ratio(model.truncate(stage), X_new, y) == pytest.approx(1, abs=0.2)
    np.testing.assert_array_equal(model.predict_proba(X_new).argmax(axis=1), model.predict(X_new))


@pytest.mark.parametrize(
    "learner",
    [
        DecisionTreeClassifier(max_depth=8),
        ExtraTreeClassifier(splitter="best", max_features=None, max_depth=2),
    ],
)
def test_deep_trees_and_foreign_learners_keep_the_rate(learner):
    (X, y), (X_new, _) = rare(4000, 0), rare(10_000, 1)
    model = AdaBoostClassifier(learner, n_estimators=30, random_state=0).fit(X, y)
    assert ratio(model, X_new, y) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("depth", "rate"), [(1, 0.1), (3, 1), (7, 1)])
def test_the_oracle_expects_the_rate_at_the_chosen_temperature(depth, rate):
    X, y = rare(2000, 0)
    # These rounds have a measurement at every depth.
    for rounds in (4, 7, 11):
        model = AdaBoostClassifier(max_depth=depth, learning_rate=rate, n_estimators=rounds)
        splits = [view.tree_.node_count // 2 for view in model.fit(X, y)]
        expected = temperature.expected_ratio(
            model.predict_proba(X)[:, 1], model.raw_score(X), y, model.history_, splits
        )
        assert expected == pytest.approx(1, abs=0.08)


def test_the_rate_is_not_bought_with_log_loss():
    (X, y), (X_new, y_new) = rare(9000, 0), rare(20_000, 1)
    model = AdaBoostClassifier(algorithm="real", n_estimators=500).fit(X, y)
    scores = 2 * model.history_["temperature"][-1] * model.raw_score(X_new) * (1 - 2 * y_new)
    best = min(np.logaddexp(0, factor * scores).mean() for factor in np.geomspace(0.5, 2, 21))
    assert log_loss(y_new, model.predict_proba(X_new)) < 1.02 * best


def test_the_order_of_labels_and_of_rows_hardly_matters():
    X, y = rare(30_000, 0)
    model = AdaBoostClassifier(algorithm="gentle")
    usual = model.fit(X, y).history_["temperature"]
    np.testing.assert_allclose(model.fit(X, 1 - y).history_["temperature"], usual, rtol=1e-6)
    order = np.argsort(X[:, 0])
    model.fit(X[order], y[order])
    np.testing.assert_allclose(model.history_["temperature"], usual, rtol=0.05)


def test_validation_rows_with_another_rate_set_the_mean():
    X, y = rare(9000, 0)
    X_val, y_val = rare(60_000, 1)
    kept = (y_val == 1) | (np.arange(len(y_val)) % 2 == 0)
    model = AdaBoostClassifier().fit(X, y, X_val=X_val[kept], y_val=y_val[kept])
    assert ratio(model, X_val[kept], y_val[kept]) == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(("classes", "depth"), [(2, 1), (3, 3)])
def test_a_shorter_a_continued_and_a_parallel_fit_agree(algorithm, classes, depth):
    X, y = rare(9000, 0, classes)
    whole = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, n_estimators=20, n_jobs=1)
    expected = whole.fit(X, y).history_["temperature"]
    model = clone(whole).set_params(n_estimators=9, warm_start=True, n_jobs=3).fit(X, y)
    np.testing.assert_array_equal(model.history_["temperature"], expected[:9])
    model.set_params(n_estimators=20).fit(X, y)
    np.testing.assert_array_equal(model.history_["temperature"], expected)


@pytest.mark.parametrize(
    ("rows", "classes", "rtol"), [(2000, 2, 1e-9), (2000, 3, 1e-9), (20_000, 2, 0.04)]
)
def test_shards_get_the_temperatures_of_one_machine(rows, classes, rtol):
    X, y = rare(rows, 0, classes)
    # The first shard has no rare row.
    X, y = X[np.argsort(y, kind="stable")], np.sort(y)
    model = AdaBoostClassifier(splitter="hist", n_estimators=12).fit(X, y)
    shared, sizes = fit_shards(X, y, None, [rows // 3], options_of())
    np.testing.assert_allclose(
        arrays(shared)["temperature"], model.history_["temperature"], rtol=rtol
    )
    # The last exchange is the temperature's, and a round is not kept without one.
    broken, _ = fit_shards(X, y, None, [rows // 3], options_of(), fails_at=len(sizes) - 1)
    np.testing.assert_array_equal(arrays(broken)["temperature"], arrays(shared)["temperature"][:11])
    assert len(arrays(broken)["alpha"]) == 11


@pytest.mark.parametrize("scoring", ["loss", "error"])
def test_early_stopping_on_a_few_rare_rows_keeps_a_useful_model(scoring):
    X_new, y_new = rare(10_000, 99)
    model = AdaBoostClassifier(algorithm="gentle", max_depth=4, learning_rate=0.1, scoring=scoring)
    model.set_params(min_samples_leaf=20, splitter="hist")
    for seed in range(8):
        X, y = rare(3000, seed)
        whole, stopped = (
            roc_auc_score(
                y_new,
                model.set_params(early_stopping=stops, random_state=seed)
                .fit(X, y)
                .raw_score(X_new),
            )
            for stops in (False, True)
        )
        assert stopped > whole - 0.02


def test_an_error_that_stands_still_does_not_keep_one_tree():
    model = AdaBoostClassifier(learning_rate=0.05, early_stopping=True, scoring="error")
    assert model.set_params(random_state=0).fit(*rare(30_000, 0)).n_estimators_ > 20


def with_text(X):
    return pd.DataFrame(X).assign(text=np.where(X[:, 0] > 0, "a", "b"))


@pytest.mark.parametrize("container", [np.asarray, with_text, sparse.csr_array, sparse.csc_array])
def test_copies_of_a_row_stay_on_one_side_of_the_split(container):
    X, y = rare(2000, 0)
    X[::3, 1], X[::5, 2] = np.nan, 0
    source = np.random.default_rng(0).permutation(np.arange(2000).repeat(np.where(y, 30, 1)))
    held = stratified_sample(container(X[source]), y[source], None, 0.1, 0)
    assert not set(source[held]) & set(np.delete(source, held))
    assert np.bincount(y[source[held]]) == pytest.approx(np.bincount(y[source]) / 10, rel=0.1)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("one_hot", [False, True])
def test_rows_that_are_equal_by_chance_are_split_one_by_one(container, one_hot):
    level = np.random.default_rng(0).integers(60, size=3000)
    X = np.eye(60)[level] if one_hot else np.column_stack([level // 8, level % 8]).astype(float)
    held = stratified_sample(container(X), level % 2, None, 0.1, 0)
    np.testing.assert_array_equal(held, stratified_sample(None, level % 2, None, 0.1, 0))


def test_oversampling_does_not_fool_early_stopping():
    (X, y), (X_new, y_new) = rare(3000, 0), rare(10_000, 1)
    source = np.arange(3000).repeat(np.where(y, 30, 1))
    model = AdaBoostClassifier(max_depth=6, early_stopping=True, random_state=0)
    model.fit(X[source], y[source])
    wrong = model.predict(X_new) != y_new
    error = (wrong[y_new == 0].mean() + wrong[y_new == 1].mean()) / 2
    assert model.history_["validation_error"][-1] > error / 2
    assert model.row_weights(X[source], y[source]).sum() == pytest.approx(1)
