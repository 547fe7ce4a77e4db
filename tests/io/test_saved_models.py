"""Models that earlier releases saved must give the same answers for ever."""

import json
import pickle

import numpy as np
import pytest
from commands import Command
from saved_models.add import COMMANDS, FOLDER, KINDS, LABELS, PICKLED, as_frame

from adaboost_cpp import Model, load

from oracle import model_file
from support import assert_identical

COLUMNS = json.loads((FOLDER / "rows.json").read_text())


def assert_answers(name, answer):
    for method, expected in json.loads((FOLDER / f"{name}.answers.json").read_text()).items():
        found = np.asarray(answer(method))
        assert found.dtype.kind in {np.asarray(expected).dtype.kind, "O"}
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12)
        else:
            assert found.tolist() == expected


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("reader", [load, Model.load])
def test_a_saved_model_gives_its_old_answers(name, reader):
    model = reader(FOLDER / f"{name}.json")
    assert_answers(name, lambda method: getattr(model, method)(as_frame(COLUMNS)))


@pytest.mark.parametrize("name", KINDS)
def test_the_documented_rules_give_those_answers(name):
    document = model_file.unpacked(json.loads((FOLDER / f"{name}.json").read_text()))
    found = [model_file.answers(document, row) for row in zip(*COLUMNS.values(), strict=True)]
    assert_answers(name, lambda method: [answers[method] for answers in found])


@pytest.mark.parametrize("name", ["v1-samme-3", *PICKLED])
def test_a_pickle_gives_its_old_answers(name):
    model = pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
    assert_answers(name, lambda method: getattr(model, method)(as_frame(COLUMNS)))


@pytest.mark.parametrize("name", PICKLED)
def test_a_pickled_estimator_is_the_one_that_was_saved(name, tmp_path):
    pickle.loads((FOLDER / f"{name}.pickle").read_bytes()).save(tmp_path / "model.json")
    found, expected = load(tmp_path / "model.json"), load(FOLDER / f"{name}.json")
    assert_identical(found, expected)
    assert found.get_params() == expected.get_params()


def test_a_given_tree_and_class_weights_come_back():
    estimator = load(FOLDER / "v1-given-tree.json")
    assert (estimator.estimator.max_depth, estimator.class_weight) == (2, {1: 2})
    assert estimator.max_depth == "auto"


@pytest.mark.parametrize("line", range(len(LABELS)))
def test_saved_labels_keep_their_values_and_type(line, tmp_path):
    content = (FOLDER / "v1-labels.jsonl").read_bytes().splitlines()[line]
    (tmp_path / "model.json").write_bytes(content)
    found = load(tmp_path / "model.json").predict([[0], [1]])
    assert (found.dtype, repr(found.tolist())) == (LABELS[line].dtype, repr(LABELS[line].tolist()))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_line_remembers_its_training_file(name, tmp_path, capsys):
    (tmp_path / "data").write_text(COMMANDS[name][0].removeprefix("id,y,x\n"))
    report = Command(capsys)("evaluate", FOLDER / f"{name}.json", tmp_path / "data").output
    assert "rows: 4\naccuracy: 1\n" in report
