"""A later file is read as the training file was, unless its own cells say otherwise."""

import datetime
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import Command, customers

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, load

from support import assert_identical


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


def saved(content):
    Path("data.csv").write_bytes(content.encode())
    return "data.csv"


def train(run, content, *options):
    return run("train", saved(content), "-o", "model.json", *options)


def predict(run, content, *options):
    return run("predict", "model.json", saved(content), *options).predictions


def refusal(run, content):
    return run.error("predict", "model.json", saved(content))


@pytest.mark.parametrize(
    ("low", "options"), [("350", ["--decimal=,"]), ("350", ["--thousands=."]), ("3,5", [])]
)
def test_the_decimal_mark_is_remembered_and_a_clean_file_still_works(run, low, options):
    train(run, f"k;sum;y\n1;{low};low\n1;4.100;high\n", *options)
    assert predict(run, "k;sum\n1;8.500\n1;900\n") == ["high", "low"]
    assert predict(run, "k,sum\n1,8.5\n1,8500.25\n") == ["low", "high"]
    assert predict(run, "k;sum\n1.5;8.500\n") == ["low"]
    assert "--decimal" in refusal(run, "k,sum\n1,8.500\n")
    assert predict(run, "k,sum\n1,8.500\n", "--decimal=.") == ["low"]


def test_a_file_of_one_column_has_the_notation_of_the_training_file(run):
    train(run, "sum;y\n3,5;low\n4.100;high\n")
    assert predict(run, "sum\n8.500\n900\n") == ["high", "low"]
    assert predict(run, "sum\n8,5\n8500,5\n") == ["low", "high"]


def test_the_order_of_day_and_month_is_remembered_unless_the_file_shows_another(run):
    train(run, "day,y\n31/01/2024,winter\n01/07/2024,summer\n")
    assert predict(run, "day\n08/01/2024\n01/08/2024\n") == ["winter", "summer"]
    assert predict(run, "day,other\n08/01/2024,1/31/2024\n") == ["summer"]
    assert predict(run, "day\n2024-01-08\n") == ["winter"]
    assert predict(run, "day\n20240801\n") == ["summer"]
    train(run, "day,y\n2024-01-31,winter\n2024-07-01,summer\n")
    assert "--date-format" in refusal(run, "day\n08/01/2024\n")


@pytest.mark.parametrize(
    ("form", "given"),
    [
        *((form, False) for form in ("%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d%b%Y:%T")),
        *((form, True) for form in ("%a %b %d %H:%M:%S %Y", "%Y%m%d%H%M%S", "%d/%m/%y %T")),
    ],
)
def test_times_have_the_values_that_were_written(run, form, given):
    seconds = np.random.default_rng(0).integers(10**8, size=60)
    X, y = pd.DataFrame({"at": pd.Timestamp("2020") + pd.to_timedelta(seconds, "s")}), seconds / 7
    text = X.assign(y=y).to_csv(index=False, date_format=form.replace("%T", "%H:%M:%S"))
    train(run, text, "--random-state=0", *[f"--date-format={form}"] * given)
    expected = AdaBoostRegressor(random_state=0).fit(X, y)
    assert_identical(load("model.json"), expected)
    assert list(map(float, predict(run, text))) == expected.predict(X).tolist()


def test_letter_case_counts_only_where_it_is_asked_for(run):
    rows = "plan,y\n" + "gold,Yes\ngold,yes\nGOLD,yes\nfree,no\n" * 5 + "other,no\n" * 20
    train(run, rows, "--target=Y")
    assert load("model.json").classes_.tolist() == ["no", "yes"]
    assert predict(run, "PLAN,id\nGold,1\nFREE,2\n") == ["yes", "no"]
    assert "accuracy: 1\n" in run("evaluate", "model.json", saved("Plan,Y\ngold,YES\n")).output
    train(run, "c,y\n" + "a,p\nA,q\nb,q\n" * 9, "--case-sensitive")
    assert predict(run, "c\na\nA\n") == ["p", "q"]


