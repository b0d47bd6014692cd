"""The report of a real run over awkward text, in a real browser."""

import csv

import pandas as pd
import prose
import pytest
from browser import assert_fits, chromium, opened
from reports import HOSTILE, decoded
from screenshot import screenshot

from studies import offline_study

pytestmark = pytest.mark.long

SECRETS = ["secretform", "secretid", "secretmisc", "secretgroup", "secretfile", "prose.conllu"]
ID = f"={HOSTILE[0]}secretid"


def write_corpus(path):
    """Two documents, in which four nouns are markup and a formula, and a fifth a secret."""
    lines = prose.write_treebank(path, 2, count=170).read_text().splitlines()
    nouns = [i for i, line in enumerate(lines) if "\tNOUN\t" in line]
    for count, i in enumerate(nouns):
        cells = lines[i].split("\t")
        cells[1] = [*HOSTILE, "secretform"][count % 5] if count % 2 else cells[1]
        cells[9] = "|".join(["Gloss=secretmisc", *({cells[9]} - {"_"})])
        lines[i] = "\t".join(cells)
    path.write_text("\n".join(lines).replace("id = doc", f"id = {ID}") + "\n\n")


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model):
    model = tiny_model(layers=22)
    study = offline_study(tmp_path_factory.mktemp("study"), model, 2, figures={"dpi": 60})
    write_corpus(study.folder / "prose.conllu")
    (study.folder / "secretfile.csv").write_text("form,group\nthe,secretgroup\n")
    groupings = ["form", "misc.Gloss", "file:secretfile.csv"]
    study.config["curves"] |= {"min_words": 1000, "max_words": 1500, "groupings": groupings}
    study.config["define"]["models"]["tiny"]["layers"] = 22
    study.config["report"] = {"text": True}
    study.run()
    (study.results / "report.html").rename(study.folder / "with_text.html")
    return study


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, study):
    with opened(browser, study.folder / "with_text.html") as page:
        yield page


@pytest.fixture(scope="module")
def stored(study):
    """The first document's words, and its rows of the per-word table."""
    (geometry,) = study.results.glob("geometry/main/**/*.parquet")
    (words,) = study.results.glob("words/*/words.parquet")
    words, rows = (pd.read_parquet(path).query("document == 0") for path in (words, geometry))
    return words.set_index("word"), rows.set_index(["word", "layer"])


@pytest.mark.parametrize(
    ("among", "kind"), [("any", "neighbour"), ("other_form", "barred_neighbour")]
)
def test_a_layer_and_a_word_lead_to_the_neighbour_in_the_per_word_table(page, stored, among, kind):
    words, rows = stored
    word = words.index[words["head"] >= 0][700]
    page.select_option("#neighbours", among)
    page.fill("#layer", "16")
    page.click(f"#word-{word}")
    neighbours = rows.loc[word, kind]
    assert page.get_attribute("#document .neighbour", "id") == f"word-{neighbours[16]}"
    assert page.get_attribute("#document .head", "id") == f"word-{words['head'][word]}"
    assert page.locator("#path .found").all_inner_texts() == words.form[neighbours].tolist()
    offsets = page.locator("#path td:nth-child(7)").all_inner_texts()
    assert [word + int(text.replace("−", "-")) for text in offsets] == neighbours.tolist()
    drawn = page.evaluate("document.getElementById('trajectory').data[0].y")
    assert drawn == pytest.approx(rows.loc[word, "local_id"].tolist(), rel=0.006)
    ids = page.locator("#path td:nth-child(8)").all_inner_texts()
    assert list(map(float, ids)) == [float(f"{x:.3g}") for x in rows.loc[word, "local_id"]]
    others = (words.form.str.lower() != words.form[word].lower()).sum()
    for end, column, trace in (("first", 9, 2), ("last", 10, 3)):
        ranks = rows.loc[word, f"rank_to_{end}"]
        if among == "other_form":
            ranks = rows.loc[word, f"barred_to_{end}"] * others / 2
        shown = list(map(int, page.locator(f"#path td:nth-child({column})").all_inner_texts()))
        assert shown == pytest.approx(ranks.tolist(), abs=0.01)
        assert page.evaluate(f"document.getElementById('trajectory').data[{trace}].y") == shown


