import io

import pandas as pd

from grammetry.analyses.curves.figures import figure1, figure4
from grammetry.analyses.style import Layout
from grammetry.config.classes import Classes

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
