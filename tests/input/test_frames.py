"""pandas, Polars and Arrow tables, with the column types that people have."""

import datetime as dt
import decimal
import json
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from numpy.testing import assert_array_equal

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, Model

from support import assert_identical, smooth

LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}
each_library = pytest.mark.parametrize("library", LIBRARIES.values(), ids=LIBRARIES)
# Short and long columns are read in different ways.
each_length = pytest.mark.parametrize("repeats", [12, 1050])


def in_pandas(dtype):
    return lambda cells: pd.DataFrame({"x": pd.Series(cells, dtype=dtype)})


def in_polars(dtype):
    return lambda cells: pl.DataFrame({"x": pl.Series(cells, dtype=dtype, strict=False)})


def in_arrow(dtype):
    def build(cells):
        chunks = [pa.array(cells[:7]).cast(dtype), pa.array(cells[7:]).cast(dtype)]
        return pa.table({"x": pa.chunked_array(chunks, dtype)})

    return build


def arrow_dictionary(cells):
    """Each chunk has a dictionary of its own."""
    chunks = [pa.array(part).dictionary_encode() for part in (cells[:7], cells[7:])]
    return pa.table({"x": pa.chunked_array(chunks)})


def forms(pandas, polars, arrow):
    return [
        *(pytest.param(in_pandas(dtype), id=f"pandas-{dtype}") for dtype in [object, *pandas]),
        *(pytest.param(in_pandas(pd.ArrowDtype(t)), id=f"pandas-arrow-{t}") for t in arrow[:2]),
        *(pytest.param(in_polars(dtype), id=f"polars-{dtype}") for dtype in polars),
        *(pytest.param(in_arrow(dtype), id=f"arrow-{dtype}") for dtype in arrow),
    ]


def assert_reads_like(build, values, reference, repeats, gaps=(False, True), **options):
    """The model equals that of the reference form, and each of the two predicts from the other."""
    for gap in gaps:
        cells = [*values, *[None] * gap] * repeats
        y = np.resize(np.array([1.0, 8, 2, 16, 4])[: len(values) + gap], len(cells))
        frame, plain = build(cells), reference(cells)
        model, expected = (
            AdaBoostRegressor(max_depth=None, sampling=None, **options).fit(X, y)
            for X in (frame, plain)
        )
        assert_identical(model, expected)
        assert_array_equal(model.predict(plain), y)
        assert_array_equal(expected.predict(frame), y)
        last = len(cells) - 1
        assert [expected.predict(frame[k : k + 1])[0] for k in (1, last)] == [y[1], y[last]]
        assert expected.predict(frame[:0]).shape == (0,)


NUMBERS = forms(
    ["float32", "float16", "Int8", "UInt64", "Float32", "Sparse[float]", pd.SparseDtype(float, 0)],
    [pl.Int8, pl.UInt64, pl.Float32, pl.Decimal(9, 2), getattr(pl, "Int128", pl.Int64)],
    [pa.int16(), pa.float32(), pa.uint64(), pa.decimal128(22, 2)],
)


@pytest.mark.parametrize("build", NUMBERS)
def test_numbers(build):
    assert_reads_like(build, [3, 0, 100, 7], in_pandas(float), 12)


@pytest.mark.parametrize("build", forms(["boolean"], [pl.Boolean], [pa.bool_()]))
def test_flags(build):
    assert_reads_like(build, [True, False], in_pandas(float), 12)


TOWNS = ["Umeå", "", "nan", "東京"]
TEXTS = forms(
    ["string[python]", "string[pyarrow]", "category", pd.CategoricalDtype(["?", *TOWNS])],
    [pl.String, pl.Categorical, pl.Enum([*map("?{}".format, range(40)), *TOWNS[::-1]])],
    [pa.string(), pa.large_string(), pa.binary()],
)


@each_length
@pytest.mark.parametrize("build", [*TEXTS, arrow_dictionary, in_pandas(None)])
def test_text(build, repeats):
    assert_reads_like(build, TOWNS, in_pandas(object), repeats)


@pytest.mark.parametrize("build", [in_pandas("category"), arrow_dictionary, in_polars(None)])
@pytest.mark.parametrize(
    "values",
    [
        [3, 0, 9],
        [-1, 2**60, 2**60 + 1],
        [0.5, 1.0, np.inf],
        [True, False],
        [dt.date(2020, 1, 1), dt.date.max],
    ],
    ids=str,
)
def test_categories_that_are_not_text(build, values):
    assert_reads_like(build, values, in_pandas(object), 12, categorical_features=["x"])


