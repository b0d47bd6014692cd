"""studies/paper.yaml, end to end, with stand-ins for its weights and its corpus."""

import hashlib
from pathlib import PurePosixPath

import pandas as pd
import prose
import pytest
import tiny
import yaml

from grammetry.analyses.claims.scorecard import WORDING
from grammetry.config.load import catalog
from grammetry.tables import read_csv
from studies import ROOT, Study

pytestmark = pytest.mark.long

ARCHITECTURES = {
    "modernbert": "modernbert",
    "bigbird": "big_bird",
    "gemma": "gemma2",
    "llama": "llama",
}
ABSTRACTS = {
    "Oncology": "The tumours of {} patients with metastatic carcinoma shrank under chemotherapy.",
    "Cardiology": "The hearts of {} patients with hypertension failed after a coronary attack.",
}


def write_pile(path):
    """Pile-10k's shape: two long texts, two of middle length, and twelve abstracts."""
    texts = [(prose.text(seed, count), "Pile-CC") for seed, count in enumerate([150, 155, 80, 85])]
    texts += [(t.format(n), "PubMed Abstracts") for t in ABSTRACTS.values() for n in range(20, 26)]
    rows = [{"text": text, "meta": {"pile_set_name": source}} for text, source in texts]
    pd.DataFrame(rows).to_parquet(path)
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    local, entries = tmp_path_factory.mktemp("local"), catalog()
    config = yaml.safe_load((ROOT / "studies/paper.yaml").read_text())
    models = config["define"]["models"]
    for name, architecture in ARCHITECTURES.items():
        entry = entries["models"][name]
        tiny.save_model(local / entry["id"], architecture, layers=entry["layers"])
        models[name] = models.get(name, {}) | {"width": 32}
    models["mpnet"] = {"id": "sentence-transformers/all-MiniLM-L6-v2"}
    [name] = entries["corpora"]["pile"]["files"]
    files = {"files": {name: write_pile(local / PurePosixPath(name).name)}}
    config["define"]["corpora"] = {"pile": files, "pile_pubmed": files}
    for part in ("curves", "classifiers", "topics"):
        config[part]["max_documents"] = 33 if part == "curves" else 32  # one block is surplus
    config["classifiers"] |= {"words": 400, "repetitions": 2}
    config["pooled"] |= {"occurrences": 2}  # there are only two long texts
    study = Study(tmp_path_factory.mktemp("paper"), config | {"local_folder": str(local)})
    study.run()
    return study


def test_every_figure_and_table_is_made(study):
    for number in range(1, 5):
        assert (study.results / f"figures/figure{number}.pdf").stat().st_size > 5000
    for number in range(1, 7):
        assert study.table(f"table{number}").difference.notna().any()
        assert "tabular" in (study.results / f"tables/table{number}.tex").read_text()
    assert not list(study.results.rglob("states.zarr"))


def test_on_one_gpu_each_model_is_loaded_once_a_selection_and_no_state_is_written(study, tmp_path):
    way = yaml.safe_load((ROOT / "config/one-gpu.yaml").read_text())
    paper = yaml.safe_load((ROOT / "studies/paper.yaml").read_text())
    jobs = Study(tmp_path, paper | way).pending()
    assert (jobs["stream_geometry"], jobs["extract_means"]) == (2 * 4, 4)
    assert "extract_activations" not in jobs

    streamed = Study(tmp_path, study.config | way | {"models": ["bigbird"]})
    streamed.run("geometry", "average_curves")
    logs = streamed.results.glob("logs/stream_geometry/**/*.log")
    assert [log.read_text().count("Loading ") for log in logs] == [1, 1]
    assert not (streamed.results / "activations").exists()
    stored = study.table("cid").query("model == 'bigbird'").reset_index(drop=True)
    pd.testing.assert_frame_equal(streamed.table("cid"), stored)


def test_the_tables_have_their_keys_and_models(study):
    scores, probe = study.table("classification"), study.table("topic_probe")
    assert set(scores.model) == {*ARCHITECTURES, "all"}
    assert set(probe.model) == {"modernbert", "bigbird"}
    keys = {
        "classification": ["task", "propn", "features", "split", "metric"],
        "confusion": ["task", "propn", "split", "actual", "predicted"],
        "topic_probe": ["layer", "group", "metric"],
        "topic_correlations": ["group", "method"],
        "controls/topic_probe": ["layer", "group", "metric"],
    }
    for name, key in keys.items():
        table = study.table(name)
        assert len(table) and not table.duplicated(["corpus", "model", *key]).any()


def test_counts_stand_beside_the_papers(study):
    counts = study.table("counts").set_index("quantity")
    assert counts.loc["documents", ["value", "paper"]].tolist() == [2, 539]
    notes = study.table("accounting").query("model == 'bigbird' and unit == 'document_note'")
    assert "attention_block_sparse" in set(notes.reason)


def test_abstracts_are_labelled_by_a_model_and_marked_so(study):
    labels = read_csv(study.results / "topics/pile_pubmed/labels.csv")
    assert labels.label.tolist() == ["Oncology"] * 6 + ["Cardiology"] * 6
    assert "model-labelled" in (study.results / "tables/table2.md").read_text()


def test_every_claim_is_judged_for_the_papers_models(study):
    claims = study.table("claims")
    assert set(claims.claim) == set(WORDING)
    assert claims.paper_model.all() and claims.paper_corpus.all()
    on_two_documents = claims.query("corpus == 'pile'")
    assert set(on_two_documents.verdict) == {"inconclusive"}
    assert set(on_two_documents.model) == set(ARCHITECTURES)
