import io

import pandas as pd
import pytest

from grammetry.analyses.curves.figures import figure1, figure4
from grammetry.analyses.style import Layout
from grammetry.config.study import Classes

CELL = "corpus,grouping,model,layer,group"


def table(text):
    return pd.read_csv(io.StringIO(text))


def test_a_corpus_with_no_reported_tag_gives_empty_panels():
    cid = table(f"{CELL},mean,se,n_documents,normalised_mean,normalised_se")
    cii = table(f"{CELL},direction,mean,se,n_documents,crossover")
    correlations = table("corpus,grouping,model,group,direction,method,r,p,n_layers")
    layout = Layout(titles={"m": "Model"}, corpora=["c"], classes=Classes())
    for figure in (figure1(cid, cii, correlations, layout), figure4(cid, layout)):
        assert figure.axes[0].get_title() == "Model\n0 documents"


def test_relative_depth_puts_models_on_one_axis():
    rows = [f"c,upos,{m},{n},DET,5,1,3,0.5,0.1" for m, L in (("a", 2), ("b", 4)) for n in (1, L)]
    cid = table("\n".join([f"{CELL},mean,se,n_documents,normalised_mean,normalised_se", *rows]))
    layout = Layout(titles={"a": "A", "b": "B"}, corpora=["c"], classes=Classes(), depth="relative")
    lines = [line for axes in figure4(cid, layout).axes for line in axes.lines]
    depths = [list(line.get_xdata()) for line in lines if line.get_label() == "DET"]
    assert depths == [[0.5, 1], [0.25, 1]]


def test_the_title_shows_that_a_rare_tag_rests_on_fewer_documents():
    counts = {"DET": 12, "ADV": 2, "ADJ": 0}
    rows = [f"c,upos,m,1,{tag},5,1,{n},0.5,0.1" for tag, n in counts.items()]
    cid = table("\n".join([f"{CELL},mean,se,n_documents,normalised_mean,normalised_se", *rows]))
    layout = Layout(titles={"m": "Model"}, corpora=["c"], classes=Classes())
    assert figure4(cid, layout).axes[0].get_title() == "Model\n2 to 12 documents"


def test_figure1_draws_each_tables_values_in_its_own_panel():
    keys = pd.MultiIndex.from_product(
        [["c"], ["upos", "class"], ["a", "b"], ["DET", "NOUN"], [1, 2, 3]],
        names=["corpus", "grouping", "model", "group", "layer"],
    ).to_frame(index=False)
    cid = keys.assign(mean=keys.index + 10.0, se=0.5, n_documents=4)
    cii = pd.concat(
        cid.assign(direction=name, mean=cid["mean"] / scale)
        for name, scale in {"from_first": 7, "to_first": 100, "to_last": 1000}.items()
    )
    rows = ["c,upos,b,DET,to_last,pearson,-0.8,0.004,3", "c,upos,b,NOUN,to_last,spearman,0.3,0.5,3"]
    r = table("\n".join(["corpus,grouping,model,group,direction,method,r,p,n_layers", *rows]))
    layout = Layout(titles={"a": "A", "b": "B"}, corpora=["c"], classes=Classes())
    first, last, dimension, bars = figure1(cid, cii, r, layout).axes[1::2]
    for axes, scale in ((first, 100), (last, 1000), (dimension, 1)):
        lines = {line.get_label(): line for line in axes.lines}
        assert list(lines["DET"].get_xdata()) == [1, 2, 3]
        assert list(lines["DET"].get_ydata() * scale) == pytest.approx([16, 17, 18])
        assert list(lines["NOUN"].get_ydata() * scale) == pytest.approx([19, 20, 21])
        assert (lines["DET"].get_linestyle(), lines["NOUN"].get_linestyle()) == ("--", "-")
    band = dimension.collections[0].get_paths()[0].vertices[:, 1]  # NOUN's
    assert (band.min(), band.max()) == (18.5, 21.5)
    ticks = [tick.get_text() for tick in bars.get_xticklabels()]
    drawn = [(ticks[round(b.get_center()[0])], b.get_height(), b.get_hatch()) for b in bars.patches]
    assert drawn == [("DET", -0.8, None), ("NOUN", 0.3, "////")]
    assert [text.get_text().count("*") for text in bars.texts] == [2, 0]


def test_figure4_draws_the_normalised_values_of_the_commonest_groups():
    rows = [f"c,form,m,1,word{n},5,1,{n},0.{n},0.1" for n in range(1, 10)]
    cid = table("\n".join([f"{CELL},mean,se,n_documents,normalised_mean,normalised_se", *rows]))
    layout = Layout(titles={"m": "M"}, corpora=["c"], classes=Classes(), subject="form")
    drawn = {line.get_label(): line.get_ydata()[0] for line in figure4(cid, layout).axes[0].lines}
    assert drawn == {f"word{n}": n / 10 for n in range(2, 10)}