@pytest.mark.parametrize(
    "later", ["id,a,b\n1,90,5\n2,80,5\n", "7,90,0\n", "9,9,1\n4,80,0\n6,3,0\n"]
)
@pytest.mark.parametrize("target", [lambda k: 3.1 * k, lambda k: int(k > 50)])
def test_a_leading_id_is_not_taken_for_the_first_feature(run, later, target):
    rows = "".join(f"{k},{k % 2},{target(k)}\n" for k in range(100))
    train(run, rows)
    assert len(predict(run, rows)) == 100
    assert "--target 0" in refusal(run, later)
    bare = "".join(line.partition(",")[2] for line in later.splitlines(keepends=True))
    assert predict(run, later, "--target=0") == predict(run, bare)


def test_parquet_categories_are_matched_as_those_of_a_text_file(run):
    frame = pd.DataFrame({"c": ["a", "A ", "b", "B"] * 9, "y": ["p", "P", "q", "q"] * 9})
    frame.to_parquet("data.parquet")
    run("train", "data.parquet", "-o", "model.json")
    assert run("predict", "model.json", "data.parquet").predictions == list("ppqq") * 9


def test_a_scale_with_ranges_holds_categories(run):
    train(run, "birds,y\n" + "0,a\n1,b\n1,b\n2-10,a\n" * 9)
    assert predict(run, "birds\n0\n1\n") == ["a", "b"]


def test_a_last_row_named_total_is_dropped_only_if_it_holds_the_sum(run):
    assert "2 rows" in train(run, 'c,y\nBP,"1,000.5"\nBP,2\nTotal,"1,002.5"\n').errors
    assert "3 rows" in train(run, "c,y\nBP,1.5\nBP,2\nTotal,7\n").errors


def test_a_wide_file_gives_the_estimators_answers(run):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 1100)).round(3)).add_prefix("x")
    model = AdaBoostRegressor(n_estimators=3, random_state=0).fit(X, X["x7"] + X["x1050"])
    model.save("model.json")
    found = predict(run, X[X.columns[::-1]].to_csv(index=False))
    assert list(map(float, found)) == model.predict(X).tolist()


def test_a_workbook_gives_the_result_of_its_table(run):
    frame = customers()
    X = frame.drop(columns="plan")
    expected = AdaBoostClassifier().fit(X, frame["plan"])
    with pd.ExcelWriter("data.xlsx") as book:
        frame.to_excel(book, sheet_name="rows", index=False, startrow=3, startcol=2)
        book.sheets["rows"]["C1"] = "Customers"
        book.book.create_sheet("empty")
    for options in ([], ["--thousands=."]):
        run("train", "data.xlsx", "-o", "model.json", *options)
        assert_identical(load("model.json"), expected)
    with pd.ExcelWriter("data.xlsx", mode="a") as book:
        X[:5].to_excel(book, sheet_name="few", index=False)
    command = ("predict", "model.json", "data.xlsx")
    assert "'rows', 'few'. Pass --sheet" in run.error(*command)
    assert run(*command, "--sheet=few").predictions == expected.predict(X[:5]).tolist()
    assert "absent" in run.error(*command, "--sheet=absent")
    merged = pd.DataFrame({"a": [1, 1, 5, 5], "b": [0, 1, 0, 1], "y": list("ppqq")})
    merged.set_index(["a", "b"]).to_excel("data.xlsx")
    run("train", "data.xlsx", "-o", "model.json")
    assert run(*command).predictions == list("ppqq")


def test_sparks_far_dates_do_not_wrap_around(run):
    until = [datetime.datetime(year, 1, 1) for year in (2020, 2030, 9999)]
    table = pa.table({"until": until, "y": ["ended", "open", "open"]})
    pq.write_table(table, "plain.parquet")
    pq.write_table(table, "spark.parquet", flavor="spark", store_schema=False)
    run("train", "plain.parquet", "-o", "model.json")
    assert run("predict", "model.json", "spark.parquet").predictions == table["y"].to_pylist()


def test_the_file_on_standard_input_is_not_overwritten(run):
    train(run, "x,y\n1,a\n2,b\n")
    command = [sys.executable, "-m", "adaboost_cpp", "predict", "model.json", "-", "-o", "data.csv"]
    with open("data.csv") as file:
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "would overwrite" in done.stderr
    assert Path("data.csv").read_text() == "x,y\n1,a\n2,b\n"
