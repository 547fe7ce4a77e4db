"""Probabilities: the estimated temperature, the fitted one, and the other calibrations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax, softmax
from sklearn import ensemble
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import ExtraTreeClassifier

from adaboost_cpp import AdaBoostClassifier

from oracle import temperature
from support import ALGORITHMS, smooth


def logits(scores):
    return 2 * (scores if scores.ndim == 2 else np.column_stack([0 * scores, scores]))


def loss_at(scores, y, heat, weights=None):
    losses = -log_softmax(heat * logits(scores), axis=1)[np.arange(len(y)), y]
    return np.average(losses, weights=weights)


def regret(model, X, y, weights=None):
    """The log loss over that of the best single temperature."""
    scores, own = model.raw_score(X), model.history_["temperature"][-1]
    factors = np.r_[np.geomspace(0.02, 50, 31), np.geomspace(0.88, 1.14, 12)]
    best = min(loss_at(scores, y, own * factor, weights) for factor in factors)
    return log_loss(y, model.predict_proba(X), sample_weight=weights) / best


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("classes", "depth", "rate"), [(2, 1, 1), (4, 3, 0.2), (3, None, 0.5), (12, 1, 1)]
)
def test_the_estimate_agrees_with_the_oracle(algorithm, classes, depth, rate):
    X, y = smooth(90, classes=classes)
    X[-10:], y[-10:] = X[:10], y[:10]
    if depth:
        X[40:70] = X[:30]
    # Uneven, but so that no class is rare.
    weights = (3.0 + y % 2 + np.arange(90) % 3) / np.bincount(y)[y]
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, learning_rate=rate)
    model.set_params(n_estimators=8).fit(X, y, sample_weight=weights)
    leaves = [view.tree_.outputs[view.tree_.feature < 0].tolist() for view in model]
    expected = temperature.estimates(
        algorithm, X.tolist(), y.tolist(), weights.tolist(), rate, model.history_, leaves
    )
    if algorithm == "samme.r" and classes > 2:
        expected = temperature.capped(expected, model.staged_raw_score(X), y, weights)
    np.testing.assert_allclose(model.history_["temperature"], list(expected), rtol=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("rows", "classes", "depth", "rounds", "rate"),
    [
        (3000, 2, 1, 100, 1),
        (200, 2, 4, 200, 1),
        (1000, 8, 3, 50, 1),
        (1000, 3, 2, 5, 0.05),
        (300, 2, 1, 3000, 1),
        (500, 3, None, 50, 1),
    ],
)
def test_the_estimate_is_near_the_best_temperature(algorithm, rows, classes, depth, rounds, rate):
    X, y = smooth(rows + 1500, classes=classes)
    model = AdaBoostClassifier(
        algorithm=algorithm, max_depth=depth, n_estimators=rounds, learning_rate=rate
    ).fit(X[:rows], y[:rows])
    assert regret(model, X[rows:], y[rows:]) < 1.2


@pytest.mark.parametrize(("rows", "sampling"), [(3000, None), (3000, "balanced"), (7000, None)])
def test_samme_r_stumps_on_many_classes_are_not_far_too_sure(rows, sampling):
    X, y = smooth(rows + 1500, classes=20)
    model = AdaBoostClassifier(algorithm="samme.r", sampling=sampling, random_state=0)
    assert regret(model.fit(X[:rows], y[:rows]), X[rows:], y[rows:]) < 1.05


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(("depth", "rounds"), [(1, 50), (1, 1000), (3, 50)])
def test_a_large_table_of_few_distinct_rows_gets_its_observed_rates(algorithm, depth, rounds):
    rng = np.random.default_rng(0)
    cells = rng.integers(8, size=20_000)
    X = cells[:, None] >> np.arange(3) & 1
    y = X @ [2, -1, 1] - 1 + rng.logistic(size=len(X)) > 0
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, n_estimators=rounds).fit(X, y)
    rates = np.bincount(cells, y) / np.bincount(cells)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], rates[cells], atol=0.015)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("depth", [1, 2])
def test_many_repeats_of_few_rows_make_the_model_sure(algorithm, depth):
    X = np.random.default_rng(0).integers(2, size=(2000, 2))
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth).fit(X, X.all(axis=1))
    assert model.predict_proba(X).max(axis=1).min() > 0.98


@pytest.mark.parametrize("most", [20, 300, 300_000])
def test_small_whole_weights_are_repeats_and_large_ones_are_no_evidence(most):
    X, y = smooth(300)
    counts = np.random.default_rng(0).integers(1, most + 1, size=300)
    model = AdaBoostClassifier(max_depth=3, n_estimators=10)
    whole = model.fit(X, y, counts).history_["temperature"]
    scaled = model.fit(X, y, counts / counts.mean()).history_["temperature"]
    if most > 20:
        np.testing.assert_allclose(whole, scaled, rtol=1e-9)
    else:
        repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).history_["temperature"]
        np.testing.assert_allclose(whole, repeated, rtol=1e-9)
        assert (whole > scaled).all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_perfect_stump_is_sure_and_a_tree_that_learned_noise_by_heart_is_not(algorithm):
    X, _ = smooth(200)
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=None)
    assert model.fit(X, X[:, 0] > 0).predict_proba(X).max(axis=1).min() > 0.99
    assert model.fit(X, np.arange(200) % 2).predict_proba(X).max() < 0.7
    assert model.stop_reason_ == "perfect_learner"


def test_many_easy_classes_get_sharp_probabilities():
    X, y = load_digits(return_X_y=True)
    model = AdaBoostClassifier(max_depth=4, n_estimators=100).fit(X[::2], y[::2])
    assert log_loss(y[1::2], model.predict_proba(X[1::2])) < 0.2


@pytest.mark.parametrize(
    "learner",
    [
        GaussianNB(),
        ExtraTreeClassifier(splitter="best", max_features=None, max_depth=5, ccp_alpha=1e-4),
    ],
)
@pytest.mark.parametrize("classes", [2, 4])
def test_foreign_learners_are_near_the_best_temperature(learner, classes):
    X, y = smooth(2000, classes=classes)
    model = AdaBoostClassifier(learner, n_estimators=20, random_state=0).fit(X[:600], y[:600])
    assert regret(model, X[600:], y[600:]) < 1.2


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("validated", [False, True])
def test_repeats_the_scale_of_weights_and_units_leave_the_temperature(
    algorithm, classes, validated
):
    X, y = smooth(400, classes=classes)
    counts = np.random.default_rng(0).integers(4, size=400)

    def temperatures(X, y, weights, train):
        held = {"X_val": X[~train], "y_val": y[~train], "sample_weight_val": weights[~train]}
        model = AdaBoostClassifier(algorithm=algorithm, max_depth=2, n_estimators=10)
        model.fit(X[train], y[train], weights[train], **(held if validated else {}))
        return model.history_["temperature"]

    train, rows = np.arange(400) < 250, np.repeat(np.arange(400), counts)
    np.testing.assert_allclose(
        temperatures(X * 1024, y, counts * 1e-7, train),
        temperatures(X[rows], y[rows], np.ones(len(rows)), train[rows]),
        rtol=1e-8,
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("weighted", [False, True])
def test_validation_rows_fit_the_temperature_and_score_each_round(algorithm, classes, weighted):
    X, y = smooth(1300, classes=classes)
    X_val, y_val = X[300:] + 0.5, y[300:]
    weights = np.arange(1000) % 4 * (1 + y_val) if weighted else None
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=3, n_estimators=20)
    model.fit(X[:300], y[:300], X_val=X_val, y_val=y_val, sample_weight_val=weights)
    history = model.history_
    for rounds in (1, 2, 20):
        assert regret(model.truncate(rounds), X_val, y_val, weights) < 1.002
    stages = zip(model.staged_raw_score(X_val), history["temperature"], strict=True)
    losses = [loss_at(scores, y_val, heat, weights) for scores, heat in stages]
    errors = [np.average(stage != y_val, weights=weights) for stage in model.staged_predict(X_val)]
    np.testing.assert_allclose(history["validation_loss"], losses, rtol=1e-9)
    np.testing.assert_allclose(history["validation_error"], errors, rtol=1e-9)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_few_validation_rows_that_are_all_right_do_not_make_the_model_certain(classes):
    X, y = smooth(2000, classes=classes)
    model = AdaBoostClassifier().fit(X[:500], y[:500])
    right = 500 + np.flatnonzero(model.predict(X[500:]) == y[500:])[:6]
    estimate = model.history_["temperature"][-1]
    model.fit(X[:500], y[:500], X_val=X[right], y_val=y[right])
    assert estimate < model.history_["temperature"][-1] < 2 * estimate


def test_validation_rows_that_contradict_the_model_flatten_its_probabilities():
    X, y = smooth(1000)
    model = AdaBoostClassifier().fit(X, y, X_val=X, y_val=1 - y)
    probabilities = model.predict_proba(X)
    assert probabilities.max() < 0.6
    np.testing.assert_array_equal(probabilities.argmax(axis=1), model.predict(X))


@pytest.mark.filterwarnings("ignore:.*learning_rate")
@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    algorithm=st.sampled_from(ALGORITHMS),
    calibration=st.sampled_from(["auto", "logit", "sklearn"]),
    classes=st.integers(2, 5),
    depth=st.sampled_from([1, 3, None]),
    rate=st.sampled_from([1e-100, 1e-9, 0.3, 1, 2.5, 1e3, 1e100]),
    validated=st.booleans(),
    seed=st.integers(0, 99),
)
def test_probabilities_agree_with_predict_at_every_stage(
    algorithm, calibration, classes, depth, rate, validated, seed
):
    X, y = smooth(100, classes=classes, seed=seed)
    X = X.round()
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, learning_rate=rate)
    model.set_params(n_estimators=8, calibration=calibration)
    model.fit(X[:60], y[:60], **({"X_val": X[60:], "y_val": y[60:]} if validated else {}))
    for labels, shares in zip(model.staged_predict(X), model.staged_predict_proba(X), strict=True):
        np.testing.assert_array_equal(shares.argmax(axis=1), labels)
        np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-12)
    assert np.isfinite(model.predict_log_proba(X)).all()


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize(("learner", "rate"), [(None, 1.0), (None, 0.3), (GaussianNB(), 0.5)])
def test_sklearn_calibration_gives_its_numbers(classes, learner, rate):
    X, y = smooth(classes=classes)
    X = X.astype(np.float32).astype(float)
    shared = {"n_estimators": 6, "learning_rate": rate, "random_state": 0}
    ours = AdaBoostClassifier(learner, calibration="sklearn", **shared).fit(X, y, X_val=X, y_val=y)
    theirs = ensemble.AdaBoostClassifier(learner, **shared).fit(X, y)
    np.testing.assert_allclose(
        list(ours.staged_predict_proba(X)), list(theirs.staged_predict_proba(X)), rtol=1e-6
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
def test_logit_calibration_is_the_plain_link_and_changes_nothing_else(algorithm, classes):
    X, y = smooth(classes=classes)
    plain, default = (
        AdaBoostClassifier(algorithm=algorithm, calibration=name, early_stopping=True)
        .set_params(random_state=0)
        .fit(X, y)
        for name in ("logit", "auto")
    )
    np.testing.assert_array_equal(plain.raw_score(X), default.raw_score(X))
    expected = softmax(logits(plain.raw_score(X)), axis=1)
    np.testing.assert_allclose(plain.predict_proba(X), expected, rtol=1e-9)


@pytest.mark.parametrize("algorithm", ["samme", "real"])
@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("features", [12, 40, 70])
def test_copies_that_lie_far_apart_in_a_wide_table_count_as_repeats(algorithm, depth, features):
    X, y = smooth(300, features)
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, n_estimators=5)
    weighted = model.fit(X, y, np.full(300, 2)).predict_proba(X)
    copied = model.fit(np.tile(X, (2, 1)), np.tile(y, 2)).predict_proba(X)
    np.testing.assert_allclose(copied, weighted, rtol=1e-9)
