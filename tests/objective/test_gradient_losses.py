"""Each loss of gradient boosting against its oracle, and at the ends of its domain."""

import numpy as np
import pytest
from boosters import (
    LOG_LINK,
    LOSSES,
    assert_agrees_with_oracle,
    booster,
    classes_for,
    each_loss,
    messy_table_for,
    table_for,
)
from sklearn import ensemble

from oracle import losses
from oracle.constraints import Steps
from oracle.trees import Grower
from support import arrays_of, assert_equivalent, assert_identical

each_criterion = pytest.mark.parametrize("criterion", ["squared_error", "newton"])
REGRESSIONS = [loss for loss in LOSSES if not classes_for(loss)]


@each_loss
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"criterion": "newton", "min_samples_leaf": 4, "splitter": "hist", "max_bins": 9},
        {"criterion": "newton", "l2_regularization": 1.5, "max_depth": None, "max_leaf_nodes": 6},
        {"l2_regularization": 0.7, "min_weight_fraction_leaf": 0.1},
    ],
)
def test_trees_and_losses_are_the_oracles(loss, parameters):
    table = messy_table_for(loss, seed=len(loss) + len(parameters))
    assert_agrees_with_oracle(loss, *table, **parameters)


@each_loss
def test_without_weights_too(loss):
    own = {"huber": {"alpha": 0.7}, "quantile": {"alpha": 0.23}, "tweedie": {"tweedie_power": 1.2}}
    X, y, _ = table_for(loss, 60)
    assert_agrees_with_oracle(loss, X, y, None, **own.get(loss, {}))


@pytest.mark.parametrize("loss", sorted(set(LOSSES) - {"huber", "absolute_error", "quantile"}))
def test_the_oracles_derivatives_are_those_of_its_loss(loss):
    _, y, _ = table_for(loss, 30)
    function = losses.by_name(booster(loss).loss, y)
    scores = function.start(y, None) + np.random.default_rng(0).normal(size=(30, 1))
    step = 1e-5 * np.eye(scores.shape[1])[0]
    slope = (function.losses(y, scores - step) - function.losses(y, scores + step)) / 2e-5
    bend = (function.residuals(y, scores - step) - function.residuals(y, scores + step)) / 2e-5
    residuals = function.residuals(y, scores)[:, 0] * (2 if loss == "squared_error" else 1)
    np.testing.assert_allclose(residuals, slope, rtol=1e-6, atol=1e-8)
    hessians = function.hessians(y, scores)[:, 0] / (1.5 if loss == "multinomial" else 1)
    np.testing.assert_allclose(hessians, bend[:, 0], rtol=1e-6)


@pytest.mark.parametrize("loss", ["squared_error", "log_loss", "poisson"])
def test_on_rounded_gradients_each_split_is_all_but_the_best(loss):
    X, y, weights = table_for(loss, 1500)
    model = booster(loss, criterion="newton", splitter="hist", max_bins=32, min_samples_leaf=10)
    scores = model.fit(X, y, weights).truncate(7).model_.raw_score(X)[:, None]
    function, view = losses.by_name(loss, y), model.estimators_[7, 0]
    residuals, hessians = function.residuals(y, scores)[:, 0], function.hessians(y, scores)[:, 0]
    grower = Grower(X.tolist(), weights.tolist(), splitter="hist", max_bins=32, min_samples_leaf=10)
    grower.goal, grower.least_weight = Steps(residuals / hessians, hessians * weights), 0
    rows, tree = view.decision_path(X).T.tolil().rows, view.tree_
    assert tree.n_leaves == 8
    for node in np.flatnonzero(tree.feature >= 0):
        sides = (
            grower.sums(rows[side[node]]) for side in (tree.children_left, tree.children_right)
        )
        ((best, *_),) = grower.best_splits([grower.node(rows[node], 0)])
        assert grower.goal.gain(*sides) >= 0.999 * best


@each_loss
@pytest.mark.parametrize(("rows", "splitter"), [(150, "exact"), (150, "hist"), (1500, "hist")])
def test_whole_weights_equal_repeats(loss, rows, splitter):
    X, y, _ = table_for(loss, rows)
    counts = np.random.default_rng(0).integers(4, size=rows)
    weighted, repeated = (
        booster(loss, criterion="newton", splitter=splitter, l2_regularization=2) for _ in range(2)
    )
    weighted.fit(X, y, counts)
    # As in scikit-learn, the first quantile is interpolated unless there are weights.
    repeated.fit(X.repeat(counts, axis=0), y.repeat(counts), np.ones(counts.sum()))
    assert_equivalent(weighted, repeated, X)


