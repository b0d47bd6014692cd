"""The scorecard of a real run with a null model, against values taken from the per-word table."""

import numpy as np
import pandas as pd
import pytest

import grammetry
from studies import offline_study

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model):
    study = offline_study(tmp_path_factory.mktemp("study"), tiny_model(), 12, controls=True)
    study.config |= {"models": ["tiny", "blank"], "jobs": {"documents": 8}, "figures": {"dpi": 50}}
    null = {"like": "tiny", "control": "untrained", "max_documents": 10}
    study.config["define"]["models"]["blank"] = null
    study.run()
    return study


def test_a_null_model_reads_only_its_first_documents_and_the_rest_are_counted(study):
    read = study.table("documents").groupby("model")["id"].unique()
    assert len(read["tiny"]) == 12 and list(read["blank"]) == list(read["tiny"][:10])
    trials = study.table("controls/survival").query("claim == 'encoder-function-stable'")
    used = trials.set_index("control")["n_documents"]
    assert (used["untrained"], used["without_outliers"]) == (10, 12)
    counts = study.table("accounting").query("model == 'blank' and unit == 'document'")
    assert counts.set_index("reason")["count"]["kept"] == 10
    assert counts["count"].sum() == 12


def test_the_other_form_verdict_rests_on_the_other_form_ranks(study):
    opened, curves = grammetry.open_study(study.results), []
    for number in range(12):
        document = opened.document(number, model="tiny")
        ranks = pd.DataFrame(document.geometry.other_form_to_first.T)
        by_tag = ranks.groupby(document.words["upos"].to_numpy())
        curves.append(by_tag.mean()[by_tag.size() >= 10])
    tags = pd.concat(curves).groupby(level=0).mean().loc[:, 1:].mean(axis=1)
    ratio = (
        tags.filter(["DET", "PRON", "ADP"]).mean()
        / tags.filter(["NOUN", "VERB", "ADJ", "ADV"]).mean()
    )
    rows = study.table("controls/other_form").set_index("claim")
    assert rows["statistic"]["encoder-function-stable"] == pytest.approx(ratio, rel=1e-5)


def test_words_are_counted_between_spaces_as_the_paper_counts_them(study):
    texts = pd.read_parquet(study.results / "words/prose.curves/documents.parquet")["text"]
    counts = study.table("counts").set_index("quantity")["value"]
    assert counts["words_between_spaces"] == pytest.approx(np.mean([len(t.split()) for t in texts]))
    assert counts["words_between_spaces"] < counts["words_per_document"]
