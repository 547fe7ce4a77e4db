"""Early stopping, warm starts and truncation: every way to k rounds gives the same model."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, RandomForestClassifier

from support import ALGORITHMS, assert_identical, messy, smooth

SETTINGS = {
    "stumps": {},
    "leaves": {"max_depth": None, "max_leaf_nodes": 6, "min_samples_leaf": 4, "splitter": "hist"},
    "subsample": {"max_depth": 2, "subsample": 0.6, "learning_rate": 0.5},
    "bootstrap": {"max_depth": 2, "sampling": "bootstrap", "learning_rate": 0.5},
    "balanced": {"max_depth": 2, "sampling": "balanced", "learning_rate": 0.5},
    "features": {"max_depth": 2, "max_features": 2, "class_weight": "balanced"},
    "categories": {"max_depth": 2, "categorical_features": [2, 7]},
}


def assert_all_ways_agree(template, X, y, rounds=12, **data):
    def fit(count):
        return clone(template).set_params(n_estimators=count).fit(X, y, **data)

    whole = fit(rounds)
    assert whole.n_estimators_ == rounds
    methods = ["predict", "predict_proba", "decision_function", "raw_score"]
    stages = {name: list(getattr(whole, f"staged_{name}")(X)) for name in methods}
    continued = clone(template).set_params(warm_start=True)
    for count in (1, 2, 7, rounds):
        direct = fit(count)
        continued.set_params(n_estimators=count).fit(X, y, **data)
        for other in (whole.truncate(count), continued):
            # A fit lists only the words that its trees use, and so numbers them its own way.
            if template.estimator is None and isinstance(X, np.ndarray):
                assert_identical(direct, other)
            np.testing.assert_equal(dict(other.history_), dict(direct.history_))
            np.testing.assert_array_equal(other.predict_proba(X), direct.predict_proba(X))
        for name in methods:
            np.testing.assert_allclose(
                stages[name][count - 1], getattr(direct, name)(X), rtol=1e-11, atol=1e-12
            )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("setting", SETTINGS)
def test_stage_truncation_short_fit_and_continued_fit_agree(algorithm, classes, setting):
    X, y, weights = messy(300, classes, missing=True)
    template = AdaBoostClassifier(algorithm=algorithm, random_state=3, **SETTINGS[setting])
    assert_all_ways_agree(template, X, y, sample_weight=weights)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
def test_all_ways_agree_with_text_and_validation_rows(algorithm, classes):
    X, y, _ = messy(500, classes)
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "c": [f"c{code}" for code in X[:, 2]]})
    template = AdaBoostClassifier(algorithm=algorithm, max_depth=2)
    assert_all_ways_agree(template, frame[:300], y[:300], X_val=frame[300:], y_val=y[300:])


@pytest.mark.parametrize(
    ("learner", "parameters"),
    [
        (GaussianNB(), {"learning_rate": 0.2}),
        (DecisionTreeClassifier(splitter="random", max_depth=3), {"subsample": 0.7}),
        (KNeighborsClassifier(), {"sampling": "bootstrap"}),
    ],
)
def test_all_ways_agree_for_foreign_learners(learner, parameters):
    X, y = smooth(150, classes=3)
    assert_all_ways_agree(AdaBoostClassifier(learner, random_state=0, **parameters), X, y, rounds=8)


@pytest.mark.parametrize("sampling", [None, "bootstrap"])
def test_a_continued_regression_is_the_longer_fit(sampling):
    X, y = smooth(classes=0)
    template = AdaBoostRegressor(n_estimators=12, sampling=sampling, random_state=0)
    continued = clone(template).set_params(n_estimators=5, warm_start=True).fit(X, y)
    assert_identical(continued, template.fit(X, y).truncate(5))
    assert_identical(continued.set_params(n_estimators=12).fit(X, y), template)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_new_learning_rate_leaves_the_earlier_rounds_as_they_were(algorithm):
    X, y = smooth(classes=3)
    model = AdaBoostClassifier(algorithm=algorithm, n_estimators=5, warm_start=True).fit(X, y)
    before = model.truncate(5)
    model.set_params(n_estimators=9, learning_rate=0.1).fit(X, y)
    assert model.n_estimators_ == 9
    assert_identical(model.truncate(5), before)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_perfect_learner_can_be_continued_on_other_rows(algorithm):
    X, y = smooth()
    model = AdaBoostClassifier(algorithm=algorithm, warm_start=True).fit(X, X[:, 0] > 0)
    before = model.truncate(1)
    assert_identical(model.fit(X, X[:, 0] > 0), before)
    model.fit(X, y == 1)
    assert model.n_estimators_ == 50
    assert model.score(X, y == 1) > before.score(X, y == 1)


def best_round(scores, patience):
    best = 0
    for index, score in enumerate(scores):
        best = index if score < scores[best] * (1 - 1e-9) else best
        if index - best == patience:
            break
    return best + 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("scoring", ["loss", "error"])
@pytest.mark.parametrize("patience", [1, 8, 500])
def test_early_stopping_keeps_the_best_round(algorithm, classes, scoring, patience):
    X, y = smooth(500, classes=classes)
    data = {"X": X[:300], "y": y[:300], "X_val": X[300:], "y_val": y[300:]}
    whole = AdaBoostClassifier(algorithm=algorithm, max_depth=2, n_estimators=80).fit(**data)
    stopped = clone(whole).set_params(early_stopping=True, scoring=scoring)
    stopped.set_params(n_iter_no_change=patience).fit(**data)
    best = best_round(whole.history_[f"validation_{scoring}"], patience)
    assert_identical(stopped, whole.truncate(best))
    assert stopped.stop_reason_ == ("early_stopping" if best < 80 else "n_estimators")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_continued_fit_keeps_its_split_and_stops_where_a_whole_one_does(algorithm):
    X, y = smooth(600)
    template = AdaBoostClassifier(algorithm=algorithm, early_stopping=True, n_iter_no_change=5)
    template.set_params(random_state=np.random.RandomState(0), n_estimators=300)
    continued = clone(template).set_params(n_estimators=4, warm_start=True).fit(X, y)
    assert_identical(continued.set_params(n_estimators=300).fit(X, y), template.fit(X, y))
    assert template.stop_reason_ == "early_stopping"


class Spy(GaussianNB):
    """Remembers which rows it saw, by their first column."""

    def fit(self, X, y, sample_weight=None):
        self.rows_ = X[:, 0].astype(int)
        return super().fit(X[:, 1:], y, sample_weight)

    def predict(self, X):
        return super().predict(X[:, 1:])


def held_out_rows(X, y, weights=None, **parameters):
    model = AdaBoostClassifier(Spy(), n_estimators=1, early_stopping=True, **parameters)
    model.fit(np.column_stack([np.arange(len(y)), X]), y, weights)
    return np.setdiff1d(np.arange(len(y)), model[0].rows_)


def test_the_split_is_stratified_and_every_class_keeps_a_training_row():
    y = np.random.default_rng(0).permutation(np.repeat(np.arange(4), [200, 40, 2, 1]))
    X = y[:, None] + smooth(len(y))[0]
    first, second, most = (
        held_out_rows(X, y, validation_fraction=fraction, random_state=seed)
        for fraction, seed in [(0.2, 0), (0.2, 1), (0.999, 0)]
    )
    assert np.bincount(y[first], minlength=4).tolist() == [40, 8, 1, 0]
    assert np.bincount(y[most], minlength=4).tolist() == [199, 39, 1, 0]
    assert first.tolist() != second.tolist()


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array, pd.DataFrame])
@pytest.mark.parametrize("algorithm", ["samme", "gentle"])
def test_a_split_is_the_same_as_passing_its_rows(container, algorithm):
    X, y = smooth(400, classes=3)
    weights = 1.0 + np.arange(400) % 3
    held = held_out_rows(X, y, random_state=5)
    kept = np.setdiff1d(np.arange(400), held)
    model = AdaBoostClassifier(algorithm=algorithm, early_stopping=True, random_state=5)
    model.set_params(class_weight={0: 2}, max_depth=2, min_samples_leaf=15)
    given = clone(model).fit(
        X[kept],
        y[kept],
        weights[kept],
        X_val=X[held],
        y_val=y[held],
        sample_weight_val=weights[held],
    )
    assert_identical(model.fit(container(X), y, weights), given)


def test_rows_of_weight_zero_take_no_part_in_the_split():
    X, y, weights = messy(400)
    model = AdaBoostClassifier(early_stopping=True, random_state=0)
    kept = weights > 0
    assert_identical(clone(model).fit(X, y, weights), model.fit(X[kept], y[kept], weights[kept]))


@pytest.mark.parametrize("classes", [2, 4])
def test_validation_does_not_depend_on_the_threads(classes):
    X, y = smooth(6000, classes=classes)
    model = AdaBoostClassifier(early_stopping=True, validation_fraction=0.6, random_state=0)
    assert_identical(
        clone(model).set_params(n_jobs=1).fit(X, y), model.set_params(n_jobs=3).fit(X, y)
    )


def test_a_foreign_learner_stops_early():
    X, y = smooth(400)
    data = {"X": X[:250], "y": y[:250], "X_val": X[250:], "y_val": y[250:]}
    learner = DecisionTreeClassifier(splitter="random", max_depth=4)
    whole = AdaBoostClassifier(learner, n_estimators=30, random_state=0).fit(**data)
    stopped = clone(whole).set_params(early_stopping=True, n_iter_no_change=2).fit(**data)
    assert len(stopped.estimators_) == best_round(whole.history_["validation_loss"], 2) < 28
    np.testing.assert_array_equal(
        stopped.predict_proba(X), whole.truncate(len(stopped)).predict_proba(X)
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("classes", [2, 3])
def test_stop_at_zero_error_stops_at_the_first_such_round(algorithm, classes):
    X, y = smooth(60, classes=classes)
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=3, n_estimators=500)
    model.set_params(stop_at_zero_error=True).fit(X, y)
    assert list(model.staged_score(X, y)).index(1) == model.n_estimators_ - 1
    assert model.stop_reason_ == "zero_training_error"


def test_one_class_needs_no_special_care():
    X, _ = smooth(50)
    model = AdaBoostClassifier(early_stopping=True).fit(X, ["a"] * 50)
    assert model.predict_proba(X).tolist() == [[1.0]] * 50
    assert model.history_["validation_loss"].tolist() == [0]


def test_what_cannot_validate_or_be_continued_is_refused():
    X, y = smooth(50)
    with pytest.raises(ValueError, match="at least two rows"):
        AdaBoostClassifier(early_stopping=True).fit(X[:2], [0, 1])
    with pytest.raises(ValueError, match="y_val"):
        AdaBoostClassifier().fit(X, y, X_val=X, y_val=y + 1)
    with pytest.raises(ValueError, match="sample_weight_val"):
        AdaBoostClassifier().fit(X, y, X_val=X, y_val=y, sample_weight_val=np.zeros(50))
    with pytest.raises(ValueError, match="y_val has no row"):
        AdaBoostClassifier(class_weight={2: 0}).fit(X, y + (X[:, 0] > 1), X_val=X[:1], y_val=[2])
    model = AdaBoostClassifier(n_estimators=5, warm_start=True).fit(X, y)
    with pytest.raises(ValueError, match="truncate"):
        model.set_params(n_estimators=4).fit(X, y)
    with pytest.raises(ValueError, match="same algorithm"):
        model.set_params(n_estimators=9, algorithm="real").fit(X, y)
    assert model.n_estimators_ == 5


@pytest.mark.parametrize("kind", [AdaBoostClassifier, RandomForestClassifier])
def test_a_warm_start_with_no_room_for_a_tree_says_that_it_learns_nothing(kind):
    X, y = smooth(50)
    model = kind(n_estimators=3, warm_start=True).fit(X, y)
    with pytest.warns(UserWarning, match="without increasing n_estimators"):
        model.fit(X, 1 - y)


@pytest.mark.parametrize(("first", "then"), [("from_dtype", [1]), ([1], None), ([0], [0, 1])])
def test_a_warm_start_refuses_other_categorical_features(first, then):
    X, y = smooth(50)
    X = np.abs(X).round()
    model = AdaBoostClassifier(n_estimators=2, warm_start=True, categorical_features=first)
    with pytest.raises(ValueError, match="whether column 1 is categorical"):
        model.fit(X, y).set_params(n_estimators=4, categorical_features=then).fit(X, y)


def test_a_warm_start_draws_with_a_seed_that_is_given_late():
    X, y = smooth()

    def continued(seed):
        model = AdaBoostClassifier(n_estimators=2, warm_start=True).fit(X, y)
        return model.set_params(n_estimators=6, subsample=0.3, random_state=seed).fit(X, y)

    assert_identical(continued(1), continued(1))
    assert (continued(1).estimator_errors_ != continued(2).estimator_errors_).any()
