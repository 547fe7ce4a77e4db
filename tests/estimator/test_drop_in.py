"""Code that was written for scikit-learn's classes gives the same results with ours."""

import copy
import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import estimator_html_repr
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    estimator_checks_generator,
)

import adaboost_cpp
import adaboost_cpp.dask
from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor

from support import assert_identical, smooth

both = pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostRegressor])


def untied(rows=400, classes=2):
    """scikit-learn narrows X to float32, and breaks ties at random."""
    X, y = smooth(rows, classes=classes)
    return X.astype(np.float32), y, np.random.default_rng(0).uniform(0.5, 2, size=rows)


def each_check():
    for kind in (AdaBoostClassifier, AdaBoostRegressor):
        for estimator, check in estimator_checks_generator(kind(), mark=None):
            name = getattr(check, "func", check).__name__
            yield pytest.param(estimator, check, id=f"{kind.__name__}-{name}")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("estimator", "check"), list(each_check()))
def test_estimator_check(estimator, check):
    check(estimator)


@both
def test_column_names_are_checked_as_scikit_learn_does(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("tree", "rate"),
    [
        (None, 1.0),
        (None, 0.3),
        (DecisionTreeClassifier(max_depth=1, criterion="entropy"), 1.0),
        (DecisionTreeClassifier(max_depth=3, min_samples_leaf=20), 1.0),
        (DecisionTreeClassifier(max_depth=4, min_weight_fraction_leaf=0.08), 1.0),
        (DecisionTreeClassifier(max_leaf_nodes=5, min_samples_leaf=0.05), 0.5),
    ],
)
def test_the_classifier_equals_scikit_learns(tree, rate, classes):
    X, y, weights = untied(classes=classes)
    shared = {"estimator": tree, "n_estimators": 25, "learning_rate": rate}
    theirs = ensemble.AdaBoostClassifier(**shared, random_state=0).fit(X, y, weights)
    ours = AdaBoostClassifier(**shared, calibration="sklearn").fit(X, y, weights)
    for name in ("estimator_errors_", "estimator_weights_", "feature_importances_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=0, atol=1e-9)
    new = smooth(seed=1)[0].astype(np.float32)
    for name in ("decision_function", "predict_proba", "predict_log_proba", "predict"):
        assert_allclose(getattr(ours, name)(new), getattr(theirs, name)(new), rtol=0, atol=1e-9)
    for name in ("staged_decision_function", "staged_predict_proba", "staged_predict"):
        stages = [list(getattr(model, name)(new)) for model in (ours, theirs)]
        assert_allclose(*stages, rtol=0, atol=1e-9)


def test_the_regressors_first_tree_equals_scikit_learns():
    X, y, weights = untied(classes=0)
    tree = DecisionTreeRegressor(max_depth=4, min_samples_leaf=10)
    ours = AdaBoostRegressor(tree, n_estimators=1, sampling=None).fit(X, y, weights)
    assert_allclose(ours.predict(X), tree.fit(X, y, weights).predict(X), atol=1e-12)


@both
def test_a_tree_as_the_estimator_is_the_built_in_one(kind):
    regression = kind is AdaBoostRegressor
    X, y = smooth(classes=0 if regression else 3)
    shape = {"max_depth": 4, "max_leaf_nodes": 7, "min_samples_leaf": 3, "max_features": 2}
    tree = (DecisionTreeRegressor if regression else DecisionTreeClassifier)(**shape)
    given = kind(tree, random_state=1).fit(X, y)
    assert_identical(given, kind(**shape, random_state=1).fit(X, y))
    assert given.estimator_ is tree
    assert not hasattr(tree, "tree_")


def test_a_grid_search_over_a_pipeline_is_the_same_in_other_processes():
    X, y = smooth()
    pipeline = make_pipeline(StandardScaler(), AdaBoostClassifier(DecisionTreeClassifier()))
    grid = {"adaboostclassifier__estimator__max_depth": [1, 3]}
    here = GridSearchCV(pipeline, grid, cv=2).fit(X, y)
    with parallel_config("loky", idle_worker_timeout=1):
        there = GridSearchCV(pipeline, grid, cv=2, n_jobs=2).fit(X, y)
    assert_array_equal(here.cv_results_["mean_test_score"], there.cv_results_["mean_test_score"])
    assert len(set(here.cv_results_["mean_test_score"])) == 2


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: CalibratedClassifierCV(model, cv=2),
        lambda model: ensemble.BaggingClassifier(
            model, 3, bootstrap=False, max_features=0.8, random_state=0
        ),
        lambda model: pytest.importorskip("imblearn.ensemble").EasyEnsembleClassifier(
            3, model, random_state=0
        ),
        lambda model: ensemble.VotingClassifier([("only", model)]),
        lambda model: ensemble.StackingClassifier([("only", model)], cv=2),
        OneVsRestClassifier,
        lambda model: RFE(model, n_features_to_select=3),
        lambda model: make_pipeline(SelectFromModel(model), model),
    ],
)
def test_meta_estimators_give_what_they_give_with_scikit_learns(wrap):
    X, y, _ = untied(classes=3)
    ours = wrap(AdaBoostClassifier(n_estimators=6, calibration="sklearn")).fit(X, y)
    theirs = wrap(ensemble.AdaBoostClassifier(n_estimators=6, random_state=0)).fit(X, y)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_inspection_tools_take_a_frame_with_text():
    X, grade = smooth(classes=3)
    frame, y = pd.DataFrame({"x": X[:, 0], "grade": np.array(["a", "b", "c"])[grade]}), grade == 1
    model = AdaBoostClassifier().fit(frame, y)
    importances = permutation_importance(model, frame, y, random_state=0).importances_mean
    assert importances[0] == 0 < importances[1]
    found = partial_dependence(model, frame, ["grade"], categorical_features=["grade"])
    assert (found.average[0] > 0.5).tolist() == [False, True, False]