DAYS = [dt.datetime(2024, 3, 31), dt.datetime(1969, 12, 31), dt.datetime(2024, 4, 1)]
DATES = forms(
    ["datetime64[s]", "datetime64[ns]", "period[D]"],
    [pl.Datetime("ms"), pl.Datetime("ns"), pl.Date],
    [pa.timestamp("ns"), pa.date32(), pa.date64()],
)


def in_tokyo(cells):
    return pd.DataFrame({"x": pd.to_datetime(cells, utc=True).tz_convert("Asia/Tokyo")})


def in_polars_in_tokyo(cells):
    return pl.from_pandas(in_tokyo(cells))


def as_objects_in_tokyo(cells):
    return in_tokyo(cells).astype(object)


def as_categories_in_tokyo(cells):
    return in_tokyo(cells).astype("category")


ZONED = [
    in_pandas("datetime64[ms, UTC]"),
    in_pandas(pd.ArrowDtype(pa.timestamp("us", "UTC"))),
    in_polars(pl.Datetime("us", "UTC")),
    in_arrow(pa.timestamp("s", "Asia/Tokyo")),
    in_polars_in_tokyo,
    as_objects_in_tokyo,
]


@pytest.mark.parametrize("build", DATES)
def test_dates_in_any_unit(build):
    assert_reads_like(build, DAYS, in_pandas("datetime64[us]"), 12)


@pytest.mark.parametrize("build", ZONED)
def test_an_instant_is_the_same_in_any_zone(build):
    assert_reads_like(build, DAYS, in_tokyo, 12)


@pytest.mark.parametrize("build", [*ZONED, as_categories_in_tokyo])
@pytest.mark.parametrize("gaps", [0, 1])
def test_times_with_and_without_a_zone_do_not_mix(build, gaps, tmp_path):
    cells, y = DAYS * 4 + [None] * gaps, np.arange(12 + gaps) % 3
    zoned, naive = build(cells), in_pandas("datetime64[us]")(cells)
    for fitted, given, message in ((zoned, naive, "without"), (naive, zoned, "with")):
        model = AdaBoostRegressor(warm_start=True).fit(fitted, y)
        model.save(tmp_path / "model.json")
        for call in (
            model.predict,
            pickle.loads(pickle.dumps(model)).predict,
            Model.load(tmp_path / "model.json").predict,
            partial(model.set_params(n_estimators=99).fit, y=y),
        ):
            with pytest.raises(ValueError, match=f"'x' of X has times {message} a time zone"):
                call(given)


@pytest.mark.parametrize("time", [DAYS[0], dt.time(9)], ids=str)
def test_one_column_cannot_hold_times_with_and_without_a_zone(time):
    frame = in_pandas(object)([time, time.replace(tzinfo=dt.UTC)])
    with pytest.raises(ValueError, match="'x' of X mixes times with and without a time zone"):
        AdaBoostClassifier().fit(frame, [0, 1])


def test_a_file_that_does_not_tell_of_zones_takes_both_sorts(tmp_path):
    path = tmp_path / "model.json"
    AdaBoostClassifier().fit(in_tokyo(DAYS), [1, 0, 1]).save(path)
    document = json.loads(path.read_text())
    del document["features"]["special"][0]["zoned"]
    path.write_text(json.dumps(document))
    for frame in (in_tokyo(DAYS), in_pandas(object)(DAYS)):
        assert Model.load(path).predict(frame).tolist() == [1, 0, 1]


def chunks_of(*parts):
    return pa.chunked_array(
        [pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), own) for codes, own in parts]
    )


