"""DaskAdaBoostClassifier on a cluster that stays whole."""

import pickle
import threading
import time

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from clusters import assert_as_one_machine, assert_same_model, connect, deal
from distributed import wait
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from adaboost_cpp import AdaBoostClassifier, load
from adaboost_cpp.dask import DaskAdaBoostClassifier, _estimator

from support import assert_identical, messy, smooth


@pytest.fixture(scope="module")
def client():
    with connect(3) as connected:
        yield connected


def shop(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "price": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "town": pd.Series(rng.zipf(1.5, rows)).map("town {}".format),
            "size": pd.Categorical(rng.choice(["S", "M", "L", None], rows)),
            "floor": pd.Categorical(rng.integers(6, size=rows)),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(99, size=rows), "D"),
            "late": pd.Series([None] * (rows // 2) + ["a", "b"] * (rows // 4), dtype=object),
            "id": [f"row {k}" for k in range(rows)],
        }
    )
    score = X.price.fillna(1) + (X.town == "town 2") + (X["size"] == "M") + (X.late == "a")
    score += (X.floor.astype(int) % 2) + X.day.dt.month / 2 + rng.normal(size=rows) / 2
    return X, pd.Series(np.array(["low", "mid", "top"])[np.digitize(score, [2, 3])])


@pytest.mark.parametrize(
    ("algorithm", "classes", "depth", "cuts"),
    [
        ("samme", 2, 1, []),
        ("samme", 3, 2, [0, 1, 150, 150, 299]),
        ("real", 2, 2, [100, 200]),
        ("gentle", 3, 1, list(range(30, 300, 30))),
    ],
)
def test_any_partitioning_gives_one_machines_model(client, algorithm, classes, depth, cuts):
    X, y, weights = messy(300, classes, missing=True)
    assert_as_one_machine(
        client, X, y, weights, cuts=cuts, algorithm=algorithm, max_depth=depth, n_estimators=6,
        categorical_features=[2, 7], min_samples_leaf=0.01,
    )  # fmt: skip


@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 3, 1: 0, 2: 1, 3: 1}])
def test_partitions_may_lack_a_class_or_have_no_weight(client, class_weight):
    X, y, weights = messy(200, 4)
    order = np.argsort(y)
    weights[:50] = 0
    model = assert_as_one_machine(
        client,
        X[order],
        y[order],
        weights,
        cuts=[50, 100, 160],
        class_weight=class_weight,
        n_estimators=4,
    )
    assert model.classes_.tolist() == [0, 1, 2, 3]
    assert not model.predict_proba(da.from_array(X)).compute()[:, 0].any()


def test_a_leaf_budget_lifts_the_default_depth(client):
    model = assert_as_one_machine(client, *smooth(), cuts=[99], max_leaf_nodes=9, n_estimators=2)
    assert model[0].get_n_leaves() == 9


def test_a_row_that_is_repeated_on_several_workers_counts_once(client):
    X, y = smooth(40)
    assert_as_one_machine(
        client, np.tile(X, (3, 1)), np.tile(y, 3), cuts=[40, 80], algorithm="real", n_estimators=3
    )


@pytest.mark.parametrize("cuts", [[200], [0, 1, 2, *range(40, 400, 40)]])
def test_dictionaries_do_not_depend_on_the_partitions(client, cuts):
    model = assert_as_one_machine(
        client, *shop(), cuts=cuts, algorithm="gentle", max_depth=2, n_estimators=6
    )
    assert (model.feature_importances_[:6] > 0).all()


@pytest.mark.parametrize("columns", [["shop"], ["shop", "grade", "x"]], ids=str)
def test_many_categories_and_ordered_ones_give_one_machines_model(client, columns):
    rng = np.random.default_rng(0)
    shops, grades, x = rng.integers(150, size=2000), rng.integers(4, size=2000), rng.random(2000)
    grade = pd.Categorical.from_codes(grades, list("DCBAX"), ordered=True)
    X = pd.DataFrame({"shop": [f"s{k}" for k in shops], "grade": grade, "x": x})[columns]
    y = pd.Series(shops % 3 + grades + x + rng.normal(size=2000) > 3)
    parts = (deal(client, table, [100, 700, 900, 1500]) for table in (X, y))
    found = DaskAdaBoostClassifier(n_estimators=6).fit(*parts)
    expected = AdaBoostClassifier(n_estimators=6, splitter="hist").fit(X, y)
    assert found.model_._schema == expected.model_._schema
    assert len(found.model_._trees["encoding"])
    np.testing.assert_allclose(found.model_.raw_score(X), expected.raw_score(X), atol=1e-9)


