from dataclasses import fields
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from planted import neighbour_tables

from grammetry.analyses.controls.figures import neighbours
from grammetry.analyses.style import Layout, colours, paper_style
from grammetry.config.study import Classes
from grammetry.geometry.result import Geometry, Measured

CLASSES = Classes(function=("DET",), content=("NOUN", "ADJ"), other=())


def document(depth, turn, trees=True):
    """Determiners lie next to another `the` before layer `turn`, and next to their head from it."""
    row = np.arange(100)
    words = pd.DataFrame(
        {
            "word": row,
            "form": ["the", "cat", "the", "old", "dog"] * 20,
            "upos": ["DET", "NOUN", "DET", "ADJ", "NOUN"] * 20,
            "sentence": row // 5,
            "head": np.where(row % 5 == 1, -1, row + np.tile([1, 0, 2, 1, -3], 20)),
        }
    )
    attached = (np.arange(depth + 1)[:, None] >= turn) & (words.upos == "DET").to_numpy()
    plain, barred = (np.where(attached, words["head"], (row + far) % 100) for far in (5, 11))
    unused = dict.fromkeys(field.name for field in fields(Geometry))
    used = {"layers": np.arange(depth + 1), "neighbour": plain, "barred_neighbour": barred}
    return Measured(0, words if trees else words.assign(head=-1), Geometry(**unused | used))


def draw(corpora, layer):
    parts = {key: neighbour_tables(corpus, groups=CLASSES.tags) for key, corpus in corpora.items()}
    tables = [
        pd.concat(getattr(part, name).assign(model=key, corpus="c") for key, part in parts.items())
        for name in ("relations", "tags", "heads")
    ]
    titles = {key: key.title() for key in corpora}
    layout = Layout(titles=titles, corpora=["c"], classes=CLASSES, subject="c")
    with paper_style():
        figure = neighbours(*tables, layout, layer)
        figure.set_layout_engine(None)
        figure.savefig(BytesIO(), dpi=20)
    return np.reshape(figure.axes, (-1, 4))


def curve(axes, label):
    return next(list(line.get_ydata()) for line in axes.lines if line.get_label() == label)


def stacked(axes, label):
    """The parts of one bar, each named by the tag whose colour it has."""
    row = [tick.get_text() for tick in axes.get_yticklabels()].index(label)
    tags = {colour.lower(): tag for tag, colour in colours(CLASSES.tags).items()}
    parts = (bars[row] for bars in axes.containers if bars[row].get_width())
    return {tags[to_hex(part.get_facecolor())]: part.get_width() for part in parts}


def test_each_models_row_shows_where_its_determiners_go():
    early, late = draw({"early": [document(4, 2)] * 2, "late": [document(4, 4)] * 2}, layer=2)
    assert early[0].get_ylabel().startswith("Early")
    assert curve(early[0], "same form") == [1, 1, 0, 0, 0]
    assert curve(early[0], "head") == curve(early[3], "DET") == [0, 0, 1, 1, 1]
    assert curve(late[0], "head") == curve(late[3], "DET") == [0, 0, 0, 0, 1]
    assert early[0].lines[4].get_ydata() == pytest.approx(39 / 99)  # another `the`, by chance

    # There is a set of bars for each of NOUN, ADJ and DET: same form, adjacent, head, dependent.
    assert [bar.get_height() for bar in early[1].containers[2]] == [0, 0.5, 1, 0]
    assert [bar.get_height() for bar in late[1].containers[2]] == [1, 0, 0, 0]
    assert stacked(early[2], "DET") == {"NOUN": 1}
    assert stacked(late[2], "DET") == {"DET": 1}
    chance = {"NOUN": 40 / 99, "ADJ": 20 / 99, "DET": 39 / 99}
    assert stacked(early[2], "DET, chance") == pytest.approx(chance)


@pytest.mark.filterwarnings("error")
def test_a_shallow_model_no_trees_and_no_documents_still_draw():
    shallow, empty = draw({"shallow": [document(2, 1, trees=False)], "empty": []}, layer=16)
    assert shallow[1].get_title().endswith("layer 2")
    assert np.isnan(curve(shallow[0], "head")).all()
    assert shallow[3].texts[0].get_text() == empty[3].texts[0].get_text() == "No heads to compare"
