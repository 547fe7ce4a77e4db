"""A file as people save it gives the clean file's result, or a message that names the cause."""

import bz2
import csv
import gzip
import json
import lzma
import re
import unicodedata
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import Command, customers
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, load

from support import assert_identical, smooth

FRAME = customers()
X = FRAME.drop(columns="plan")
CLEAN = FRAME.to_csv(index=False)
EXPECTED = AdaBoostClassifier(n_estimators=8, max_depth=2).fit(X, FRAME["plan"])
TRAIN = ("train", "--output", "model.json", "--n-estimators", 8, "--max-depth", 2)
PREDICT = ("predict", "model.json")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


def saved(content, name="data.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def written(frame=FRAME, **options):
    return frame.to_csv(**{"index": False} | options)


def with_line(line, number=3):
    lines = CLEAN.splitlines(keepends=True)
    return "".join([*lines[: number - 1], line + "\n", *lines[number - 1 :]])


def grouped(thousands, decimal):
    marks = str.maketrans({",": thousands, ".": decimal})
    income = FRAME["income"].map(lambda value: f"{value:,}".translate(marks), na_action="ignore")
    return written(FRAME.assign(income=income), sep=";")


HARMLESS = {
    "semicolons": written(sep=";"),
    "tabs": written(sep="\t"),
    "bars": written(sep="|"),
    "bom": "\ufeff" + written(quoting=csv.QUOTE_ALL),
    "crlf": written(lineterminator="\r\n"),
    "cr": written(lineterminator="\r"),
    "spaces after commas": written(sep="|").replace("|", ", "),
    "spaces before quotes": written(sep="|", quoting=csv.QUOTE_ALL).replace("|", "; "),
    "spaces around cells": written(sep="|").replace("|New York|", "| New York |"),
    "empty lines": "\n" + with_line("\n  ") + "\n\n",
    "rows of commas": ",,,,,\n" + CLEAN + ", ,,,,\n,,,,,\n",
    "no last line end": CLEAN.rstrip(),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "row labels": written(index=True),
    "marks for missing": written(FRAME.assign(income=FRAME["income"].astype(object).fillna("?"))),
    "minus signs": CLEAN.replace(",-", ",\u2212"),
    "one accent apart": CLEAN.replace("Zürich", "Zu\u0308rich").replace("Zu\u0308", "Zü", 1),
    "some no-break spaces": CLEAN.replace("New Y", "New\xa0Y").replace("New\xa0Y", "New Y", 1),
    "nanoseconds": written(date_format="%Y-%m-%d 00:00:00.000000000"),
    "short empty rows": with_line(',\n""'),
    "capitals": CLEAN.replace("True", "TRUE").replace("False", "FALSE"),
    "decimal commas": written(sep=";", decimal=","),
    "quoted decimal commas": written(decimal=","),
    "grouped digits": grouped(",", "."),
    "grouped by points": grouped(".", ","),
    "grouped by spaces": grouped("\u202f", ","),
    "grouped by apostrophes": grouped("'", "."),
    "accounts": re.sub(r",-([\d.]+)", r",($\1)", CLEAN),
    "trailing minus": re.sub(r",-([\d.]+)", r",\1-", CLEAN),
    "title": "Report\n\n" + CLEAN,
    "padded title": "Report,,,,,\nMade by,Ann,on,2024-01-31,,\n,,,,,\n" + CLEAN,
    "comments": "# From: a, b; c\n# Rows: 80\n" + written(sep="\t"),
    "sep line": "sep=:\r\n" + written(sep=":"),
    "totals": CLEAN + f"Total,{FRAME.income.sum():.2f},,,,\n",
    "joined files": with_line(CLEAN.splitlines()[0]),
    "joined files of two systems": with_line(CLEAN.splitlines()[0] + "\r"),
    "R's write.table": written(
        index=True, index_label=False, sep=" ", quoting=csv.QUOTE_NONNUMERIC
    ),
    "trailing commas below the header": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "another case": CLEAN.replace("gold", "Gold", 3).replace("Zürich", "ZÜRICH", 2),
    **{name: CLEAN.encode(name) for name in ("cp1252", "utf-16", "utf-16-le", "utf-32")},
    **{
        form: written(date_format=form)
        for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d%b%Y", "%B %d, %Y %I:%M %p")
    },
}
WITH_OPTIONS = {
    "short years": (written(date_format="%d/%m/%y"), "--date-format", "--date-format=%d/%m/%y"),
    "weeks": (written(date_format="%G-W%V-%u"), "--date-format", "--date-format=%G-W%V-%u"),
    "dashes": (written(na_rep="-"), "line 5.*'-'.*--missing", "--missing=-"),
}


def assert_clean_result(run, path, *options):
    run(*TRAIN, path, *options)
    assert_identical(load("model.json"), EXPECTED)
    assert load("model.json").feature_names_in_.tolist() == list(X)
    EXPECTED.save("model.json")
    assert run(*PREDICT, path, *options).predictions == EXPECTED.predict(X).tolist()


@pytest.mark.parametrize("form", HARMLESS)
def test_a_harmless_form_gives_the_clean_result(run, form):
    assert_clean_result(run, saved(HARMLESS[form]))


def test_times_match_across_zones_but_not_with_times_that_have_none(run):
    run(*TRAIN, saved(written(date_format="%Y-%m-%dT02:00:00+02:00")))
    assert_identical(load("model.json"), EXPECTED)
    in_utc = saved(written(date_format="%Y-%m-%dT00:00:00Z"))
    assert run(*PREDICT, in_utc).predictions == EXPECTED.predict(X).tolist()
    assert "without a time zone" in run.error(*PREDICT, saved(CLEAN))


def test_quantities_in_text_are_refused_by_name(run):
    path = saved(written(FRAME.assign(income=[f"{k} kg" for k in range(len(FRAME))])))
    assert re.search("'income'.*quantities.*--categorical-features", run.error(*TRAIN, path))


@pytest.mark.parametrize("form", WITH_OPTIONS)
def test_a_doubtful_form_names_the_option_that_gives_the_clean_result(run, form):
    content, message, options = WITH_OPTIONS[form]
    EXPECTED.save("model.json")
    for command in (TRAIN, PREDICT):
        assert re.search(message, run.error(*command, saved(content)))
    assert_clean_result(run, "data.csv", *options.split())


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)])
def test_compressed_files_are_read_unless_cut_short(run, suffix, module):
    content = module.compress(CLEAN.encode())
    assert_clean_result(run, saved(content, "data.csv" + suffix))
    assert "cannot be decompressed" in run.error(*TRAIN, saved(content[:-9], "data.csv" + suffix))


