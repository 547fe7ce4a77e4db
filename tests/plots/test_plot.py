import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot, rc_context
from matplotlib.figure import Figure
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    plot,
)
from adaboost_cpp._plots.curves import training_error_bound

from support import ALGORITHMS, smooth

FIVE = [[1, 2.1], [2, 1.1], [1.3, 1], [1, 1], [2, 1]], [1, 1, -1, -1, 1]


def curves(ax):
    return {line.get_label(): line.get_ydata() for line in ax.lines}


def rendered(figure):
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(drawing := io.StringIO(), format="svg")
    return drawing.getvalue()


@settings(max_examples=40)
@given(
    st.sampled_from(ALGORITHMS),
    st.sampled_from([2, 3, 6]),
    st.sampled_from([1, 4]),
    st.integers(0, 99),
)
def test_the_training_error_stays_under_its_bound(algorithm, classes, depth, seed):
    X, y = smooth(100, 3, classes, seed)
    model = AdaBoostClassifier(algorithm=algorithm, max_depth=depth, n_estimators=30).fit(X, y)
    bound = training_error_bound(model.model_)
    assert (bound is None) == (algorithm == "samme.r" and classes > 2)
    if bound is not None:
        assert (1 - np.array(list(model.staged_score(X, y))) <= bound + 1e-12).all()


def test_error_curves():
    X, y = smooth(400)
    weights = 1 + np.arange(300) % 3
    model = AdaBoostClassifier(n_estimators=20).fit(X[:300], y[:300], weights)
    ax = Figure().subplots()
    assert (
        plot.error_by_round(model, X[:300], y[:300], weights, X_test=X[300:], y_test=y[300:], ax=ax)
        is ax
    )
    found, errors = curves(ax), model.history_["error"]
    np.testing.assert_allclose(
        1 - found["training, weighted"], list(model.staged_score(X[:300], y[:300], weights))
    )
    np.testing.assert_allclose(1 - found["test"], list(model.staged_score(X[300:], y[300:])))
    np.testing.assert_allclose(
        found["bound on the training error"], np.cumprod(2 * np.sqrt(errors * (1 - errors)))
    )


def test_the_bound_does_not_widen_the_axis_and_the_loss_can_be_shown():
    X, y = smooth(300)
    model = AdaBoostClassifier(n_estimators=20).fit(X, y)
    ax = plot.error_by_round(model, X, y, ax=Figure().subplots())
    assert ax.get_ylim()[1] < 1.1 * curves(ax)["training"].max()
    ax = plot.error_by_round(model, X, y, metric="loss", ax=Figure().subplots())
    losses = [log_loss(y, stage) for stage in model.staged_predict_proba(X)]
    np.testing.assert_allclose(curves(ax)["training"], losses)
    assert ax.get_ylabel() == "log loss"


def test_grey_bars_show_where_the_rows_lie():
    X = pd.DataFrame({"town": ["a"] * 30 + ["b"] * 10})
    model = AdaBoostClassifier().fit(X, X.town == "a")
    figure = plot.step_functions(model, scale="log_odds", figure=Figure())
    heights = [path.vertices[:, 1].max() for path in figure.axes[0].collections[0].get_paths()]
    np.testing.assert_allclose(np.divide(heights, sum(heights)), [0.25, 0.75, 0])
    assert figure.get_supylabel() == "log odds toward True"


def test_curves_share_an_axes_and_need_no_training_rows():
    X, y = smooth(200, classes=10)
    ax = Figure().subplots()
    plot.error_by_round(AdaBoostClassifier(max_depth=9, n_estimators=3).fit(X, y), X, y, ax=ax)
    weak, ax2 = AdaBoostClassifier(n_estimators=3).fit(X, y), Figure().subplots()
    for each in (ax, ax2):
        plot.error_by_round(weak, X_test=X, y_test=y, ax=each)
        assert each.get_ylim()[0] == 0 and each.get_ylim()[1] > curves(each)["test"].max()
    # The bound is 1 throughout, which says nothing.
    assert list(curves(ax2)) == ["test"]
    with pytest.raises(ValueError, match="labels in fit were of another type"):
        plot.error_by_round(weak, X_test=X, y_test=y.astype(str))


def test_the_error_curve_settles_tied_votes_as_predict_does():
    X, y = smooth(200, classes=3)
    forest = RandomForestClassifier(12, min_samples_leaf=3, random_state=0).fit(X[:99], y[:99])
    found = curves(plot.error_by_round(forest, X_test=X, y_test=y, ax=Figure().subplots()))
    np.testing.assert_allclose(found["test"], [np.mean(p != y) for p in forest.staged_predict(X)])


