import io

import numpy as np
import pandas as pd
import pytest

from grammetry.analyses.style import paper_style
from grammetry.analyses.topics.figures import figure2, figure3
from grammetry.config.classes import Classes

CLASSES = Classes()
TITLES = {"a": "Costs $5^$", "b": "Second"}


def table(value, **levels):
    rows = pd.MultiIndex.from_product([list(TITLES), *levels.values()], names=["model", *levels])
    noise = np.random.default_rng(0).random(len(rows))
    return rows.to_frame(index=False).assign(**{value: noise}, sd=0.02, se=0.02)


PROBE = table(
    "mean", layer=range(4), group=["all", "content", "function"], metric=["accuracy", "f1"]
)
CII = table("mean", layer=range(4), group=CLASSES.tags, direction=["to_first", "to_last"])
CORRELATIONS = table("r", group=CLASSES.tags, method=["pearson", "spearman"])


def plotted(figure, ylabel, line):
    """One line's heights in each panel with this label."""
    return [axes.lines[line].get_ydata() for axes in figure.axes if axes.get_ylabel() == ylabel]


def test_figure2_draws_each_model_and_metric_in_its_own_panel():
    expected = PROBE.query("model == 'b' and metric == 'f1' and group == 'function'")["mean"]
    figure = figure2(PROBE, CLASSES, titles=TITLES)
    np.testing.assert_array_equal(plotted(figure, "F1", 2)[1], expected)


def test_figure3_draws_the_gap_both_directions_and_the_correlations():
    figure = figure3(PROBE, CII, CORRELATIONS, CLASSES, titles=TITLES)
    accuracy = PROBE.query("model == 'b' and metric == 'accuracy'").set_index("group")["mean"]
    gap = accuracy["content"].to_numpy() - accuracy["function"].to_numpy()
    np.testing.assert_allclose(plotted(figure, "Accuracy gap", 0)[-1], gap)
    for end in ("first", "last"):
        det = CII.query(f"model == 'b' and group == 'DET' and direction == 'to_{end}'")["mean"]
        np.testing.assert_array_equal(plotted(figure, f"cII, layer to {end}", 0)[1], det)
    pearson = CORRELATIONS.query("model == 'a' and method == 'pearson'").r
    np.testing.assert_array_equal(figure.axes[2].collections[1].get_offsets()[:, 0], pearson)


@pytest.mark.parametrize("titles", [{}, {"a": TITLES["a"]}])
def test_empty_tables_give_figures_that_say_so(titles):
    with paper_style():
        for figure in (
            figure2(PROBE[:0], CLASSES, titles=titles),
            figure3(PROBE[:0], CII[:0], CORRELATIONS[:0], CLASSES, titles=titles),
        ):
            figure.savefig(io.BytesIO(), dpi=30)
            [note] = figure.axes[0].texts if titles else figure.texts
            assert note.get_text() == ("No estimate" if titles else "The study has no encoder")
