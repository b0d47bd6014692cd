"""What `make` runs, with its real models and text: its tables, and its report in a real browser."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from browser import chromium, opened

import grammetry
from grammetry.tables import read_csv
from studies import ROOT

pytestmark = pytest.mark.long

REFERENCE = ROOT / "results" / "reference"
RECORD_AGAIN = "If the change is meant, record the studies again as docs/results.md says."


def run(folder):
    command = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-6000:]
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    try:
        run(folder)
        yield folder / "results" / "demo"
    finally:
        shutil.rmtree(folder / "results" / "demo" / "activations", ignore_errors=True)  # gigabytes


@pytest.fixture(scope="module")
def page(demo):
    with chromium() as browser, opened(browser, demo / "report.html") as page:
        yield page


def test_a_second_run_does_nothing(demo):
    assert "Nothing to be done" in run(demo.parents[1])


def test_open_study_finds_every_table(demo):
    assert len(grammetry.open_study(demo).tables) == len(list(demo.glob("tables/**/*.csv")))


def test_every_recorded_table_is_still_made_with_its_columns(demo):
    recorded = sorted((REFERENCE / "tables").rglob("*.csv"))
    assert recorded
    for path in recorded:
        made = demo / path.relative_to(REFERENCE)
        assert set(read_csv(made)) >= set(read_csv(path)), path.name


@pytest.mark.parametrize(
    ("name", "value", "tolerance"),
    [
        ("cid", "mean", 1e-2),
        ("cii", "mean", 1e-3),
        ("classification", "mean", 1e-2),
        ("claims", "statistic", 2e-2),
    ],
)
def test_the_results_are_the_recorded_ones(demo, name, value, tolerance):
    """Another processor rounds the forward pass differently, which may tip a few near ties."""
    made, recorded = (read_csv(f / "tables" / f"{name}.csv") for f in (demo, REFERENCE / "demo"))
    key = list(recorded.columns[: recorded.columns.get_loc(value)])
    both = recorded.merge(made, on=key, how="outer", suffixes=("_then", "_now"), validate="1:1")
    same = np.isclose(both[f"{value}_now"], both[f"{value}_then"], 0, tolerance, equal_nan=True)
    assert same.mean() >= 0.9, RECORD_AGAIN


@pytest.mark.parametrize(("model", "layer"), [("modernbert", 16), ("smollm2", 27)])
def test_a_layer_and_a_word_lead_to_the_neighbour_in_the_per_word_table(demo, page, model, layer):
    documents = pd.read_parquet(demo / "words/news.curves/documents.parquet").set_index("id")
    page.select_option("#model", model)
    page.wait_for_selector(f"#example-run:has-text('{model}')")
    number = documents.loc[page.inner_text("#document-id"), "document"]
    words, rows = (
        pd.read_parquet(demo / path, filters=[("document", "==", number)]).set_index("word")
        for path in (
            "words/news.curves/words.parquet",
            f"geometry/main/news.curves/{model}/0-15.all.parquet",
        )
    )
    word = words.index[words["upos"] == "NOUN"][100]
    neighbours = rows.loc[word].set_index("layer")["neighbour"]
    assert neighbours.nunique() > 1

    page.fill("#layer", str(layer))
    page.click(f"#word-{word}")
    assert page.get_attribute("#document .neighbour", "id") == f"word-{neighbours[layer]}"
    assert page.get_attribute("#document .head", "id") == f"word-{words['head'][word]}"
    offsets = page.locator("#path td:nth-child(7)").all_inner_texts()
    assert [word + int(text.replace("−", "-")) for text in offsets] == neighbours.tolist()


def test_the_report_is_small_and_shows_every_figure(demo, page):
    assert (demo / "report.html").stat().st_size < 10_000_000
    widths = page.locator("figure img").evaluate_all("all => all.map(e => e.naturalWidth)")
    assert len(widths) == len(list(demo.glob("figures/*.png"))) and min(widths) > 0