def test_parquet_keeps_its_types(run):
    typed = FRAME.astype({"city": "category", "plan": "category"})
    typed.set_axis(np.arange(80)[::-1] ** 2).to_parquet("data.bin")
    assert_clean_result(run, "data.bin")
    assert "accuracy" in run("evaluate", "model.json", "data.bin").output
    assert "as Parquet" in run.error(*TRAIN, saved(Path("data.bin").read_bytes()[:-9], "a.parquet"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN.splitlines()[0], "no rows"),
        (with_line("1,2.5,Oslo,2020-01-01,True"), "line 3: the row has 5 cells"),
        (with_line("1,2,5,Oslo,2020-01-01,True,gold"), "line 3: the row has 7 cells"),
        (with_line('1,2.5,Oslo,2020-01-01,True,"gold', 80), "line 80: a quotation mark"),
        ('x,y\n1,a\n2,"a\n3,b', "line 3: a quotation mark"),
        ('x,"y\n1,a\n2,b\n', "line 1: a quotation mark"),
        ("a,b\nr1,1,0\nr2,2,1\n", "line 1: the row has 2 cells"),
        ("x;y\n350;a\n1.787;b\n", "line 3: column 'x' has '1.787', whose '.' could be"),
        (with_line("\n1,#DIV/0!,Oslo,2020-01-01,True,gold"), "line 4: column 'income' has '#DIV"),
        (with_line("1,2.5,Oslo,soon,True,gold"), "line 3: column 'joined' has 'soon'"),
        (with_line("1,2.5,Oslo,2020-02-30,True,gold"), "line 3: column 'joined' has '2020-02-30'"),
        (with_line("1,2.5,Oslo,2020-01-01,maybe,"), "line 3: column 'plan' is empty"),
        ("x,y\n1,a\n2,NA\n3,b\n", "line 3: column 'y' has 'NA', which usually stands for no label"),
        ("x,y,z\n1,0,5\n2,1,5\n", "column 'z', is 5 on every row"),
        ("x,y\n" + "".join(f"{k},{k:04}\n" for k in range(30)), "--task regression"),
        ("x,y\n" + "".join(f"{k},{k} kg\n" for k in range(30)), "--task regression"),
        ("x,y\n01/02/2024,a\n03/04/2024,b\n", "%d/%m/%Y or --date-format %m/%d/%Y"),
        ("x,y\n1/31/55,a\n1/30/80,b\n", "line 2: column 'x' has '1/31/55', whose century"),
        ("x,y\n31/01/2024,a\n30/02/2024,b\n", "line 3: column 'x' has '30/02/2024'"),
        ('x,y\n350,a\n"1,787",b\n', "line 3: column 'x' has '1,787', whose ','"),
        ("x,y\n$1,a\n€2,b\n", "which is no number"),
        ("x,y\n1,a\n1,a\n2²,b\n3,b\n", "which is no number"),
        ("x;y\n7;1;a\n3;2;b\n", "line 1: the row has 2 cells"),
        ("x,y\n1,é\n".encode() + b"2,\xe9\n", "--encoding"),
        ("x,y\n1%,a\n2%,b\n", "which is no number"),
        ("x,y\n1,Пермь\n2,Тверь\n".encode("cp1251"), "--encoding"),
        (CLEAN.replace("income", "age"), "two columns named 'age'"),
        (CLEAN.replace("member", "plan"), "two columns named 'plan'"),
        ("x,y\n1,0\n2,NA\n3,1\n", "line 3: column 'y' has 'NA'"),
        ("x,y\n1,0\n2,1\n3,oops\n", "line 4: column 'y' has 'oops'"),
        ("x,y\n9007199254740992,a\n9007199254740993,b\n", "cannot tell apart"),
        ("0,1,2\n5,6,0\n7,8,1\n", "--header or --no-header"),
        ("2019,2021,y\n5,6,0\n7,8,1\n", "--header or --no-header"),
        ("a:b\n1:x\n2:y\n", "--delimiter"),
        (b"PK\3\4....", "workbook"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_a_faulty_file_is_refused_with_its_place(run, content, message):
    assert message in run.error(*TRAIN, saved(content))


def test_a_decimal_point_among_decimal_commas_is_refused(run):
    assert "'1.25'" in run.error(*TRAIN, saved("x;y\n1,5;a\n1.25;b\n"), "--decimal", ",")


@pytest.mark.parametrize(
    "frame",
    [X, FRAME[FRAME.columns[::-1]], FRAME.assign(plan=None, note="a"), X[:1], X[:0]],
    ids=["no target", "reordered", "spare columns", "one row", "no rows"],
)
@pytest.mark.parametrize("command_trained", [False, True])
def test_predict_finds_columns_by_name(run, frame, command_trained):
    run(*TRAIN, saved(CLEAN)) if command_trained else EXPECTED.save("model.json")
    expected = EXPECTED.predict(X)[: len(frame)].tolist()
    assert run(*PREDICT, saved(written(frame))).predictions == expected


def test_predict_refuses_a_file_that_lacks_a_feature(run):
    EXPECTED.save("model.json")
    renamed = written(FRAME.rename(columns={"city": "town"}))
    assert "lacks 1 of the model's features: 'city'" in run.error(*PREDICT, saved(renamed))


@pytest.mark.parametrize("delimiter", ["\t", ",", "  "])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_headerless_file_is_read_by_position(run, delimiter, place):
    features, y = smooth(50, 4)
    np.savetxt("full.txt", np.insert(features, place, 2 * y - 1, axis=1), delimiter=delimiter)
    np.savetxt("bare.txt", features, delimiter=delimiter)
    np.savetxt("short.txt", features[:, :3], delimiter=delimiter)
    run(*TRAIN, "full.txt", *(["--target", place] if place < 4 else []))
    expected = AdaBoostClassifier(n_estimators=8, max_depth=2).fit(features, 2 * y - 1)
    assert_identical(load("model.json"), expected)
    assert load("model.json").model_.feature_names is None
    for path in ("full.txt", "bare.txt"):
        assert (
            list(map(int, run(*PREDICT, path).predictions)) == expected.predict(features).tolist()
        )
    scores = json.loads(run("evaluate", "model.json", "full.txt", "--json").output)
    assert scores["accuracy"] == expected.score(features, 2 * y - 1)
    assert "has 3 columns" in run.error(*PREDICT, "short.txt")


def test_headerless_text_columns_are_read_in_training_and_later(run):
    run(*TRAIN, saved(written(header=False)))
    assert_identical(load("model.json"), EXPECTED)
    expected = EXPECTED.predict(X).tolist()
    assert run(*PREDICT, saved(written(X[:1], header=False))).predictions == expected[:1]
    assert run(*PREDICT, saved(CLEAN)).predictions == expected


def test_a_table_of_words_alone_keeps_its_first_row(run):
    rows = "red,small,yes\nred,big,no\nblue,small,yes\nblue,big,no\n"
    for content in (rows, "colour,size,fits\n" + rows):
        assert "4 rows" in run(*TRAIN, saved(content)).errors
        assert run(*PREDICT, saved(rows)).predictions == ["yes", "no"] * 2
    assert "--header or --no-header" in run.error(*PREDICT, saved("hue,bulk\nred,big\n"))


@pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostRegressor])
def test_a_spare_first_column_is_not_taken_for_a_feature(run, kind):
    features, y = smooth(50, 4)
    estimator = kind(n_estimators=5).fit(features, y)
    estimator.save("model.json")
    np.savetxt("data.csv", np.insert(features, 0, np.arange(50), axis=1), delimiter=",")
    assert "--target" in run.error(*PREDICT, "data.csv")
    found = run(*PREDICT, "data.csv", "--target", 0).predictions
    assert list(map(float, found)) == estimator.predict(features).tolist()


