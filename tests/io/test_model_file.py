"""Saving, loading and pickling lose nothing, and a bad file gets a clear error."""

import copy
import datetime
import decimal
import json
import os
import pickle
import random
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, Model, load
from adaboost_cpp._forest import RandomForestClassifier, RandomForestRegressor
from adaboost_cpp._io import json_text

from support import ALGORITHMS, assert_identical, estimator_for, messy, run_python, smooth

UTC = datetime.UTC
LABELS = [
    [False, True],
    np.int8([-128, 127]),
    np.array([0, 2**64 - 1], dtype=np.uint64),
    np.array([1, 10**30 + 1], dtype=object),
    np.float16([-1, 1]),
    # Where it is no wider than float64, NumPy pickles it as that.
    np.array([-1, 1], np.longdouble if np.dtype(np.longdouble).itemsize > 8 else float),
    [-1.0, 1e300],
    ["", "nan"],
    ["007", "é猫😀\ud800"],
    np.array([1, 2]).astype(str),
    np.array(["a", "a\0"], dtype=object),
    np.array(["a", "a\0"], dtype=np.dtypes.StringDType()),
    [b"\xff\0a", b"a"],
    np.array([b"a", b"a\0"], dtype=object),
    np.array(["1999-12", "2020-01"], dtype="M8[M]"),
    np.array([1, 2**62], dtype="m8[ns]"),
    [datetime.date(1, 1, 1), datetime.date(2020, 2, 29)],
    [datetime.datetime(2020, 1, k, microsecond=1, tzinfo=UTC) for k in (1, 2)],
    [datetime.time(9), datetime.time(17, 30)],
    [datetime.timedelta(days=-(10**8), microseconds=1), datetime.timedelta(0)],
    [decimal.Decimal("1.10"), decimal.Decimal(2)],
    pd.Series(["low", "high"], dtype="category"),
]
REPLACEMENTS = [
    *(None, True, "", "inf", "\ud800", "f8,(", [], [[]], {}, [0], [None], ["a", "a"]),
    *(-2, -1, 0, 1, 2, 7, 256, 2**31 - 1, 2**31, 10**30, 10**400, 0.5, -1e308, 1e308),
]


@pytest.fixture(params=["plain", "packed"])
def path(request, tmp_path, monkeypatch):
    """A file that has its arrays in either spelling."""
    monkeypatch.setattr(
        json_text, "_LONGEST_PLAIN_ARRAY", 0 if request.param == "packed" else np.inf
    )
    return tmp_path / "model.json"


def mixed_table():
    X, y, _ = messy(100, 3, missing=True)
    frame = pd.DataFrame(X[:, :3], columns=["a", "b", "code"])
    frame["word"] = np.array(list("xyz"))[(y + (X[:, 0] > 1)) % 3]
    frame["day"] = np.datetime64("2020-01-01") + X[:, 7].astype("m8[D]")
    return frame, np.array(["one", "two", "three"])[y]


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    estimator = AdaBoostClassifier(n_estimators=3, max_depth=2, categorical_features=["code"])
    estimator.fit(*mixed_table()).save(path)
    return json.loads(path.read_text())


def changed(document, place, value):
    document = parent = copy.deepcopy(document)
    for key in place[:-1]:
        parent = parent[key]
    if value is ...:
        del parent[place[-1]]
    else:
        parent[place[-1]] = value
    return json.dumps(document)


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "r2"])
def test_every_number_comes_back_bit_for_bit(algorithm, path):
    X, y, weights = messy(classes=3, missing=True)
    X[y == 0, 4], X[y == 1, 4], X[y == 2, 4] = -np.inf, np.nan, -1e308
    X[::3, 4] = 0
    estimator = estimator_for(algorithm, n_estimators=8, max_depth=3, categorical_features=[2, 7])
    estimator.fit(X, y, weights).save(path)
    assert np.isinf(estimator.model_._trees["threshold"]).any()
    for twin in (load(path), pickle.loads(pickle.dumps(estimator)), copy.deepcopy(estimator)):
        assert_identical(estimator, twin)
        assert twin.get_params() == estimator.get_params()
        assert twin.stop_reason_ == estimator.stop_reason_
    np.testing.assert_array_equal(Model.load(path).raw_score(X), estimator.model_.raw_score(X))
    first = path.read_bytes()
    load(path).save(path)
    assert path.read_bytes() == first


