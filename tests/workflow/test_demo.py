"""What `make` runs, with its real models and text: its tables, and its report in a real browser."""

import shutil
import subprocess
import sys

import demo_tables
import pandas as pd
import pytest
from browser import assert_fits, chromium, letters, opened, printed
from manual import follow, same_picture

import grammetry
from studies import ROOT

pytestmark = pytest.mark.long

RECORD_AGAIN = "If the change is meant, record it: make && make reference STUDY=demo"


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


def test_the_first_tutorial_shows_the_demo_s_answer_and_figures(demo, monkeypatch):
    monkeypatch.chdir(demo.parents[1])
    follow("docs/tutorials/read-the-demo.md")
    for name in ("figures/figure1.png", "figures/repetition_news.png"):
        assert same_picture(demo / name, f"results/reference/demo/{name}"), RECORD_AGAIN


def test_open_study_finds_every_table(demo):
    assert len(grammetry.open_study(demo).tables) == len(list(demo.glob("tables/**/*.csv")))


def test_the_recorded_demo_has_every_table_of_the_recorded_study():
    tables = ROOT / "results" / "reference" / "tables"
    names = {str(path.relative_to(tables).with_suffix("")) for path in tables.rglob("*.csv")}
    names.remove("controls/sensitivity")  # the demo has no variant
    assert names and names <= set(demo_tables.recorded_tables())


@pytest.mark.parametrize("name", demo_tables.recorded_tables())
def test_every_value_and_verdict_is_the_recorded_one(demo, name):
    found = demo_tables.faults(name, demo_tables.read(demo, name))
    assert not found, "\n".join([*found, RECORD_AGAIN])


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


def test_the_report_fits_paper_and_a_phone(page):
    assert letters(page.inner_text("#word")) in printed(page)
    assert_fits(page, 390)