def test_a_column_of_placeholders_may_stand_for_the_labels(run):
    run(*TRAIN, saved("1,5,a\n2,5,b\n"))
    assert run(*PREDICT, saved("1,5,?\n2,5,?\n")).predictions == ["a", "b"]
    assert "--target" in run.error(*PREDICT, saved("41,1,5\n42,2,6\n"))


def test_a_column_has_the_type_that_it_had_in_training(run):
    codes = ["007", "7", "A1", "B2", "C3", "D4"] * 20
    rows = "".join(f"{code},{k % 6},{'yes' if k % 2 else 'no'}\n" for k, code in enumerate(codes))
    run(*TRAIN, saved("code,k,y\n" + rows), "--ignore", "k")
    assert run(*PREDICT, saved("code\n007\n7\n")).predictions == ["no", "yes"]
    run(*TRAIN, saved("code,k,y\n" + rows), "--ignore", "code", "--categorical-features", "k")
    assert run(*PREDICT, saved("k\n2.0\n3.0\n")).predictions == ["no", "yes"]
    assert "line 3: column 'k' has 'A1'" in run.error(*PREDICT, saved("k\n2\nA1\n"))


def test_a_respelled_category_gets_a_warning(run):
    run(*TRAIN, saved("c,y\n" + "007,a\n008,b\n" * 30), "--categorical-features", "c")
    assert "although the model knows '00" in run(*PREDICT, saved("c\n7\n8\n")).errors