@pytest.mark.parametrize("layout", [{"separators": (",", ":")}, {"indent": 1, "sort_keys": True}])
def test_a_file_means_the_same_in_any_layout(path, layout):
    frame, y = mixed_table()
    frame = frame.rename(columns={"a": '"left":[1,2]', "b": "NaN"})
    estimator = AdaBoostClassifier(n_estimators=5, max_depth=3).fit(frame, y)
    estimator.save(path)
    notes = {"notes": {"weight": [0.5], "left": [[1], "]"], "rows": ["a]"], "gain": ['"]']}}
    path.write_text(json.dumps(notes | json.loads(path.read_text()), **layout))
    assert_identical(estimator, load(path))
    assert Model.load(path).feature_names == tuple(frame)


def test_any_double_comes_back(path):
    bits = np.random.default_rng(0).integers(2**64, size=400, dtype=np.uint64).view(float)
    X = np.append(bits[np.isfinite(bits)], [0, 5e-324, 1.5e-323, 2.0**64, 2.0**65])[:, None]
    estimator = AdaBoostClassifier(max_depth=None).fit(X, X[:, 0].argsort().argsort() % 2)
    estimator.save(path)
    assert_identical(estimator, load(path))


@pytest.mark.parametrize("labels", LABELS, ids=lambda labels: ascii(labels)[:40])
def test_labels_keep_their_values_and_type(labels, path):
    estimator = AdaBoostClassifier().fit([[0], [1]], labels)
    estimator.save(path)
    for twin in (Model.load(path), pickle.loads(pickle.dumps(estimator.model_))):
        assert twin.classes.dtype == estimator.classes_.dtype
        assert repr(twin.classes.tolist()) == repr(estimator.classes_.tolist())


def test_labels_that_would_change_are_refused_and_the_old_file_stays(path):
    path.write_text("old")
    intervals = AdaBoostClassifier().fit([[0], [1]], pd.Series(pd.cut([0, 1], 2)))
    with pytest.raises(TypeError, match="use pickle"):
        intervals.save(path)
    with pytest.raises(ValueError, match="surrogate pair"):
        AdaBoostClassifier().fit([[0], [1]], ["a", "\ud83d" + "\ude00"]).save(path)
    assert path.read_text() == "old"


@given(st.text(st.characters()))
def test_any_name_and_category_comes_back(tmp_path_factory, text):
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    path = tmp_path_factory.getbasetemp() / "named.json"
    words = np.array(["a" + text, "b" + text] * 20, dtype=object)
    frame = pd.DataFrame(words, columns=pd.Index([text], dtype=object), dtype=object)
    AdaBoostClassifier().fit(frame, [0, 1] * 20).save(path)
    assert Model.load(path).feature_names == (text,)
    assert Model.load(path).predict(frame).tolist() == [0, 1] * 20


def test_huge_integers_stay_distinct_categories(path):
    frame = pd.DataFrame({"id": [10**30 + 1, 10**30 + 2] * 20}, dtype=object)
    estimator = AdaBoostClassifier(categorical_features=["id"]).fit(frame, [0, 1] * 20)
    estimator.save(path)
    assert load(path).predict(frame).tolist() == [0, 1] * 20


def test_parameters_come_back_and_a_warm_start_continues(path):
    X, y = smooth()
    parameters = {
        "estimator": DecisionTreeClassifier(max_depth=np.int64(2)),
        "class_weight": {np.int64(0): np.float32(2), 1: 1},
        "subsample": 0.7,
        "warm_start": True,
    }
    estimator = AdaBoostClassifier(n_estimators=4, **parameters).fit(X, y)
    estimator.save(path)
    twin = load(path)
    assert (twin.estimator.max_depth, twin.class_weight) == (2, {0: 2, 1: 1})
    assert_identical(*(each.set_params(n_estimators=8).fit(X, y) for each in (estimator, twin)))


