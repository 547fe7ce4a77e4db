"""Class weights, the three ways to draw rows, and what theory and the literature promise."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_hastie_10_2
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.class_weight import compute_sample_weight

from adaboost_cpp import AdaBoostClassifier, GradientBoostingRegressor

from support import ALGORITHMS, assert_equivalent, assert_identical, smooth

DRAWS = [{"subsample": 0.5}, {"sampling": "bootstrap"}, {"sampling": "balanced"}]


def rare_event(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(4000, 4))
    return X, (X[:, 0] + X[:, 1] + rng.logistic(size=4000) > 3.6).astype(int)


def uneven(rows=300):
    X, y = smooth(rows, classes=6)
    return X, np.array(["common"] * 3 + ["fair"] * 2 + ["rare"])[y]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("class_weight", ["balanced", {"rare": 4, "fair": 0.5}, {"fair": 0}])
def test_class_weights_are_row_weights(algorithm, class_weight):
    X, y = uneven()
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=2, n_estimators=10)
    expected = clone(model).fit(X, y, compute_sample_weight(class_weight, y))
    assert_equivalent(model.set_params(class_weight=class_weight).fit(X, y), expected, X)
    np.testing.assert_array_equal(model.classes_, expected.classes_)


def test_balanced_class_weights_count_a_weight_as_repeats():
    X, y = uneven()
    counts = np.arange(300) % 4 * (1 + (y == "rare"))
    model = AdaBoostClassifier(class_weight="balanced")
    repeated = clone(model).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_equivalent(model.fit(X, y, counts), repeated, X)


@pytest.mark.parametrize(
    ("class_weight", "message"),
    [
        ({"rare": -1}, r"class_weight\['rare'\].*-1"),
        ({"rare": np.nan}, r"class_weight\['rare'\].*nan"),
        ({"rare": "2"}, r"class_weight\['rare'\]"),
        ({"Rare": 2}, "'Rare', which is not a label"),
        ({"rare": 0, "fair": 0, "common": 0}, "every row"),
        ("even", "class_weight"),
    ],
)
def test_bad_class_weights_are_named(class_weight, message):
    with pytest.raises(ValueError, match=message):
        AdaBoostClassifier(class_weight=class_weight).fit(*uneven())


@pytest.mark.parametrize("argument", ["sample_weight", "sample_weight_val"])
def test_negative_weights_are_refused(argument):
    X, y = smooth(20)
    with pytest.raises(ValueError, match=rf"(?is)(?=.*{argument}\b)(?=.*negative)(?=.*-0\.5)"):
        AdaBoostClassifier().fit(X, y, X_val=X, y_val=y, **{argument: [1] * 19 + [-0.5]})


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("remedy", [{"class_weight": "balanced"}, {"sampling": "balanced"}])
def test_balancing_finds_a_rare_event_and_keeps_boosting(algorithm, remedy):
    model = AdaBoostClassifier(algorithm=algorithm, n_estimators=60, random_state=0, **remedy)
    model.fit(*rare_event(0))
    X, y = rare_event(1)
    assert model.n_estimators_ == 60
    assert recall_score(y, model.predict(X)) > 0.55
    assert roc_auc_score(y, model.decision_function(X)) > 0.74


def test_balanced_sampling_is_validated_on_balanced_classes():
    X, y = rare_event(1)
    model = AdaBoostClassifier(sampling="balanced", n_estimators=10, random_state=0)
    model.fit(*rare_event(0), X_val=X, y_val=y)
    expected = [1 - balanced_accuracy_score(y, stage) for stage in model.staged_predict(X)]
    np.testing.assert_allclose(model.history_["validation_error"], expected)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_probabilities_match_a_rare_event(algorithm):
    model = AdaBoostClassifier(algorithm=algorithm).fit(*rare_event(0))
    X, y = rare_event(1)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.025)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("draw", DRAWS)
def test_draws_depend_on_the_seed_alone(algorithm, draw):
    X, y = uneven(1500)
    model = AdaBoostClassifier(algorithm=algorithm, n_estimators=6, max_depth=2, **draw)
    first, again, other = (
        clone(model).set_params(random_state=seed, n_jobs=jobs).fit(X, y)
        for seed, jobs in [(0, 1), (0, 3), (1, 1)]
    )
    assert_identical(first, again)
    assert not np.array_equal(first.raw_score(X), other.raw_score(X))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize(("classes", "depth"), [(2, 1), (2, 4), (4, 3)])
def test_drawing_rows_costs_little_accuracy(algorithm, draw, classes, depth):
    X, y = smooth(2500, classes=classes)
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, learning_rate=0.5)
    plain = model.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:])
    model.set_params(random_state=0, **draw).fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > plain - 0.05


@pytest.mark.parametrize("algorithm", ["real", "gentle", "samme.r"])
@pytest.mark.parametrize("draw", DRAWS)
def test_a_tree_grown_on_a_sample_still_lowers_the_loss_on_all_rows(algorithm, draw):
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=3, random_state=0, **draw)
    assert (model.fit(*smooth()).history_["normalizer"] < 1).all()


class Spy(GaussianNB):
    """Remembers the weight that it saw of each row, whose number is in the first column."""

    def fit(self, X, y, sample_weight=None):
        self.seen_ = np.bincount(X[:, 0].astype(int), sample_weight, minlength=300)
        return super().fit(X[:, 1:], y, sample_weight)

    def predict(self, X):
        return super().predict(X[:, 1:])


def weights_seen(weights=None, **parameters):
    """By round and row. The learning rate is so small that the rows' weights stand still."""
    X, y = uneven()
    model = AdaBoostClassifier(Spy(), n_estimators=60, learning_rate=1e-12, random_state=0)
    model.set_params(**parameters).fit(np.column_stack([np.arange(300), X]), y, weights)
    return np.array([learner.seen_ for learner in model])


