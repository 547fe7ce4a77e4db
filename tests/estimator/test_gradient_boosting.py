"""The gradient boosting estimators: scikit-learn's model and interface, and what goes beyond."""

import pickle

import numpy as np
import pandas as pd
import pytest
from boosters import LOG_LINK, LOSSES, booster, classes_for, each_loss, table_for
from scipy import sparse, special
from sklearn import ensemble, metrics
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from adaboost_cpp import GradientBoostingClassifier, GradientBoostingRegressor, Model, load

from support import assert_equivalent, assert_identical

THEIR_LOSSES = [loss for loss in LOSSES if loss not in LOG_LINK]
each_task = pytest.mark.parametrize("loss", ["log_loss", "multinomial", "squared_error"])


def answers(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def linear_for(loss):
    if classes_for(loss):
        return LogisticRegression()
    return PoissonRegressor() if loss in LOG_LINK else LinearRegression()


def twins(loss, **parameters):
    ours = booster(loss, min_samples_leaf=10, **parameters)
    kind = getattr(ensemble, type(ours).__name__)
    return ours, kind(loss=ours.loss, min_samples_leaf=10, **{"n_estimators": 8} | parameters)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([GradientBoostingClassifier(), GradientBoostingRegressor()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [GradientBoostingClassifier, GradientBoostingRegressor])
def test_the_defaults_are_scikit_learns(kind):
    theirs = getattr(ensemble, kind.__name__)().get_params()
    kind(**theirs)._parameters()
    del theirs["criterion"]
    assert theirs.items() <= kind().get_params().items()


@pytest.mark.parametrize("loss", THEIR_LOSSES)
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"init": "zero", "max_depth": None, "max_leaf_nodes": 6},
        {"init": linear_for, "min_samples_split": 0.3},
        {"ccp_alpha": 0.002},
        {"min_impurity_decrease": 0.002, "min_weight_fraction_leaf": 0.06},
        {"n_iter_no_change": 2, "tol": 0.01, "n_estimators": 40, "learning_rate": 0.5},
    ],
)
def test_the_model_is_scikit_learns(loss, parameters):
    X, y, weights = table_for(loss, 400)
    X, X_new = X.astype(np.float32), table_for(loss, seed=1)[0].astype(np.float32)
    given = {name: own(loss) if callable(own) else own for name, own in parameters.items()}
    ours, theirs = (model.fit(X, y, weights) for model in twins(loss, random_state=3, **given))
    np.testing.assert_allclose(answers(ours, X_new), answers(theirs, X_new), atol=1e-9)
    for name in ("train_score_", "feature_importances_", "max_features_", "n_estimators_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    assert ours.estimators_.shape == theirs.estimators_.shape
    assert ours.apply(X).shape == theirs.apply(X).shape
    if ours.init != "zero":
        np.testing.assert_allclose(answers(ours.init_, X), answers(theirs.init_, X), atol=1e-9)
    staged = "staged_decision_function" if classes_for(loss) else "staged_predict"
    stages = (list(getattr(model, staged)(X_new)) for model in (ours, theirs))
    np.testing.assert_allclose(*stages, atol=1e-9)


@pytest.mark.parametrize("loss", ["huber", "log_loss"])
def test_held_out_rows_are_scikit_learns_without_weights_too(loss):
    X, y, _ = table_for(loss, 400)
    X = X.astype(np.float32)
    ours, theirs = (model.fit(X, y) for model in twins(loss, n_iter_no_change=3, random_state=1))
    np.testing.assert_allclose(answers(ours, X), answers(theirs, X), atol=1e-9)


@each_loss
@pytest.mark.parametrize("init", [None, "zero", linear_for])
def test_a_warm_start_and_truncate_give_the_model_of_one_fit(loss, init):
    X, y, weights = table_for(loss)
    init = init(loss) if callable(init) else init
    whole = booster(loss, init=init, subsample=0.7, random_state=0).fit(X, y, weights)
    parts = clone(whole).set_params(n_estimators=3, warm_start=True).fit(X, y, weights)
    np.testing.assert_array_equal(answers(parts, X), answers(whole.truncate(3), X))
    parts = pickle.loads(pickle.dumps(parts)).set_params(n_estimators=8).fit(X, y, weights)
    np.testing.assert_allclose(answers(parts, X), answers(whole, X), rtol=1e-12)
    np.testing.assert_allclose(parts.oob_improvement_, whole.oob_improvement_, rtol=1e-9)


def test_out_of_bag_scores_are_the_loss_of_the_rows_that_a_round_did_not_see():
    X, y, _ = table_for("squared_error")
    model = booster("squared_error", subsample=0.25, random_state=0).fit(X, y)
    share = model.estimators_[0, 0].tree_.n_node_samples[0] / len(y)
    whole = [np.mean((y - stage) ** 2) for stage in model.staged_predict(X)]
    assert share == 0.25
    np.testing.assert_allclose(share * model.train_score_ + (1 - share) * model.oob_scores_, whole)
    np.testing.assert_allclose(model.oob_improvement_[1:], -np.diff(model.oob_scores_))
    assert not hasattr(model.set_params(subsample=1.0).fit(X, y), "oob_score_")


def test_the_monitor_sees_each_round_and_can_stop_or_fail():
    X, y, _ = table_for("log_loss")
    seen = []

    def monitor(i, estimator, info):
        seen.append((estimator.train_score_[i], info["history"]["validation_loss"][i]))
        return i == 4

    model = booster("log_loss").fit(X, y, monitor=monitor, X_val=-X, y_val=y)
    assert seen == list(zip(model.train_score_, model.history_["validation_loss"], strict=True))
    with pytest.raises(ZeroDivisionError):
        model.fit(X, y, monitor=lambda *_: 1 / 0)
    assert model.n_estimators_ == 5


@pytest.mark.parametrize(("verbose", "lines"), [(1, 12), (2, 30)])
def test_verbose_prints_the_training_loss(verbose, lines, capsys):
    model = booster("huber", n_estimators=30, verbose=verbose).fit(*table_for("huber"))
    _, *rows = map(str.split, capsys.readouterr().out.splitlines())
    assert len(rows) == lines
    assert rows[-1][:2] == ["30", f"{model.train_score_[-1]:.4f}"]


@pytest.mark.parametrize("loss", ["log_loss", "multinomial"])
@pytest.mark.parametrize("scoring", ["loss", "error", "auc"])
def test_early_stopping_keeps_the_best_round(loss, scoring):
    (X, y, _), (X_val, y_val, weights) = table_for(loss), table_for(loss, seed=1)
    model = booster(loss, n_estimators=80, learning_rate=0.7, scoring=scoring, tol=0)
    validation = {"X_val": X_val, "y_val": y_val, "sample_weight_val": weights}
    expected, truth = [], np.eye(classes_for(loss))[y_val]
    for chances in model.fit(X, y, **validation).staged_predict_proba(X_val):
        if scoring == "error":
            expected.append(np.average(chances.argmax(axis=1) != y_val, weights=weights))
        else:
            measure = metrics.roc_auc_score if scoring == "auc" else metrics.log_loss
            expected.append(measure(truth, chances, sample_weight=weights))
        if len(expected) == 30:
            break
    np.testing.assert_allclose(model.history_["validation_score"][:30], expected, rtol=1e-6)
    scores = model.history_["validation_score"] * (-1 if scoring == "auc" else 1)
    model.set_params(early_stopping=True, n_iter_no_change=5).fit(X, y, **validation)
    assert model.stop_reason_ == "early_stopping"
    assert scores[model.n_estimators_ - 1] == scores[: model.n_estimators_ + 5].min()


@pytest.mark.parametrize(
    ("loss", "measure"),
    [
        ("squared_error", metrics.mean_squared_error),
        ("quantile", lambda y, found: metrics.mean_pinball_loss(y, found, alpha=0.9)),
        ("poisson", lambda y, found: metrics.mean_poisson_deviance(y, found) / 2),
        ("gamma", lambda y, found: metrics.mean_gamma_deviance(y, found) / 2),
        ("tweedie", lambda y, found: metrics.mean_tweedie_deviance(y, found, power=1.5) / 2),
    ],
)
def test_a_regressions_validation_loss(loss, measure):
    (X, y, _), (X_val, y_val, _) = table_for(loss), table_for(loss, seed=1)
    model = booster(loss).fit(X, y, X_val=X_val, y_val=y_val)
    expected = [measure(y_val, stage) for stage in model.staged_predict(X_val)]
    np.testing.assert_allclose(model.history_["validation_loss"], expected)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5, 1: 0.5}])
