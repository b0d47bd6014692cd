import io

import pandas as pd

from grammetry.analyses.role.confusion import confusion_figure

CELLS = pd.DataFrame(
    {
        "model": "a",
        "actual": ["NOUN", "NOUN", "DET", "DET"],
        "predicted": ["NOUN", "DET", "NOUN", "DET"],
        "n": [30, 10, 0, 0],
    }
)


def test_rows_are_actual_classes_in_per_cent_and_an_absent_class_is_blank():
    figure = confusion_figure(CELLS, titles={"a": "A", "absent": "B"})
    figure.savefig(io.BytesIO(), dpi=30)
    first, second = figure.axes[:2]
    assert [label.get_text() for label in first.get_yticklabels()] == ["NOUN", "DET"]
    assert {t.get_position(): t.get_text() for t in first.texts} == {(0, 0): "75", (1, 0): "25"}
    assert not second.texts


def test_an_empty_table_gives_a_figure_that_says_so():
    assert confusion_figure(CELLS[:0], titles={"a": "A"}).texts[0].get_text() == "No predictions"
