"""Each engine, forced, gives the bits of every other, whatever the cost constants would choose."""

import numpy as np
import pytest
from built_models import documented_answers, random_rows, summed_model, with_encodings
from scipy import sparse

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    _core,
)

TRAVERSALS = ["interleaved_traversal", "sparse_traversal", "plain_traversal"]
# By the most leaves of a tree: the engines that can run it.
ABLE = {2: ["stump_tables", "binned_trees", *TRAVERSALS], 20: ["binned_trees", *TRAVERSALS]}
ABLE[200] = TRAVERSALS
X = random_rows(700, seed=1)
X[::11, 0], X[::13, 1], X[::17, 3], X[::19, 3] = np.inf, -np.inf, 2.5, 5000


def assert_engines_agree(model, engines):
    for layout in (np.asarray, np.asfortranarray, np.float32, sparse.csr_array):
        for rows in (model._matrix(layout(X)), model._matrix(layout(X[:3]))):
            expected = model._predictor.predict(rows, _core.RAW_SCORE, 1)
            stages = list(model._predictor.stages(rows, _core.RAW_SCORE, 1))
            for engine in engines:
                if engine == "sparse_traversal" and isinstance(rows, np.ndarray):
                    continue
                forced = _core.Predictor(model._core, engine)
                np.testing.assert_array_equal(forced.predict(rows, _core.RAW_SCORE, 2), expected)
                np.testing.assert_array_equal(list(forced.stages(rows, _core.RAW_SCORE, 2)), stages)


def test_no_engine_is_left_out():
    assert ["auto", *ABLE[2]] == _core.ENGINES


@pytest.mark.parametrize("leaves", ABLE)
@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("encoded", [False, True])
def test_sums_of_scalar_trees(leaves, classes, encoded, tmp_path):
    model = summed_model("logit" if classes else "identity", classes, [1, 2, leaves, leaves], 15)
    model = with_encodings(model) if encoded else model
    assert_engines_agree(model, ABLE[leaves])
    expected = documented_answers(model, X[:100], tmp_path)["raw_score"]
    np.testing.assert_allclose(model.raw_score(X)[:100], expected, atol=1e-12)


@pytest.mark.parametrize("leaves", ABLE)
@pytest.mark.parametrize(
    "estimator",
    [
        AdaBoostClassifier(),
        AdaBoostClassifier(algorithm="gentle"),
        AdaBoostRegressor(),
        RandomForestClassifier(),
        RandomForestRegressor(),
    ],
    ids=repr,
)
def test_trained_models(estimator, leaves):
    rows = random_rows(3000)
    y = (np.nan_to_num(rows).sum(axis=1) + np.arange(len(rows)) % 2).astype(int) % 3
    options = {"n_estimators": 8, "max_leaf_nodes": leaves, "categorical_features": [3]}
    model = estimator.set_params(random_state=0, **options).fit(rows, y).model_
    # A median is no sum, and a mean of targets is added in order.
    regression = model.classes is None
    assert_engines_agree(model, ABLE[max(leaves, 20) if regression else leaves])


@pytest.mark.parametrize(
    ("engine", "leaves"), [("stump_tables", 3), ("binned_trees", 129), ("sparse_traversal", 2)]
)
def test_an_engine_refuses_what_it_cannot_run(engine, leaves):
    model = summed_model("identity", 0, [leaves])
    with pytest.raises(ValueError, match=f"'{engine}' cannot run"):
        _core.Predictor(model._core, engine).predict(X, _core.RAW_SCORE, 1)
