"""Gradient boosting, validation rows and early stopping on a cluster that stays whole."""

import pickle

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from clusters import assert_as_one_machine, connect, deal
from sklearn.base import clone

from adaboost_cpp import GradientBoostingRegressor, load
from adaboost_cpp.dask import DaskAdaBoostClassifier as Ada
from adaboost_cpp.dask import DaskGradientBoostingClassifier as Classifier
from adaboost_cpp.dask import DaskGradientBoostingRegressor as Regressor
from adaboost_cpp.dask import _actor

from support import assert_identical, messy, smooth


@pytest.fixture(scope="module")
def client():
    with connect(3, threads=2) as connected:
        yield connected


def frame(rows=300, classes=0):
    X, y, weights = messy(rows, classes, missing=True)
    X = pd.DataFrame(X).add_prefix("x")
    return (
        X.assign(x1=X.x1.map("town {}".format), x7=X.x7.astype("category")),
        pd.Series(y),
        weights,
    )


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3, 1: 0, 2: 1}])
def test_class_weights_and_the_penalty_keep_their_units(client, class_weight):
    X, y, weights = messy(300, 3)
    model = assert_as_one_machine(
        client, X, y, 7 * weights, cuts=[0, 1, 120], kind=Classifier, n_estimators=2,
        class_weight=class_weight, criterion="newton", l2_regularization=5.0,
    )  # fmt: skip
    for method in ("predict", "predict_proba", "decision_function", "raw_score"):
        answer, expected = getattr(model, method)(da.from_array(X, 100)), getattr(model, method)(X)
        assert answer.shape == expected.shape
        np.testing.assert_array_equal(answer.compute(), expected)


@pytest.mark.parametrize(("kind", "classes"), [(Regressor, 0), (Ada, 2)])
def test_categories_and_constraints_work_by_name(client, kind, classes):
    X, y, _ = frame(classes=classes)
    assert_as_one_machine(
        client, X, y, cuts=[100, 210], kind=kind, n_estimators=3, max_depth=3,
        monotonic_cst={"x0": -1}, interaction_cst=[["x0", "x1"], ["x7", "x8"]],
    )  # fmt: skip


def test_a_regressor_predicts_and_scores_lazily_and_is_an_ordinary_model(client, tmp_path):
    X, y, weights = frame()
    y = np.exp(y)
    table = dd.from_pandas(X.assign(y=y, weight=weights), npartitions=3)
    lazy = table[list(X)]
    model = Regressor(loss="gamma", n_estimators=3).fit(lazy, table.y)
    np.testing.assert_array_equal(model.predict(lazy).compute(), model.predict(X))
    np.testing.assert_array_equal(model.raw_score(lazy).compute(), model.raw_score(X))
    assert model.score(lazy, table.y, table.weight) == pytest.approx(model.score(X, y, weights))
    assert model.score(lazy, table.y * 0) == model.score(X, y * 0)
    with pytest.raises(TypeError, match="not available for a Dask array or frame"):
        model.apply(lazy)
    model.save(tmp_path / "model.json")
    for copy in (load(tmp_path / "model.json"), model.to_local()):
        assert type(copy) is GradientBoostingRegressor and copy.get_params() == model.get_params()
        assert_identical(copy, model)
    assert b"dask" not in pickle.dumps(model.to_local())
    assert_identical(pickle.loads(pickle.dumps(model)), model)


@pytest.mark.parametrize(
    ("kind", "classes", "parameters"),
    [
        (Ada, 3, {"class_weight": {0: 2, 1: 0, 2: 1}}),
        (Classifier, 2, {"scoring": "auc", "class_weight": "balanced"}),
        (Regressor, 0, {}),
    ],
)
def test_validation_rows_stop_at_one_machines_round(client, kind, classes, parameters):
    X, y, weights = messy(300, classes, missing=True)
    # The third worker has only validation rows, and the first has none.
    model = assert_as_one_machine(
        client, X[:200], y[:200], cuts=[120], kind=kind, early_stopping=True, n_iter_no_change=2,
        learning_rate=1, max_depth=2, validation=(X[200:], y[200:], weights[200:], [0, 40]),
        **parameters,
    )  # fmt: skip
    assert model.stop_reason_ == "early_stopping"


