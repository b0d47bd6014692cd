"""The reports of the recorded studies, as a reader meets them: on a screen, a phone and paper."""

import re
from decimal import Decimal
from functools import cache
from itertools import product
from xml.etree import ElementTree

import pandas as pd
import pytest
import reports
from browser import assert_fits, chromium, letters, opened, printed
from PIL import Image

from grammetry.analyses.claims.scorecard import WORDING
from grammetry.analyses.controls.wording import CONTROLS
from grammetry.cli.main import main
from grammetry.cli.report import recorded
from grammetry.report.page import report_page
from grammetry.tables import read_csv
from studies import ROOT

pytestmark = pytest.mark.long

REFERENCE = ROOT / "results" / "reference"
FOLDERS = {name: REFERENCE / name for name in ("languages", "finetuning", "sensitivity")}
FOLDERS["news"] = REFERENCE
CURVES_OF_CONTROLS = ["as_many", "once_each", "without_outliers", "other_form"]
STABLE = "encoder-function-stable.news.modernbert"


def table(study, name):
    return read_csv(FOLDERS[study] / "tables" / f"{name}.csv")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """`news` has a sample document and null models. `languages` has four corpora and three
    groupings, and `finetuning` a series; the command builds both. `sensitivity` has eight variants,
    and `many` 20 models."""
    folder = tmp_path_factory.mktemp("reports")

    @cache
    def build(study):
        path = folder / f"{study}.html"
        if study in ("languages", "finetuning"):
            assert main(["report", str(FOLDERS[study]), "--out", str(path)]) == 0
            return path
        results = recorded(FOLDERS.get(study, REFERENCE))
        if study == "many":
            results = reports.with_models(results, 20)
        if study == "news":
            results = reports.recorded_news()
        path.write_text(report_page(results, text=study != "sensitivity"), encoding="utf-8")
        return path

    return build


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, report):
    with opened(browser, report("news")) as page:
        yield page


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path()


def is_rounded(text, value):
    """Whether the text is the value, to as many decimals as it shows."""
    if pd.isna(value) or not text:
        return pd.isna(value) and not text
    shown = Decimal(text.replace("−", "-"))
    return abs(float(shown) - value) <= 10.0 ** shown.as_tuple().exponent / 2 * (1 + 1e-9)


READ_EVERY_LAYER = """async () => {
  const slider = document.getElementById("layer"), rows = [];
  for (let layer = 0; layer <= slider.max; layer++) {
    slider.value = layer;
    await slider.oninput();
    for (const { cells } of document.getElementById("values").tBodies[0].rows)
      rows.push([layer, ...[...cells].map((cell) => cell.textContent)]);
  }
  return rows;
}"""


@pytest.mark.parametrize(
    ("study", "corpus", "model", "grouping"),
    [
        ("news", "news", "modernbert", "upos"),
        ("news", "news", "smollm2", "upos"),
        ("languages", "korean", "xlmr", "head_direction"),
    ],
)
def test_every_shown_value_is_the_tables(browser, report, study, corpus, model, grouping):
    cii = table(study, "cii").rename(columns={"direction": "measure"})
    parts = [table(study, "cid").assign(measure="cid"), cii]
    if study == "news":
        rows = table(study, "controls/curves").query("control in @CURVES_OF_CONTROLS")
        parts.append(rows.assign(grouping="upos", measure=rows.measure + "." + rows.control))
    rows = pd.concat(parts).query("corpus == @corpus and model == @model and grouping == @grouping")
    expected = rows.dropna(subset="mean").set_index(["measure", "layer", "group"]).to_dict("index")
    view = f"#curves&corpus={corpus}&model={model}&grouping={grouping}"
    with opened(browser, report(study), view=view) as page:
        page.evaluate("() => { Plotly.react = () => {}; }")  # only the table is read
        for measure in rows["measure"].unique():
            page.select_option("#measure", measure)
            for layer, group, value, n in page.evaluate(READ_EVERY_LAYER):
                if value != "–":
                    row = expected.pop((measure, layer, group))
                    mean, _, se = value.partition(" ± ")
                    assert is_rounded(mean, row["mean"]) and is_rounded(se, row["se"]), (value, row)
                    assert len(mean.lstrip("0.")) >= 3 and int(n) == row["n_documents"]
    assert not expected


def test_every_statistic_of_a_verdict_is_the_tables_and_a_null_band_is_named(page):
    trials = table("news", "controls/survival").query("outcome != 'not run'")
    other_form = table("news", "controls/other_form").query("verdict != 'not run'")
    variants = recorded(REFERENCE).tables.get("controls/sensitivity", other_form[:0])
    trials = pd.concat([trials, other_form, variants.query("changed == True")])
    for row in table("news", "claims").query("verdict != 'not run'").itertuples():
        own = [row, *trials.query("claim == @row.claim and model == @row.model").itertuples()]
        cells = page.locator(f"[id='{row.claim}.{row.corpus}.{row.model}'] td:nth-child(3)")
        for text, test in zip(cells.all_text_contents(), own, strict=True):
            numbers = re.findall(r"−?[\d.]+(?![\d%])", text) or [""]
            assert all(map(is_rounded, numbers, (test.statistic, test.low, test.high))), text
            shuffled = getattr(test, "control", "") == "permuted_tags"
            assert ("shuffled tags give" in text) == shuffled != ("95%" in text) or "(" not in text