@pytest.mark.parametrize("spell", [" {} ".format, partial(unicodedata.normalize, "NFD")])
@pytest.mark.parametrize("in_model", [False, True])
def test_text_that_looks_the_same_is_the_same(run, spell, in_model):
    plain = pd.DataFrame({"été": ["né", "où"] * 20, "y": ["sí", "ño"] * 20})
    other = plain.map(spell).rename(columns={"été": spell("été")})
    trained, later = (other, plain) if in_model else (plain, other)
    AdaBoostClassifier().fit(trained.drop(columns="y"), trained["y"]).save("model.json")
    result = run(*PREDICT, saved(written(later)))
    assert (result.predictions, result.errors) == (trained["y"].tolist(), "")
    assert "accuracy: 1\n" in run("evaluate", "model.json", "data.csv").output


def test_names_that_differ_only_in_spaces_are_refused(run):
    AdaBoostClassifier().fit(pd.DataFrame({"a": [1, 2], "a ": [2, 1]}), [0, 1]).save("model.json")
    assert "cannot tell apart" in run.error(*PREDICT, saved("a\n1\n"))


def test_a_mistyped_label_is_pointed_out(run):
    typed = "gold."
    errors = run(*TRAIN, saved(with_line(f"1,2.5,Oslo,2020-01-01,True,{typed}"))).errors
    assert f"line 3: column 'plan' has '{typed}', which makes a class apart from 'gold'" in errors