@pytest.mark.parametrize(
    "kind", [AdaBoostClassifier, AdaBoostRegressor, RandomForestClassifier, RandomForestRegressor]
)
def test_a_file_loads_as_its_own_estimator_with_or_without_parameters(kind, path):
    X, y = smooth()
    estimator = kind(n_estimators=4, max_depth=5).fit(X, y)
    for saved, depth in ((estimator, 5), (estimator.model_, kind().max_depth)):
        saved.save(path)
        assert (type(load(path)), load(path).max_depth) == (kind, depth)
        np.testing.assert_array_equal(load(path).predict(X), estimator.predict(X))


def test_a_loaded_model_explains_as_its_estimator_did(path):
    frame, y = mixed_table()
    estimator = AdaBoostClassifier(n_estimators=5, max_depth=2).fit(frame, y, np.arange(100))
    estimator.save(path)
    found, expected = Model.load(path).explain(frame), estimator.explain(frame)
    np.testing.assert_array_equal(found.values, expected.values)
    np.testing.assert_array_equal(found.base_values, expected.base_values)


def test_a_forests_decisions_are_its_mean_shares():
    X, y = smooth(classes=3)
    model = RandomForestClassifier(5).fit(X, y).model_
    np.testing.assert_array_equal(model.decision_function(X), model.predict_proba(X))


def test_what_a_later_release_adds_does_not_stop_a_file_from_loading(document, path):
    newer = json.loads(changed(document, ("estimator", "parameters", "novelty"), 1))
    path.write_text(changed(newer | {"notes": {}}, ("trees", "age"), [1]))
    with pytest.warns(UserWarning, match="novelty"):
        assert load(path).n_estimators_ == 3


def test_a_model_loads_and_predicts_with_numpy_alone(tmp_path):
    X, y = smooth()
    estimator = AdaBoostClassifier(n_estimators=30, max_depth=4).fit(X, y)
    estimator.save(tmp_path / "model.json")
    program = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'narwhals', 'pandas']))\n"
        "from adaboost_cpp import Model\n"
        "model = Model.load('model.json')\n"
        f"model.save('again.json'), model.to_c(), model.explain({X[:1].tolist()})\n"
        f"print(Model.load('again.json').raw_score({X[:3].tolist()}).tolist())"
    )
    assert (
        json.loads(run_python("-c", program, cwd=tmp_path)) == estimator.raw_score(X[:3]).tolist()
    )


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "model.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*model\.json"):
        AdaBoostClassifier().fit([[0], [1]], [0, 1]).save(tmp_path / "model.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_path_outside_ascii_is_saved_to_and_replaced(tmp_path):
    path = tmp_path / "größe 東京 \U0001f332.json"
    for labels in ([0, 1], [7, 8]):
        AdaBoostClassifier().fit([[0], [1]], labels).save(path)
    assert Model.load(path).predict([[1]]).tolist() == [8]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_saving_keeps_links_permissions_and_pipes(tmp_path):
    estimator = AdaBoostClassifier().fit([[0], [1]], [0, 1])
    real, link, pipe = (tmp_path / name for name in ("real", "link", "pipe"))
    real.touch(mode=0o600)
    link.symlink_to(real)
    estimator.save(link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        estimator.save(pipe)
        assert reader.read() == real.read_bytes()


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid(), reason="only root gives files away")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_saving_keeps_the_owner_and_the_group(tmp_path, monkeypatch, may_give_away):
    def forbidden(*_):
        raise PermissionError(1, "Operation not permitted")

    path = tmp_path / "model.json"
    path.write_text("old" * 9999)
    os.chown(path, 1234, 5678)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", forbidden)
    AdaBoostClassifier().fit([[0], [1]], [0, 1]).save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)
    assert Model.load(path).predict([[1]]).tolist() == [1]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd")
def test_saving_to_an_open_descriptor_continues_its_file(tmp_path):
    estimator = AdaBoostClassifier().fit([[0], [1]], [0, 1])
    plain, log, link = (tmp_path / name for name in ("plain", "log", "stdout"))
    estimator.save(plain)
    with log.open("wb", buffering=0) as file:
        link.symlink_to(f"/dev/fd/{file.fileno()}")
        file.write(b"before")
        estimator.save(link)
        file.write(b"after")
    assert log.read_bytes() == b"before" + plain.read_bytes() + b"after"