def test_a_category_whose_two_rows_lie_apart_is_kept(client):
    X = pd.DataFrame({"word": ["twin", "a", "b", "a", "b", "twin"], "flag": np.float32(0)})
    model = assert_as_one_machine(client, X, X.word == "twin", cuts=[3])
    assert model.predict(X).tolist() == [True, False, False, False, False, True]


def test_arrays_are_rechunked_and_predicted_lazily(client):
    X, y = smooth(300, classes=3)
    lazy = da.from_array(X, chunks=((100, 0, 200), 2))
    model = DaskAdaBoostClassifier(n_estimators=4).fit(lazy, da.from_array(y, chunks=70))
    local = AdaBoostClassifier(n_estimators=4, splitter="hist").fit(X, y)
    assert_same_model(model, local, X)
    for method in (
        "predict",
        "predict_proba",
        "predict_log_proba",
        "decision_function",
        "raw_score",
    ):
        answer, expected = getattr(model, method)(lazy), getattr(model, method)(X)
        assert (answer.chunks[0], answer.shape, answer.dtype) == (
            (100, 0, 200),
            expected.shape,
            expected.dtype,
        )
        np.testing.assert_array_equal(answer.compute(), expected)
    weights = np.arange(300) // 100
    score = model.score(lazy, da.from_array(y), da.from_array(weights))
    assert score == pytest.approx(local.score(X, y, weights), rel=1e-12)
    with pytest.raises(ValueError, match="X has 2 features"):
        model.predict(lazy[:, :2])


def test_a_frame_gives_lazy_answers_with_its_index_and_an_ordinary_model(client, tmp_path):
    X, y = shop()
    frame = dd.from_pandas(X.assign(y=y).set_axis(X.index * 2), npartitions=3)
    lazy = frame.drop(columns="y")
    model = DaskAdaBoostClassifier(n_estimators=5).fit(lazy, frame.y)
    assert_same_model(model, AdaBoostClassifier(n_estimators=5, splitter="hist").fit(X, y), X)
    labels, chances = model.predict(lazy).compute(), model.predict_proba(lazy).compute()
    assert labels.index.equals(X.index * 2) and labels.tolist() == model.predict(X).tolist()
    model.predict(lazy).to_frame("label").to_parquet(tmp_path / "labels")
    assert pd.read_parquet(tmp_path / "labels").label.tolist() == labels.tolist()
    assert chances.columns.tolist() == ["low", "mid", "top"]
    np.testing.assert_array_equal(chances, model.predict_proba(X))
    assert model.score(lazy, frame.y) == model.score(X, y)

    model.save(tmp_path / "model.json")
    for copy in (
        load(tmp_path / "model.json"),
        model.to_local(),
        pickle.loads(pickle.dumps(model)),
    ):
        assert_identical(copy, model)
        assert copy.splitter == "hist"
    assert b"dask" not in pickle.dumps(model.to_local())
    np.testing.assert_array_equal(model.explain(X).values, model.to_local().explain(X).values)
    assert model.to_c() == model.to_local().to_c()
    assert clone(model).get_params() == model.get_params()


def test_overshooting_is_warned_of(client):
    X, y = smooth(200)
    with pytest.warns(UserWarning, match="learning_rate=3"):
        DaskAdaBoostClassifier(n_estimators=4, learning_rate=3).fit(
            deal(client, X, [99]), deal(client, y, [99])
        )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("splitter", "exact"),
        ("algorithm", "logit"),
        ("algorithm", "SAMME.R"),
        ("subsample", 0.5),
        ("max_features", "sqrt"),
        ("warm_start", True),
    ],
)
def test_what_shards_cannot_do_is_refused(name, value):
    model = clone(DaskAdaBoostClassifier(**{name: value}))
    with pytest.raises(ValueError, match=f"{name}={value!r} is not available on Dask"):
        model.fit(da.ones((4, 2)), da.ones(4))


