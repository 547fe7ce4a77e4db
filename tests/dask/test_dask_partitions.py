"""What one machine decides over the whole table does not depend on the partitions."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from clusters import assert_same_model, connect, scatter_parts

from adaboost_cpp import AdaBoostClassifier
from adaboost_cpp.dask import DaskAdaBoostClassifier

from support import smooth

LONG = 2**53
NOON = np.datetime64("2024-05-01T12:00", "ns")


@pytest.fixture(scope="module")
def client():
    with connect(2) as connected:
        yield connected


def frames(*columns):
    return [pd.DataFrame({"a": column}) for column in columns]


def fit_parts(client, X, y=None, weights=None, **parameters):
    y = y or [np.arange(len(part)) % 2 for part in X]
    lazy = [None if each is None else scatter_parts(client, each) for each in (X, y, weights)]
    return DaskAdaBoostClassifier(n_estimators=3, **parameters).fit(*lazy)


@pytest.mark.parametrize(
    "parts",
    [
        [np.array([[1], [LONG + 4]]), np.array([[2], [LONG + 3]])],
        [np.array([[1], [LONG]]), np.array([[2], [LONG + 1]])],
        [np.array([[1], [10**30]]), np.array([[2], [10**30 + 1]])],
        frames([0.5, LONG], [2, LONG + 1]),
        frames(pd.array([None, -LONG], "Int64"), pd.array([2, -LONG - 1], "Int64")),
        frames(NOON + np.array([0, 9000], "m8[ns]"), NOON + np.array([1, 5000], "m8[ns]")),
        frames(np.array([0, 2**62], "m8[ns]"), np.array([1, 2**62 + 1], "m8[ns]")),
    ],
)
def test_values_that_merge_are_refused_though_they_lie_apart(client, parts):
    with pytest.raises(ValueError, match="of X has values that float64 cannot tell apart"):
        fit_parts(client, parts)


def test_long_values_that_stay_apart_or_are_categories_are_taken(client):
    parts = frames(LONG + np.array([1, 9, 1]), LONG + np.array([1, 9, 17]))
    assert fit_parts(client, parts).predict(parts[0]).tolist() == [0, 1, 0]
    parts = frames(LONG + np.array([0, 1, 0]), LONG + np.array([0, 1]))
    model = fit_parts(client, parts, categorical_features=["a"])
    assert model.predict(parts[0]).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("parts", "parameters"),
    [
        (frames([None, None], [0.0, 1, 0, 1]), {}),
        (frames([np.nan, np.nan], ["u", "v", "u", "v"]), {}),
        (frames(np.float32([0.1, 0.7]), [0.1, 0.7, 0.2, 0.6]), {}),
        (frames([False, True], [False, True, None, True]), {}),
        (frames(pd.to_datetime([None, None]), NOON + np.array([0, 9000, 0, 9000], "m8[ns]")), {}),
        (frames([3, 4], [3, 4.5, 3, 4.5]), {"categorical_features": ["a"]}),
        (frames([3, 4], ["u", "v", "u", "v", "u", "w"]), {}),
        (frames(pd.Categorical(["u", "v"]), pd.Categorical(["u", "v"], ["v", "w", "u"])), {}),
    ],
)
def test_partitions_of_different_types_give_the_model_of_the_joined_table(
    client, parts, parameters
):
    X = pd.concat(parts)
    y = np.concatenate([np.arange(len(part)) % 2 for part in parts])
    local = AdaBoostClassifier(n_estimators=3, splitter="hist", **parameters).fit(X, y)
    assert_same_model(fit_parts(client, parts, **parameters), local, X)
    assert local.feature_importances_[0] == 1


def test_numbers_stored_as_text_are_judged_by_all_rows(client):
    words = np.array([f"word {k}" for k in range(11_000)])
    parts = frames(["0"] * 12_000, words)
    with pytest.raises(ValueError, match="mostly numbers"):
        AdaBoostClassifier().fit(pd.concat(parts), np.arange(23_000) % 2)
    with pytest.raises(ValueError, match="mostly numbers"):
        fit_parts(client, parts)


def test_times_with_and_without_a_zone_do_not_mix(client):
    naive = pd.date_range("2024-03-01", periods=2)
    parts = frames(naive.tz_localize("UTC"), naive.tz_localize("Asia/Tokyo"), naive)
    with pytest.raises(ValueError, match="mixes times with and without a time zone"):
        fit_parts(client, parts)
    model = fit_parts(client, parts[:2])
    with pytest.raises(ValueError, match="without a time zone"):
        model.predict(parts[2])


def test_labels_of_different_types_keep_their_values(client):
    X = [np.array([[0], [1]]), np.array([[2], [3]])]
    y = [np.array([LONG, LONG + 1], np.int64), np.array([LONG + 1, LONG + 1], np.uint64)]
    assert fit_parts(client, X, y).classes_.tolist() == [LONG, LONG + 1]
    with pytest.raises(TypeError, match="y mixes labels"):
        fit_parts(client, X, [np.array([0, 1]), np.array(["0", "1"])])


def test_a_partition_without_weight_is_still_read(client):
    X = [np.array([[0], [1]], object), np.array([[2], ["three"]], object)]
    with pytest.raises(ValueError, match=r"In partition 1: .* should hold numbers"):
        fit_parts(client, X, weights=[np.ones(2), np.zeros(2)])


def test_columns_in_another_order_are_refused(client):
    X, y = smooth(40, 2)
    first, second = pd.DataFrame(X[:20], columns=["a", "b"]), pd.DataFrame(X[20:])
    second.columns = ["b", "a"]
    message = "In partition 1: Column 0 of X is 'b' here, but 'a' elsewhere"
    with pytest.raises(ValueError, match=message):
        fit_parts(client, [first, second])
    # This model knows no names to check.
    model, lazy = fit_parts(client, [X], [y]), scatter_parts(client, [first, second])
    warning = "fitted without feature names"
    with pytest.warns(UserWarning, match=warning), pytest.raises(ValueError, match=message):
        model.predict(lazy).compute()
    with pytest.warns(UserWarning, match=warning), pytest.raises(ValueError, match=message):
        model.score(lazy, scatter_parts(client, [y[:20], y[20:]]))


def test_a_prediction_names_the_partition_that_it_cannot_read(client):
    parts = [np.array([[0], [1]], object), np.array([[2], ["three"]], object)]
    with pytest.raises(ValueError, match=r"In partition 1: .*row 1 has 'three'"):
        fit_parts(client, parts[:1]).predict_proba(scatter_parts(client, parts)).compute()


def test_rows_that_differ_each_time_are_scored_against_their_own_labels(client):
    def draw(_):
        values = np.random.default_rng().choice([-1, 1], 50)
        return pd.DataFrame({"a": values, "y": values > 0})

    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_map(draw, range(2))
    array = da.ones((100, 1), chunks=50).map_blocks(lambda block: draw(block)[["a"]].to_numpy())
    for X, y in [(frame[["a"]], frame.y), (array, array[:, 0] > 0)]:
        assert DaskAdaBoostClassifier().fit(X, y).score(X, y) == 1