def test_the_chart_holds_the_table_and_a_click_on_it_chooses_a_layer(page, study):
    page.select_option("#measure", "cII, layer to last")
    cii = study.table("cii").query(
        "grouping == 'upos' and group == 'DET' and direction == 'to_last'"
    )
    drawn = page.evaluate("document.getElementById('chart').data.find(t => t.name == 'DET').y")
    assert drawn == pytest.approx(cii["mean"].tolist(), rel=0.001)
    area = page.locator("#chart .nsewdrag")
    spot = {"x": area.bounding_box()["width"] * 4.3 / 22.6, "y": 50}
    area.hover(position=spot)
    assert f"{cii['mean'].iloc[4]:#.3g}" in page.text_content("#chart .hoverlayer .legend")
    area.click(position=spot)
    page.wait_for_selector("#values-at:text('At layer 4')")
    assert page.input_value("#word-layer") == "4"


def test_the_keyboard_alone_chooses_a_layer_and_a_word(page, stored):
    def tab_to(target):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == target:
                return
        pytest.fail(f"Tab never reaches {target}")

    tab_to("layer")
    for key in ("End", "ArrowLeft"):
        page.keyboard.press(key)
    tab_to("document")
    for key in ("Home", "ArrowRight", "ArrowDown", "ArrowUp", "Home", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert page.get_attribute("#document", "aria-activedescendant") == "word-2"
    neighbour = stored[1].loc[(2, 21), "neighbour"]
    assert page.get_attribute("#document .neighbour", "id") == f"word-{neighbour}"
    page.keyboard.press("ArrowDown")
    assert int(page.get_attribute("#document", "aria-activedescendant")[5:]) > 4


def test_a_narrow_screen_does_not_scroll_sideways(browser, study):
    with opened(browser, study.folder / "with_text.html", width=340) as page:
        page.locator("details").evaluate_all("all => all.forEach(e => e.open = true)")
        page.select_option("#grouping", "form")
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        assert_fits(page, 390)


def test_markup_in_a_document_shows_as_text(page, stored):
    assert page.inner_text("#document-id") == f"{ID}0"
    assert page.locator("#document span").all_text_contents() == stored[0].form.tolist()
    page.select_option("#grouping", "form")
    assert set(HOSTILE) <= set(page.locator("#values bdi").all_text_contents())
    page.hover("#chart .nsewdrag")
    assert HOSTILE[3] in page.text_content("#chart .hoverlayer .legend")
    with page.expect_download() as download:
        page.click("#curves button[name=csv]")
    assert {"'=1+1", HOSTILE[0]} <= set(pd.read_csv(download.value.path())["group"])


def test_a_formula_is_text_in_an_exported_table(study):
    with (study.results / "tables" / "cii.csv").open() as file:
        groups = {row["group"] for row in csv.DictReader(file)}
    assert {"'=1+1", HOSTILE[0]} <= groups
    assert "=1+1" not in groups


def test_by_default_the_report_holds_no_planted_string(study, browser):
    del study.config["report"]
    assert "Rule: report" in study.run()
    planted = [*SECRETS, "alert(1)", "alert(2)", str(study.folder)]
    paths = (study.folder / "with_text.html", study.results / "report.html")
    full, private = (decoded(path.read_text()) for path in paths)
    assert [text for text in planted if text in full] == planted
    assert [text for text in planted if text in private] == []
    assert (full.count("<img src"), private.count("<img src")) == (5, 2)
    with opened(browser, paths[1]) as page:
        assert "report: {text: true}" in page.inner_text("#losses")
        assert page.locator("#values tbody tr").count() == 8
        assert_fits(page, 390)


def test_snakemakes_own_report_has_captions_and_categories(study):
    study.run()
    study.run("--report", "snakemake.html")
    page = (study.folder / "snakemake.html").read_text()
    for text in ("Scorecard", "Accounting", "figures/figure1.png", "A verdict on each of the"):
        assert text in page


def test_the_readmes_picture_can_be_taken(browser, study, tmp_path):
    screenshot(browser, study.folder / "with_text.html", tmp_path / "report.png")
    assert (tmp_path / "report.png").read_bytes().startswith(b"\x89PNG")
