import numpy as np
import pandas as pd
import pytest

from grammetry.analyses.style import Layout, paper_style
from grammetry.analyses.topics.figures import figure2, figure3
from grammetry.config.study import Classes

CLASSES = Classes()
TITLES = {"a": "Costs $5^$", "b": "Second"}
LAYOUT = Layout(titles=TITLES, corpora=["long", "other"], classes=CLASSES)


def table(value, **levels):
    rows = pd.MultiIndex.from_product([list(TITLES), *levels.values()], names=["model", *levels])
    noise = np.random.default_rng(0).random(len(rows))
    return rows.to_frame(index=False).assign(**{value: noise}, corpus="short", sd=0.02, se=0.02)


PROBE = table(
    "mean", layer=range(4), group=["all", "content", "function"], metric=["accuracy", "f1"]
)
CII = table("mean", layer=range(4), group=CLASSES.tags, direction=["to_first", "to_last"])
CII = CII.assign(corpus="long", grouping="upos")
CORRELATIONS = table("r", group=CLASSES.tags, method=["pearson", "spearman"])
LABELS = pd.DataFrame({"corpus": "short", "n_documents": [30, 10, 4]})  # 4 are too few to probe


def plotted(figure, ylabel, line):
    """One line's heights in each panel with this label."""
    return [axes.lines[line].get_ydata() for axes in figure.axes if axes.get_ylabel() == ylabel]


def test_figure2_draws_each_model_and_metric_in_its_own_panel():
    expected = PROBE.query("model == 'b' and metric == 'f1' and group == 'function'")["mean"]
    figure = figure2(PROBE, LABELS, LAYOUT)
    np.testing.assert_array_equal(plotted(figure, "F1", 2)[1], expected)
    band = figure.axes[3].collections[2].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == pytest.approx((expected.min() - 0.02, expected.max() + 0.02))
    assert [plotted(figure, name, 3)[0][0] for name in ("Accuracy", "F1")] == [0.75, 0.625]
    assert len({axes.get_ylim() for axes in figure.axes}) == 1


def test_each_corpus_has_rows_of_its_own():
    figure = figure2(pd.concat([PROBE, PROBE.assign(corpus="more", mean=0.5)]), LABELS, LAYOUT)
    titles = [axes.get_title("left") for axes in figure.axes[::2]]
    assert titles == [f"{t}, {corpus}" for corpus in ("short", "more") for t in TITLES.values()]
    flat = [set(heights) == {0.5} for heights in plotted(figure, "Accuracy", 0)]
    assert flat == [False, False, True, True]


def test_figure3_draws_the_gap_both_directions_and_the_correlations():
    cii = pd.concat([CII.assign(corpus="other", mean=0), CII.assign(grouping="own", mean=0), CII])
    figure = figure3(
        PROBE, cii, pd.concat([CORRELATIONS.assign(corpus="more"), CORRELATIONS]), LAYOUT
    )
    accuracy = PROBE.query("model == 'b' and metric == 'accuracy'").set_index("group")["mean"]
    gap = accuracy["content"].to_numpy() - accuracy["function"].to_numpy()
    np.testing.assert_allclose(plotted(figure, "Accuracy gap", 0)[-1], gap)
    for end in ("first", "last"):
        det = CII.query(f"model == 'b' and group == 'DET' and direction == 'to_{end}'")["mean"]
        np.testing.assert_array_equal(plotted(figure, f"cII, layer to {end}", 0)[1], det)
    pearson = CORRELATIONS.query("model == 'a' and method == 'pearson'").r
    np.testing.assert_array_equal([bar.get_width() for bar in figure.axes[2].patches], pearson)
    for marker, method in {"o": "pearson", "D": "spearman"}.items():
        lines = [line for line in figure.axes[2].lines if line.get_marker() == marker]
        expected = CORRELATIONS.query(f"model == 'a' and method == {method!r}").r
        np.testing.assert_array_equal(np.nanmax([line.get_xdata() for line in lines], 0), expected)


@pytest.mark.parametrize(
    ("probe", "words"),
    [
        (PROBE[:0], "The study has no encoder"),
        (PROBE[PROBE.model == "a"].assign(mean=np.nan), "No estimate"),
    ],
)
def test_figures_without_values_say_so(probe, words):
    with paper_style():
        second = figure2(probe, LABELS, LAYOUT)
        for figure in (second, figure3(probe, CII[:0], CORRELATIONS[:0], LAYOUT)):
            figure.set_layout_engine(None)
            figure.draw_without_rendering()
            [note] = figure.texts or figure.axes[0].texts
            assert note.get_text() == words
