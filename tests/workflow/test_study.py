"""The real workflow, end to end, on a small real model and real text; and what reruns it."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grammetry
from grammetry.analyses.claims.findings import QUESTIONS
from grammetry.analyses.claims.scorecard import WORDING
from grammetry.corpus.document import Document
from grammetry.store.geometry import MeasuredSample
from grammetry.store.words import write_sample
from studies import ROOT, Study, job_counts, read_sample

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CONFIG = {
    "study": "real",
    "models": ["minilm"],
    "curves": {"min_words": 250, "max_words": 300, "max_documents": 4},
    "jobs": {"documents": 2},
    "figures": {"dpi": 60},
    "define": {"models": {"minilm": {"id": MODEL}}},
}
CLOUDS = 3  # of a document: all its words, each form once, and as many words at random
CELL = ["corpus", "grouping", "model", "layer", "group"]
KEYS = {
    "cid": CELL,
    "cii": [*CELL, "direction"],
    "correlations": ["corpus", "grouping", "model", "group", "direction", "method"],
    "accounting": ["corpus", "selection", "model", "unit", "reason"],
    "counts": ["corpus", "quantity"],
    "claims": ["claim", "corpus", "model"],
    "controls/survival": ["claim", "corpus", "model", "control"],
    "controls/curves": ["corpus", "model", "control", "measure", "layer", "group"],
    "repetition": ["corpus", "model", "cloud", "difference"],
    "repetition_curves": ["corpus", "model", "cloud", "measure", "group", "layer"],
    "controls/correlations": ["corpus", "model", "group", "method", "layers"],
    "controls/neighbour_relations": ["corpus", "model", "neighbour", "group", "layer", "relation"],
    "controls/neighbour_tags": ["corpus", "model", "neighbour", "group", "layer", "tag"],
    "controls/neighbour_heads": ["corpus", "model", "neighbour", "group", "layer", "matched"],
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("a study"), CONFIG)
    study.said = study.run("summary", "--logger", "grammetry")
    return study


def test_make_s_run_is_brief_and_ends_with_the_answer_and_the_report(study):
    lines = study.said.strip().splitlines()
    assert len(lines) < 60 and lines[-1] == "The report is results/real/report.html"
    assert "Figure 1 is drawn: results/real/figures/figure1.png" in lines
    said = " ".join(study.said.split())
    assert "in the encoder" in said and next(iter(QUESTIONS)) in said
    assert not [wording for wording in WORDING.values() if wording in said]
    assert "rule extract_activations" in min(study.folder.glob(".snakemake/log/*")).read_text()


@pytest.mark.parametrize("name", KEYS)
def test_each_table_has_its_key(name, study):
    table = study.table(name)
    assert len(table) and not table.duplicated(KEYS[name]).any()


def test_the_curves_are_those_of_the_python_interface(study):
    texts = pd.read_parquet(study.results / "words/news.curves/documents.parquet").text
    cid, cii = [], []
    for text in texts:
        doc = grammetry.embed(text, model=MODEL)
        geometry = grammetry.measure(doc.states)
        cid.append(geometry.cid(doc.words.upos))
        cii.append(geometry.cii(doc.words.upos))
    curves = {
        "cid": study.table("cid"),
        "to_last": study.table("cii").query("direction == 'to_last'"),
    }
    for (value, curve), parts in zip(curves.items(), (cid, cii), strict=True):
        expected = pd.concat(parts).groupby(["layer", "group"])[value].mean()
        found = curve.set_index(["layer", "group"])["mean"]
        np.testing.assert_allclose(found, expected[found.index], rtol=1e-6)
    assert set(curves["cid"].layer) == set(range(1, 7)) and curves["cid"].n_documents.max() == 4


def test_every_document_and_word_is_accounted_for(study):
    totals = study.table("accounting").groupby(["model", "unit"])["count"].sum()
    assert totals["all", "document"] == 3824
    words = pd.read_parquet(study.results / "words/news.curves/words.parquet")
    assert totals["minilm", "word"] == len(words)


def test_open_study_finds_every_table(study):
    folder = study.results / "tables"
    made = [path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.csv")]
    assert grammetry.open_study(study.results).tables == sorted(made)
    assert not {"classification", "table2", "controls/sensitivity"} & set(made)


def test_a_second_run_does_nothing(study):
    assert "Nothing to be done" in study.run_forked()


def test_forcing_a_figure_redraws_it_alone(study):
    assert study.pending("figure1", "--force") == {"figure1": 1}


def test_any_change_of_config_or_code_makes_everything_again(study, tmp_path):
    for folder in ("src", "workflow"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    copy = {"PYTHONPATH": str(tmp_path / "src")}
    assert not study.pending(env=copy)
    for edited in ("src/grammetry/store/__init__.py", "workflow/rules/curves.smk"):
        (path := tmp_path / edited).write_text(path.read_text() + "\n")
        assert {"tag_words", "figure1"} <= set(study.pending(env=copy))
        shutil.copy(ROOT / edited, path)
    assert "figure1" in replace(study, config=study.config | {"figures": {"dpi": 72}}).pending()
    assert not study.pending()


def test_geometry_is_not_joined_to_other_words(study, tmp_path):
    folder = study.results / "words/news.curves"
    _, text, words = read_sample(folder / "documents.parquet", folder / "words.parquet")[0]
    other = [(Document("other", text), words.assign(form=words.form.str.upper()))]
    write_sample(tmp_path / "documents.parquet", tmp_path / "words.parquet", other)
    geometry = sorted(study.results.glob("geometry/main/*/*/*.parquet"))
    with pytest.raises(grammetry.InputError, match="measured on other words"):
        MeasuredSample(tmp_path / "words.parquet", geometry)[0]


def test_the_literal_grid_is_planned_without_a_network(tmp_path):
    config = {
        "study": "grid",
        "curves": {"max_documents": 2},
        "jobs": {"documents": 1, "layers": 1},
    }
    jobs = Study(tmp_path, config).pending(env={"HF_HUB_OFFLINE": "1"})
    assert (jobs["extract_activations"], jobs["measure_geometry"]) == (
        2 * 2,
        2 * CLOUDS * (23 + 31),
    )
    assert not (tmp_path / "results").exists()


def test_a_bad_config_gets_one_message(tmp_path):
    output = Study(tmp_path, {"study": "s", "curvs": {}}).run_forked("--dry-run", fails=True)
    assert "study.yaml" in output and "curvs: unknown key. Did you mean 'curves'?" in output
    assert "Traceback" not in output and not job_counts(output)
    assert output.endswith("Did you mean 'curves'?\n")
