"""What the user learns before any long job: the estimate, and the refusals."""

from pathlib import Path

import prose
import pytest
import yaml

from grammetry.config.limits import MAX_WORDS
from grammetry.config.load import load_study
from grammetry.config.plan import Plan
from grammetry.config.sizes import Shape, estimate
from grammetry.errors import InputError
from grammetry.pipeline import check, download
from grammetry.store.records import ModelRecord
from studies import ROOT, Study


def estimated(config):
    plan = Plan(load_study(config, "the test"))
    return estimate(plan, {name: Shape.of(model) for name, model in plan.models.items()})


def test_the_estimate_bounds_the_real_activations(stored):
    real = sum(path.stat().st_size for path in stored.results.glob("activations/main/**/*")) / 1e9
    said = float(estimated(stored.config).split("Activations are kept: ")[1].split()[0])
    assert real < said < 3 * real


def test_the_estimate_shows_the_worst_case_of_each_mode():
    paper = yaml.safe_load((ROOT / "studies/paper.yaml").read_text())
    # A block of Llama: 32 documents x 2,250 words x 29 states x 3,072 x 4 bytes = 25.7 GB.
    assert "7 of 416 blocks are on disk: 180 GB, of a budget of 200 GB" in estimated(paper)
    assert "refused" in estimated(paper | {"activations": {"mode": "delete", "max_gb": 20}})
    assert "none is written" in estimated(paper | {"activations": {"mode": "stream"}})


@pytest.mark.long
def test_the_paper_s_study_is_planned_without_fetching_anything(tmp_path):
    study = Study(tmp_path, yaml.safe_load((ROOT / "studies/paper.yaml").read_text()))
    jobs = study.pending()
    rows = [line.split() for line in study.run("estimate").splitlines()]
    models = [row for row in rows if row and row[0] in study.config["models"]]
    model_jobs = jobs["extract_activations"] + jobs["extract_means"]
    assert sum(int(row[1]) for row in models) == model_jobs
    assert sum(int(row[3]) for row in models) == jobs["measure_geometry"]
    assert not (tmp_path / "results").exists()


def test_blocks_that_outgrow_the_budget_are_refused(copied):
    real = sum(path.stat().st_size for path in copied.results.glob("activations/main/**/*")) / 1e9

    def check_within(max_gb):
        copied.config["activations"] = {"mode": "delete", "max_blocks": 2, "max_gb": max_gb}
        check.study(copied.plan)

    check_within(1.2 * real)
    with pytest.raises(InputError, match=r"set activations\.max_blocks to 1"):
        check_within(real)
    with pytest.raises(InputError, match=r"lower jobs\.documents"):
        check_within(real / 3)


@pytest.mark.long
@pytest.mark.parametrize(
    ("sentences", "message"),
    [(MAX_WORDS // 6, f"over the limit of {MAX_WORDS:,}"), (700, "Nothing is ever truncated")],
)
def test_a_long_document_is_refused_before_any_extraction(tagged, sentences, message):
    treebank = prose.write_treebank(tagged.folder / "long.conllu", 1, sentences)
    tagged.config["define"]["corpora"]["prose"]["path"] = str(treebank)
    tagged.config["curves"]["max_words"] = 100_000
    output = tagged.run("geometry", fails=True)
    assert message in output
    assert "'doc0'" in output
    assert "rule extract_activations" not in output
    assert "Traceback" not in output


def test_a_model_whose_files_are_gone_is_fetched_at_its_first_commit(copied, monkeypatch):
    (cached,) = copied.results.glob("sources/.kept/*.json")
    record = ModelRecord.read(cached)
    record.model_copy(update={"revision": "first", "folder": Path("gone")}).write(cached)
    asked, fetch = [], download.fetch_model
    monkeypatch.setattr(download, "fetch_model", lambda s, _: asked.append(s.revision) or fetch(s))
    for _ in range(2):
        download.model(Path("record.json"), copied.plan, "tiny")
    assert asked == ["first"] and ModelRecord.read(Path("record.json")).folder == record.folder