def test_many_rows_are_thinned_but_the_margins_keep_the_error_rate():
    X, y = smooth(12_000, 2)
    model = AdaBoostClassifier(algorithm="gentle", n_estimators=20).fit(X, y)
    steps, shares = plot.margins(model, X, y, after=20, ax=Figure().subplots()).lines[0].get_data()
    assert len(steps) < 2100
    assert shares[np.searchsorted(steps, 0) - 1] == pytest.approx(1 - model.score(X, y), abs=1e-12)
    figure = plot.first_rounds(model, X, y, rounds=1, figure=Figure())
    assert sum(len(points.get_offsets()) for points in figure.axes[0].collections) == 5000
    assert figure.legends[0].get_texts()[-1].get_text() == "5,000 of 12,000 rows"


def test_long_names_stay_apart_and_inside_the_figure():
    X, y = smooth(240, 2, classes=12)
    labels = np.array([f"a class whose {k} is amid a rather long name" for k in range(12)])[y]
    frame = pd.DataFrame(X, columns=[f"{'mean_of_the_sales_' * 3}{days}" for days in (30, 90)])
    model = AdaBoostClassifier(algorithm="gentle", n_estimators=4).fit(frame, labels)
    figure = plot.step_functions(model, range(2))
    try:
        figure.draw_without_rendering()
        legend = figure.legends[0]
        assert len({text.get_text() for text in legend.get_texts()}) == 13
        assert [ax.get_xlabel()[-2:] for ax in figure.axes] == ["30", "90"]
        assert all(figure.bbox.contains(*corner) for corner in legend.get_window_extent().corners())
        assert figure.axes[0].bbox.height > 1.5 * figure.dpi
    finally:
        pyplot.close(figure)


def test_the_figure_says_when_features_are_left_out():
    model = AdaBoostClassifier(n_estimators=200).fit(*smooth(300, 13))
    title = plot.step_functions(model, figure=Figure()).get_suptitle()
    assert title == "the 12 most important of 13 features in use"


def test_chosen_classes_are_drawn_alone():
    X, y = smooth(classes=3)
    model = AdaBoostClassifier().fit(X, y)
    whole, part = (
        plot.step_functions(model, 0, classes=classes, figure=Figure()) for classes in (None, [2])
    )
    np.testing.assert_array_equal(
        part.axes[0].lines[0].get_xydata(), whole.axes[0].lines[4].get_xydata()
    )
    assert part.legends[0].get_texts()[0].get_text() == "2"
    with pytest.raises(ValueError, match="classes must list some of the fitted classes"):
        plot.step_functions(model, classes=[3])


def test_durations_are_drawn_in_a_unit_that_is_named():
    frame = pd.DataFrame({"wait": pd.to_timedelta([1, 3, 5, 7], "h")})
    model = AdaBoostClassifier().fit(frame, [0, 0, 1, 1])
    (ax,) = plot.step_functions(model, figure=Figure()).axes
    assert (ax.get_xlabel(), ax.lines[0].get_xdata()[1]) == ("wait (hours)", pytest.approx(4))


def test_forests_and_regression_have_curves_but_no_bound():
    X, y = smooth(classes=3)
    forest, regressor = RandomForestClassifier(4, random_state=0), AdaBoostRegressor(n_estimators=4)
    found = curves(plot.error_by_round(forest.fit(X, y), X, y, ax=Figure().subplots()))
    assert list(found) == ["training"] and found["training"][-1] == pytest.approx(
        1 - forest.score(X, y)
    )
    found = curves(plot.error_by_round(regressor.fit(X, y), X, y, ax=Figure().subplots()))
    assert found["training"][-1] ** 2 == pytest.approx(np.mean((regressor.predict(X) - y) ** 2))


def test_margin_curves():
    X, y = smooth()
    model = AdaBoostClassifier().fit(X, y)
    ax = plot.margins(model, X, y, ax=Figure().subplots())
    assert list(curves(ax))[:3] == ["after round 1", "after round 5", "after round 50"]
    np.testing.assert_array_equal(ax.lines[2].get_xdata()[1:-1], np.sort(model.margins(X, y)))


def test_steps_are_the_features_contributions():
    X, y = smooth(classes=3)
    model = AdaBoostClassifier().fit(X, y)
    (ax,) = plot.step_functions(model, ["x0"], figure=Figure()).axes
    edges, heights = ax.lines[4].get_data()
    rows = np.zeros((len(edges) - 1, 5))
    rows[:, 0] = edges[1:]
    np.testing.assert_array_equal(heights[:-1], model.explain(rows).values[:, 0, 2])


def test_point_areas_are_the_weights_and_the_shading_is_the_prediction():
    model = AdaBoostClassifier(criterion="error").fit(*FIVE)
    ax = plot.first_rounds(model, *FIVE, rounds=[2, 3], figure=Figure()).axes[0]
    areas = np.concatenate([points.get_sizes() for points in ax.collections])
    np.testing.assert_allclose(areas / areas.sum(), np.array([1, 1, 4, 1, 1]) / 8)
    shading = np.asarray(ax.images[0].get_array())
    left, right, low, high = ax.images[0].get_extent()
    predicted = model.truncate(2).predict([[left, low], [left, high], [right, low], [right, high]])
    corners = shading[[0, -1, 0, -1], [0, 0, -1, -1]]
    np.testing.assert_array_equal((corners == corners[0]).all(axis=1), predicted == predicted[0])


