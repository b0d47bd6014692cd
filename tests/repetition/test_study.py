"""Both designs in a real run, whatever becomes of the states."""

import shutil

import numpy as np
import pandas as pd
import pytest
from changes import OwnStudy

import grammetry
from grammetry.analyses.pooled.curves import DRAWS
from grammetry.cli.clean import clean

pytestmark = pytest.mark.long

POOLED = {"corpora": ["own"], "forms": 12, "occurrences": 4}
TARGETS = ("geometry", "compare_classes", "collect_pooled")


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model):
    study = OwnStudy.create(tmp_path_factory.mktemp("designs") / "study", tiny_model(), 12)
    study.config |= {"controls": True, "pooled": POOLED, "models": ["tiny", "blank"]}
    study.config |= {"jobs": {"documents": 8}, "figures": {"dpi": 50}}
    study.config["curves"] |= {"max_documents": 12, "groupings": []}
    null = {"like": "tiny", "control": "untrained", "max_documents": 10}
    study.config["define"]["models"]["blank"] = null
    assert study.passes("all").total() == 12 + 10
    return study


def test_the_curves_are_those_that_python_gives(study):
    opened = grammetry.open_study(study.results)
    documents = [opened.document(number, model="tiny") for number in range(12)]
    clouds = [grammetry.pool(documents, forms=12, occurrences=4, draw=n) for n in range(DRAWS)]
    once = [
        grammetry.embed(
            each.text, study.folder / "model", tagger=study.folder / "tagger", repeats="once"
        )
        for each in documents
    ]
    table = study.table("repetition_curves").query("model == 'tiny' and measure == 'cid'")
    classes = study.plan.study.classes.class_of
    for cloud, each in {"pooled": clouds, "once_each": once}.items():
        cid = pd.concat(grammetry.measure(one).cid(one.words.upos.map(classes)) for one in each)
        found = table[table.cloud == cloud].set_index(["layer", "group"])["mean"]
        assert len(found) == 6 * 2
        np.testing.assert_allclose(
            found, cid.groupby(["layer", "group"]).cid.mean()[found.index], rtol=1e-4
        )


def test_a_null_model_faces_both_designs_with_the_same_forms_from_its_own_documents(study):
    table = study.table("repetition").pivot_table("n_documents", "model", "cloud")
    assert table.to_dict("index") == {
        model: dict.fromkeys(["as_many", "once_each", "pooled"], n)
        for model, n in {"tiny": 12, "blank": 10}.items()
    }
    folder = study.results / "words/own.curves"
    chosen = pd.read_parquet(folder / "pooled.parquet").merge(
        pd.read_parquet(folder / "words.parquet")
    )
    forms = chosen.form.str.lower().groupby(chosen.model).agg(set)
    assert forms["tiny"] == forms["blank"] and len(forms["tiny"]) == 24
    pooled = study.table("pooled").query("layer > 0")
    assert set(pooled.model) == {"tiny", "blank"} and (pooled.low <= pooled.high).all()
    assert {"once_each", "pooled"} <= set(
        study.table("controls/survival").dropna(subset="low").control
    )
    assert "Grammar or repetition?" in (study.results / "report.html").read_text()


@pytest.mark.parametrize("mode", ["delete", "stream"])
def test_one_pass_serves_both_designs_however_states_are_kept(study, tmp_path, mode):
    other = study.copy(tmp_path / "study", without=["results", ".snakemake"])
    asked = other.config | {"activations": {"mode": mode}}
    other.config = asked | {"controls": False, "pooled": {}, "models": ["tiny"]}
    assert other.passes("geometry").total() == 12
    other.config = asked  # the designs alone need the first model's states again
    assert other.passes(*TARGETS).total() == 12 + 10
    for name in ("pooled", "repetition"):
        pd.testing.assert_frame_equal(other.table(name), study.table(name))
    assert not list(other.results.glob("activations/**/*.zarr"))
    other.config = asked | {"figures": {"dpi": 60}}
    assert not other.passes(*TARGETS)


def test_clean_keeps_the_pooled_vectors_only_while_they_are_used(study, tmp_path, capsys):
    clean(study.results, delete=False)
    assert "uses all the work" in capsys.readouterr().out
    other = study.copy(tmp_path / "study")
    shutil.rmtree(other.folder / ".snakemake")
    other.config |= {"controls": False, "pooled": {}}
    assert not other.passes("all")
    clean(other.results, delete=True)
    assert not [path for path in other.results.glob("pooled/**/*") if path.is_file()]


def test_too_few_shared_forms_stop_the_study_before_any_model_runs(study, tmp_path):
    other = study.copy(tmp_path / "study", without=["results", ".snakemake"])
    other.config["pooled"] = POOLED | {"occurrences": 11}
    assert not other.passes("all", fails=True)
    assert "only 0 in the 10 documents that every model reads" in other.output
