"""Labels, weights and parameters: what they mean, and how bad ones are refused."""

import datetime
import decimal
import enum
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning
from sklearn.tree import DecisionTreeClassifier

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, _core, load

from support import (
    ALGORITHMS,
    SPLITTERS,
    assert_equivalent,
    assert_identical,
    estimator_for,
    messy,
    smooth,
)

X4, Y4 = np.arange(8.0).reshape(4, 2), np.array([0, 0, 1, 1])
each_rule = pytest.mark.parametrize(
    ("algorithm", "classes"), [*((name, k) for name in ALGORITHMS for k in (2, 3)), ("r2", 0)]
)


@each_rule
@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("depth", [1, 3])
def test_whole_weights_repeat_rows_and_zero_leaves_them_out(algorithm, classes, splitter, depth):
    X, y, _ = messy(300, classes, missing=True)
    counts = np.random.default_rng(0).integers(4, size=len(y))
    options = {"splitter": splitter, "max_depth": depth, "max_bins": 16, "n_estimators": 8}

    def fit(*data):
        return estimator_for(algorithm, categorical_features=[7], **options).fit(*data)

    weighted = fit(X, y, counts)
    assert_equivalent(weighted, fit(X.repeat(counts, axis=0), y.repeat(counts)), X)
    assert_identical(weighted, fit(X[counts > 0], y[counts > 0], counts[counts > 0]))


@each_rule
@pytest.mark.parametrize("scale", [5e-324, 1e-200, 4e307])
def test_the_scale_of_the_weights_does_not_matter(algorithm, classes, scale):
    X, y = smooth(classes=classes)
    weights = 1.0 + np.arange(len(y)) % 4
    scaled = estimator_for(algorithm, n_estimators=8).fit(X, y, weights * scale)
    assert_equivalent(scaled, estimator_for(algorithm, n_estimators=8).fit(X, y, weights), X)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_class_without_weight_changes_no_tree(algorithm):
    X, y = smooth(classes=4)
    weighted = estimator_for(algorithm).fit(X, y, y != 1)
    assert weighted.classes_.tolist() == [0, 1, 2, 3]
    weighted.model_ = weighted.model_._without_weightless_classes()
    assert_identical(weighted, estimator_for(algorithm).fit(X[y != 1], y[y != 1]))


@pytest.mark.parametrize(
    "form", [list, pd.Series, pl.Series, pa.array, lambda weights: pd.array(weights, dtype="Int8")]
)
def test_weights_and_targets_come_in_any_container(form):
    X, y = smooth(classes=9)
    expected = AdaBoostRegressor(random_state=0).fit(X, y, y % 3)
    assert_identical(
        AdaBoostRegressor(random_state=0).fit(X, form(y.tolist()), form((y % 3).tolist())), expected
    )


class Grade(enum.IntEnum):
    LOW = 1
    HIGH = 2


DAYS = [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]


@pytest.mark.parametrize("repeats", [2, 1500])
@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [
        (False, True, bool),
        (-128, 127, np.int8),
        (2**63, 2**63 + 1, np.uint64),
        (-(2**62) - 1, -(2**62), np.int64),
        (-1, 1, np.float16),
        (0, 1e300, float),
        ("", "nan", "U3"),
        ("10", "9", "U5"),
        (b"a", b"\xff", "S1"),
        ("Köln", "東京", object),
        ("a", "b", np.dtypes.StringDType()),
        (*DAYS, "M8[D]"),
        (*DAYS, object),
        (2**70, 2**70 + 1, object),
        (decimal.Decimal(1), decimal.Decimal(2), object),
    ],
    ids=str,
)
def test_labels_keep_their_type(low, high, dtype, repeats):
    y = np.array([high, low], dtype=dtype).repeat(repeats)
    X = np.arange(len(y))[:, None]
    model = AdaBoostClassifier().fit(X, y)
    assert_array_equal(model.classes_, y[[-1, 0]], strict=True)
    assert_array_equal(model.predict(X), y, strict=True)


@pytest.mark.parametrize(
    ("y", "classes", "kind"),
    [
        (["b", "a"], ["a", "b"], "U"),
        ((True, False), [False, True], "b"),
        ([Grade.HIGH, Grade.LOW], [1, 2], "i"),
        (range(2), [0, 1], "i"),
        ([2**63 + 1, -1], [-1, 2**63 + 1], "O"),
        (pd.Series(["b", "a"]), ["a", "b"], "O"),
        (pd.Series([7, 3], index=[1, 0], dtype="Int16"), [3, 7], "i"),
        (pd.Series([True, False], dtype="boolean"), [False, True], "b"),
        (pd.Series([7, 3], dtype=pd.CategoricalDtype([9, 7, 3])), [3, 7], "i"),
        (pd.Categorical(["b", "a"], categories=["z", "b", "a"]), ["a", "b"], "O"),
        (pd.Series([7, 3], dtype="uint8[pyarrow]"), [3, 7], "u"),
        (pl.Series(["b", "a"], dtype=pl.Enum(["z", "b", "a"])), ["a", "b"], "O"),
        (pl.Series([True, False]), [False, True], "b"),
        (pa.chunked_array([["b"], ["a"]]).dictionary_encode(), ["a", "b"], "O"),
        (pa.array([True, False]), [False, True], "b"),
    ],
)
def test_labels_come_in_any_container(y, classes, kind):
    model = AdaBoostClassifier().fit([[0], [1]], y)
    assert (model.classes_.tolist(), model.classes_.dtype.kind) == (classes, kind)
    expected = y.to_pylist() if hasattr(y, "to_pylist") else list(y)
    assert model.predict([[0], [1]]).tolist() == expected