def test_every_score_and_correlation_is_the_tables(page):
    def hold(source, values):
        """The numbers of the tables that name this file, in reading order."""
        cells = page.locator(f"figure:has(.source:text-is('tables/{source}.csv')) td.n")
        numbers = re.findall(r"−?[\d.]+(?:e[−-]\d+)?", " ".join(cells.all_text_contents()))
        values = [value for value in values if pd.notna(value)]
        assert len(numbers) == len(values) > 0 and all(map(is_rounded, numbers, values)), source

    for name in ("table1", "table3", "table4", "table5", "table6"):
        lines = table("news", name).groupby(["task", "model", "features"], sort=False)
        shown = (["mean", "sd"], ["paper_mean", "paper_sd"], ["difference"])
        hold(name, [x for _, rows in lines for each in shown for x in rows[each].to_numpy().flat])

    scores = table("news", "classification").query("propn == 'no' and metric == 'accuracy'")
    every = ["id+ii", "majority", "count", "surface", "surface+id+ii", "gain"]
    other_form = ["ii_other_form", "count+ii_other_form", "gain_over_count"]
    splits = {"random": every + other_form, "document": every, "word_type": every}
    order = [
        (task, split, *rest)
        for task, split in product(["binary", "pos"], splits)
        for rest in product(splits[split], ["modernbert", "smollm2", "all"])
    ]
    scores = scores.set_index(["task", "split", "features", "model"]).loc[order]
    hold("classification", scores[["mean", "low", "high"]].to_numpy().flat)

    found = table("news", "controls/correlations").query("method == 'pearson' and layers == 'all'")
    columns = ["r", "low", "high", "p", "p_ordered", "p_corrected"]
    hold("controls/correlations", found[columns].to_numpy().flat)


def test_a_verdict_opens_its_reason_statistic_controls_and_curves(page):
    evidence = page.locator(f"[id='{STABLE}']")
    assert evidence.is_hidden()
    page.click(f"a[href='#{STABLE}']")
    row = table("news", "claims").query("claim == 'encoder-function-stable'").iloc[0]
    assert f"{row.statistic:.3g} (95% interval {row.low:.3g} to" in evidence.inner_text()
    assert "from 25 documents" in evidence.inner_text()  # as the null models read
    charts = evidence.locator(".plot").evaluate_all(
        "all => all.map(e => [e.layout.yaxis.range, e.data.find(t => t.name == 'NOUN')?.y])"
    )
    of_tags = [(tuple(scale), nouns) for scale, nouns in charts if nouns]
    cii = table("news", "cii").query("group == 'NOUN' and direction == 'to_first'")
    own = {model: rows["mean"].tolist() for model, rows in cii.groupby("model")}
    controlled = table("news", "controls/curves").query(
        "model == 'modernbert' and group == 'NOUN' and measure == 'to_first'"
    )
    controls = {name: rows["mean"].tolist() for name, rows in controlled.groupby("control")}
    assert len(dict(of_tags)) == 1
    assert [nouns for _, nouns in of_tags[:-1]] == [
        own["modernbert"],
        *(controls[name] for name in CURVES_OF_CONTROLS if name in controls),
        own["modernbert_untrained"],
    ]

    page.click("a[href='#absorption.medical_abstracts.modernbert']")
    assert evidence.is_hidden()
    assert page.locator(".charts h5").first.inner_text().startswith("Topic accuracy")


def test_a_link_restores_the_view(browser, report, page):
    def seen(page):
        controls = page.locator("[data-view], #values input").evaluate_all(
            "all => all.map(e => e.type == 'checkbox' ? e.checked : e.value)"
        )
        names = page.evaluate("document.getElementById('chart').data.map(t => t.name)")
        return controls, names, page.locator("#chart-title, #word, .claims h4").all_inner_texts()

    at_first = seen(page)
    page.click(f"a[href='#{STABLE}']")
    page.select_option("#word-model", "smollm2")
    page.select_option("#measure", "to_last.other_form")
    page.fill("#layer", "27")
    page.uncheck("#values tr:has-text('VERB') input")
    page.select_option("#neighbours", "other_form")
    page.click("#word-700")
    chosen, link = seen(page), page.url[page.url.index("#") :]
    assert "VERB" not in chosen[1] and "SmolLM2" in chosen[2][1] and "layer 27" in chosen[2][2]
    with opened(browser, report("news"), view=link) as other:
        assert seen(other) == chosen != at_first
        assert other.get_attribute("#document", "aria-activedescendant") == "word-700"
        assert abs(other.locator("#words").bounding_box()["y"]) < 100
        other.click("nav a[href='#methods']")
        other.wait_for_url("**/*#methods&*")
        other.reload()
        other.wait_for_selector("body[data-ready]", state="attached")
        assert seen(other) == chosen
        other.goto(other.url.partition("#")[0] + "#x&model=%&layer=-1&word=z&measure=&verdict=v")
        other.wait_for_url("**/*model=modernbert*")
        assert seen(other) == at_first


