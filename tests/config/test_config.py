import json
import re

import pytest
import yaml
from forked import snakemake
from pydantic import BaseModel

from grammetry import InputError
from grammetry.config.entries import Corpus, Model
from grammetry.config.load import load_study
from grammetry.config.plan import Plan, Run
from grammetry.config.schema import SCHEMA, schema
from grammetry.config.study import Study
from studies import ROOT


def study(text):
    return load_study({"study": "s"} | yaml.safe_load(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("modles: [a]", "modles: unknown key. Did you mean 'models'?"),
        ("method: {metrc: cosine}", "method.metrc: unknown key. Did you mean 'metric'?"),
        ("alpha: 0.05", "alpha: unknown key. Did you mean 'method.alpha'?"),
        ("variants: {v: {poolng: x}}", "variants.v.poolng: unknown key. Did you mean 'pooling'?"),
        ("define: {corpora: {c: {pth: x}}}", "corpora.c.pth: unknown key. Did you mean 'path'?"),
        ("method: {metric: cosin}", "method.metric: Input should be 'euclidean' or 'cosine'"),
        ("models: [modernbret]", "Did you mean 'modernbert'?"),
        ("models: modernbert", "models: expected a list, such as [modernbert]"),
        ("models: [gemma, gemma]", "listed twice"),
        ("study: ../up", "study: '../up' is not a name"),
        ("models: [org/bert]", "add `define: {models: {mine: {id: org/bert}}}`"),
        ("curves: {corpora: [a.csv]}", "add `define: {corpora: {mine: {path: a.csv}}}`"),
        ("study: reference", "reserved"),
        ("curves: {min_words: 2000}", "min_words (2000) is over max_words (1500)"),
        ("topics: {corpora: [news]}", "give 'news' a label_column"),
        ("define: {models: {a: {like: a}}}", "define.models.a.like"),
        ("define: {models: {a: gpt2}}", "define.models.a: expected keys and values"),
        ("define: {corpora: {c: {url: u, files: {f: null}}}}", "SHA-256"),
        ("{models: [a], jobs: {layers: 1}, define: {models: {a: {id: x}}}}", "a.layers"),
        ("classes: {other: [DET]}", "DET is listed twice"),
        ("classes: {function: [det]}", "'det' is not a Universal Dependencies tag. Did you mean"),
        (
            "{models: [a], define: {models: {a: {like: gemma, control: untrained}}}}",
            "list that one",
        ),
        ("define: {models: {smollm2: {title: ModernBERT-base}}}", "another model is also called"),
        ("activations: {max_gb: .inf}", "activations.max_gb"),
        ("define: {models: {7: {like: gema}}}", "define.models.7.like"),
        ("define: {corpora: {c: {path: ~nobody-here/x}}}", "unknown user"),
    ],
)
def test_errors_name_the_key_and_the_cure(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        study(text)


def test_a_study_must_be_named():
    with pytest.raises(InputError, match=r"mine\.yaml:\n  study: missing"):
        load_study({"models": ["gemma"]}, "mine.yaml")


def test_values_from_the_command_line_are_strings():
    found = study("{method: {punctuation: 'false'}, jobs: {documents: '3'}}")
    assert (found.method.punctuation, found.jobs.documents) == (False, 3)


def test_an_entry_with_another_source_keeps_nothing_of_the_old_one():
    found = study("define: {models: {modernbert: {id: a/b}}, corpora: {news: {path: mine}}}").define
    assert found.models["modernbert"] == Model(id="a/b")
    assert found.corpora["news"].wheel is None and not found.corpora["news"].files


def test_variants_start_from_the_studys_method_and_share_what_they_can():
    plan = Plan(
        study("""
        models: [modernbert, blank]
        method: {alpha: 0.05}
        variants: {cos: {metric: cosine}, head: {pooling: first}, tagged: {length: tagger}}
        define: {models: {blank: {like: modernbert, control: untrained}}}
        """)
    )
    assert plan.methods["cos"].alpha == 0.05 and plan.weights("blank") == "modernbert"
    main = Run("main", "news.curves", "modernbert")
    assert plan.extractions[main] == [
        Run(name, "news.curves", "modernbert") for name in ("main", "cos", "as_many", "once_each")
    ]
    assert {(run.variant, run.sample, run.model) for run in plan.extractions} == {
        ("main", "news.curves", "modernbert"),
        ("main", "news.curves", "blank"),
        ("head", "news.curves", "modernbert"),
        ("tagged", "news.curves.tagged", "modernbert"),
    }


def test_blocks_cover_the_grid_once():
    plan = Plan(study("{curves: {max_documents: 5}, jobs: {documents: 2, layers: 10}}"))
    assert plan.document_blocks(plan.runs[0]) == ["0-1", "2-3", "4-4"]
    assert plan.layer_blocks("modernbert") == ["0-9", "10-19", "20-22"]


@pytest.mark.parametrize("path", [ROOT / "config.yaml", *ROOT.glob("studies/*.yaml")], ids=str)
def test_the_studies_that_we_ship_are_valid(path):
    assert Plan(load_study(yaml.safe_load(path.read_text()))).runs


def keys(section):
    for name, field in section.model_fields.items():
        inner = type(field.default) if isinstance(field.default, BaseModel) else None
        yield from (f"{name}.{key}" for key in keys(inner)) if inner else [name]


def test_the_default_study_and_the_manual_show_every_key():
    config, manual = (
        yaml.safe_load((ROOT / "config.yaml").read_text().replace("\n  # ", "\n  ")),
        ROOT / "docs/reference/config.md",
    )
    for key in keys(Study):
        section, _, name = key.rpartition(".")
        assert name in (config[section] if section else config)
    for key in [*keys(Study), *keys(Model), *keys(Corpus)]:
        assert f"`{key}`" in manual.read_text()


def test_the_schema_is_that_of_the_typed_model():
    written = json.loads((ROOT / SCHEMA).read_text())
    assert written == json.loads(json.dumps(schema())), "run `make schema`"


def test_a_deeply_nested_config_gets_its_line_from_snakemake_too(tmp_path):
    (tmp_path / "config.yaml").write_text("study: deep\nseed: " + "[" * 5000 + "]" * 5000)
    output = snakemake(["--snakefile", ROOT / "Snakefile", "--dry-run"], tmp_path, fails=True)
    assert "config.yaml, line 2: lists and mappings are nested" in output
    assert "Traceback" not in output
