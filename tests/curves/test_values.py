"""The long per-document table, and the jobs that write and average it."""

import numpy as np
import pandas as pd
import pytest
from planted import CLASSES, planted_document

from grammetry.analyses import values
from grammetry.analyses.curves import jobs
from grammetry.geometry.measures import MEASURES, measure_named
from grammetry.geometry.result import DIRECTIONS
from grammetry.tables import read_csv


class Sample(list):
    """Stands in for the stored documents."""

    notes = {}
    n_over_limit = 0


@pytest.fixture(scope="module")
def documents():
    planted = [planted_document(number) for number in range(4)]
    for document in planted:
        document.words["shared"] = False
    return Sample(planted)


@pytest.fixture
def run(documents, tmp_path, monkeypatch):
    """Runs both jobs, in batches so small that the documents fill several."""
    monkeypatch.setattr(jobs, "MeasuredSample", lambda *_: documents)
    monkeypatch.setattr(values, "BATCH_ROWS", 500)

    def both(groupings=("upos", "class")):
        files = [tmp_path / f"{name}.parquet" for name in ("values", "cid", "cii")]
        jobs.group(*files, tmp_path / "accounting.csv", None, [], "c", "m", groupings, CLASSES)
        jobs.average(*(tmp_path / f"{name}.csv" for name in ("curves", "cid", "cii")), files[:1])
        return tmp_path

    return both


def test_the_released_files_hold_what_the_python_interface_gives(documents, run):
    folder = run()
    cid, cii = (pd.read_parquet(folder / f"{name}.parquet") for name in ("cid", "cii"))
    keys = ["corpus", "model", "grouping", "document", "layer", "group", "n"]
    assert list(cid) == [*keys, "cid", "se", "missing"]
    assert list(cii) == [*keys, *(name + part for name in DIRECTIONS for part in ("", "_se"))]
    geometry, tags = documents[3].geometry, documents[3].words.upos
    for table, expected in (
        (cid, geometry.cid(tags).query("layer > 0")),
        (cii, geometry.cii(tags)),
    ):
        found = table.query("document == 3 and grouping == 'upos'")[list(expected)]
        pd.testing.assert_frame_equal(found.reset_index(drop=True), expected.reset_index(drop=True))
    ranks = geometry.imbalance("from_last")[2, tags == "DET"]
    row = cii.query("document == 3 and layer == 2 and group == 'DET'")
    assert row.from_last_se.item() == pytest.approx(pd.Series(ranks).sem())


def test_the_long_table_has_one_value_a_key_and_is_read_by_grouping(run):
    path = run() / "values.parquet"
    assert len(list(values.read_batches(path))) > 1
    table = pd.read_parquet(path)
    assert not table.duplicated(["document", "grouping", "group", "layer", "measure"]).any()
    found = values.read_values(path, grouping=["class"], measure=["cid"])
    expected = table.query("grouping == 'class' and measure == 'cid'")
    assert found.value.tolist() == expected.value.tolist() and len(found) == 4 * 2 * 6


def test_one_entry_takes_a_new_measure_to_the_curves(documents, run, monkeypatch):
    monkeypatch.setitem(MEASURES, "local", measure_named("local_id"))
    curves = read_csv(run() / "curves.csv").set_index(["measure", "group", "layer"])
    means = [np.nanmean(d.geometry.local_id[3, d.words.upos == "DET"]) for d in documents]
    assert curves["mean"]["local", "DET", 3] == pytest.approx(np.mean(means))


def test_a_grouping_with_no_word_gives_empty_tables_and_a_warning(documents, run, caplog):
    for document in documents:
        document.words["feats"] = ""
    folder = run(["feats.Case"])
    assert "no word of c is in any group of 'feats.Case'" in caplog.text
    assert read_csv(folder / "cii.csv").empty and "normalised_se" in read_csv(folder / "cid.csv")
    assert values.read_values(folder / "values.parquet", grouping=["upos"]).empty


@pytest.mark.parametrize("size", [1, 7, 60])
def test_means_do_not_depend_on_the_batches(size):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"key": random.integers(8, size=60), "value": 1e6 + random.random(60)})
    rows.loc[(random.random(60) < 0.3) | (rows.key == 2), "value"] = np.nan
    rows.loc[rows.key == 5, "value"] = 0.1
    rows.loc[0] = 9, 1.0
    found = values.mean_over_documents((rows[i : i + size] for i in range(0, 60, size)), ["key"])
    expected = rows.groupby("key").value.agg(mean="mean", se="sem", n_documents="count")
    pd.testing.assert_frame_equal(found, expected.reset_index(), rtol=1e-8, atol=0)
