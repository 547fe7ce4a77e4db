"""Dense and sparse arrays of any type and layout are one and the same table."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from numpy.testing import assert_array_equal, assert_equal
from scipy import sparse

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor

from support import ALGORITHMS, SPLITTERS, arrays_of, assert_identical, estimator_for, messy, smooth


def unaligned(X):
    shifted = np.zeros(X.nbytes + 1, dtype=np.uint8)[1:].view(X.dtype).reshape(X.shape)
    shifted[:] = X
    return shifted


def in_records(X):
    records = np.zeros(X.shape, dtype=[("value", X.dtype), ("tag", np.int32)])
    records["value"] = X
    return records["value"]


LAYOUTS = [
    np.asfortranarray,
    lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    lambda X: X.astype(X.dtype.newbyteorder()),
    lambda X: X.view(np.matrix),
    lambda X: X.astype(object),
    lambda X: np.ma.masked_array(np.where(X != X, 1, X).astype(X.dtype), X != X),
    np.ndarray.tolist,
    unaligned,
    in_records,
    pd.DataFrame,
    lambda X: sparse.csr_array(X.astype(np.float32) if X.dtype == np.float16 else X),
]


@st.composite
def tables(draw):
    dtype = np.dtype(
        draw(
            st.sampled_from(["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"])
        )
    )
    exact = {"min_value": -(2**53) * (dtype.kind == "i"), "max_value": 2**53}
    elements = npst.from_dtype(dtype, **exact if dtype.kind in "iu" and dtype.itemsize == 8 else {})
    values = np.array(draw(st.lists(elements, min_size=1, max_size=8)), dtype=dtype)
    if dtype.kind == "f":
        values = np.where(np.isnan(values), dtype.type("nan"), values)
        values = np.append(values, np.nextafter(values, dtype.type(0)))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    return rng.choice(values, size=(draw(st.integers(1, 40)), draw(st.integers(1, 3))))


@pytest.mark.filterwarnings("ignore:underflow")
@given(X=tables(), splitter=st.sampled_from(SPLITTERS))
def test_dtype_and_layout_change_no_bit(X, splitter):
    y = np.arange(len(X)) ** 2 % 7
    model = AdaBoostRegressor(n_estimators=3, splitter=splitter, random_state=0)
    expected = AdaBoostRegressor(n_estimators=3, splitter=splitter, random_state=0).fit(
        X.astype(np.float64), y
    )
    predicted, content = expected.predict(X.astype(np.float64)), X.tobytes()
    for layout in LAYOUTS:
        assert_identical(model.fit(layout(X), y), expected)
        assert_array_equal(model.predict(layout(X)), predicted)
    assert X.tobytes() == content


@pytest.mark.filterwarnings("ignore:underflow")
@given(X=tables(), splitter=st.sampled_from(["exact", "hist"]))
def test_any_two_different_values_can_be_told_apart(X, splitter):
    ranks = np.unique(X[:, 0], return_inverse=True)[1]
    model = AdaBoostClassifier(max_depth=None, splitter=splitter).fit(X[:, :1], ranks)
    assert_array_equal(model.predict(X[:, :1]), ranks)


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize(("scale", "shift"), [(2.0**-1000, 0), (2.0**1000, 0), (1, 1.7e9)])
def test_the_unit_of_a_feature_does_not_matter(scale, shift, splitter):
    X, y = smooth()
    X = np.round(X * 1000) + 0.25 * (X.max(axis=0) == X)
    plain, moved = (
        AdaBoostClassifier(splitter=splitter).fit(form, y).decision_function(form)
        for form in (X, X * scale + shift)
    )
    assert_array_equal(moved, plain)


@pytest.mark.parametrize(
    "X",
    [
        np.array([[2**53], [2**53 + 1]]),
        np.array([[2**64 - 2], [2**64 - 1]], dtype=np.uint64),
        [[2**53, 0.5], [2**53 + 1, 0.5]],
        [[2**70], [2**70 + 1]],
        np.array([[2**53], [2**53 + 1], [None]]),
        sparse.csr_array(np.array([[2**53], [2**53 + 1]])),
    ],
)
def test_integers_that_floats_would_merge_are_refused(X):
    with pytest.raises(ValueError, match="cannot tell apart"):
        AdaBoostRegressor().fit(X, np.arange(np.shape(X)[0]))


@pytest.mark.parametrize("unit", ["Y", "M", "D", "h", "10s", "ms", "ns"])
def test_the_unit_of_an_array_of_dates_does_not_matter(unit):
    X, y = np.array([["1900"], ["2024"], ["2025"], ["NaT"]], dtype="M8[us]"), [0, 1, 2, 3]
    assert_identical(
        AdaBoostRegressor(sampling=None).fit(X.astype(f"M8[{unit}]"), y),
        AdaBoostRegressor(sampling=None).fit(X, y),
    )


def test_dates_too_far_for_whole_microseconds_keep_their_order():
    X = np.array([[-(2**61)], [0], [2**61]]).astype("M8[s]")
    assert AdaBoostRegressor(sampling=None).fit(X, [0, 1, 2]).predict(X).tolist() == [0, 1, 2]


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_missingness_alone_can_be_the_signal(splitter):
    X, y = smooth()
    masked = np.ma.masked_array(X[:, 3:4], y == 1)
    model = AdaBoostClassifier(n_estimators=1, splitter=splitter).fit(masked, y)
    assert model.score(masked, y) == model.score(masked.filled(np.nan), y) == 1
    assert model.predict([[-np.inf], [np.inf], [None]]).tolist() == [0, 0, 1]


def scrambled(X, layout, index):
    """Unsorted, with each entry in two halves and some stored zeros; and read-only."""
    clean = layout(X)
    lines = np.arange(len(clean.indptr) - 1).repeat(np.diff(clean.indptr)).repeat(3)
    order = np.lexsort((np.random.default_rng(0).random(len(lines)), lines))
    data = np.column_stack([clean.data / 2, np.zeros(clean.nnz), clean.data / 2]).ravel()
    clean.data, clean.indices = data[order], clean.indices.repeat(3)[order].astype(index)
    clean.indptr = (3 * clean.indptr).astype(index)
    for part in (clean.data, clean.indices, clean.indptr):
        part.flags.writeable = False
    return layout(clean) if index is np.int32 else clean


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize(
    ("algorithm", "classes", "depth"),
    [("samme", 2, 1), *((name, 3, 4) for name in ALGORITHMS), ("r2", 0, 6)],
)
def test_dense_sparse_and_frame_forms_give_one_model(algorithm, classes, depth, splitter):
    X, y, weights = messy(700, classes, missing=True)
    options = {"max_depth": depth, "splitter": splitter, "n_estimators": 4, "max_bins": 32}

    def fit(form, categorical=(2, 7)):
        model = estimator_for(algorithm, categorical_features=categorical, **options)
        return model.fit(form, y, weights)

    expected, frame = fit(X), pd.DataFrame(X).add_prefix("x")
    for form in (
        sparse.coo_matrix(X),
        scrambled(X, sparse.csr_array, np.int64),
        scrambled(X, sparse.csc_matrix, np.int32),
        frame.astype(pd.SparseDtype(float, 0)),
        pl.from_pandas(frame),
        pa.table(frame),
    ):
        model = fit(form)
        assert_equal(arrays_of(model), arrays_of(expected))
        assert_array_equal(model.model_.raw_score(form), expected.model_.raw_score(X))
    for name in ("x2", "x7"):
        frame[name] = frame[name].map(lambda code: chr(97 + int(code)), na_action="ignore")
    assert_array_equal(
        fit(frame, "from_dtype").model_.raw_score(frame), expected.model_.raw_score(X)
    )


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_array])
def test_rows_are_held_out_of_a_sparse_matrix_without_changing_it(layout):
    X, y, _ = messy(400)
    form = scrambled(X, layout, np.int64)
    stored = form.nnz
    model = AdaBoostClassifier(early_stopping=True, random_state=0)
    assert_identical(model.fit(form, y), AdaBoostClassifier(**model.get_params()).fit(X, y))
    assert form.nnz == stored


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.longdouble])
def test_sparse_matrices_of_every_format_and_type(layout, dtype):
    X, y = smooth(40)
    X = (np.abs(X) * (X > 0) * 3).astype(int).astype(dtype)
    model = AdaBoostClassifier().fit(sparse.csr_array(X).asformat(layout), y)
    assert_identical(model, AdaBoostClassifier().fit(X, y))


def test_a_sparse_matrix_far_too_large_to_be_dense():
    rows = 200_000
    y = np.arange(rows) % 2
    columns = np.where(y, 999_999, np.arange(rows))
    X = sparse.csr_array((np.ones(rows), columns, np.arange(rows + 1)), shape=(rows, 1_000_000))
    assert AdaBoostClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(("part", "value"), [("indices", 99), ("indices", -1), ("indptr", 10**6)])
@pytest.mark.parametrize("dtype", [float, bool])
def test_a_damaged_sparse_matrix_is_refused(part, value, dtype):
    X, y = smooth(30)
    model, damaged = AdaBoostClassifier().fit(X, y), sparse.csr_array(X.astype(dtype))
    getattr(damaged, part)[3] = value
    for call in (lambda: model.fit(damaged, y), lambda: model.predict(damaged)):
        with pytest.raises(ValueError, match="X is a damaged sparse matrix"):
            call()


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, pd.DataFrame, sparse.csr_array])
def test_python_makes_no_copy_of_floats(form):
    X, y = smooth(5000, 40)
    table = form(X.astype(np.float32))
    AdaBoostClassifier(n_estimators=1).fit(table, y)
    tracemalloc.start()
    AdaBoostClassifier(n_estimators=1).fit(table, y).predict(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size


@pytest.mark.parametrize("form", [list, lambda rows: np.array(rows, dtype=object)])
@pytest.mark.parametrize(
    ("cell", "value"),
    [(7, 7), (True, 1), (np.float32(0.5), 0.5), (None, np.nan), ("2.5", 2.5), (-np.inf, -np.inf)],
)
def test_a_cell_of_another_type_after_rows_of_plain_numbers(form, cell, value):
    first, y = [[0.25, 1], [3.0, 2]], [0.0, 1.0, 5.0]
    expected = AdaBoostRegressor(sampling=None).fit(np.array([*first, [value, 1]]), y)
    assert_identical(AdaBoostRegressor(sampling=None).fit(form([*first, [cell, 1]]), y), expected)
