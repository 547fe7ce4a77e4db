"""Random tables, each saved in a random mix of forms, give the model of the table itself."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import Command

from adaboost_cpp import AdaBoostRegressor, load

from support import assert_identical

ROWS = 40
WORDS = ["Köln", "New York", "Lee, Ann", "a;b", "it's", 'the "one"', "x|y", "crème"]


def random_table(rng):
    makers = [
        lambda: rng.integers(-50, 5000, ROWS),
        lambda: (rng.normal(size=ROWS) * 10.0 ** rng.integers(5)).round(2),
        lambda: rng.choice(rng.choice(WORDS, 3), ROWS),
        lambda: pd.Timestamp("2020") + pd.to_timedelta(rng.integers(999, size=ROWS), "D"),
    ]
    kinds = rng.integers(len(makers), size=rng.integers(1, 5))
    X = pd.DataFrame({f"field {k}": makers[kind]() for k, kind in enumerate(kinds)})
    return X, (rng.normal(size=ROWS) * 900).round(2)


def saved_somehow(frame, rng):
    delimiter = rng.choice([",", ";", "\t", "|"])
    marks = str.maketrans(",.", rng.choice([",.", ".,", " ,", "'."]))
    grouping = rng.choice(["", ","])
    dates = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%Y/%m/%d %H:%M"])

    def spell(cell):
        if isinstance(cell, float):
            return format(cell, grouping).translate(marks)
        return cell.strftime(dates) if isinstance(cell, pd.Timestamp) else cell

    text = io.StringIO()
    quoting, end = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.choice(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=delimiter, quoting=int(quoting), lineterminator=end)
    if rng.random() < 0.7:
        if rng.random() < 0.5:
            writer.writerows([["Report of May"] + [""] * rng.choice([0, frame.shape[1] - 1]), []])
        writer.writerow(frame.columns)
    writer.writerows(map(spell, row) for row in frame.itertuples(index=False))
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    Path("data.csv").write_bytes(text.getvalue().encode(encoding))
    return "data.csv"


@pytest.mark.parametrize("seed", [*range(20), 92, 155, 293])
def test_any_mix_of_forms_gives_the_tables_model(seed, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run, rng = Command(capsys), np.random.default_rng(seed)
    X, y = random_table(rng)
    expected = AdaBoostRegressor(n_estimators=3, random_state=0).fit(X, y)
    options = ("--output=model.json", "--n-estimators=3", "--random-state=0")
    run("train", saved_somehow(X.assign(y=y), rng), *options)
    assert_identical(load("model.json"), expected)
    found = run("predict", "model.json", saved_somehow(X.assign(y=y), rng), "--target=-1")
    assert list(map(float, found.predictions)) == expected.predict(X).tolist()