@pytest.mark.parametrize(
    ("kind", "classes", "parameters", "table"),
    [
        (Ada, 3, {"early_stopping": True}, "copies"),
        (Ada, 2, {"early_stopping": True}, "ids"),
        (Regressor, 0, {"early_stopping": True}, "few values"),
        (Classifier, 3, {"class_weight": "balanced", "l2_regularization": 1.0}, "distinct"),
    ],
)
def test_the_same_rows_are_held_out_as_on_one_machine(client, kind, classes, parameters, table):
    X, y, weights = frame(classes=classes)
    if table in ("copies", "ids"):
        X, y = (each.iloc[np.arange(300) % 170].reset_index(drop=True) for each in (X, y))
    X = X.assign(id=X.index.map("row {}".format)) if table == "ids" else X
    X = X[["x2", "x5"]] if table == "few values" else X
    model = assert_as_one_machine(
        client, X, y, pd.Series(weights), cuts=[1, 2, 3, 150], kind=kind, n_iter_no_change=2,
        n_estimators=4, max_depth=2, validation_fraction=0.5, random_state=3, **parameters,
    )  # fmt: skip
    assert len(model.history_["validation_loss"])


@pytest.mark.parametrize(
    ("name", "value"),
    [("loss", "huber"), ("loss", "quantile"), ("sampling", "gradient"), ("init", "zero")],
)
def test_what_shards_cannot_do_is_refused(name, value):
    with pytest.raises(ValueError, match=f"{name}={value!r} is not available on Dask"):
        clone(Regressor(**{name: value})).fit(da.ones((4, 2)), da.ones(4))


def bad_inputs():
    X, y = (da.from_array(each, chunks=10) for each in smooth(20))
    late, counts = da.arange(20, chunks=10) == 13, Regressor(loss="poisson")
    return {
        "In partition 1: With loss 'poisson', y must .*row 3": (counts, {"y": y - 2 * late}),
        "In partition 1: With loss 'poisson', y_val must": (
            counts,
            {"X_val": X, "y_val": -1 * late},
        ),
        "In partition 1: y_val has the label 7": (Ada(), {"X_val": X, "y_val": 7 * late}),
        "X_val has 2 features": (Classifier(), {"X_val": X[:, :2], "y_val": y}),
        "X_val must be a Dask array": (Classifier(), {"X_val": np.ones((20, 5)), "y_val": y}),
        "X_val and y_val go together": (Ada(), {"X_val": X}),
        "no row that counts": (Ada(), {"X_val": X, "y_val": y, "sample_weight_val": y * 0}),
        "y has 1 class": (Classifier(), {"y": y * 0}),
        "monitor is not available": (Classifier(), {"monitor": print}),
        "monotonic_cst has 1 entries": (Regressor(monotonic_cst=[1]), {}),
    }, {"X": X, "y": y}


@pytest.mark.parametrize("message", bad_inputs()[0])
def test_bad_input_is_named(client, message):
    cases, usual = bad_inputs()
    model, arguments = cases[message]
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(**usual | arguments)
    assert not hasattr(model, "model_")


@pytest.mark.parametrize(("n_jobs", "threads"), [(None, 2), (-1, 2), (-2, 1), (3, 3)])
def test_n_jobs_counts_from_the_workers_threads(client, monkeypatch, n_jobs, threads):
    shard, seen = _actor._core.Shard, []
    monkeypatch.setattr(
        _actor._core, "Shard", lambda *given: seen.append(given[4].n_jobs) or shard(*given)
    )
    Classifier(n_estimators=1, n_jobs=n_jobs).fit(*(deal(client, each, []) for each in smooth(20)))
    assert seen == [threads]