def test_it_has_the_parameters_of_one_machine():
    parameters = AdaBoostClassifier(splitter="hist").get_params()
    assert DaskAdaBoostClassifier().get_params() == parameters
    assert repr(DaskAdaBoostClassifier(**parameters)) == "DaskAdaBoostClassifier()"


def test_methods_for_rows_in_memory_refuse_dask_data(client):
    X, y = smooth(60)
    lazy, labels = da.from_array(X), da.from_array(y)
    model = DaskAdaBoostClassifier(n_estimators=2).fit(lazy, labels)
    for rows in (lazy, dd.from_dask_array(lazy)):
        for method in ("explain", "staged_predict", "staged_predict_proba", "staged_raw_score"):
            with pytest.raises(TypeError, match="not available for a Dask array or frame"):
                list(getattr(model, method)(rows))
        for method in ("margins", "row_weights", "hardest_rows", "staged_score"):
            with pytest.raises(TypeError, match="not available for a Dask array or frame"):
                list(getattr(model, method)(rows, labels))
    np.testing.assert_array_equal(model.margins(X, y), model.to_local().margins(X, y))


def bad_inputs():
    X, y = (da.from_array(each, chunks=10) for each in smooth(20))
    frame = dd.from_pandas(
        pd.DataFrame({"a": np.arange(20), "y": np.arange(20) % 2}), npartitions=2
    )
    late = da.arange(20, chunks=10) == 13
    numerals = frame[["a"]].astype(str)
    return {
        "X must be a Dask array or frame": (np.ones((20, 2)), y),
        "y must be a Dask array or frame": (X, np.ones(20)),
        "X must have two dimensions": (y, y),
        "inconsistent numbers of samples: 20 and 19": (X, y[:19]),
        "X has 2 partitions, but y has 1": (frame[["a"]], y.rechunk(-1)),
        "In partition 0: X has 10 rows, but y has 5": (frame[["a"]], y.rechunk(((5, 15),))),
        "differ in their index": (frame[["a"]], frame.y.map_partitions(lambda part: part[::-1])),
        "In partition 1: y contains NaN.*row 3": (X, da.where(late, np.nan, y)),
        "In partition 1: Negative values": (X, y, da.where(late, -1, 1)),
        "sample_weight is zero for every row": (X, y, y * 0),
        "0 sample": (X[:0], y[:0]),
        "X is sparse": (X.map_blocks(sparse.csr_matrix), y),
        "mostly numbers but is stored as text: a row has": (numerals, frame.y),
        "worse than random": (X * 0, frame.y),
    }


@pytest.mark.parametrize("message", bad_inputs())
def test_bad_input_is_named_and_leaves_the_estimator_unfitted(client, message):
    model = DaskAdaBoostClassifier()
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(*bad_inputs()[message])
    with pytest.raises(NotFittedError):
        model.predict(np.ones((1, 5)))


def test_an_interrupted_fit_leaves_only_the_callers_data_on_the_workers(client, monkeypatch):
    def interrupt(rounds):
        raise KeyboardInterrupt

    def held():
        return {key for keys in client.has_what().values() for key in keys}

    monkeypatch.setattr(_estimator, "_each_new_round", lambda _: interrupt)
    X, y = client.persist([deal(client, each, [50]) for each in smooth(100)])
    wait([X, y])
    before = held()
    # The traceback is kept, as in a notebook.
    with pytest.raises(KeyboardInterrupt) as kept:
        DaskAdaBoostClassifier(n_estimators=10**6).fit(X + 1, y)
    deadline = time.monotonic() + 60
    while held() - before or any(each.name == "adaboost_cpp" for each in threading.enumerate()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert kept.traceback and y.sum().compute() == 50
    assert not any(worker.state.actors for worker in client.cluster.workers.values())


def test_a_given_client_is_used_though_another_is_the_default(client):
    with connect(2, set_as_default=False) as other:
        assert_as_one_machine(other, *smooth(60), cuts=[30], n_estimators=2)