def test_class_weights_are_row_weights_in_the_unit_of_the_penalty(class_weight):
    X, y, weights = table_for("multinomial")
    factors = (
        [5, 0.5, 1] if class_weight != "balanced" else weights.sum() / 3 / np.bincount(y, weights)
    )
    model = booster("log_loss", criterion="newton", l2_regularization=3)
    expected = clone(model).fit(X, y, weights * np.take(factors, y))
    assert_equivalent(model.set_params(class_weight=class_weight).fit(X, y, weights), expected, X)


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize("init", [None, "zero", LogisticRegression()])
def test_a_class_without_weight_changes_nothing_else(classes, init):
    X, y, weights = table_for("multinomial")
    y[::7] = classes - 1
    kept = y != 1
    model = booster("log_loss", init=init).fit(X, y, weights * kept)
    expected = clone(model).fit(X[kept], y[kept], weights[kept])
    np.testing.assert_allclose(
        model.predict_proba(X), np.insert(expected.predict_proba(X), 1, 0, 1)
    )
    np.testing.assert_array_equal(model.predict(X), expected.predict(X))


@each_task
def test_sparse_input_gives_the_same_model(loss):
    X, y, _ = table_for(loss)
    X *= X > 0.3
    model = booster(loss, n_iter_no_change=4, random_state=0)
    assert_identical(clone(model).fit(sparse.coo_array(X), y), model.fit(X, y))


