import io

import numpy as np
import pandas as pd

from grammetry.analyses.role.figures import confusion
from grammetry.analyses.style import Layout
from grammetry.config.study import Classes

LAYOUT = Layout(titles={"b": "B", "a": "A"}, corpora=[], classes=Classes())
CELLS = pd.DataFrame(
    {"actual": ["NOUN", "NOUN", "DET", "DET"], "predicted": ["NOUN", "DET", "NOUN", "DET"]}
).assign(corpus="texts", model="a", task="pos", propn="no", split="random", n=[30, 10, 0, 0])


def test_rows_are_actual_classes_in_per_cent_and_an_absent_class_is_blank():
    others = [CELLS.assign(split="document", n=1), CELLS.assign(model="b", n=[1, 1, 1, 4])]
    figure = confusion(pd.concat([CELLS, *others]), LAYOUT)
    figure.savefig(io.BytesIO(), dpi=30)
    b, a = figure.axes[:2]
    assert (b.get_title(), a.get_title()) == ("B", "A")
    assert [label.get_text() for label in a.get_yticklabels()] == ["NOUN", "DET"]
    assert {t.get_position(): t.get_text() for t in a.texts} == {(0.5, 0.5): "75", (1.5, 0.5): "25"}
    np.testing.assert_array_equal(b.collections[0].get_array(), [[50, 50], [20, 80]])


def test_an_empty_table_gives_a_figure_that_says_so():
    assert confusion(CELLS[:0], LAYOUT).texts[0].get_text() == "No predictions"
