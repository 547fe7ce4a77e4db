import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from support import ALGORITHMS, messy, smooth


def look_up(table, row):
    """A raw score, read from the table as a person would."""
    steps = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    chosen = [steps[0]]
    for k, value in enumerate(row):
        own = [step for step in steps if step["feature"] == f"x{k}"]
        if np.isnan(value):
            chosen += [step for step in own if step["step"] == "missing"]
        else:
            found = [
                s
                for s in own
                if s["above"] < value <= s["up_to"] or s["category"] == f"{value:.0f}"
            ]
            chosen += found or [step for step in own if step["step"] == "other"]
    return [sum(step[name] for step in chosen) for name in table if name.startswith("score")]


@given(st.sampled_from(ALGORITHMS), st.sampled_from([2, 3]), st.integers(0, 999))
def test_the_step_table_is_the_model(algorithm, classes, seed):
    X, y, weights = messy(120, classes, seed, missing=True)
    model = AdaBoostClassifier(algorithm=algorithm, n_estimators=25, categorical_features=[2, 7])
    table = model.fit(X, y, weights).step_table()
    rows = messy(15, classes, seed + 1, missing=True)[0]
    rows[0, 7] = 99
    expected = model.raw_score(rows).reshape(len(rows), -1)
    np.testing.assert_allclose([look_up(table, row) for row in rows], expected, atol=1e-11)


def test_the_step_table_makes_a_frame():
    frame = pd.DataFrame({"size": [1, 2, 3, np.nan, 5, 6], "town": list("aabbab")})
    table = AdaBoostClassifier(n_estimators=9).fit(frame, list("xyzzxy")).step_table()
    columns = ["feature", "step", "above", "up_to", "category", "score_x", "score_y", "score_z"]
    columns.append("share")
    assert list(pd.DataFrame(table)) == pl.DataFrame(table).columns == columns
    assert set(table["feature"]) == {None, "size", "town"}


def test_missing_against_the_rest_has_two_steps():
    model = AdaBoostClassifier().fit([[1], [2], [np.nan], [np.nan]], [0, 0, 1, 1])
    table = model.step_table()
    assert dict(zip(table["step"], table["score"], strict=True)) == {
        "base": 0,
        "not missing": -0.5,
        "missing": 0.5,
    }
    assert model.to_text().splitlines()[3:] == ["  x0 is not missing -> 0", "  x0 is missing -> 1"]


def test_deeper_trees_have_no_step_table():
    with pytest.raises(ValueError, match=r"a tree of 4 leaves\. Fit with max_depth=1"):
        AdaBoostClassifier(max_depth=2).fit(*smooth()).step_table()


def test_text_names_categories_dates_and_the_side_of_missing_values():
    frame = pd.DataFrame(
        {
            "town\n": ["Ayr", "Ayr", "Bath", "Bath", "Cork", "Cork", "Cork"],
            "day": pd.to_datetime(
                ["2020-01-01"] * 2 + ["2020-01-01", "2020-01-03"] * 2 + ["2020-01-03"]
            ),
        }
    )
    model = AdaBoostClassifier(max_depth=2).fit(frame, ["a", "a", "b", "c", "b", "c", "c"])
    assert model.to_text().splitlines()[2:] == [
        "tree 1 (alpha 0.5, error 0)",
        "  day <= 2020-01-02 or missing",
        "    'town\\n' in {'Ayr'} -> 'a'",
        "    'town\\n' in {'Bath', 'Cork'}, any other, or missing -> 'b'",
        "  day > 2020-01-02 -> 'c'",
    ]


@pytest.mark.parametrize(
    ("estimator", "y", "leaves"),
    [
        (AdaBoostClassifier(algorithm="gentle", n_estimators=1), [0, 1, 1, 1], ["0", "1"]),
        (
            AdaBoostClassifier(algorithm="gentle", n_estimators=1),
            list("abcc"),
            ["a: 0.333333, b: 0.333333, c: -1", "a: -1, b: -1, c: 1"],
        ),
        (AdaBoostRegressor(n_estimators=1, sampling=None), [1, 2, 7, 7], ["1.5", "7"]),
        (RandomForestRegressor(1, bootstrap=False), [1, 2, 7, 7], ["1.5", "7"]),
        (RandomForestClassifier(1, bootstrap=False), [4, 5, 6, 6], ["4: 0.5, 5: 0.5", "6: 1"]),
    ],
)
def test_text_shows_each_kind_of_leaf(estimator, y, leaves):
    text = estimator.fit([[0], [0], [1], [1]], y).to_text()
    found = [line.split(" -> ")[1].replace("'", "") for line in text.splitlines() if " -> " in line]
    assert found == leaves


@pytest.mark.parametrize("low", [0.3, 1.7e15, 2.0**53 - 8, 1e-300])
def test_a_written_threshold_parts_the_values_as_the_model_does(low):
    high = np.nextafter(np.nextafter(np.nextafter(low, np.inf), np.inf), np.inf)
    model = AdaBoostClassifier().fit([[low], [high]], [0, 1])
    for text in (model.to_text(), model.step_table()["step"][1]):
        assert float(text.split("<= ")[1].split()[0]) == model[0].tree_.threshold[0]


def test_only_the_features_in_use_are_given_names():
    last = 2**20 - 1
    X = sparse.csr_array(([1.0, 1.0], ([0, 1], [last, last])), shape=(4, last + 1))
    model = AdaBoostClassifier().fit(X, [1, 1, 0, 0])
    tracemalloc.start()
    text, table = model.to_text(), model.step_table()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert f"x{last} <= 0.5" in text
    assert set(table["feature"]) == {None, f"x{last}"}
    assert peak < last
