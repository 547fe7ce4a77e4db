"""Splits on subsets of a column's values."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, Model, _core

from support import ALGORITHMS, SPLITTERS, assert_identical, estimator_for, messy, smooth

TOWNS = pd.DataFrame({"town": ["Bern", "Graz", "Lyon", "Oslo", "Oslo"] * 10})
CHOSEN = TOWNS["town"].isin(["Bern", "Lyon"])


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_one_stump_separates_any_subset(algorithm, splitter):
    model = estimator_for(algorithm, splitter=splitter, n_estimators=1).fit(TOWNS, CHOSEN)
    assert model[0].tree_.categories == {0: ["Bern", "Lyon"]}
    assert model.score(TOWNS, CHOSEN) == 1


def test_an_unseen_category_goes_where_missing_ones_went_or_else_with_more_weight():
    new = pd.DataFrame({"town": ["Rome", None]})
    assert AdaBoostClassifier().fit(TOWNS, CHOSEN).predict(new).tolist() == [False, False]
    assert AdaBoostClassifier().fit(TOWNS, CHOSEN, 1 + CHOSEN).predict(new).tolist() == [True, True]
    with_gaps = TOWNS.mask(TOWNS == "Bern")
    assert AdaBoostClassifier().fit(with_gaps, CHOSEN).predict(new).tolist() == [True, True]


@pytest.mark.parametrize(
    "selection",
    [
        [2, 7],
        ["x7", "x2"],
        ("x2", np.int8(7)),
        {2, 7},
        np.isin(range(9), [2, 7]),
        pd.Index(["x2", "x7"]),
    ],
    ids=str,
)
def test_columns_are_named_by_position_name_or_mask(selection):
    X, y, _ = messy(missing=True)
    named = AdaBoostClassifier(categorical_features=selection)
    named.fit(pd.DataFrame(X).add_prefix("x"), y)
    assert_identical(named, AdaBoostClassifier(categorical_features=[2, 7]).fit(X, y))
    assert any(view.tree_.categories for view in named)


def test_text_in_an_array_must_be_named_and_none_turns_categories_off():
    rows = [[1.5, town] for town in TOWNS["town"]]
    with pytest.raises(ValueError, match=r"Column 1 of X.*'Bern'.*categorical_features"):
        AdaBoostClassifier().fit(rows, CHOSEN)
    assert AdaBoostClassifier(categorical_features=[1]).fit(rows, CHOSEN).score(rows, CHOSEN) == 1
    with pytest.raises(ValueError, match="'town'"):
        AdaBoostClassifier(categorical_features=None).fit(TOWNS, CHOSEN)


def test_intervals_are_categories():
    X, y = smooth()
    frame = pd.DataFrame({"band": pd.qcut(X[:, 0], 4).as_unordered()})
    y = frame["band"].cat.codes % 2
    assert AdaBoostClassifier(n_estimators=1).fit(frame, y).score(frame, y) == 1


@pytest.mark.parametrize("algorithm", ["samme", "gentle", "r2"])
@pytest.mark.parametrize("form", ["user {}", "Order {} came late, again."])
def test_ids_and_free_text_change_nothing_and_are_not_stored(algorithm, form):
    X, y = smooth(1000)
    plain = pd.DataFrame(X).add_prefix("x")
    frame = plain.assign(text=[form.format(row) for row in range(1000)])
    model = estimator_for(algorithm, max_depth=3, n_estimators=10).fit(frame[:700], y[:700])
    without = estimator_for(algorithm, max_depth=3, n_estimators=10).fit(plain[:700], y[:700])
    assert_array_equal(model.predict(frame[700:]), without.predict(plain[700:]))
    assert form[:5].encode() not in pickle.dumps(model)


@pytest.mark.parametrize("rows_each", [2, 5, 12, 40])
def test_ids_that_repeat_cost_little_on_held_out_rows(rows_each):
    X, y = smooth(8000)
    ids = np.random.default_rng(1).integers(3000 // rows_each, size=8000)
    plain = pd.DataFrame(X).add_prefix("x")
    with_ids, without = (
        AdaBoostClassifier(n_estimators=100)
        .fit(frame[:3000], y[:3000])
        .score(frame[3000:], y[3000:])
        for frame in (plain.assign(user=[f"u{k}" for k in ids]), plain)
    )
    assert with_ids > without - 0.03


def test_common_values_count_even_among_ids():
    cells = [f"u{row}" if row % 4 else "guest" for row in range(4000)]
    frame, y = pd.DataFrame({"user": cells}), np.arange(4000) % 4 == 0
    assert AdaBoostClassifier().fit(frame[:2000], y[:2000]).score(frame[2000:], y[2000:]) == 1


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["1,5", "2,25", "3"], "row 0 has '1,5'"),
        (["1.5", "2", "n/a"], "row 2 has 'n/a'"),
        ([1.5, 2, "n/a"], "row 2 has 'n/a'"),
        (["1", "2", "3"], "row 0 has '1'"),
        (["1,234.50", "1.234.567,5", "12 000"], "row 0 has '1,234.50'"),
        (["$5", "-$6.10", "7 €"], r"row 0 has '\$5'"),
        (["5%", "(6)", "\u22127e-3 "], "row 0 has '5%'"),
        (["?"] * 200 + [str(k / 8) for k in range(50)], r"row 0 has '\?'"),
    ],
)
def test_text_that_is_mostly_numbers_is_an_error_unless_it_is_named(cells, shown):
    frame, y = pd.DataFrame({"price": cells * 2}), np.arange(2 * len(cells))
    with pytest.raises(ValueError, match=f"'price' of X is mostly numbers.*{shown}"):
        AdaBoostRegressor().fit(frame, y)
    assert AdaBoostRegressor(categorical_features=["price"]).fit(frame, y).n_features_in_ == 1


@pytest.mark.parametrize(
    "cells",
    [
        ["10.0.0.1", "192.168.1.7"],
        ["1.2.3", "2.0.10"],
        ["18-25", "26-40"],
        ["1st", "2nd"],
        ["1" + " " * 9999 + "x", "-"],
    ],
    ids=lambda cells: cells[1],
)
def test_text_that_only_has_digits_in_it_is_categorical(cells):
    frame, y = pd.DataFrame({"x": cells * 2}), [0, 1, 0, 1]
    assert AdaBoostClassifier().fit(frame, y).score(frame, y) == 1


@pytest.mark.parametrize(
    ("fitted", "given"),
    [(["1", "2"], [1, 2]), ([-1, 2], ["-1", "2"]), (["1", "x"], [1, "x"]), ([1, "x"], ["1", "x"])],
)
def test_numbers_and_their_text_are_not_confused(fitted, given):
    model = AdaBoostRegressor(categorical_features=[0])
    model.fit([[cell] for cell in fitted * 2 + [None] * 5], [0, 1, 0, 1] + [2] * 5)
    with pytest.raises(ValueError, match="another type"):
        model.predict([[cell] for cell in given])


def test_each_row_of_a_column_that_mixes_numbers_and_text_can_be_predicted_alone():
    frame = pd.DataFrame({"x": ["a", "1", "b", "c"] * 3 + [1, 7]})
    model = AdaBoostClassifier().fit(frame, frame["x"].isin(["a", "1"]))
    alone = [model.predict(frame[k : k + 1])[0] for k in range(len(frame))]
    assert alone == frame["x"].isin(["a", "1"]).tolist()


DAYS = pd.date_range("2020-01-01", periods=300, freq="11D") + pd.to_timedelta(range(300), "min")
TIME_FORMS = [
    *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M+02:00"),
    *("%d %b %Y", "%B %d, %Y", "%b-%y", "%Y-%m", "%H:%M", "%I:%M %p", "%a %b %d %H:%M:%S %Y"),
]
QUANTITY_FORMS = [
    "{} kg",
    "{}.5kg",
    "{}K",
    "USD {}",
    "₹{}",
    "${}/hr",
    "{} bushels",
    "{}h 5m",
    "<{} m²",
]


@pytest.mark.parametrize(
    ("cells", "what"),
    [
        *(pytest.param(DAYS.strftime(form), "dates", id=form) for form in TIME_FORMS),
        pytest.param([*DAYS[1:], "unknown"], "dates", id="dates and a word"),
        pytest.param(DAYS[:8].strftime("%Y-%m-%d"), "dates", id="few rows"),
        *(
            pytest.param([form.format(k) for k in range(300)], "quantities", id=form)
            for form in QUANTITY_FORMS
        ),
        pytest.param([f"{k} kg" for k in range(50)] + ["?"] * 500, "quantities", id="mostly gaps"),
    ],
)
def test_times_and_quantities_in_text_are_an_error_unless_named(cells, what):
    frame, y = pd.DataFrame({"cell": cells}), np.arange(len(cells)) % 2
    with pytest.raises(ValueError, match=f"'cell' of X is mostly {what}.*row 0 has"):
        AdaBoostClassifier().fit(frame, y)
    named = AdaBoostRegressor(categorical_features=["cell"])
    assert named.fit(frame.assign(other=y), y).n_features_in_ == 2


@pytest.mark.parametrize(
    "spell",
    [
        lambda k: f"{36 + k % 2 * 24} months",
        lambda k: f"2024-{k % 12 + 1:02}",
        lambda k: ["0", "1", "2", "3+"][k % 4],
        lambda k: f"{k // 6 + 1}{'ABCDEF'[k % 6]}",
        lambda k: f"{1000 + k} {'ABCDEF'[k % 6]}Z",
        lambda k: f"{k} Main Street",
        lambda k: f"INV {k}",
        lambda k: f"{k:05}K",
        lambda k: f"2024-{k:04}",
        lambda k: f"1.{k % 12}.{k // 12}",
        lambda k: f"555-01-{2000 + k}",
        lambda k: f"{k * 2654435761:x}x",
    ],
    ids=lambda spell: spell(7),
)
def test_levels_and_ids_that_resemble_quantities_are_categories(spell):
    frame, y = pd.DataFrame({"x": [spell(k % 60) for k in range(900)]}), np.arange(900) % 2
    assert AdaBoostClassifier().fit(frame, y).score(frame, y) == 1


@pytest.mark.parametrize(("fitted", "given"), [("f4", "f8"), ("f8", "f4")])
def test_a_fraction_is_one_category_in_either_precision(fitted, given):
    X, y = np.array([[0.1], [0.2], [0.3]] * 4), [0, 1, 2] * 4
    model = AdaBoostClassifier(categorical_features=[0]).fit(X.astype(fitted), y)
    assert model.predict(X.astype(given)).tolist() == y


def everything_saved(model, path):
    model.save(path)
    exports = model.to_c().encode() + model.to_onnx().SerializeToString()
    return path.read_bytes() + pickle.dumps(model) + exports


@pytest.mark.parametrize("chosen", [0, "staff"])
def test_a_number_among_text_does_not_keep_the_unused_text(chosen, tmp_path):
    cells = [0, "staff"] * 20 + [f"person{k}@example.org" for k in range(60)] + [5551234567]
    frame = pd.DataFrame({"note": cells})
    y = frame["note"] == chosen
    model = AdaBoostClassifier().fit(frame, y)
    content = everything_saved(model, tmp_path / "model.json")
    assert b"example.org" not in content
    assert b"5551234567" not in content
    loaded = Model.load(tmp_path / "model.json")
    assert [loaded.predict(frame[k : k + 1])[0] for k in range(len(y))] == y.tolist()


def test_a_truncated_model_saves_no_category_of_the_trees_that_it_lost(tmp_path):
    frame = pd.DataFrame({"x": [0, 0, 0, 1, 1, 1, 1] * 20, "who": [*"bbbbbb", "a secret"] * 20})
    model = AdaBoostClassifier(algorithm="real").fit(frame, [0, 0, 0, 1, 1, 1, 0] * 20)
    assert model._fitted._schema.categories[1]
    first = model.truncate(1)
    everything_saved(first, tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    assert loaded._schema.categories == pickle.loads(pickle.dumps(first.model_))._schema.categories
    assert loaded._schema.categories == {1: ()}
    assert_array_equal(loaded.predict_proba(frame), first.predict_proba(frame))


def test_equal_numbers_are_one_category_whatever_their_type():
    model = AdaBoostRegressor(categorical_features=[0]).fit([[-1], [1], [2]] * 2, [5, 6, 7] * 2)
    for dtype in (np.int8, np.float32, object):
        assert model.predict(np.array([[-1], [1], [2]], dtype=dtype)).tolist() == [5, 6, 7]


def test_a_warm_start_keeps_its_categories_when_new_ones_come():
    model = AdaBoostClassifier(n_estimators=1, warm_start=True).fit(TOWNS, CHOSEN)
    more = pd.DataFrame({"town": ["Aden", "Bern", "Graz", "Oslo"] * 10})
    model.set_params(n_estimators=3).fit(more, more["town"] < "C")
    assert model[0].tree_.categories == {0: ["Bern", "Lyon"]}
    assert_array_equal(model[1].predict(more), more["town"] < "C")


def test_too_many_categories_are_refused(monkeypatch):
    monkeypatch.setattr(_core, "MAX_CATEGORIES", 3)
    with pytest.raises(ValueError, match="'town' of X has 4 categories; the limit is 3"):
        AdaBoostClassifier().fit(TOWNS, CHOSEN)