@pytest.mark.parametrize("kind", ["int64", "float32", "float64", "str"])
def test_marks_for_missing_values_are_remembered_and_found_in_any_form(run, kind):
    run(*TRAIN, saved("x,y\n1,a\n2,a\n3,b\n-999,b\n"), "--missing=-999")
    later = pd.DataFrame({"x": [-999, -998]}).astype(kind)
    later.to_parquet("data.parquet")
    for path in (saved(written(later)), "data.parquet"):
        assert run(*PREDICT, path).predictions == ["b", "a"]


@pytest.mark.parametrize("kind", [object, "category"])
def test_marks_for_missing_values_apply_to_parquet_in_training(run, kind):
    marked = FRAME.fillna({"city": "?", "income": -1e6}).astype({"city": kind})
    marked.to_parquet("data.parquet")
    assert_clean_result(run, "data.parquet", "--missing=?", "--missing=-1000000")


@pytest.mark.parametrize(
    "content",
    ["a,b\n1,5\n,\n4,8\n", "1\n\n4\n", 'a\n1\n""\n4\n', "a\n1\n\n4\n", "a;b\n1;\n ; \n\n4;\n;"],
)
def test_a_row_of_empty_cells_gets_a_prediction_but_is_not_learnt(run, content):
    assert "3 rows" in run(*TRAIN, saved("a,y\n1,no\n,\n4,yes\n,no\n")).errors
    assert "rows: 3" in run("evaluate", "model.json", "data.csv").output
    assert run(*PREDICT, saved(content)).predictions == ["no", "no", "yes"]
    assert "line 5" in run.error(*TRAIN, saved("a,y\n1,no\n,\n4,yes\n5,\n"))


def test_a_date_format_is_applied_in_full(run):
    days = saved(written(date_format="%d%m%Y"))
    assert_clean_result(run, days, "--date-format=%d%m%Y")
    short = saved(written(date_format="%d/%m/%y"))
    for command in (TRAIN, PREDICT):
        assert "no date in the form" in run.error(*command, short, "--date-format=%d/%m/%Y")


@pytest.mark.parametrize(
    ("options", "threshold"), [("--decimal=, --thousands=.", 1068.5), ("--decimal=.", 175.8935)]
)
def test_an_option_settles_what_a_point_means(run, options, threshold):
    run(*TRAIN, saved("x;y\n350;a\n1.787;b\n"), *options.split())
    assert load("model.json").model_._trees["threshold"][0] == pytest.approx(threshold)


@pytest.mark.parametrize("headers", [(True, True), (True, False), (False, True), (False, False)])
@pytest.mark.parametrize("columns", [list(X), ["age", "income"]], ids=["mixed", "numbers"])
def test_either_of_the_training_and_validation_files_may_lack_a_header(run, headers, columns):
    frames = [frame[[*columns, "plan"]] for frame in (FRAME, customers(seed=1))]
    for name, frame, header in zip("ab", frames, headers, strict=True):
        saved(written(frame, header=header), name)
    assert run(*TRAIN, "a", "--validation", "b", "--quiet").errors == ""
    expected = clone(EXPECTED).fit(
        X[columns], FRAME["plan"], X_val=frames[1][columns], y_val=frames[1]["plan"]
    )
    assert_identical(load("model.json"), expected)


def test_a_large_file_is_read_whole_and_in_order(run):
    frame = customers(12_000)
    EXPECTED.save("model.json")
    assert run(*PREDICT, saved(written(frame))).predictions == list(EXPECTED.predict(frame[[*X]]))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 330), st.sampled_from([*',;"\n\r \t.-0e:', "", "é"]))))
def test_a_mangled_file_is_read_or_gets_one_line(run, edits):
    content = list(CLEAN[:331])
    for place, text in edits:
        content[place] = text
    EXPECTED.save("model.json")
    for command in (TRAIN, PREDICT):
        result = run.attempt((*command, saved("".join(content))))
        assert result.status == 0 or len(result.errors.splitlines()) == 1