@each_loss
def test_a_frames_model_is_saved_loaded_and_explained(loss, tmp_path):
    X, y, _ = table_for(loss)
    frame = pd.DataFrame({"size": X[:, 0], "kind": np.where(X[:, 4] > 0, "up", "down")})
    frame.loc[::9, "size"] = np.nan
    model = booster(loss, early_stopping=True, random_state=0).fit(frame, y)
    model.save(tmp_path / "estimator.json")
    model.model_.save(tmp_path / "model.json")
    assert load(tmp_path / "estimator.json").get_params() == model.get_params()
    for restored in map(load, tmp_path.iterdir()):
        assert (type(restored), restored.loss) == (type(model), model.loss)
        np.testing.assert_array_equal(answers(restored, frame), answers(model, frame))
        np.testing.assert_array_equal(restored.train_score_, model.train_score_)
    parts = model.explain(frame)
    np.testing.assert_allclose(parts.base_values + parts.values.sum(axis=1), model.raw_score(frame))


def test_init_gets_the_frame_and_its_model_refuses_what_would_leave_it_out(tmp_path):
    X, y, _ = table_for("log_loss")
    frame = pd.DataFrame({"kind": np.where(X[:, 0] > 0, "up", "down")})
    init = make_pipeline(
        OneHotEncoder(drop="first", sparse_output=False), LinearDiscriminantAnalysis()
    )
    model = booster("log_loss", init=init, early_stopping=True, random_state=0).fit(frame, y)
    trees = sum(view.predict(frame) for view in model.estimators_[:, 0])
    start = special.logit(model.init_.predict_proba(frame)[:, 1])
    np.testing.assert_allclose(model.decision_function(frame), start + 0.1 * trees)
    assert not isinstance(model.model_, Model)
    for action in (model.to_c, lambda: model.explain(frame), lambda: model.save(tmp_path / "m")):
        with pytest.raises(TypeError, match="init=Pipeline"):
            action()


def test_an_init_outside_the_links_domain_is_refused():
    init = DummyRegressor(strategy="constant", constant=-2)
    with pytest.raises(ValueError, match=r"init.predict gives -2.0 for row 0.* above 0"):
        booster("poisson", init=init).fit(*table_for("poisson"))


@pytest.mark.parametrize(
    ("loss", "name", "value"),
    [
        ("log_loss", "loss", "poisson"),
        ("log_loss", "init", LinearRegression()),
        ("log_loss", "sampling", "bootstrap"),
        ("huber", "alpha", 1),
        ("huber", "scoring", "auc"),
        ("huber", "l2_regularization", np.nan),
        ("tweedie", "tweedie_power", 3),
    ],
)
def test_a_bad_parameter_is_named(loss, name, value):
    with pytest.raises(ValueError, match=f"The '{name}' parameter must be"):
        booster(loss).set_params(**{name: value}).fit(*table_for(loss, 20))


@pytest.mark.parametrize("class_weight", [{1: 3}, "balanced"])
def test_init_gets_the_weights_in_the_users_unit(class_weight):
    X, y, weights = table_for("log_loss")
    weights[0] = 100
    model = booster("log_loss", init=LogisticRegression(), class_weight=class_weight)
    totals = np.bincount(y, weights)
    factors = totals.mean() / totals if class_weight == "balanced" else np.array([1, 3])
    expected = LogisticRegression().fit(X, y, weights * factors[y])
    np.testing.assert_allclose(model.fit(X, y, weights).init_.coef_, expected.coef_, rtol=1e-6)


def test_the_fitted_init_does_not_follow_later_parameters():
    X, y, _ = table_for("squared_error")
    model = booster("squared_error", init="zero", warm_start=True).fit(X, y)
    assert model.set_params(init=None).init_ == "zero"
    assert model.set_params(init="zero", n_estimators=9).fit(X, y).init_ == "zero"
    model = booster("squared_error").fit(X, y).set_params(init="zero")
    assert model.init_.predict(X[:1]) == pytest.approx(y.mean())


@pytest.mark.parametrize("weights", [None, [1] * 21 + [0]])
def test_n_iter_no_change_names_a_class_of_one_row(weights):
    y = ["cat", "owl"] * 10 + ["emu", "emu" if weights else "cat"]
    X, model = np.arange(22)[:, None], booster("log_loss", n_iter_no_change=2)
    with pytest.raises(
        ValueError, match=r"class 'emu' of y has only one row.* early_stopping=True"
    ):
        model.fit(X, y, weights)
    assert model.set_params(early_stopping=True).fit(X, y, weights).n_classes_ == 3
