"""The installed scikit-learn's own AdaBoost tests, run on our classes."""

import importlib.util
import inspect
from unittest import mock

import pytest

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor

# These tests were not written to run with warnings as errors.
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(params=[0, 42])
def global_random_seed(request):
    return request.param


def their_tests():
    spec = importlib.util.find_spec("sklearn.ensemble.tests.test_weight_boosting")
    module = importlib.util.module_from_spec(spec)
    ours = {"AdaBoostClassifier": AdaBoostClassifier, "AdaBoostRegressor": AdaBoostRegressor}
    # Some of their cases come as iterators, which pytest warns of.
    module.zip = lambda *parts: list(zip(*parts, strict=False))
    with mock.patch.multiple("sklearn.ensemble", **ours):
        spec.loader.exec_module(module)
    found = inspect.getmembers(module, inspect.isfunction)
    return {name: test for name, test in found if name.startswith("test_")}


THEIRS = their_tests()
globals().update(THEIRS)


def test_their_tests_see_our_classes():
    assert len(THEIRS) >= 20
    for test in THEIRS.values():
        assert test.__globals__["AdaBoostClassifier"] is AdaBoostClassifier
        assert test.__globals__["AdaBoostRegressor"] is AdaBoostRegressor
