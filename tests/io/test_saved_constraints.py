"""A file's constraints are those that its trees obey."""

import pytest

from adaboost_cpp import AdaBoostRegressor, GradientBoostingRegressor, RandomForestRegressor, load

from support import smooth

each_family = pytest.mark.parametrize(
    "kind", [AdaBoostRegressor, GradientBoostingRegressor, RandomForestRegressor]
)


@each_family
@pytest.mark.parametrize(
    ("name", "fitted", "later"),
    [
        ("monotonic_cst", None, {0: 1}),
        ("monotonic_cst", [1, 0, 0], [-1, 0, 0]),
        ("interaction_cst", None, "pairwise"),
        ("interaction_cst", "pairwise", "no_interactions"),
        ("interaction_cst", [[0, 1]], [[0], [1]]),
    ],
)
def test_saving_lets_no_warm_start_add_a_constraint(kind, name, fitted, later, tmp_path):
    X, y = smooth(100, classes=0)
    X, path = X[:, :3], tmp_path / "model.json"
    model = kind(n_estimators=2, **{name: fitted}).fit(X, y).set_params(**{name: later})
    with pytest.warns(UserWarning, match=f"grown without the present {name}"):
        model.save(path)
    loaded = load(path).set_params(n_estimators=3, warm_start=True)
    assert loaded.get_params()[name] == fitted
    with pytest.raises(ValueError, match=f"grown without this {name}"):
        loaded.set_params(**{name: later}).fit(X, y)


@each_family
def test_a_constraint_that_the_trees_obey_is_saved_as_it_was_set(kind, tmp_path):
    model = kind(n_estimators=2, monotonic_cst={0: 1, 1: -1}).fit(*smooth(100, classes=0))
    model.set_params(monotonic_cst={0: 1}).save(tmp_path / "model.json")
    assert load(tmp_path / "model.json").monotonic_cst == {0: 1}