@pytest.mark.parametrize("labels", [None, [7], [7, 8, 9], [7, 7], [[7], [8]]], ids=str)
def test_a_pickle_needs_one_label_for_each_class(labels):
    model = AdaBoostClassifier().fit([[0], [1]], [7, 8]).model_
    model._classes = labels and np.array(labels)
    with pytest.raises(ValueError, match="damaged: 'labels'"):
        pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cut short"),
        (b"a,b\n1,2\n", "no JSON model"),
        (pickle.dumps([1.5]), "no JSON model"),
        (b"[1]", "not an adaboost_cpp model"),
        (b'{"learner": {}, "version": [3, 2, 0]}', "not an adaboost_cpp model"),
        (b'{"format": "adaboost_cpp", "version": 3}', "newer format version 3.*Upgrade"),
        (b'{"left":[' * 200_000, "nested too deeply"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"a":' * 100_000 + b"1" + b"}" * 100_000, "nested too deeply"),
    ],
    ids=range(9),
)
def test_a_foreign_file_is_named_as_such(content, message, path):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=rf"Cannot load .*model\.json.*{message}"):
        Model.load(path)


def test_a_file_cut_anywhere_is_refused(document, path):
    text = json.dumps(document)
    for size in [*range(0, len(text), 37), len(text) - 1]:
        path.write_text(text[:size])
        with pytest.raises(ValueError, match="cut short"):
            Model.load(path)


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("trees", "left", 0), 0, "cannot have the child 0"),
        (("trees", "right", 0), 10**6, "cannot have the child"),
        (("trees", "feature", 0), 5, "'feature'"),
        (("trees", "feature", 0), 1.5, "'feature'"),
        (("trees", "feature", 0), True, "'feature'"),
        (("trees", "feature", 0), 2**32 + 1, "'feature'"),
        (("trees", "threshold", 0), "0.5", "'threshold'"),
        (("trees", "threshold", 0), float("nan"), "NaN is no JSON number"),
        (("trees", "threshold", 0), [0.5], "'threshold'"),
        (("trees", "threshold", 0), {}, "'threshold'"),
        (("trees", "tree_start", -1), 2**31 - 1, "entries and should have"),
        (("trees", "value"), ..., "'value' is missing"),
        (("trees", "threshold"), "AAAA", "'threshold'"),
        (("trees", "threshold"), "AAAA AAAAAAA=", "'threshold'"),
        (("form", "link"), "probit", "probit"),
        (("form", "link"), "log", "'form'"),
        (("form",), ..., "'form'"),
        (("history", "base_score"), [0, 0, 0], "'base_score'"),
        (("history", "alpha", 0), -1, "'alpha'"),
        (("features", "count"), 10**12, "'count'"),
        (("features", "names", 0), "b", "'names'"),
        (("features", "special", 1, "categories"), [], "'categories'"),
        (("labels", "values", 0), "two", "'labels'"),
        (("labels", "dtype"), "U999999999", "'labels'"),
        (("labels",), ..., "'labels'"),
        (("algorithm",), "boost", "boost"),
        (("estimator", "parameters", "max_depth"), 0, "max_depth"),
    ],
)
def test_damage_is_named(document, place, value, message, path):
    path.write_text(changed(document, place, value))
    with pytest.raises(ValueError, match=f"Cannot load .*{message}"):
        load(path)


def places(value, place=()):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield (*place, key)
        yield from places(value[key], (*place, key))


def test_a_mutated_file_is_refused_or_is_a_working_model(document, path):
    rng, (frame, _), loaded = random.Random(0), mixed_table(), 0
    every = list(places(document))
    structural = [place for place in every if len(place) < 3 or place[0] in ("features", "labels")]
    for _ in range(400):
        place = rng.choice(rng.choice([every, structural]))
        path.write_text(changed(document, place, rng.choice([..., *REPLACEMENTS])))
        try:
            model = load(path).model_
        except ValueError as error:
            assert str(error).startswith("Cannot load")
            continue
        loaded += 1
        assert model.to_c()
        if place[0] != "features":
            np.testing.assert_allclose(model.predict_proba(frame[:5]).sum(axis=1), 1)
    assert 20 < loaded < 200
