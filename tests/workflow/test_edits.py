"""A study whose config is edited between runs, as `open_study` then finds it."""

import shutil

import numpy as np
import pytest

import grammetry
from studies import ROOT, offline_study

pytestmark = pytest.mark.long


def test_the_last_config_is_what_opens_even_if_its_files_are_the_older(tmp_path, tiny_model):
    study = offline_study(tmp_path, tiny_model(), documents=2)
    first = study.config | {"classifiers": study.config["curves"]}
    second = study.config | {"jobs": {"documents": 1}, "method": {"metric": "cosine"}}
    for config, metric in [(first, None), (second, "cosine"), (first, None)]:
        study.config = config
        study.run("geometry")
        stored = grammetry.open_study(study.results).document(1)
        expected = grammetry.measure(stored.states, metric=metric)
        np.testing.assert_array_equal(stored.geometry.neighbour, expected.neighbour)
    assert grammetry.open_study(study.results).document(1, selection="classifiers").id == "doc1"


def test_a_length_that_nothing_has_is_set_beside_those_found(tmp_path, tiny_model):
    study = offline_study(tmp_path, tiny_model(), documents=1)
    study.run("index_study")
    (text,) = grammetry.open_study(study.results).documents()["text"]
    study.config["curves"] |= {"min_words": 900, "max_words": 1000}
    length = len(text.split())
    assert f"lengths run from {length} to {length}" in study.run("check_study", fails=True)
    with pytest.raises(grammetry.InputError, match="last run did not make it"):
        grammetry.open_study(study.results).documents()


def test_a_study_of_format_1_is_left_as_it_is(tmp_path, tiny_model):
    study = offline_study(tmp_path, tiny_model(), documents=2)
    shutil.copytree(ROOT / "tests/package/format1", study.results)
    before = {path: path.stat().st_mtime_ns for path in study.results.rglob("*")}
    output = study.run(fails=True)
    assert "1 of activations, 1 of geometry, 1 of means), and redo every forward pass" in output
    assert "Traceback" not in output
    assert {path: path.stat().st_mtime_ns for path in study.results.rglob("*")} == before


def test_a_file_with_braces_in_its_name_is_read(tmp_path, tiny_model):
    study = offline_study(tmp_path, tiny_model(), documents=1)
    path = (tmp_path / "prose.conllu").rename(tmp_path / "notes {draft}.conllu")
    study.config["define"]["corpora"]["prose"]["path"] = str(path)
    study.run("index_study", "results/small/words/prose.curves/words.parquet")
    assert grammetry.open_study(study.results).documents()["id"].tolist() == ["doc0"]