def test_a_label_that_one_row_of_many_has_is_a_class():
    y = np.array(["a", "c"]).repeat(3000)
    y[1] = "b"
    model = AdaBoostClassifier().fit(np.arange(6000)[:, None], y)
    assert model.classes_.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostRegressor])
def test_a_column_of_targets_is_taken_with_a_warning_at_the_callers_line(kind):
    with pytest.warns(DataConversionWarning) as caught:
        model = kind().fit(X4, pd.DataFrame({"y": Y4}))
    assert caught[0].filename == __file__
    assert_array_equal(model.predict(X4), Y4)


@pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostRegressor])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.arange(4.0)}, "2D array for X.*Reshape"),
        ({"X": np.zeros((4, 2, 2))}, r"\(4, 2, 2\)"),
        ({"X": None}, "2D array for X"),
        ({"X": "rows.csv"}, "got 'rows.csv'. Pass an array"),
        ({"X": {"a": [0, 1, 2, 3]}}, "got {'a'.*a data frame"),
        ({"X": [{0: 1.0, 1: 2.0}] * 4}, "a data frame"),
        ({"X": np.zeros(4, dtype="f8,i4")}, "a data frame"),
        ({"X": [[1, 2], [3], [4, 5], [6, 7]]}, "rows differ in length"),
        ({"X": [["a", 2], [3], [4, 5], [6, 7]]}, "rows differ in length"),
        ({"X": np.zeros((0, 2)), "y": []}, "X has 0 sample"),
        ({"X": pd.DataFrame(index=range(4))}, "X has 0 feature"),
        ({"X": X4 + 1j}, "Complex"),
        ({"X": (X4 + 1j).astype(object)}, "Column 0 of X.*row 0 has 1j"),
        ({"X": [[1, 2], [3, "x"], [4, 5], [6, 7]]}, "Column 1 of X.*row 1 has 'x'"),
        ({"X": [[10**400], [1], [2], [3]]}, "too large"),
        ({"y": None}, "y is None"),
        ({"y": [0, 1]}, "4 and 2"),
        ({"y": np.eye(4)}, r"y should be a 1d.*\(4, 4\)"),
        ({"y": sparse.eye(4)}, "y is sparse"),
        ({"y": [0, 1, np.nan, 1]}, "y contains NaN.*row 2"),
        ({"y": [0, 1, None, 1]}, "y contains NaN.*row 2"),
        ({"y": ["1", "0", np.nan, "1"]}, "y contains NaN.*row 2"),
        ({"y": pd.Series([0, 1, None, 1], dtype="Int64")}, "y contains NaN.*row 2"),
        ({"y": pl.Series([True, False, None, True])}, "y contains NaN.*row 2"),
        ({"y": pa.array([0, 1, np.nan, 1]).dictionary_encode()}, "y contains NaN.*row 2"),
        ({"y": np.ma.masked_array(Y4, [0, 0, 1, 0])}, "y contains NaN.*row 2"),
        ({"y": [0, 1, np.inf, 1]}, "y.* has inf"),
        ({"sample_weight": [1, 1]}, r"sample_weight.shape == \(2,\)"),
        ({"sample_weight": [1, 1, -2, 1]}, "sample_weight.*row 2 has -2"),
        ({"sample_weight": [1, 1, None, 1]}, "sample_weight.*row 2"),
        ({"sample_weight": [1, 1, np.inf, 1]}, "sample_weight.*row 2 has inf"),
        ({"sample_weight": np.ma.masked_array(Y4, [0, 0, 1, 0])}, "sample_weight.*row 2"),
        ({"sample_weight": [1, 1, "much", 1]}, "sample_weight.*row 2 has 'much'"),
        ({"sample_weight": [0, 0, 0, 0]}, "sample_weight is zero"),
    ],
)
def test_bad_data_is_named_and_spares_the_earlier_model(kind, change, message):
    model = kind(sampling=None).fit(X4[:, :1], Y4)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(**{"X": X4, "y": Y4} | change)
    assert_array_equal(model.predict(X4[:, :1]), Y4)


