"""The interpreter survives serializers, shutdown, forks and writes to the input."""

import copy
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    MajorityVoteClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    _core,
)

from support import run_python, smooth


def through_skops(thing):
    stored = skops.io.dumps(thing)
    return skops.io.loads(stored, trusted=skops.io.get_untrusted_types(data=stored))


def copies(thing):
    yield through_skops(thing)
    yield copy.copy(thing)
    yield copy.deepcopy(thing)
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        yield pickle.loads(pickle.dumps(thing, protocol))


def frame_and_targets():
    X = np.random.default_rng(0).normal(size=(200, 3))
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "sign": np.where(X[:, 2] > 0, "+", "-")})
    return frame, X.sum(axis=1), pd.Series(np.where(X.sum(axis=1) > 0, "yes", "no"))


@pytest.mark.parametrize(
    "kind", [AdaBoostClassifier, AdaBoostRegressor, RandomForestClassifier, RandomForestRegressor]
)
def test_a_used_estimator_its_model_and_its_trees_survive_every_serializer(kind):
    frame, numbers, labels = frame_and_targets()
    fitted = kind(n_estimators=3, max_depth=3)
    fitted.fit(frame, labels if "Classifier" in kind.__name__ else numbers)
    if kind is not AdaBoostRegressor:
        explanation = fitted.model_.explain(frame.to_numpy())
        for other in copies(explanation):
            assert_array_equal(other.values, explanation.values)
    tree = fitted.estimators_[1]
    for thing in (fitted, fitted.model_, tree):
        expected = thing.predict(frame)
        for other in copies(thing):
            assert_array_equal(other.predict(frame), expected, strict=True)
    for other in copies(fitted.estimators_):
        assert_array_equal(other[1].apply(frame), tree.apply(frame))
    for other in copies(tree.tree_):
        assert_array_equal(other.value, tree.tree_.value)


@pytest.mark.parametrize(
    "estimator",
    [
        AdaBoostClassifier(LogisticRegression(), n_estimators=3),
        AdaBoostRegressor(Ridge(), n_estimators=3),
        MajorityVoteClassifier([("a", AdaBoostClassifier()), ("b", LogisticRegression())]),
    ],
    ids=["classifier", "regressor", "vote"],
)
def test_foreign_learners_survive_every_serializer(estimator):
    frame, numbers, labels = frame_and_targets()
    frame = frame[["x", "y"]]
    estimator.fit(frame, numbers if isinstance(estimator, AdaBoostRegressor) else labels)
    expected = estimator.predict(frame)
    for other in copies(estimator):
        assert_array_equal(other.predict(frame), expected, strict=True)


def test_the_cores_objects_refuse_every_serializer():
    X, y = smooth()
    model = AdaBoostClassifier(n_estimators=2).fit(X, y).model_
    core, predictor = model._core, model._predictor
    things = [core, core.trees, core.history, predictor, predictor.stages(X, 0, 1)]
    for thing in [*things, _core.Explainer(predictor), _core.Options(), _core.Data(X)]:
        for serialize in (skops.io.dumps, copy.copy, copy.deepcopy):
            with pytest.raises(TypeError, match="cannot be pickled"):
                serialize(thing)
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            with pytest.raises(TypeError, match="cannot be pickled"):
                pickle.dumps(thing, protocol)


START = """
import contextlib, os, signal, threading, time
import numpy as np
from scipy import sparse
from sklearn.naive_bayes import GaussianNB
from adaboost_cpp import *
X = np.random.default_rng(0).normal(size=(4000, 6))
y = (X[:, :3].sum(axis=1) > 0).astype(np.int32)
model = AdaBoostClassifier(n_estimators=10, max_depth=3).fit(X, y)
def forever(job):
    job()
    def loop():
        while True:
            job()
    threading.Thread(target=loop, daemon=True).start()
"""


def test_the_program_exits_beside_daemon_threads_that_use_the_core():
    program = """
forever(lambda: model.predict(X))
forever(lambda: list(model.staged_predict(X)))
forever(lambda: model.model_.explain(X[:500]))
forever(lambda: AdaBoostRegressor(n_estimators=5).fit(X, X[:, 0]))
forever(lambda: RandomForestClassifier(5).fit(X, y))
forever(lambda: AdaBoostClassifier(GaussianNB(), n_estimators=5).fit(X, y))
time.sleep(0.2)
print("done")
"""
    assert run_python("-c", START + program) == "done\n"


def test_writes_to_any_input_end_in_a_result_or_a_value_error():
    program = """
weights, table = np.ones(len(X)), sparse.csr_matrix(X * (X > 0))
def overwrite(array, value):
    kept = array.copy()
    array[5::7] = value
    time.sleep(0.0005)
    array[:] = kept
    time.sleep(0.0005)
changes = [(X, 0), (X, np.nan), (y, 1), (weights, 0), (weights, np.nan)]
changes += [(table.indices, 10**9), (table.indices, 0), (table.indptr, 10**9), (table.data, np.nan)]
forever(lambda: [overwrite(*change) for change in changes])
for _ in range(20):
    for rows in (X, table):
        for job in (
            lambda: AdaBoostClassifier(n_estimators=10).fit(rows, y, weights),
            lambda: AdaBoostClassifier(n_estimators=2, max_depth=8).fit(rows, y, weights),
            lambda: RandomForestRegressor(2).fit(rows, y, weights),
            lambda: list(model.staged_predict(rows)),
            lambda: model.predict(rows),
        ):
            with contextlib.suppress(ValueError):
                job()
print("done")
"""
    assert run_python("-c", START + program) == "done\n"


@pytest.mark.parametrize("depth", [1, 6])
def test_a_fit_says_that_x_was_written_to(depth):
    X, y = smooth(5000)
    options = _core.Options()
    options.max_depth = depth
    data = _core.Data(X, labels=(y == y[0]).astype(np.int32))
    with pytest.raises(ValueError, match="X was written to during the fit"):
        _core.train(data, options, None, None, lambda *_: np.negative(X, out=X))


def test_stages_keep_the_sparse_indices_that_they_checked():
    X, y = smooth(2000)
    model, table = AdaBoostClassifier(n_estimators=150).fit(X, y), sparse.csr_matrix(X)
    stages = model.staged_decision_function(table)
    next(stages)
    table.indices[:] = table.indptr[:] = 10**9
    assert_array_equal(list(stages)[-1], model.decision_function(X))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_child_predicts_though_forked_during_another_threads_first_prediction():
    program = """
from adaboost_cpp import _core
entered, forked, make = threading.Event(), threading.Event(), _core.Predictor
def make_slowly(core):
    _core.Predictor = make
    entered.set()
    forked.wait()
    return make(core)
fresh = model.model_.truncate(5)
_core.Predictor = make_slowly
threading.Thread(target=fresh.predict, args=(X,)).start()
entered.wait()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(len(fresh.predict(X)) != len(X))
forked.set()
print(os.wait()[1])
"""
    assert run_python("-c", START + program) == "0\n"
