"""Gradient boosting and validation rows on the core's shards, against one machine."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shards import arrays, data_of, fit_shards, options_of

from adaboost_cpp import _core

from support import messy, smooth

CLASSES = {"log_loss": 3, "exponential": 2, "squared_error": 0, "poisson": 0, "tweedie": 0}


def with_codes(*arguments, **options):
    """Column 1 gets so many categories that they are encoded by the target."""
    X, y, weights = messy(*arguments, **options)
    X[:, 1] = np.round(10 * X[:, 1] + 60)
    return X, y, weights


def boosting(**settings):
    return options_of(**{"algorithm": "gradient_boosting", "learning_rate": 0.3} | settings)


def assert_same(spread, local):
    assert spread.history.stop_reason == local.history.stop_reason
    np.testing.assert_array_equal(arrays(spread)["threshold"], arrays(local)["threshold"])
    for name, array in arrays(local).items():
        floor = 0 if name == "threshold" else 1e-11 * np.abs(array).max(initial=0)
        np.testing.assert_allclose(arrays(spread)[name], array, 1e-9, floor, err_msg=name)


def assert_as_one_machine(X, y, weights, cuts, options, validation=None):
    held = None if validation is None else data_of(*validation)
    local = _core.train(data_of(X, y, weights), options, held, None, None)
    assert_same(fit_shards(X, y, weights, cuts, options, validation=validation)[0], local)
    return local


@settings(max_examples=120)
@given(
    seed=st.integers(0, 10_000),
    rows=st.sampled_from([60, 400, 2000]),
    loss=st.sampled_from(list(CLASSES)),
    weighting=st.sampled_from([None, "whole", "any"]),
    flags=st.fixed_dictionaries(dict.fromkeys(["missing", "sorted", "monotonic"], st.booleans())),
    cuts=st.lists(st.floats(0, 1), min_size=1, max_size=3),
    settings=st.fixed_dictionaries(
        {
            "criterion": st.sampled_from(["gini", "newton"]),
            "max_depth": st.sampled_from([1, 3, 5]),
            "max_leaf_nodes": st.sampled_from([0, 0, 9]),
            "min_samples_leaf": st.sampled_from([1, 4]),
            "l2_regularization": st.sampled_from([0, 2]),
            "ccp_alpha": st.sampled_from([0, 0, 1e-3]),
            "max_bins": st.sampled_from([7, 255]),
            "categorical_features": st.sampled_from([[], [2, 7], [1, 2]]),
            "interaction_cst": st.sampled_from([[], [[0, 2], [1, 7, 8]]]),
            "n_estimators": st.just(3),
        }
    ),
)
def test_any_sharding_gives_one_machines_model(seed, rows, loss, weighting, flags, cuts, settings):
    X, y, weights = with_codes(rows, CLASSES[loss], seed, flags["missing"])
    y = np.floor(np.exp(y / 2)) if loss in ("poisson", "tweedie") else y
    order = np.argsort(y) if flags["sorted"] else np.arange(rows)
    weights = {None: None, "whole": np.ceil(weights), "any": weights}[weighting]
    directions = [1, 0, 0, 0, 0, 0, 0, 0, -1] * (flags["monotonic"] and CLASSES[loss] < 3)
    options = boosting(gradient_loss=loss, monotonic_cst=directions, **settings)
    cuts = sorted(int(cut * rows) for cut in cuts)
    assert_as_one_machine(X[order], y[order], weights, cuts, options)


@pytest.mark.parametrize(("classes", "criterion"), [(2, "gini"), (2, "newton"), (0, "gini")])
def test_large_shards_give_one_machines_model(classes, criterion):
    X, y, _ = with_codes(40_000, classes, missing=True)
    options = boosting(criterion=criterion, max_depth=6, n_jobs=2, categorical_features=[2])
    assert_as_one_machine(X, y, None, [15_000], options)


def test_light_nodes_of_deep_trees_get_the_same_finer_fixed_point():
    X, y, _ = with_codes(1500, 0, seed=10)
    weights = np.exp(4 * np.random.default_rng(0).normal(size=1500))
    options = boosting(max_depth=9, learning_rate=0.8, n_estimators=15)
    local = assert_as_one_machine(X, y, weights, [500, 501], options)
    assert np.count_nonzero(arrays(local)["rows"] == 1500) == 15


@pytest.mark.parametrize("unit", [1e-80, 1e80])
def test_targets_are_scaled_alike_though_one_shards_are_all_zero(unit):
    X, y = smooth(200, classes=0)
    y[:50] = 0
    assert_as_one_machine(X, y * unit, None, [50], boosting(max_depth=2))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("algorithm", "classes", "scoring"),
    [
        ("gradient_boosting", 0, "loss"),
        ("gradient_boosting", 2, "auc"),
        ("gradient_boosting", 3, "auc"),
        ("gradient_boosting", 3, "error"),
        ("samme", 2, "error"),
        ("real", 3, "loss"),
        ("gentle", 2, "loss"),
    ],
)
def test_early_stopping_keeps_one_machines_rounds(algorithm, classes, scoring, weighted):
    X, y, weights = with_codes(400, classes, missing=True)
    options = options_of(
        algorithm=algorithm, scoring=scoring, early_stopping=True, n_iter_no_change=3, max_depth=2,
        n_estimators=60, categorical_features=[1, 2],
    )  # fmt: skip
    validation = X[300:], y[300:], weights[300:] if weighted else None
    local = assert_as_one_machine(X[:300], y[:300], None, [90, 200], options, validation)
    assert local.history.stop_reason == "early_stopping"


def test_a_rare_class_is_validated_as_on_one_machine():
    X, y = smooth(2000, classes=0)
    y = (y > np.quantile(y, 0.98)).astype(int)
    assert_as_one_machine(X[:1500], y[:1500], None, [700], options_of(), (X[1500:], y[1500:], None))


@pytest.mark.parametrize("classes", [0, 3])
def test_a_fit_that_breaks_off_at_any_exchange_resumes_to_the_same_model(classes):
    X, y, weights = with_codes(200, classes, missing=True)
    options = boosting(max_depth=2, n_estimators=3, categorical_features=[2], early_stopping=True)
    held = {"validation": (X[:50], y[:50], None)}
    whole, sizes = fit_shards(X, y, weights, [90], options, **held)
    rounds = set()
    for fails_at in range(len(sizes)):
        try:
            earlier, _ = fit_shards(X, y, weights, [90], options, fails_at=fails_at, **held)
        except _core.PeerLost:
            continue
        rounds.add(len(arrays(earlier)["alpha"]))
        assert_same(fit_shards(X, y, weights, [20, 150], options, earlier, **held)[0], whole)
    assert rounds == {1, 2}


def exchanges_per_round(rows, validates=False, **settings):
    X, y = smooth(rows)
    validation = (X[:500], y[:500], None) if validates else None
    first, more = (
        fit_shards(
            X, y, None, [rows // 2], boosting(n_estimators=n, **settings), validation=validation
        )[1]
        for n in (1, 9)
    )
    return (len(more) - len(first)) / 8


@pytest.mark.parametrize("validates", [False, True])
@pytest.mark.parametrize("criterion", ["gini", "newton"])
@pytest.mark.parametrize("rows", [3000, 40_000])
def test_a_tree_of_depth_6_takes_8_exchanges(rows, criterion, validates):
    # A node of two or three rows may need a finer fixed point, and exchanges of its own.
    tree = {"max_depth": 6, "criterion": criterion, "min_samples_leaf": 5}
    assert exchanges_per_round(rows, validates, **tree) == 8


def test_adaboost_takes_one_exchange_for_each_level():
    assert exchanges_per_round(3000, max_depth=6, algorithm="samme") <= 7


def test_leaves_are_split_in_batches():
    assert exchanges_per_round(3000, max_depth=0, max_leaf_nodes=31, min_samples_leaf=20) <= 15


@pytest.mark.parametrize("loss", ["absolute_error", "huber", "quantile"])
def test_a_loss_that_needs_quantiles_is_refused(loss):
    with pytest.raises(ValueError, match=f"no loss '{loss}'"):
        fit_shards(*smooth(20, classes=0), None, [], boosting(gradient_loss=loss))


def test_a_shard_of_zeros_leaves_the_scale_of_tiny_targets_to_the_others():
    rng = np.random.default_rng(0)
    codes = rng.integers(40, size=600)
    y = 1e-200 * np.maximum(rng.normal(size=40)[codes] + rng.normal(size=600), 0)
    X, y = codes[np.argsort(y), None].astype(float), np.sort(y)
    assert_as_one_machine(X, y, None, [100], boosting(categorical_features=[0], n_estimators=3))
