import pandas as pd

from grammetry.analyses.topics.labels import count_labels, label_tables

PAPER = pd.DataFrame({"label": ["a", "c"], "n_documents": [5, 1]})


def test_labels_are_counted_largest_first():
    counts = count_labels(pd.Series(["b", "NA", None, "c", "c"]))
    assert counts.to_numpy().tolist() == [["c", 2], ["NA", 1], ["b", 1]]


def test_table_2_keeps_the_labels_of_both_sides_for_the_papers_corpus_alone():
    ours = pd.DataFrame({"label": ["b", "a"], "n_documents": [7, 2], "source": "model-labelled"})
    counts = pd.concat([ours.assign(corpus="pile"), ours.assign(corpus="mine")])
    tables = label_tables(counts, PAPER, ["pile"])
    assert tables["pile"].cells.to_numpy().tolist() == [
        ["b", "7", "0", "7"],
        ["a", "2", "5", "−3"],
        ["c", "0", "1", "−1"],
        ["Total", "9", "6", "3"],
    ]
    assert tables["mine"].cells.to_numpy().tolist() == [["b", "7"], ["a", "2"], ["Total", "9"]]


def test_labels_stay_text():
    counts = pd.DataFrame({"label": ["[a|b]\n<i>_\\input{x}&5%", "007"], "n_documents": 1})
    found = label_tables(counts.assign(corpus="mine", source="50%"), PAPER, [])["mine"]
    markdown = " ".join(found.markdown().split())
    assert r"| \[a\|b\] &#60;i&#62;\_\\input{x}&#38;5% | 1 | | 007 | 1 |" in markdown
    latex = r"{[}a\textbar{}b{]} \textless{}i\textgreater{}\_\textbackslash{}input\{x\}\&5\% & 1 \\"
    assert latex in found.latex("tab:a")
    assert r"(50\%)" in found.latex("tab:a")
