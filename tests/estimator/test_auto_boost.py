"""The estimators that choose their settings by cross-validation."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import accuracy_score, log_loss, mean_squared_error, r2_score
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from adaboost_cpp import (
    AutoBoostClassifier,
    AutoBoostRegressor,
    GradientBoostingRegressor,
    Model,
    load,
)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [AutoBoostClassifier(cv=2, max_depth=2), AutoBoostRegressor(cv=2, max_depth=2)],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": "folds are dealt by rows"
        for kind in ("dense", "sparse")
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def classes(rows=400, count=2, **options):
    return make_classification(rows, 8, n_informative=5, n_classes=count, random_state=0, **options)


def with_text(X, y):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(X).add_prefix("x")
    frame["few"], frame["many"] = rng.choice(list("abcd"), len(y)), rng.integers(40, size=len(y))
    y = y + 3 * (frame["few"] == "b") + frame["many"] % 5
    return frame.astype({"many": "category"}), y.to_numpy()


@pytest.mark.parametrize("text", [False, True])
def test_the_model_is_the_mean_of_plain_fits_on_the_folds(text):
    X, y = make_friedman1(400, noise=1, random_state=0)
    X, y = with_text(X, y) if text else (X, y)
    cv = KFold(3)
    model = AutoBoostRegressor(cv=cv, random_state=7).fit(X, y)
    total, out_of_fold = 0, np.empty(len(y))
    for fold, (_, held) in enumerate(cv.split(X)):
        weights = np.ones(len(y))
        weights[held] = 0
        plain = GradientBoostingRegressor(**model.best_params_, random_state=7 + fold)
        predicted = plain.fit(X, y, weights).predict(X)
        total, out_of_fold[held] = total + predicted, predicted[held]
    np.testing.assert_allclose(model.predict(X), total / 3, rtol=1e-10)
    np.testing.assert_allclose(model.cv_predictions_, out_of_fold, rtol=1e-10)
    assert model.cv_score_ == pytest.approx(r2_score(y, out_of_fold))
    assert model.cv_loss_ == pytest.approx(mean_squared_error(y, out_of_fold))


@pytest.mark.parametrize(("count", "loss"), [(2, "log_loss"), (4, "log_loss"), (2, "exponential")])
def test_out_of_fold_probabilities_give_the_scores_and_foretell_new_rows(count, loss):
    X, y = classes(2400, count, flip_y=0.1)
    model = AutoBoostClassifier(loss=loss, random_state=0).fit(X[:800], y[:800])
    held_out = model.cv_predictions_
    assert model.cv_score_ == pytest.approx(accuracy_score(y[:800], held_out.argmax(axis=1)))
    assert model.cv_loss_ == pytest.approx(log_loss(y[:800], held_out))
    assert model.score(X[800:], y[800:]) == pytest.approx(model.cv_score_, abs=0.05)
    sureness = model.predict_proba(X[800:]).max(axis=1).mean()
    assert sureness == pytest.approx(model.score(X[800:], y[800:]), abs=0.05)


def test_noise_is_not_learnt():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1200, 10)), rng.random(1200) < 0.3
    model = AutoBoostClassifier(random_state=0).fit(X[:600], y[:600])
    assert np.abs(model.predict_proba(X[600:])[:, 1] - 0.3).mean() < 0.04


@pytest.mark.parametrize("count", [2, 3])
def test_every_thread_count_gives_the_same_bits(count):
    X, y = classes(count=count)
    one, *others = (
        AutoBoostClassifier(random_state=0, n_jobs=n).fit(X, y).raw_score(X) for n in (1, 2, 7)
    )
    for other in others:
        np.testing.assert_array_equal(one, other)


def test_a_zero_weight_is_a_dropped_row_and_weights_have_no_unit():
    X, y = classes(count=3)
    weights = np.random.default_rng(0).random(len(y)) * (y != 1) * (np.arange(len(y)) % 3 > 0)
    kept = weights > 0
    whole = AutoBoostClassifier(random_state=0).fit(X, y, weights)
    part = AutoBoostClassifier(random_state=0).fit(X[kept], y[kept], weights[kept] * 1024)
    # One takes a softmax, and the other the logistic function.
    np.testing.assert_allclose(whole.predict_proba(X)[:, [0, 2]], part.predict_proba(X), rtol=1e-11)
    np.testing.assert_array_equal(whole.cv_predictions_[kept][:, [0, 2]], part.cv_predictions_)
    assert np.isnan(whole.cv_predictions_[~kept]).all()


@pytest.mark.parametrize("cv", [5, GroupKFold(4)])
def test_groups_keep_a_customer_from_vouching_for_itself(cv):
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(100), 6)
    X = pd.DataFrame(rng.normal(size=(100, 3))[customer] + 0.01 * rng.normal(size=(600, 3)))
    X = X.add_prefix("x").assign(customer=pd.Categorical(customer))
    y = rng.integers(2, size=100)[customer]
    assert AutoBoostClassifier(random_state=0).fit(X, y).cv_score_ > 0.9
    grouped = AutoBoostClassifier(cv=cv, random_state=0).fit(X, y, groups=X["customer"])
    assert grouped.cv_score_ < 0.65


def test_copies_of_oversampled_rows_are_held_out_together():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(200, 4)), (3, 1)), np.tile(rng.integers(2, size=200), 3)
    assert AutoBoostClassifier(random_state=0).fit(X, y).cv_score_ < 0.62


def test_with_time_order_the_latest_rows_are_learnt_too():
    X = np.arange(600.0)[:, None] % [600, 7]
    y = X[:, 1] + 10 * (X[:, 0] >= 550)
    model = AutoBoostRegressor(cv=TimeSeriesSplit(), random_state=0).fit(X, y)
    np.testing.assert_allclose(model.predict(X[-20:]), y[-20:], atol=1)
    assert np.isnan(model.cv_predictions_[:100]).all()
    assert model.cv_score_ < 0.5


def test_rows_that_are_held_out_twice_get_their_mean():
    X, y = classes()
    model = AutoBoostClassifier(cv=ShuffleSplit(6, test_size=0.5, random_state=0)).fit(X, y)
    totals = model.cv_predictions_.sum(axis=1)
    np.testing.assert_allclose(totals[~np.isnan(totals)], 1)


def test_thirty_rows_with_a_class_of_one_row():
    X, y = np.arange(30.0)[:, None], ["low"] * 15 + ["high"] * 14 + ["odd"]
    model = AutoBoostClassifier(random_state=0).fit(X, y)
    assert model.predict([[3], [20]]).tolist() == ["low", "high"]
    assert model.classes_.tolist() == ["high", "low", "odd"]
    assert np.isnan(model.cv_predictions_).any(axis=1).tolist() == [False] * 29 + [True]


def test_a_table_that_cannot_spare_a_row_has_no_score():
    model = AutoBoostClassifier().fit([[0], [1]], ["a", "b"])
    assert model.predict([[0], [1]]).tolist() == ["a", "b"]
    assert (model.n_folds_, np.isnan(model.cv_score_)) == (0, True)


def test_sparse_text():
    X = sparse.random_array((900, 3000), density=0.01, random_state=0, format="lil")
    y = np.arange(900) % 2
    X[np.flatnonzero(y), np.arange(450) % 8] = 1
    X = X.tocsr()
    assert AutoBoostClassifier(random_state=0).fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.95


def test_a_large_table_uses_one_fold():
    X = np.random.default_rng(0).normal(size=(160_000, 2))
    model = AutoBoostClassifier(max_depth=2, random_state=0).fit(X, X[:, 0] > X[::-1, 1])
    assert model.n_folds_ == 1
    assert np.isfinite(model.cv_predictions_[:, 0]).sum() == 16_000


@pytest.mark.parametrize("loss", ["absolute_error", "huber", "poisson", "gamma", "tweedie"])
def test_losses_do_not_depend_on_the_unit_of_the_target(loss):
    X, y = make_friedman1(700, noise=0.3, random_state=0)
    for unit in (1e-6, 1e6):
        model = AutoBoostRegressor(loss=loss, random_state=0).fit(X[:400], (y[:400] + 2) * unit)
        assert model.score(X[400:], (y[400:] + 2) * unit) > 0.8


def test_constraints_hold():
    X, y = make_friedman1(400, noise=2, random_state=0)
    model = AutoBoostRegressor(monotonic_cst=[0, 0, 1] + [0] * 7, random_state=0).fit(X, y)
    rows = np.repeat(X[:20], 30, axis=0)
    rows[:, 2] = np.tile(np.linspace(0, 1, 30), 20)
    assert np.diff(model.predict(rows).reshape(20, 30)).min() >= -1e-12


def test_the_model_saves_explains_and_truncates(tmp_path):
    X, y = with_text(*make_friedman1(300, random_state=0))
    y = np.digitize(y, [14, 19])
    model, path = AutoBoostClassifier(cv=KFold(3), random_state=0).fit(X, y), tmp_path / "m.json"
    model.save(path)
    for copy in (load(path), pickle.loads(pickle.dumps(model))):
        assert type(copy) is AutoBoostClassifier
        assert (copy.cv_score_, copy.cv_results_) == (model.cv_score_, model.cv_results_)
        assert copy.best_params_ == model.best_params_
        np.testing.assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(Model.load(path).predict(X), model.predict(X))
    explanation = model.explain(X[:9])
    total = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(total, model.raw_score(X[:9]), atol=1e-10)
    np.testing.assert_allclose(model.truncate(6).raw_score(X), list(model.staged_raw_score(X))[5])

    document = json.loads(path.read_text())
    document["estimator"]["cross_validation"]["results"] = 3
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="damaged"):
        load(path)


def test_the_progress_bar_shows_the_loss_and_why_the_fit_stopped(capsys):
    AutoBoostClassifier(verbose=1, random_state=0).fit(*classes(flip_y=0.2))
    shown = capsys.readouterr().err
    assert "held-out loss 0." in shown
    assert "stopped: the held-out score stalled" in shown


@pytest.mark.parametrize(
    ("cv", "groups", "message"),
    [
        (1, None, "'cv' parameter"),
        ("five", None, "'cv' parameter"),
        ([], None, "cv gave no splits"),
        ([([0, 1, 2], [2, 3])], None, "holds out row 2"),
        ([([0, 1], [99])], None, "positions of rows"),
        (5, [1, 2], "groups needs one entry for each of the 40 rows"),
        (5, [1] * 40, "only one group"),
        (5, [1.0] * 39 + [np.nan], "groups has a missing value"),
    ],
)
def test_bad_folds_are_refused(cv, groups, message):
    with pytest.raises(ValueError, match=message):
        AutoBoostClassifier(cv=cv).fit(*classes(40), groups=groups)


def test_the_score_follows_the_sample_weights_and_not_the_class_weights():
    X, y = classes(weights=[0.85], flip_y=0.2)
    weights = 1 + np.arange(len(y)) % 3
    model = AutoBoostClassifier(cv=2, class_weight="balanced", random_state=0).fit(X, y, weights)
    predicted = model.cv_predictions_.argmax(axis=1)
    assert model.cv_score_ == pytest.approx(accuracy_score(y, predicted, sample_weight=weights))


def test_a_truncated_model_does_not_claim_the_scores_of_the_whole(tmp_path):
    model = AutoBoostClassifier(cv=2, max_depth=2, random_state=0).fit(*classes())
    shorter = model.truncate(1)
    shorter.save(tmp_path / "m.json")
    for each in (shorter, load(tmp_path / "m.json")):
        assert np.isnan([each.cv_score_, each.cv_loss_]).all()
        assert not hasattr(each, "cv_predictions_")
    assert model.truncate(model.n_estimators_).cv_score_ == model.cv_score_ > 0.7


@pytest.mark.parametrize("loss", ["poisson", "tweedie"])
def test_the_only_claim_trains_every_fold(loss):
    X, y = np.arange(60.0)[:, None], 3.0 * (np.arange(60) == 7)
    model = AutoBoostRegressor(loss=loss, random_state=0).fit(X, y)
    assert np.flatnonzero(np.isnan(model.cv_predictions_)).tolist() == [7]
    assert model.predict(X[7:8]) > model.predict(X[50:51]) > 0
