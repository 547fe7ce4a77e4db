"""The core's shards, in threads and without a cluster, against one machine and the oracle."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shards import arrays, fit_shards, options_of

from adaboost_cpp import _core

from oracle import edges
from support import messy, smooth


def assert_as_one_machine(X, y, weights, cuts, **settings):
    options = options_of(**settings)
    if weights is not None:
        # Shards are told only of the classes that have weight.
        y = np.where(np.isin(y, y[weights > 0]), y, y[weights.argmax()])
    try:
        local = _core.train(_core.Data(X, labels=y, weights=weights), options, None, None, None)
    except ValueError as error:
        assert "worse than random" in str(error)
        with pytest.raises(ValueError, match="worse than random"):
            fit_shards(X, y, weights, cuts, options)
        return
    spread, _ = fit_shards(X, y, weights, cuts, options)
    assert spread.history.stop_reason == local.history.stop_reason
    np.testing.assert_array_equal(arrays(spread)["threshold"], arrays(local)["threshold"])
    np.testing.assert_allclose(arrays(spread)["error"], arrays(local)["error"], rtol=1e-9)
    for name, array in arrays(local).items():
        if name != "classes":
            np.testing.assert_allclose(
                arrays(spread)[name], array, rtol=1e-9, atol=1e-12, err_msg=name
            )


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10_000),
    rows=st.sampled_from([12, 60, 400]),
    classes=st.integers(2, 4),
    flags=st.fixed_dictionaries(
        dict.fromkeys(["weighted", "missing", "sorted", "narrow"], st.booleans())
    ),
    cuts=st.lists(st.floats(0, 1), max_size=3),
    settings=st.fixed_dictionaries(
        {
            "algorithm": st.sampled_from(["samme", "real", "gentle"]),
            "criterion": st.sampled_from(["gini", "entropy", "error"]),
            "max_depth": st.sampled_from([1, 2, 3, 0]),
            "max_leaf_nodes": st.sampled_from([0, 5]),
            "min_samples_leaf": st.sampled_from([1, 4]),
            "min_weight_fraction_leaf": st.sampled_from([0, 0.1]),
            "max_bins": st.sampled_from([2, 7, 255]),
            "categorical_features": st.sampled_from([[], [2, 7]]),
            "n_estimators": st.just(6),
        }
    ),
)
def test_any_sharding_gives_one_machines_model(seed, rows, classes, flags, cuts, settings):
    X, y, weights = messy(rows, classes, seed, flags["missing"])
    order = np.lexsort((X[:, 0], y)) if flags["sorted"] else np.arange(rows)
    X = X[order].astype(np.float32 if flags["narrow"] else np.float64)
    cuts = sorted(int(cut * rows) for cut in cuts)
    assert_as_one_machine(
        X, y[order], weights[order] if flags["weighted"] else None, cuts, **settings
    )


@pytest.mark.parametrize("algorithm", ["samme", "real", "gentle"])
@pytest.mark.parametrize(("rate", "depth", "rounds"), [(1, 1, 400), (1, 3, 60), (3, 2, 40)])
def test_weights_that_drift_far_apart_stay_in_step(algorithm, rate, depth, rounds):
    X, _ = smooth(300, 3)
    y = (X[:, 0] + X[:, 1] > 0).astype(int)
    assert_as_one_machine(
        X,
        y,
        None,
        [7, 200],
        algorithm=algorithm,
        learning_rate=rate,
        max_depth=depth,
        n_estimators=rounds,
    )


def test_large_shards_with_several_threads_give_one_machines_model():
    X, y, weights = messy(60_000, 3, missing=True)
    assert_as_one_machine(
        X, y, weights, [25_000], max_depth=2, n_jobs=2, categorical_features=[2, 7]
    )


COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "far from zero": lambda rng, n: 1e15 + rng.integers(900, size=n),
    "every magnitude": lambda rng, n: rng.choice([-1, 1], n) * 10 ** rng.uniform(-300, 300, n),
    "one heavy value": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.4),
    "infinite ends": lambda rng, n: np.where(
        rng.random(n) < 0.3, rng.choice([-np.inf, np.inf], n), rng.random(n)
    ),
    "neighbouring floats": lambda rng, n: (
        rng.choice([0, 1, 1e9], n) + rng.integers(40, size=n) * 2.0**-52
    ),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_edges_are_the_exact_weighted_quantiles(name):
    rng = np.random.default_rng(0)
    column, weights = np.sort(COLUMNS[name](rng, 3000)), rng.integers(1, 5, 3000).astype(float)
    expected = edges.quantile_edges(column.tolist(), weights.tolist(), 16)
    # Classes that change at every edge make a full tree use them all.
    y = np.searchsorted(expected, column) % 2
    options = options_of(max_bins=16, max_depth=0, n_estimators=1)
    found = arrays(fit_shards(column[:, None], y, weights, [100, 1700], options)[0])
    assert sorted(found["threshold"][found["feature"] == 0]) == expected


@pytest.mark.parametrize(
    "X", [np.zeros((9, 2)), np.full((9, 2), np.nan), np.arange(18.0).reshape(9, 2)]
)
@pytest.mark.parametrize("y", [np.zeros(9, int), np.arange(9) // 6])
def test_tables_with_nothing_to_split_or_one_class(X, y):
    assert_as_one_machine(X, y, None, [1, 6], algorithm="real")


@pytest.mark.parametrize(("algorithm", "classes", "depth"), [("samme", 2, 1), ("real", 3, 2)])
def test_a_fit_that_breaks_off_at_any_exchange_resumes_to_the_same_bits(algorithm, classes, depth):
    X, y, weights = messy(200, classes, missing=True)
    options = options_of(
        algorithm=algorithm, max_depth=depth, n_estimators=4, categorical_features=[7]
    )
    whole, sizes = fit_shards(X, y, weights, [90], options)
    rounds = set()
    for fails_at in range(len(sizes)):
        try:
            earlier, _ = fit_shards(X, y, weights, [90], options, fails_at=fails_at)
        except _core.PeerLost:
            continue
        rounds.add(len(arrays(earlier)["alpha"]))
        resumed, _ = fit_shards(X, y, weights, [20, 150], options, earlier)
        for name in arrays(whole).keys() - {"cover", "temperature"}:
            np.testing.assert_array_equal(arrays(resumed)[name], arrays(whole)[name], err_msg=name)
    assert rounds == {1, 2, 3}


def test_a_stump_round_takes_two_exchanges_whatever_the_rows():
    traffic = []
    for rows in (2_000, 20_000):
        X, y = smooth(rows)
        first, more = (
            fit_shards(X, y, None, [rows // 2], options_of(n_estimators=n))[1] for n in (1, 4)
        )
        assert len(more) - len(first) == 2 * 3
        traffic.append(sum(more) - sum(first))
    assert traffic[0] == traffic[1]


@pytest.mark.parametrize(
    "settings",
    [{"splitter": "exact"}, {"algorithm": "logit"}, {"subsample": 0.5}, {"max_features": 1}],
)
def test_options_that_need_all_rows_in_one_place_are_refused(settings):
    with pytest.raises(ValueError, match="Shards can fit"):
        fit_shards(*smooth(20), None, [], options_of(**settings))