def test_curves_and_tables_download_as_csv_and_charts_as_figures(page):
    page.uncheck("#values tr:has-text('VERB') input")
    columns = ["corpus", "model", "grouping", "group", "layer", "mean", "se", "n_documents"]
    ours = read_csv(downloaded(page, "#curves button[name=csv]")).set_index(columns[:5])
    cid = table("news", "cid").query("model == 'modernbert' and group != 'VERB'")
    expected = cid[columns].set_index(columns[:5]).sort_index()
    pd.testing.assert_frame_equal(ours[columns[5:]].sort_index(), expected)

    for name in ("claims", "counts", "controls/survival"):
        file = downloaded(page, f"button[data-file='{name.replace('/', '_')}.csv']")
        pd.testing.assert_frame_equal(read_csv(file), table("news", name))
    assert not page.locator("figure.table:not(:has(button))").count()
    path = read_csv(downloaded(page, "#path-csv"))
    assert path["neighbour_form"].tolist() == page.locator("#path .found").all_inner_texts()

    text = " ".join(
        ElementTree.parse(downloaded(page, "#curves button[name=svg]")).getroot().itertext()
    )
    assert all(words in text for words in ("ModernBERT-base on news", "NOUN", "Layer", "cID"))
    assert "VERB" not in text
    assert Image.open(downloaded(page, "#words button[name=png]")).width > 2000


def test_a_search_and_the_jumps_lead_to_words(page):
    def is_in_view(selector):
        box, word = (page.locator(each).bounding_box() for each in ("#document", selector))
        return box["y"] <= word["y"] <= box["y"] + box["height"] - word["height"]

    page.fill("#search", "THE")
    assert page.inner_text("#hits") == "(6 found)"
    visited = []
    for step in (lambda: page.press("#search", "Enter"), lambda: page.click("#next")) * 3:
        step()
        visited.append(page.get_attribute("#document", "aria-activedescendant"))
        assert is_in_view(f"#{visited[-1]}")
    assert visited == [f"word-{n}" for n in (3, 305, 308, 610, 613, 0)]
    far = page.locator("#path td:nth-child(7)").all_inner_texts()
    page.fill("#word-layer", str(max(range(len(far)), key=lambda layer: int(far[layer]))))
    assert not is_in_view("#document .neighbour")
    page.click("#to-neighbour")
    assert is_in_view("#document .neighbour") and not is_in_view("#word-0")
    page.click("#to-word")
    assert is_in_view("#word-0")
    page.fill("#search", "unicorn")
    assert page.inner_text("#hits") == "(none found)"


def test_the_page_says_that_it_loads_and_blames_only_an_old_browser(browser, report):
    def said(script):
        with browser.new_context() as context:
            context.add_init_script(script)
            page = context.new_page()
            page.goto(report("sensitivity").as_uri())
            return page.inner_text("#loading") if page.is_visible("#loading") else ""

    assert said("Response.prototype.text = () => new Promise(() => {})").startswith("Loading")
    assert "browser of 2023" in said("delete window.DecompressionStream")


@pytest.mark.parametrize("study", [*FOLDERS, "many"])
def test_a_report_fits_paper_and_a_phone_in_plain_words(browser, report, study):
    assert report(study).stat().st_size < 10_000_000
    with opened(browser, report(study)) as page:
        assert page.is_hidden("#loading")
        if study != "many":  # whose 150 pages take long to print
            text = printed(page)
            assert letters(page.inner_text("#chart-title")) in text
            for row in table(study, "claims").dropna(subset="statistic").itertuples():
                assert letters(f"{row.meaning}: {row.statistic:.3g}".replace(": -", ": −")) in text

        page.emulate_media(media="print")
        assert_fits(page, 680)  # A4, within its margins
        chart, values = (
            page.locator(each).first.bounding_box() for each in ("#chart svg", "#values")
        )
        assert chart["x"] + chart["width"] <= values["x"]
        page.emulate_media(media="screen")
        page.locator(".verdicts a").first.click()
        assert_fits(page, 390)
        page.evaluate("scrollTo(0, 0)")
        answer = page.locator("#answer strong").first.bounding_box()
        assert answer["y"] + answer["height"] < 600

        page.locator("pre, .source").evaluate_all("all => all.forEach(e => e.remove())")
        words = set(re.findall(r"[\w-]+", page.inner_text("body")))
        names = {name for name in [*CONTROLS, *WORDING] if re.search("[_-]", name)}
        assert not words & {*names, "barred", "upos"}


def test_a_figure_downloads_as_its_pdf(browser, report):
    with opened(browser, report("languages")) as page:
        assert page.locator("img").count() == 4
        file = downloaded(page, "a[download='groups_class.pdf']")
        assert file.read_bytes().startswith(b"%PDF")
