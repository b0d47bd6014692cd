import io
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grammetry.analyses.controls.null_figure import null_models
from grammetry.analyses.curves.figures import _both_tests, figure1, figure4
from grammetry.analyses.style import Layout, grid, paper_style, save
from grammetry.config.study import Classes
from grammetry.tables import read_csv
from studies import ROOT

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
    left, right = np.reshape(figure1(cid, cii, r, layout).axes, (2, 4))
    for axes, low, high in ((left[2], 9.5, 15.5), (right[2], 15.5, 21.5)):  # each its own scale
        assert axes.get_ylim() == pytest.approx((low, high), abs=0.5)
    first, last, dimension, bars = right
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


def planted_curves(corpora, models):
    """cID and cII, in which each row has a value of its own."""
    keys = pd.MultiIndex.from_product(
        [corpora, ["upos"], models, ["DET"], [1, 2]],
        names=["corpus", "grouping", "model", "group", "layer"],
    ).to_frame(index=False)
    cid = keys.assign(mean=keys.index + 1.0, se=0, n_documents=4)
    cid = cid.assign(normalised_mean=0.5, normalised_se=0)
    scales = {"to_first": 100, "to_last": 1000}
    return cid, pd.concat(cid.assign(direction=d, mean=cid["mean"] / n) for d, n in scales.items())


def test_a_models_corpora_share_a_scale():
    layout = Layout(titles={"a": "A", "b": "B"}, corpora=["c", "d"], classes=Classes())
    none = table("corpus,grouping,model,group,direction,method,r,p,n_layers")
    figure = figure1(*planted_curves(["c", "d"], ["a", "b"]), none, layout)
    a_on_c, b_on_c, a_on_d, b_on_d = (axes.get_ylim() for axes in figure.axes[2::4])
    assert a_on_c == a_on_d != b_on_c == b_on_d


def test_null_models_stand_beside_their_model_and_not_in_the_papers_figures():
    def names(figure):
        return [axes.get_title().split()[0] for axes in figure.axes if axes.get_title()]

    titles = {name: name for name in ("a", "b", "a1", "b1", "a2", "z1")}
    nulls = {"a1": "a", "b1": "b", "a2": "a", "z1": "not in the study"}
    layout = Layout(titles=titles, nulls=nulls, corpora=["c"], classes=Classes())
    cid, cii = planted_curves(["c", "other"], list(titles))
    none = table("corpus,grouping,model,group,direction,method,r,p,n_layers")
    assert names(figure1(cid, cii, none, layout)) == names(figure4(cid, layout)) == ["a", "b"]
    assert names(figure4(cid, replace(layout, titles={"z1": "z1"}))) == ["z1"]

    figure = null_models(cid, cii, replace(layout, subject="c"))
    assert names(figure) == ["a", "a1", "a2", "b", "b1", "z1"]
    for axes, scale in zip(figure.axes[2:9:3], (100, 1000, 1), strict=True):
        (line,) = (line for line in axes.lines if line.get_label() == "DET")
        assert list(line.get_ydata() * scale) == pytest.approx([9, 10])  # those of a2


def test_figure4_draws_the_normalised_values_of_the_commonest_groups():
    rows = [f"c,form,m,1,word{n},5,1,{n},0.{n},0.1" for n in range(1, 10)]
    cid = table("\n".join([f"{CELL},mean,se,n_documents,normalised_mean,normalised_se", *rows]))
    layout = Layout(titles={"m": "M"}, corpora=["c"], classes=Classes(), subject="form")
    drawn = {line.get_label(): line.get_ydata()[0] for line in figure4(cid, layout).axes[0].lines}
    assert drawn == {f"word{n}": n / 10 for n in range(2, 10)}


def test_figure1_shows_the_controls_test_beside_the_papers():
    names = ("cid", "cii", "correlations", "controls/correlations")
    *tables, tested = (read_csv(ROOT / f"results/reference/demo/tables/{n}.csv") for n in names)
    layout = Layout(titles={"modernbert": "A", "smollm2": "B"}, corpora=["news"], classes=Classes())
    tested = tested.query("layers == 'all'").set_index(["model", "group", "method"])
    found = _both_tests(tables[2], *tables[:2], layout.classes.tags, layout)
    found = found.set_index(tested.index.names).loc[tested.index]
    for name in ("p_ordered", "p_corrected"):
        np.testing.assert_allclose(found[name], tested[name], rtol=1e-3)

    steps = np.random.default_rng(0).normal(size=(2, 30)).cumsum(axis=1)
    key = {"corpus": "news", "grouping": "upos", "model": "smollm2", "direction": "to_first"}
    cii = pd.DataFrame({"group": np.repeat(["NOUN", "DET"], 30), "layer": [*range(30)] * 2, **key})
    cii = cii.assign(mean=steps.ravel(), se=0, n_documents=1)
    cid = cii.drop(columns="direction").assign(mean=np.tile(steps[0], 2))  # only NOUN's is coupled
    r = pd.DataFrame({"group": ["NOUN", "DET"], "method": "pearson", "r": 0.9, "p": 0, **key})
    filled, empty, _ = figure1(cid, cii, r, layout).axes[-1].lines
    assert (filled.get_markerfacecolor(), list(filled.get_xdata())) == ("black", [-0.2])
    assert (empty.get_markerfacecolor(), list(empty.get_xdata())) == ("white", [4.8])


def test_many_models_wrap_into_rows():
    figure, blocks = grid(20, (3.5, 2.8))
    assert blocks.shape == (20, 1) and figure.get_figwidth() == 14
    assert blocks[4, 0].get_subplotspec().rowspan == range(1, 2)


def named(*groups):
    rows = [f"c,form,m,1,{group},5,1,3,0.5,0.1" for group in groups]
    cid = table("\n".join([f"{CELL},mean,se,n_documents,normalised_mean,normalised_se", *rows]))
    return figure4(cid, Layout(titles={"m": "M"}, corpora=["c"], classes=Classes(), subject="form"))


@pytest.mark.filterwarnings("ignore:Glyph")
def test_any_name_shows_whole_in_the_legend_or_is_warned_of(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    groups = ["_under", "long" * 30, "名詞"]
    with paper_style():
        save(figure := named(*groups), [tmp_path / "groups.png"], 30)
    (legend,) = figure.legends
    assert [text.get_text().replace("\n", "") for text in legend.get_texts()] == groups
    assert figure.bbox.containsx(legend.get_window_extent().x0)
    assert "groups shows a box in place of 名 詞" in caplog.text


@pytest.mark.long
@pytest.mark.filterwarnings("error")
def test_a_font_of_the_system_supplies_japanese(tmp_path, caplog):
    with paper_style():
        save(named("名詞", "noun"), [tmp_path / "groups.pdf", tmp_path / "groups.png"], 30)
    read = subprocess.run(["pdftotext", tmp_path / "groups.pdf", "-"], capture_output=True)
    assert "noun" in read.stdout.decode() and not read.stderr and not caplog.text
