"""The shortcut for one row gives what the general reader gives, or leaves the row to it."""

import datetime as dt
import decimal
import itertools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from adaboost_cpp import GradientBoostingRegressor
from adaboost_cpp._input.schema import Schema
from adaboost_cpp._input.single_row import encode_single_row
from adaboost_cpp._input.table import read_table

ROW = {"size": 0.5, "town": "Bern", "code": 3, "id": -7, "mixed": "x", "rank": "low", "unused": "u"}
SCHEMA = Schema(
    len(ROW),
    tuple(ROW),
    {1: "category", 2: "code", 3: "category", 4: "category", 5: "ordinal", 6: "category"},
    {1: ("Bern", "Lyon"), 3: (-7, 0.1, 1, 2**53 + 1), 4: (1, "2", "x"), 5: ("low", "high"), 6: ()},
    mixed=(4,),
)
CELLS = [
    *("Lyon", "Oslo", "high", "1", "2", "", "inf", b"Lyon", None, np.nan, pd.NA, pd.NaT),
    *(0, 1, 2, -7, 2**53 + 1, 10**400, True, 0.1, 1.0, np.inf, np.float32(0.1), np.int8(-128)),
    *(decimal.Decimal("0.1"), dt.date(2020, 1, 2), dt.timedelta(1), 1j, [1]),
]


def frame_of(row):
    return pd.DataFrame({name: pd.Series([cell], dtype=object) for name, cell in row.items()})


def arrow_of(row):
    return pa.table({name: [cell] for name, cell in row.items()})


FORMS = {
    "list": lambda row: [list(row.values())],
    "objects": lambda row: frame_of(row).to_numpy(),
    "pandas objects": frame_of,
    "pandas": lambda row: frame_of(row).infer_objects(),
    "pandas nullable": lambda row: frame_of(row).convert_dtypes(),
    "pandas categories": lambda row: frame_of(row).infer_objects().astype("category"),
    "polars": lambda row: pl.from_arrow(arrow_of(row)),
    "arrow": arrow_of,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_shortcut_agrees_with_the_general_reader(form):
    assert_array_equal(encode_single_row(form(ROW), SCHEMA), [[0.5, 0, 3, 0, 2, 0, np.nan]])
    taken = 0
    for name, cell in itertools.product(ROW, CELLS):
        try:
            X = form(ROW | {name: cell})
        except ValueError, TypeError, OverflowError:
            # The library has no type for this cell.
            continue
        if (row := encode_single_row(X, SCHEMA)) is not None:
            assert_array_equal(row, SCHEMA.encode(read_table(X, "X", check_precision=False), "X"))
            taken += 1
    assert taken > 80


@pytest.mark.parametrize(
    "X",
    [
        arrow_of(ROW).set_column(0, "size", pa.array([None], pa.list_(pa.int8()))),
        pl.DataFrame(ROW).with_columns(size=pl.Series([None], dtype=pl.List(pl.Int8))),
        arrow_of(ROW).set_column(0, "size", pa.array([2**60], pa.timestamp("us"))),
        pd.DataFrame([dict.fromkeys(ROW, 1)]).assign(id=pd.Categorical([None], categories=[1])),
        pd.DataFrame([dict.fromkeys(ROW, 1.5) | {"id": 2**53 + 1}]),
    ],
)
def test_a_row_that_hides_its_columns_types_is_left_to_the_general_reader(X):
    assert encode_single_row(X, SCHEMA) is None


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_row_alone_gets_the_answer_and_the_checks_that_it_gets_among_others(library):
    random = np.random.default_rng(0)
    shops, sizes = random.integers(40, size=300), random.normal(size=300)
    X = library({"shop": [f"shop{k}" if k else None for k in shops], "size": sizes})
    model = GradientBoostingRegressor(n_estimators=10).fit(X, shops % 3 + sizes)
    assert_array_equal([model.predict(X[k : k + 1])[0] for k in range(60)], model.predict(X[:60]))
    with pytest.raises(ValueError, match="unseen at fit time:\n- price"):
        model.predict(library({"shop": ["shop1"], "price": [0.5]}))
    with pytest.raises(ValueError, match=r"'shop' of X has 1, but its categories .* another type"):
        model.predict(library({"shop": [1], "size": [0.5]}))
