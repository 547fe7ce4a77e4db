import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, load

from oracle import weights as oracle
from support import ALGORITHMS, messy, smooth


def assert_closed_form(model, X, y, weights, first):
    stages = list(model.staged_raw_score(X))
    found = model.row_weights(X, y, weights, after=range(len(stages) + 1))
    for own, scores in zip(found, [0 * stages[0], *stages], strict=True):
        rows = scores.reshape(len(y), -1).tolist()
        expected = oracle.from_scores(model.algorithm, rows, y.tolist(), first.tolist())
        np.testing.assert_allclose(own, expected, rtol=1e-8, atol=1e-15)


def test_five_points():
    X, y = [[1, 2.1], [2, 1.1], [1.3, 1], [1, 1], [2, 1]], [1, 1, -1, -1, 1]
    model = AdaBoostClassifier(n_estimators=3, criterion="error", splitter="grid").fit(X, y)
    expected = [np.ones(5) / 5, np.array([4, 1, 1, 1, 1]) / 8, np.array([4, 1, 1, 1, 7]) / 14]
    np.testing.assert_allclose(model.row_weights(X, y, after=[0, 1, 2]), expected)
    np.testing.assert_array_equal(model.row_weights(X, y), model.row_weights(X, y, after=3))


@given(
    st.sampled_from(ALGORITHMS),
    st.sampled_from([2, 4]),
    st.sampled_from([1, 3]),
    st.sampled_from(
        [
            {},
            {"subsample": 0.6},
            {"splitter": "hist", "max_bins": 8},
            {"categorical_features": [2, 7]},
        ]
    ),
    st.sampled_from([np.asarray, sparse.csr_array]),
    st.integers(0, 999),
)
def test_weights_follow_from_the_scores(algorithm, classes, depth, options, layout, seed):
    X, y, weights = messy(100, classes, seed, missing=True)
    model = AdaBoostClassifier(
        algorithm=algorithm,
        n_estimators=6,
        max_depth=depth,
        learning_rate=0.5,
        random_state=0,
        **options,
    )
    assert_closed_form(model.fit(layout(X), y, weights), layout(X), y, weights, weights)


@pytest.mark.parametrize("options", [{"class_weight": "balanced"}, {"sampling": "balanced"}])
def test_balancing_sets_the_first_weights(options):
    X, y = smooth(200, classes=4)
    y = np.minimum(y, 1)
    model = AdaBoostClassifier(n_estimators=5, random_state=0, **options).fit(X, y)
    assert_closed_form(model, X, y, None, 1 / np.bincount(y)[y])


def test_any_learner():
    X, y = smooth(classes=3)
    model = AdaBoostClassifier(GaussianNB(), n_estimators=5).fit(X, y)
    assert_closed_form(model, X, y, None, np.ones(len(y)))


def test_regression():
    X, y, weights = messy(classes=0)
    model = AdaBoostRegressor(n_estimators=5, learning_rate=0.3).fit(X, y, weights)
    residuals = [(y - tree.predict(X)).tolist() for tree in model.estimators_]
    expected = oracle.from_residuals(residuals, model.history_["alpha"], weights.tolist())
    np.testing.assert_allclose(model.row_weights(X, y, weights), expected, atol=1e-14)


def test_rows_that_early_stopping_held_out_have_no_weight(tmp_path):
    X, y = smooth(400)
    model = AdaBoostClassifier(early_stopping=True).fit(X, y)
    model.save(tmp_path / "model.json")
    first = load(tmp_path / "model.json").row_weights(X, y, after=0)
    assert np.count_nonzero(first) == 360
    assert_closed_form(model, X, y, None, first)
    assert set(model.hardest_rows(X, y, count=1.0)) == set(np.flatnonzero(first))
    model.fit(X[:300], y[:300], X_val=X[300:], y_val=y[300:])
    assert_closed_form(model, X[:300], y[:300], None, np.ones(300))


def test_frames_with_text():
    X, y = smooth()
    frame = pd.DataFrame({"a": X[:, 1], "b": [f"id{k}" for k in (X[:, 0] * 5).astype(int)]})
    model = AdaBoostClassifier(n_estimators=8, max_depth=2).fit(frame, y)
    assert_closed_form(model, frame, y, None, np.ones(len(y)))


def test_other_rows_than_those_of_the_fit_are_refused():
    X, y = smooth()
    weights = 1 + np.arange(len(y)) % 3
    model = AdaBoostClassifier().fit(X, y, weights)
    for arguments in [
        (X, y),
        (X[:99], y[:99], weights[:99]),
        (X, y + 1, weights),
        (X, 1 - y, weights),
    ]:
        with pytest.raises(ValueError, match="must be those of the fit"):
            model.row_weights(*arguments)
    for after in (-1, 51, 1.5, [], "last", True):
        with pytest.raises(ValueError, match="after must be a number of rounds from 0 to 50"):
            model.row_weights(X, y, weights, after=after)
    for count in (0, -3, 1.5, "all", True):
        with pytest.raises(ValueError, match="count must be"):
            model.hardest_rows(X, y, weights, count=count)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_hardest_rows_are_the_mislabelled_ones(algorithm):
    X = np.random.default_rng(0).normal(size=(1000, 4))
    y = X[:, 0] + X[:, 1] > 0
    X[:, :2] += np.where(y, 0.4, -0.4)[:, None]
    y[:50] ^= True
    model = AdaBoostClassifier(algorithm=algorithm).fit(X, y)
    hardest = model.hardest_rows(X, y, count=0.05)
    assert len(hardest) == 50 and (hardest < 50).sum() >= 45
    np.testing.assert_array_equal(model.hardest_rows(X, y), hardest[:10])


def test_a_heavy_row_is_not_thereby_hard():
    X, y = smooth()
    counts = 1 + 20 * (np.arange(len(y)) % 10 == 0)
    weighted = AdaBoostClassifier().fit(X, y, counts).hardest_rows(X, y, counts, count=1.0)
    source = np.arange(len(y)).repeat(counts)
    repeated = (
        AdaBoostClassifier().fit(X[source], y[source]).hardest_rows(X[source], y[source], count=1.0)
    )
    assert set(weighted[:20]) == set(pd.unique(source[repeated])[:20])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_no_row_is_accused_if_none_was_harder(algorithm):
    X, y = [[0], [1], [2], [3]], [0, 0, 1, 1]
    assert not len(AdaBoostClassifier(algorithm=algorithm).fit(X, y).hardest_rows(X, y))