@pytest.mark.parametrize(
    "column",
    [
        pa.table(pl.DataFrame({"x": pl.Series(["a", "b", None] * 200, dtype=pl.Categorical)}))["x"],
        chunks_of(*(([*range(100)] * 12, [f"{p}{k}" for k in range(100)]) for p in "ab")),
        chunks_of(([0, 1, 2, 3] * 9, ["a", None, "b", "a"]), ([1, None, 0] * 9, [None, "c"])),
        chunks_of(([], pa.array([], pa.string())), ([None] * 9, ["z"]), ([0, 1] * 9, ["a", "b"])),
        chunks_of(([0, 1] * 9, pa.array([b"a", b"b"], pa.binary_view())))[3:],
        pa.array(["a", "b", None] * 200, pa.string_view()),
        pc.run_end_encode(pa.array(["a", "a", "b", None] * 9))[1:],
    ],
    ids=["views", "many codes", "nulls and repeats", "empty chunks", "bytes", "plain", "runs"],
)
def test_any_valid_arrow_layout_reads_like_its_values(column):
    table, plain = pa.table({"x": column}), in_pandas(object)(column.to_pylist())
    y = pd.factorize(plain["x"])[0] % 2
    model = AdaBoostClassifier().fit(table, y)
    assert_identical(model, AdaBoostClassifier().fit(plain, y))
    assert_array_equal(model.predict(table), y)
    assert model.predict(table[:0]).shape == (0,)


SPANS = forms(["timedelta64[s]"], [pl.Duration("ns")], [pa.duration("ms"), pa.duration("ns")])


@pytest.mark.parametrize("build", SPANS)
def test_durations_in_any_unit(build):
    values = [dt.timedelta(seconds=seconds) for seconds in (5, -86400, 6)]
    assert_reads_like(build, values, in_pandas("timedelta64[us]"), 12)


@pytest.mark.parametrize("build", forms([], [pl.Time], [pa.time32("s"), pa.time64("ns")]))
def test_times_of_day(build):
    assert_reads_like(build, [dt.time(9), dt.time(0), dt.time(9, 0, 1)], in_pandas(object), 12)


def test_every_mark_for_a_missing_object_is_one_and_the_same():
    marks = [None, np.nan, pd.NA, pd.NaT, np.float32("nan"), decimal.Decimal("NaN")]
    for present in ([1, 2.5], ["a", "b"], DAYS[:2]):
        y = [0, 1] * 3 + [2] * 6
        model = AdaBoostRegressor().fit(in_pandas(object)(present * 3 + [None] * 6), y)
        assert model.predict(in_pandas(object)(present * 3 + marks)).tolist() == y


@each_library
def test_a_column_without_a_value_is_ignored_whatever_it_holds_later(library):
    model = AdaBoostClassifier().fit(library({"x": [0, 1], "note": [None, None]}), [0, 1])
    assert model.predict(library({"x": [0, 1], "note": ["late", None]})).tolist() == [0, 1]


@each_library
def test_a_frame_of_numbers_gives_the_arrays_model(library):
    X, y = smooth()
    X[:, 1], X[::7, 2] = np.round(X[:, 1]), np.nan
    columns = {f"x{k}": X[:, k] for k in range(5)}
    expected = AdaBoostClassifier().fit(X, y)
    for frame in (columns, columns | {"x1": X[:, 1].astype(int)}):
        model = AdaBoostClassifier().fit(library(frame), y)
        assert_identical(model, expected)
        assert model.feature_names_in_.tolist() == list(columns)


@pytest.mark.parametrize("library", [*LIBRARIES.values(), pa.record_batch])
@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("ba", "Column 0 is 'b' and should be 'a'"),
        ("ac", "unseen at fit time:\n- c\n.*now missing:\n- b"),
        ("a", "now missing:\n- b"),
        ("abc", "unseen at fit time:\n- c"),
    ],
)
def test_other_columns_are_never_misread(library, names, message):
    model = AdaBoostClassifier().fit(library({"a": [0, 1], "b": [1, 0]}), [0, 1])
    for predictor in (model, model.model_):
        with pytest.raises(ValueError, match=message):
            predictor.predict(library({name: [0, 1] for name in names}))


@pytest.mark.parametrize("labels", [[0, 1], [5, 9], ["a", 1], [("a", 1), ("a", 2)], [0.5, 1.5]])
def test_columns_with_labels_of_any_type_cannot_be_swapped(labels):
    frame = pd.DataFrame([[0, 1], [1, 0]], columns=pd.Index(labels))
    model = AdaBoostClassifier().fit(frame, [0, 1])
    assert model.predict(frame).tolist() == [0, 1]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize("form", [np.array, list, pd.DataFrame])
def test_rows_without_names_get_a_warning_from_a_model_with_names(form):
    model = AdaBoostClassifier().fit(pd.DataFrame({"a": [0, 1]}), [0, 1])
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert model.predict(form([[0], [1]])).tolist() == [0, 1]


