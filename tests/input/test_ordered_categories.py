"""An ordered categorical is split by rank."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from built_models import documented_answers
from runners import assert_exports_agree

from adaboost_cpp import AdaBoostClassifier, GradientBoostingRegressor, load

from support import assert_identical

SIZES = ["tiny", "small", "medium", "large", "huge"]
SEEN = np.tile([1, 2, 3], 20)


def frame(ranks, levels=SIZES):
    return pd.DataFrame({"size": pd.Categorical.from_codes(ranks, levels, ordered=True)})


def test_levels_that_training_never_saw_go_by_their_rank(tmp_path):
    model = AdaBoostClassifier().fit(frame(SEEN), SEEN > 2)
    model.save(tmp_path / "model.json")
    for twin in (model, load(tmp_path / "model.json")):
        for rows in (
            frame(range(5)),
            pd.DataFrame({"size": SIZES}),
            frame([4, 3, 2, 1, 0], SIZES[::-1]),
        ):
            assert twin.predict(rows).tolist() == [False, False, False, True, True]
    assert "size <= 'medium' or missing -> False" in model.to_text()
    assert model.step_table()["category"][1:6] == SIZES


def test_every_library_gives_the_order():
    words = [SIZES[rank] for rank in SEEN]
    enum = pl.DataFrame({"size": pl.Series(words, dtype=pl.Enum(SIZES))})
    for table in (enum, pa.Table.from_pandas(frame(SEEN))):
        assert_identical(*(AdaBoostClassifier().fit(X, SEEN > 2) for X in (table, frame(SEEN))))


@pytest.mark.parametrize("levels", [SIZES, [30, 1.5, -2, 7, 0]], ids=["text", "numbers"])
def test_files_and_exports_look_the_ranks_up(levels, tmp_path):
    ranks = np.tile([-1, 0, 1, 3], 10)
    model = GradientBoostingRegressor(n_estimators=5).fit(frame(ranks, levels), ranks**2).model_
    cells = [*levels, "unknown" if levels is SIZES else 99]
    rows = pd.DataFrame({"size": cells})
    expected = documented_answers(model, [[cell] for cell in cells], tmp_path)["predict"]
    np.testing.assert_allclose(model.predict(rows), expected)
    assert_exports_agree(model, rows, tmp_path, [cells if levels is SIZES else np.array(cells)])


def test_a_monotonic_constraint_follows_the_order():
    ranks = np.tile(range(5), 10)
    model = GradientBoostingRegressor(monotonic_cst={"size": 1}).fit(
        frame(ranks), ranks + 3 * (ranks == 1)
    )
    assert (np.diff(model.predict(frame(range(5)))) >= 0).all()


def test_a_warm_start_refuses_another_order():
    model = AdaBoostClassifier(n_estimators=1, warm_start=True).fit(frame(SEEN), SEEN == 2)
    with pytest.raises(ValueError, match=r"ordered categories of .*'size'"):
        model.set_params(n_estimators=3).fit(frame(SEEN, SIZES[::-1]), SEEN == 2)
    assert model.fit(frame(SEEN), SEEN == 2).score(frame(SEEN), SEEN == 2) == 1


def test_an_unused_column_keeps_no_levels():
    X = frame(np.zeros(20, int)).assign(x=range(20))
    assert AdaBoostClassifier().fit(X, X["x"] > 5).model_._schema.categories == {0: ()}
