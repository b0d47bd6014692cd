import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from grammetry.analyses.role.tables import against_paper, classification_tables
from grammetry.analyses.topics.labels import label_tables
from grammetry.typeset import write_tables

PAPER = pd.read_csv(Path(__file__).parents[2] / "resources/paper/classification.csv")
FOUR = {f"our-{key}": key for key in ("modernbert", "bigbird", "gemma", "llama")}
OURS = PAPER.assign(
    model=PAPER.model.replace({theirs: ours for ours, theirs in FOUR.items()}),
    mean=PAPER["mean"] - 0.02,
    corpus="texts",
    split="random",
    n_words=3000,
    repetitions=3,
)
SCORES = pd.concat([OURS, OURS.assign(split="document", mean=0.0)]).drop(columns="table")


def markdown(table):
    """Without the spaces that align its columns."""
    return re.sub(" +", " ", table.markdown())


def table(number, models=FOUR, keys=FOUR, scores=SCORES):
    titles = {model: model.upper() for model in models}
    return classification_tables(number, scores, PAPER, titles=titles, paper_names=keys)["texts"]


@pytest.mark.parametrize("number", [3, 4, 5, 6])
def test_each_table_has_the_papers_rows_beside_ours(number):
    data = table(number).data
    assert sorted(data.paper_mean) == sorted(PAPER["mean"][PAPER.table == number])
    np.testing.assert_allclose(data.difference, -0.02)


def test_table_1_shows_all_models_together_and_says_what_was_drawn():
    found = table(1)
    assert set(found.data.model) == {"all"}
    assert "| Function against content words | ID + II | this study | 0.858 ± 0.008 |" in markdown(
        found
    )
    assert r" &  & paper & 0.529 $\pm$ 0.010 &" in found.latex("tab:a")
    assert "difference & $-$0.020" in found.latex("tab:a")
    assert "words drawn: 3,000, repetitions: 3" in found.caption


def test_other_models_and_other_sets_of_models_are_not_compared():
    data = table(3, keys={"our-modernbert": "modernbert"}).data
    assert set(data.dropna().model) == {"our-modernbert"}
    assert table(1, models=[*FOUR, "fifth"]).data.paper_mean.isna().all()
    assert "| paper |" not in markdown(table(1, models=list(FOUR)[:3]))


def test_table_1_of_one_model_is_that_models():
    data = table(1, models=["our-gemma"]).data
    assert (set(data.model), data.paper_mean[0]) == ({"our-gemma"}, 0.799)


def test_no_scores_give_a_table_with_a_header_alone():
    found = table(4, scores=SCORES[SCORES.split == "document"])
    assert list(found.data) == list(table(4).data)
    assert markdown(found).count("\n|") == 2


def test_each_corpus_has_a_table_of_its_own(tmp_path):
    scores = pd.concat([SCORES, SCORES.assign(corpus="others", mean=0.5)])
    found = classification_tables(3, scores, PAPER, titles={"our-gemma": "G"}, paper_names={})
    assert found["texts"].data["mean"][0] == pytest.approx(0.779)
    assert set(found["others"].data["mean"]) == {0.5}
    assert found["others"].caption.endswith("Corpus: others.")
    files = [tmp_path / f"table3.{suffix}" for suffix in ("csv", "md", "tex")]
    write_tables(found, *files)
    labels = re.findall(r"\\label{(.*?)}", files[2].read_text())
    assert labels == ["tab:table3-texts", "tab:table3-others"]


@pytest.mark.long
@pytest.mark.parametrize("options", ["onecolumn", "twocolumn"])
def test_the_latex_compiles_and_fits_the_page(options, tmp_path):
    counts = pd.DataFrame({"label": [r"[a|b] <i>_\input{x}&5% #$^~*", "é"], "n_documents": 1})
    labels = label_tables(counts.assign(corpus="texts", source="50%"), PAPER, [])
    tables = [*map(table, (1, 3, 4, 5, 6)), *labels.values()]
    source = [rf"\documentclass[{options}]{{article}}", r"\usepackage{booktabs,graphicx}"]
    source += [r"\begin{document}", *(each.latex(f"tab:a_{n}") for n, each in enumerate(tables))]
    source += [r"\ref{tab:a_0}\end{document}"]
    (tmp_path / "tables.tex").write_text("\n".join(source), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "tables.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout and "too large" not in done.stdout


def test_each_reading_is_set_beside_the_80_cells_of_tables_3_to_6():
    other = SCORES[SCORES.features != "id"]
    other = other.assign(features=other.features + "_other_form", mean=other["mean"] + 0.05)
    ours = pd.concat([SCORES, other])
    scores = {"main": ours, "worse": ours.assign(mean=ours["mean"] - 0.1)}
    found = against_paper(scores, PAPER, {"our-modernbert": "modernbert"})
    assert found.groupby(["model", "variant", "repeats"]).size().tolist() == [80] * 4
    changed = (found.repeats == "other_form") & (found.features != "id")
    expected = -0.02 + 0.05 * changed - 0.1 * (found.variant == "worse")
    np.testing.assert_allclose(found.difference, expected)
    assert (
        len(found.merge(PAPER.query("model == 'modernbert'").drop(columns=["model", "mean"])))
        == 320
    )
