"""Ids, words and paths are planted in a study, and the whole unpacked report is searched."""

import json
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest
import reports

from grammetry.cli.report import recorded
from grammetry.config.load import catalog
from grammetry.report.page import report_page, summary_text
from studies import ROOT

NEWS = catalog()["corpora"]["news"]
OWN = {"path": "/private/corpus", "tagger": "/private/tagger"}
TEXT = {f"secret-{name}" for name in ("form", "misc", "label", "word", "id", "outlier")}
PATHS = {f"/private/{name}" for name in ("groups", "model", "tokenizer", "labeller")}
PATHS |= {"secret-file"}  # a group that the user's file names
HOW = "report: {text: true}"


def study(**corpora):
    groups = {name: [f"secret-{name[:4]}"] for name in ("form", "misc.Lem", "file:/private/groups")}
    model = {"id": "/private/model", "tokenizer": "/private/tokenizer"}
    results = reports.results(
        corpora=tuple(corpora),
        groups=groups | {"deprel": ["nsubj"]},
        labels=["secret-label", "other"],
        define={"models": {"m": model}, "corpora": corpora},
    )
    total = results.tables["outliers"].assign(n_outliers=1, share=0.01, largest=9.0)
    outliers = pd.concat([total, total.assign(grouping="form", group="secret-outlier")])
    examples = [reports.example(name, forms=["secret-word"], id="secret-id") for name in corpora]
    return replace(results, tables=results.tables | {"outliers": outliers}, examples=examples)


def everything(results, text=None):
    return reports.decoded(report_page(results, text=text)) + summary_text(results, text=text)


def planted(content):
    return set(re.findall(r"secret-[a-z]+|/private/[a-z]+", content))


@pytest.mark.parametrize(
    ("corpus", "text", "shown"),
    [
        (OWN, True, TEXT | PATHS | set(OWN.values())),
        (OWN, None, set()),
        (NEWS, None, TEXT),
        (NEWS | {"tagger": "/private/tagger"}, None, TEXT),
        (NEWS, False, set()),
        (NEWS | {"metadata": "/private/metadata"}, None, set()),
        (NEWS | {"labels_file": "/private/labels"}, None, set()),
        (NEWS | {"wheel": "mine==1", "files": {"/private/file": "0" * 64}}, None, set()),
    ],
)
def test_text_and_paths_are_shown_only_when_asked_for_or_public(corpus, text, shown):
    content = everything(study(news=corpus), text)
    assert planted(content) == shown
    assert (HOW in content) == (not shown)
    assert "nsubj" in content and "model-labelled" in content


def test_beside_a_private_corpus_a_public_one_shows_only_its_sample_document():
    page = report_page(study(mine=OWN, news=NEWS))
    assert re.findall(r'id="example-(\w+)/', page) == ["news"]
    assert planted(reports.decoded(page)) == {"secret-word", "secret-id"}
    assert HOW in page


@pytest.mark.parametrize(
    ("corpus", "text", "images"), [(OWN, True, 4), (NEWS, None, 3), (OWN, None, 1)]
)
def test_a_figure_of_groups_that_are_withheld_is_left_out(corpus, text, images, tmp_path):
    names = ("form", "misc_Lem", "file_private_groups", "deprel")
    figures = reports.figures(tmp_path, *(f"groups_{name}" for name in names))
    page = report_page(replace(study(c=corpus), figures=figures), text=text)
    assert page.count("<img") == images


def test_a_comparison_names_no_document_and_no_person_by_default():
    results = recorded(ROOT / "results" / "reference" / "levels")
    tables = {
        "excerpts": results.tables["excerpts"].assign(id="secret-id", unit="secret-person"),
        "comparison_notes": results.tables["comparison_notes"].assign(about="secret-short"),
    }
    results.provenance["config"]["define"]["corpora"]["advanced"]["path"] = "/private/corpus"
    results = replace(results, tables=results.tables | tables)
    secrets = {"secret-id", "secret-person", "secret-short", "/private/corpus"}
    assert planted(everything(results, True)) == secrets
    assert not planted(everything(results))


def test_the_order_of_a_comparisons_rows_does_not_tell_who_is_in_which_group():
    results = recorded(ROOT / "results" / "reference" / "levels")
    documents = results.tables["excerpts"]
    others = documents.sample(frac=1, random_state=0).assign(id=documents["id"].to_numpy())
    assert everything(replace(results, tables=results.tables | {"excerpts": others})) == everything(
        results
    )


def test_a_model_labelled_study_is_reported_from_its_tables(tmp_path):
    """Its record lists the models that it measured, and the labeller is not among them."""
    shutil.copytree(ROOT / "results" / "reference" / "demo" / "tables", tmp_path / "tables")
    path = tmp_path / "tables" / "provenance.json"
    provenance = json.loads(path.read_text())
    labeller = {"model": "mine", "topics": {"a": "A", "b": "B"}}
    provenance["config"]["define"]["corpora"]["news_sections"]["labeller"] = labeller
    path.write_text(json.dumps(provenance))
    assert "(news_sections: model-labelled)" in report_page(recorded(tmp_path))