@pytest.mark.parametrize(
    ("kind", "y", "message"),
    [
        (AdaBoostClassifier, [0, 0.5, 1, 1], "0.5.*AdaBoostRegressor"),
        (AdaBoostClassifier, pd.Series(["a", 1, "a", 1]), "mixes labels"),
        (AdaBoostRegressor, ["1", "2", "3,5", "4"], "row 2 has '3,5'"),
        (AdaBoostRegressor, np.arange(4).astype("M8[D]"), "times"),
    ],
)
def test_a_target_of_the_wrong_kind_is_refused(kind, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        kind().fit(X4, y)


@pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostRegressor])
@pytest.mark.parametrize("value", [-7.5, float("nan"), "nonsense", object(), np.eye(2)], ids=type)
def test_every_parameter_refuses_nonsense_by_name(kind, value):
    for name in kind().get_params():
        with pytest.raises(ValueError, match=name):
            kind(**{name: value}).fit(X4, Y4)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n_estimators", value) for value in (0, 2.0, True, 2**31)],
        *[("learning_rate", value) for value in (0, np.inf)],
        *[
            ("categorical_features", value)
            for value in ([2], [-1], ["a"], [True], [0.0], np.array(0))
        ],
        *[("max_bins", 256), ("max_depth", 0), ("max_leaf_nodes", 1), ("max_features", 1.5)],
        *[("min_samples_leaf", 1.0), ("subsample", 0), ("n_jobs", 0), ("random_state", -1)],
        *[
            ("estimator", DecisionTreeClassifier),
            ("estimator", DecisionTreeClassifier(max_depth=0)),
        ],
    ],
)
def test_a_value_just_out_of_range_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        AdaBoostClassifier(**{name: value}).fit(X4, Y4)


def test_parameters_may_be_numpy_scalars():
    X, y = smooth()
    plain = {"n_estimators": 5, "learning_rate": 0.5, "max_depth": 2, "min_samples_leaf": 3}
    plain |= {"stop_at_zero_error": True, "max_features": 2, "random_state": 1, "n_jobs": -1}
    scalars = {name: np.array(value)[()] for name, value in plain.items()}
    assert_identical(*(AdaBoostClassifier(**given).fit(X, y) for given in (plain, scalars)))


def test_a_fit_without_chance_leaves_numpys_generator_alone():
    before = np.random.get_state()[1:3]
    AdaBoostClassifier().fit(*smooth())
    np.testing.assert_equal(np.random.get_state()[1:3], before)


@pytest.mark.parametrize(("algorithm", "classes", "usual"), [("samme", 2, 1), ("r2", 0, 3)])
def test_only_the_default_depth_gives_way_to_a_leaf_budget(algorithm, classes, usual, tmp_path):
    X, y = smooth(600, classes=classes)
    default = estimator_for(algorithm, n_estimators=1, random_state=0).fit(X, y)
    explicit = clone(default).set_params(max_depth=usual).fit(X, y)
    for model, leaves in ((default, 31), (explicit, 2**usual)):
        assert model[0].get_depth() == model.estimator_.max_depth == usual
        model.save(tmp_path / "model.json")
        for copy in (
            clone(model),
            pickle.loads(pickle.dumps(model)),
            load(tmp_path / "model.json"),
        ):
            assert copy.set_params(max_leaf_nodes=31).fit(X, y)[0].get_n_leaves() == leaves


def test_a_frame_for_a_model_fitted_on_an_array_gets_a_warning():
    X, y = smooth()
    model = AdaBoostClassifier().fit(X, y)
    model.predict(pd.DataFrame(X))
    with pytest.warns(UserWarning, match="X has feature names, but AdaBoostClassifier was fitted"):
        model.predict(pd.DataFrame(X, columns=list("abcde")))


@each_rule
@pytest.mark.parametrize("rate", [10, 1e6])
def test_a_learning_rate_that_wrecks_the_fit_is_named(algorithm, classes, rate):
    X, y = smooth(classes=classes)
    with pytest.warns(UserWarning, match="learning_rate") as caught:
        model = estimator_for(algorithm, learning_rate=rate).fit(X, y)
    assert caught[0].filename == __file__
    assert np.isfinite(model.model_.raw_score(X)).all()


@each_rule
def test_a_learning_rate_above_one_that_works_gets_no_warning(algorithm, classes):
    X, y = smooth(classes=classes)
    assert estimator_for(algorithm, learning_rate=1.2).fit(X, y).score(X, y) > 0.6


@pytest.mark.parametrize("copies", [1, 3, 7])
def test_stumps_refuse_a_pure_interaction_and_trees_learn_it(copies):
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * copies)
    y = X[:, 0] != X[:, 1]
    with pytest.raises(ValueError, match=r"worse than random.*max_depth"):
        AdaBoostClassifier().fit(X, y)
    assert AdaBoostClassifier(max_depth=2).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (np.broadcast_to(np.int8(0), (_core.MAX_ROWS + 1, 1000)), Y4),
        (np.broadcast_to(np.int8(0), (1000, _core.MAX_FEATURES + 1)), Y4),
        (sparse.coo_array((10**12, 2)), Y4),
        (sparse.csr_array((4, 2**40)), Y4),
        (np.zeros((_core.MAX_CLASSES + 1, 1)), np.arange(_core.MAX_CLASSES + 1)),
    ],
)
def test_a_size_past_a_limit_is_refused_before_any_copy(X, y):
    with pytest.raises(ValueError, match="limit"):
        AdaBoostClassifier().fit(X, y)