def test_subsample_draws_its_share_of_rows_evenly():
    drawn = weights_seen(subsample=0.4) > 0
    assert (drawn.sum(axis=1) == 120).all()
    assert drawn.mean(axis=0).std() == pytest.approx(np.sqrt(0.4 * 0.6 / 60), rel=0.15)


def test_bootstrap_draws_rows_in_proportion_to_their_weights():
    weights = np.arange(300) % 3
    seen = weights_seen(weights, sampling="bootstrap")
    assert (seen.sum(axis=1) == 200).all()
    shares = np.bincount(weights, seen.sum(axis=0)) / seen.sum()
    np.testing.assert_allclose(shares, [0, 1 / 3, 2 / 3], rtol=0.04)


@pytest.mark.parametrize(("subsample", "rows"), [(1.0, 50), (0.5, 25)])
def test_balanced_sampling_gives_each_class_equal_rows_and_weight(subsample, rows):
    seen, y = weights_seen(sampling="balanced", subsample=subsample), uneven()[1]
    for label in set(y):
        assert ((seen[:, y == label] > 0).sum(axis=1) == rows).all()
        np.testing.assert_allclose(seen[:, y == label].sum(axis=1), rows)
    assert seen.any(axis=0).all()


@pytest.mark.parametrize("algorithm", ["samme", "real", "gentle", "samme.r"])
@pytest.mark.parametrize("draw", [{}, {"subsample": 0.5}, {"sampling": "bootstrap"}])
@pytest.mark.parametrize(("depth", "rate"), [(1, 1), (3, 0.3)])
def test_the_normalizers_multiply_to_the_loss_and_bound_the_error(algorithm, draw, depth, rate):
    X, y = smooth()
    weights = 1.0 + np.arange(300) % 5
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, learning_rate=rate)
    model.set_params(n_estimators=30, random_state=0, **draw).fit(X, y, weights)
    margins = np.array(list(model.staged_raw_score(X))) * (2 * y - 1)
    bound = np.cumprod(model.history_["normalizer"])
    np.testing.assert_allclose(np.average(np.exp(-margins), axis=1, weights=weights), bound)
    assert (1 - np.array(list(model.staged_score(X, y, weights))) <= bound).all()


@pytest.mark.parametrize("algorithm", ["real", "gentle"])
def test_adaboost_mh_errs_less_than_its_bound(algorithm):
    # A wrong row's own class and one rival hold at least 1 / sqrt(K - 1) of its first weight.
    X, y = smooth(classes=4)
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=4, n_estimators=60).fit(X, y)
    bound = np.sqrt(3) * np.cumprod(model.history_["normalizer"])
    assert (1 - np.array(list(model.staged_score(X, y))) <= bound).all()
    assert bound[-1] < 0.1


@pytest.mark.parametrize("algorithm", ["real", "gentle", "logit", "samme.r"])
def test_nested_spheres(algorithm):
    X, y = make_hastie_10_2(12000, random_state=1)
    model = AdaBoostClassifier(algorithm=algorithm, n_estimators=400).fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) >= 0.935


def heavy_tailed(rows):
    X, y = smooth(rows, classes=0)
    return X, y**3


@pytest.mark.parametrize(
    ("rows", "subsample", "share"), [(3000, 1.0, 1), (40_000, 1.0, 0.5), (3000, 0.2, 0.2)]
)
def test_gradient_sampling_draws_its_share_and_fits_leaves_on_all_rows(rows, subsample, share):
    X, y = heavy_tailed(rows)
    drawn = {"sampling": "gradient", "subsample": subsample, "random_state": 0}
    model = GradientBoostingRegressor(n_estimators=1, learning_rate=1, **drawn).fit(X, y)
    assert model.estimators_[0, 0].tree_.n_node_samples[0] == pytest.approx(share * rows, rel=0.1)
    predicted = model.predict(X)
    for value in np.unique(predicted):
        assert y[predicted == value].mean() == pytest.approx(value)


def test_rows_drawn_by_gradient_stand_for_all_rows():
    _, y = heavy_tailed(4000)
    # The marked rows have the large gradients, and so are drawn far more often than the others.
    marked = np.abs(y) > 20
    shares = []
    for seed in range(20):
        drawn = {"sampling": "gradient", "subsample": 0.2, "random_state": seed}
        model = GradientBoostingRegressor(n_estimators=1, max_depth=1, **drawn)
        tree = model.fit(marked[:, None], np.abs(y)).estimators_[0, 0].tree_
        assert tree.n_node_samples[2] > 2 * marked.mean() * tree.n_node_samples[0]
        shares.append(tree.weighted_n_node_samples[2] / tree.weighted_n_node_samples[0])
    assert np.mean(shares) == pytest.approx(marked.mean(), rel=0.02)