@each_library
@pytest.mark.parametrize(
    ("fitted", "given", "message"),
    [
        ([1.0, 2.0], ["1", "2"], "should hold numbers, but it holds text"),
        ([1.0, 2.0], DAYS[:2], "should hold numbers, but it holds dates"),
        (DAYS[:2], [1.0, 2.0], "should hold dates, but it holds numbers"),
        (DAYS[:2], ["2024-03-31", "1969-12-31"], "should hold dates, but it holds text"),
        (["a", "b"], [0, 1], "has 0, but its categories in fit were of another type"),
    ],
)
def test_a_column_of_another_kind_is_refused(library, fitted, given, message):
    model = AdaBoostClassifier().fit(library({"x": fitted * 2}), [0, 1, 0, 1])
    with pytest.raises(ValueError, match=f"Column 'x' of X {message}"):
        model.predict(library({"x": given}))


@each_library
@pytest.mark.parametrize("gap", [False, True])
def test_integers_that_floats_would_merge_are_refused(library, gap):
    ids = [2**60, 2**60 + 1, None if gap else 0]
    ids = pd.array(ids, dtype="Int64") if library is pd.DataFrame and gap else ids
    with pytest.raises(ValueError, match=r"'id'.*cannot tell apart.*1152921504606846977"):
        AdaBoostClassifier().fit(library({"id": ids, "x": [0.5, 1, 2]}), [0, 1, 1])
    apart = library({"id": [2**60, 2**61], "x": [0.5, 0.5]})
    assert AdaBoostClassifier().fit(apart, [0, 1]).score(apart, [0, 1]) == 1


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pl.LazyFrame({"x": [0, 1]}), "Collect it"),
        (pl.DataFrame({"x": [[0], [1]]}), "'x' of X has the nested type"),
        (pa.table({"x": [{"a": 0}, {"a": 1}]}), "'x' of X has the nested type"),
        (pd.DataFrame({"x": [[0], [1]]}), "'x' of X has a cell that cannot be read"),
        (pd.DataFrame({"x": [0j, 1j]}), "'x' of X is complex"),
        (pd.DataFrame([[0, 1], [1, 0]], columns=["x", "x"]), "'x' 2 times"),
        (pd.DataFrame({"x": pd.to_datetime([2**60, 2**60 + 1])}), "cannot tell apart"),
    ],
)
def test_a_frame_that_cannot_be_read_gets_a_message(X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        AdaBoostClassifier().fit(X, [0, 1])


MIXTURES = {
    "pandas": lambda table: table.to_pandas(),
    "nullable": lambda table: table.to_pandas().convert_dtypes(),
    "pandas-arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "arrow": lambda table: table,
}


@pytest.mark.parametrize("convert", MIXTURES.values(), ids=MIXTURES)
@pytest.mark.parametrize("rows", [60, 5100], ids=["as a block", "one by one"])
@pytest.mark.parametrize(
    "types",
    [
        ("bool", "bool"),
        ("bool", "int8", "float32"),
        ("float32", "int32"),
        ("int64", "uint64", "bool"),
        ("float64", "string", "bool", "uint8"),
        ("string", "int16", "float32", "string"),
    ],
    ids="-".join,
)
def test_columns_of_different_types_keep_their_values_and_gaps(convert, rows, types):
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=(len(types), rows))
    gaps = rng.random(codes.shape) < 0.1
    # float32 cannot tell the two long integers apart.
    offsets = {"int32": 2**24, "int64": 2**52, "uint64": 2**52}
    table = pa.table(
        {
            f"x{k}": pa.array(
                np.array(["a", "b"])[codes[k]]
                if name == "string"
                else (codes[k] + offsets.get(name, 0)).astype(name),
                mask=gaps[k],
            )
            for k, name in enumerate(types)
        }
    )
    y = 3.0 ** np.arange(len(types)) @ np.where(gaps, 2, codes)
    objects = pd.DataFrame(table.to_pydict(), dtype=object)
    model, expected = (
        AdaBoostRegressor(max_depth=None, n_estimators=1, sampling=None).fit(X, y)
        for X in (convert(table), objects)
    )
    assert_identical(model, expected)
    np.testing.assert_allclose(expected.predict(convert(table)), y, atol=1e-9)