def test_names_and_labels_stay_text():
    X, y = smooth(120, 2, classes=3)
    names, labels = ["$a$ or $b", r"$\frac$"], np.array(["_low", "$1 to $2", r"$\no$"])
    frame = pd.DataFrame(X, columns=names)
    model = AdaBoostClassifier(n_estimators=8).fit(frame, labels[y])
    drawing = rendered(plot.first_rounds(model, frame, labels[y], rounds=1, figure=Figure()))
    assert all(f">{text}<" in drawing for text in [*names, *labels])
    frame[names[1]] = np.where(y == 1, "$x_$", "_plain")
    drawing = rendered(plot.step_functions(model.fit(frame, labels[y]), names, figure=Figure()))
    assert all(f">{text}<" in drawing for text in [*names, *labels])
    assert ">$x_$<" in drawing or ">_plain<" in drawing


def test_odd_features_can_be_drawn():
    frame = pd.DataFrame(
        {
            "day": pd.date_range("2024-03-01", periods=40),
            "gap": np.where(np.arange(40) % 3, 1, np.nan),
            "far": np.where(np.arange(40) % 7, 0, -np.inf),
            "idle": 1,
        }
    )
    y = (np.arange(40) > 20) | frame.gap.isna() | (frame.far < 0)
    figure = plot.step_functions(AdaBoostClassifier().fit(frame, y), range(4), figure=Figure())
    assert "2024-Mar" in rendered(figure)
    assert [len(set(ax.lines[0].get_ydata())) for ax in figure.axes][1::2] == [1, 1]


def test_what_cannot_be_drawn_is_named():
    X, y = smooth()
    model = AdaBoostClassifier().fit(X, y)
    with pytest.raises(ValueError, match="exactly two features"):
        plot.first_rounds(model, X, y)
    with pytest.raises(ValueError, match="rounds must be"):
        plot.first_rounds(AdaBoostClassifier().fit(*FIVE), *FIVE, rounds=[0])
    with pytest.raises(ValueError, match="features has 'x9'"):
        plot.step_functions(model, ["x9"])
    with pytest.raises(ValueError, match="X_test and y_test go together"):
        plot.error_by_round(model, X, y, X_test=X)
    with pytest.raises(TypeError, match="Margins are for a boosted classifier"):
        plot.margins(AdaBoostRegressor().fit(X, y), X, y)
    with pytest.raises(ValueError, match="after must be a number of rounds from 1 to 50"):
        plot.margins(model, X, y, after=[51])
    for draw in (plot.error_by_round, plot.margins, plot.first_rounds):
        with pytest.raises(TypeError, match="given the Pipeline of sklearn"):
            draw(make_pipeline(model), X, y)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_gradient_boosting_is_drawn(classes):
    X, y = smooth(classes=classes)
    kind = GradientBoostingClassifier if classes else GradientBoostingRegressor
    model = kind(n_estimators=9, max_depth=1).fit(X[:200], y[:200], X_val=X[200:], y_val=y[200:])
    losses = curves(plot.loss_by_round(model, ax=Figure().subplots()))
    np.testing.assert_array_equal(losses["training"], model.history_["train_loss"])
    np.testing.assert_array_equal(losses["validation"], model.history_["validation_loss"])
    ax = plot.error_by_round(model, X_test=X[200:], y_test=y[200:], ax=Figure().subplots())
    errors = curves(ax)
    np.testing.assert_allclose(
        errors["test"], errors.get("validation", losses["validation"] ** 0.5)
    )
    assert plot.step_functions(model, [0], figure=Figure()).axes[0].get_xlabel() == "x0"
    if classes:
        np.testing.assert_array_equal(model.margins(X, y) > 0, model.predict(X) == y)
        assert plot.margins(model, X, y, ax=Figure().subplots()).get_xlabel() == "margin"


@pytest.mark.parametrize("stopping", [{"early_stopping": True}, {"n_iter_no_change": 5}])
def test_the_training_curve_leaves_out_the_rows_that_were_held_out(stopping):
    X, y = smooth(300, classes=0)
    model = GradientBoostingRegressor(n_estimators=8, random_state=0, **stopping)
    for validation in ({}, {"X_val": X[:50], "y_val": y[:50]}):
        model.fit(X, y, **validation)
        ax = plot.error_by_round(model, X, y, metric="loss", ax=Figure().subplots())
        np.testing.assert_allclose(curves(ax)["training"], model.train_score_)


@pytest.mark.parametrize("kind", [GradientBoostingClassifier, RandomForestClassifier])
def test_the_training_curve_follows_the_class_weights(kind):
    X, y = smooth(300)
    model = kind(n_estimators=3, max_depth=2, class_weight={1: 5}, random_state=0).fit(X, y)
    errors = curves(plot.error_by_round(model, X, y, ax=Figure().subplots()))["training, weighted"]
    assert errors[-1] == pytest.approx(1 - model.score(X, y, np.where(y == 1, 5, 1)))