@each_loss
def test_a_weight_of_zero_drops_the_row(loss):
    X, y, weights = table_for(loss)
    kept = weights > 0.8
    assert_equivalent(booster(loss).fit(X, y, kept), booster(loss).fit(X[kept], y[kept]), X)


@each_loss
@pytest.mark.parametrize(
    "parameters",
    [{"subsample": 0.7}, {"criterion": "newton", "splitter": "hist", "sampling": "gradient"}],
)
def test_threads_change_no_bit(loss, parameters):
    X, y, _ = table_for(loss, 20_000)
    shared = {"n_estimators": 2, "random_state": 0, "early_stopping": True} | parameters
    assert_identical(*(booster(loss, n_jobs=n_jobs, **shared).fit(X, y) for n_jobs in (1, 3)))


@each_criterion
@pytest.mark.parametrize("loss", REGRESSIONS)
@pytest.mark.parametrize("unit", [1e-80, 3e-7, 1e80])
def test_the_targets_unit_and_offset_change_nothing(loss, criterion, unit):
    X, y, weights = table_for(loss)
    offset = 0 if loss in LOG_LINK else 1e6
    model = booster(loss, criterion=criterion, n_estimators=40, learning_rate=0.5, random_state=0)
    expected = model.set_params(early_stopping=True).fit(X, y, weights).predict(X)
    found = model.fit(X, (y + offset) * unit, weights).predict(X) / unit - offset
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(
    ("loss", "value"), [("poisson", -0.25), ("tweedie", -3), ("gamma", 0), ("huber", 1e200)]
)
def test_a_target_outside_the_domain_is_named(loss, value):
    X, y, weights = table_for(loss, 30)
    bad = np.where(np.arange(30) == 17, value, y)
    spelled = f"{value:g}".replace("+", r"\+")
    with pytest.raises(ValueError, match=rf"'{loss}', y must be .* row 17 has {spelled}\."):
        booster(loss).fit(X, bad)
    with pytest.raises(ValueError, match=rf"y_val must be .* row 17 has {spelled}\."):
        booster(loss).fit(X, y, X_val=X, y_val=bad)
    booster(loss).fit(X, bad, weights * (bad == y))


@each_loss
@each_criterion
@pytest.mark.parametrize("rate", [1, 50, 1e100])
def test_no_loss_overflows_into_nan(loss, criterion, rate):
    X, y, weights = table_for(loss, 100)
    y = y if classes_for(loss) else y**25 * 1e-30
    model = booster(loss, criterion=criterion, learning_rate=rate, n_estimators=60)
    try:
        model.fit(X, y, weights**20, X_val=-X, y_val=y)
    except ValueError as error:
        assert rate > 1
        assert "learning_rate" in str(error)
        return
    assert np.isfinite(getattr(model, "predict_proba", model.predict)(X)).all()
    assert not any(np.isnan(array).any() for array in arrays_of(model).values())


@pytest.mark.parametrize("loss", ["huber", "absolute_error", "quantile"])
def test_the_size_of_an_outlier_is_nothing_to_a_robust_loss(loss):
    X, y, weights = table_for(loss)
    near, far = (booster(loss).fit(X, np.append(size, y[1:]), weights) for size in (1e3, 1e30))
    np.testing.assert_allclose(far.predict(X[1:]), near.predict(X[1:]), atol=1e-9)


def test_newton_trees_do_not_diverge_on_rare_classes():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3000, 6)), np.minimum(rng.geometric(0.6, 3000), 7)
    model = booster("log_loss", criterion="newton", splitter="hist", n_estimators=30)
    assert np.diff(model.set_params(max_depth=5).fit(X, y).train_score_).max() < 0


@pytest.mark.parametrize("loss", ["squared_error", "log_loss"])
def test_newton_trees_are_those_of_hist_gradient_boosting(loss):
    X, y, _ = table_for(loss, 600)
    X, shared = X.round(1), {"l2_regularization": 2.0, "max_leaf_nodes": 7, "min_samples_leaf": 20}
    kind = "HistGradientBoosting" + ("Classifier" if classes_for(loss) else "Regressor")
    theirs = getattr(ensemble, kind)(max_iter=8, **shared).fit(X, y)
    ours = booster(loss, criterion="newton", max_depth=None, **shared).fit(X, y)
    expected = getattr(theirs, "decision_function", theirs.predict)(X)
    # Their gradients are float32.
    np.testing.assert_allclose(ours.raw_score(X), expected, atol=1e-6)
