"""The files in models/ were saved by earlier releases, and must give the same answers for ever."""

import json
import pickle

import numpy as np
import pytest
from models.add import FOLDER, KINDS, as_frame

from adaboost_cpp import Model, load

from oracle import model_file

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
    document = json.loads((FOLDER / f"{name}.json").read_text())
    found = [model_file.answers(document, row) for row in zip(*COLUMNS.values(), strict=True)]
    assert_answers(name, lambda method: [answers[method] for answers in found])


def test_a_pickled_model_gives_its_old_answers():
    model = pickle.loads((FOLDER / "v1-samme-3.pickle").read_bytes())
    assert_answers("v1-samme-3", lambda method: getattr(model, method)(as_frame(COLUMNS)))