@both
def test_metadata_routing_delivers_the_weights(kind):
    X, y, weights = untied()
    with sklearn.config_context(enable_metadata_routing=True):
        model = kind(random_state=0).set_fit_request(sample_weight="importance")
        pipeline = make_pipeline(model.set_score_request(sample_weight=True))
        folds = [(np.arange(300), np.arange(300, 400))]
        found = cross_validate(
            pipeline, X, y, params={"importance": weights}, cv=folds, return_estimator=True
        )
    assert_identical(
        found["estimator"][0][-1], kind(random_state=0).fit(X[:300], y[:300], weights[:300])
    )


@both
def test_copies_predict_alike_and_clones_are_unfitted(kind):
    X, y = smooth()
    model = kind().fit(X, y)
    model.estimators_[0].predict(X)
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.predict(X), model.predict(X))
    assert kind.__name__ in estimator_html_repr(model)
    assert not [
        name for name in dir(model) if name[-1] == "_" != name[0] and hasattr(clone(model), name)
    ]
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


PUBLIC_CLASSES = [
    kind
    for module in (adaboost_cpp, adaboost_cpp.dask)
    for name in module.__all__
    if inspect.isclass(kind := getattr(module, name))
]


@pytest.mark.parametrize("kind", PUBLIC_CLASSES)
def test_annotations_can_be_read_when_scikit_learn_and_help_read_them(kind):
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            inspect.signature(method)
    # It is left out without a word if an annotation names the class that is being defined.
    if hasattr(kind, "fit") and "sample_weight" in inspect.signature(kind.fit).parameters:
        assert "sample_weight" in inspect.signature(kind().set_fit_request).parameters


@both
@pytest.mark.skipif(
    "enable_metadata_auto_requests" not in sklearn.get_config(), reason="New in scikit-learn 1.10."
)
def test_automatic_requests_deliver_the_weights(kind):
    X, y, weights = untied()
    with sklearn.config_context(enable_metadata_routing=True):
        routed = make_pipeline(kind(random_state=0)).fit(X, y, sample_weight=weights)
    assert_identical(routed[-1], kind(random_state=0).fit(X, y, weights))
