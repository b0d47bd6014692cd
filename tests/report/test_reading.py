"""What a reader does with a report in Chromium: taps, swipes, links, Back, searches and copies."""

from dataclasses import replace

import pandas as pd
import pytest
import reports
from browser import (
    assert_swipe_scrolls,
    chromium,
    letters,
    opened,
    pdf_letters,
    saved,
    tap,
)
from playwright.sync_api import expect

from grammetry.report.page import report_page

pytestmark = pytest.mark.long

AT_16 = 16.3 / 22.6
"""How far across a chart of ModernBERT its layer 16 lies."""


@pytest.fixture(scope="module")
def news():
    return reports.recorded_news()


@pytest.fixture(scope="module")
def report(news, tmp_path_factory):
    path = tmp_path_factory.mktemp("news") / "report.html"
    path.write_text(report_page(news, text=True), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, report):
    with opened(browser, report, permissions=["clipboard-read", "clipboard-write"]) as page:
        yield page


@pytest.fixture
def phone(browser, report):
    with opened(browser, report, width=360, has_touch=True, is_mobile=True) as page:
        yield page


def expect_word(page, number):
    expect(page.locator("#document")).to_have_attribute("aria-activedescendant", f"word-{number}")


def ready(page):
    page.wait_for_selector("body[data-ready]", state="attached")


def starts_in_view(evidence):
    """Whether its heading and its reason show, below the bar of sections."""
    bar, top, why = (
        each.bounding_box()
        for each in (evidence.page.locator("nav"), evidence, evidence.locator(".why"))
    )
    height = evidence.page.viewport_size["height"]
    return bar["y"] + bar["height"] <= top["y"] and why["y"] + why["height"] <= height


def test_the_readout_of_a_tap_never_outlives_its_curves(phone, news):
    def det(model):
        rows = news.tables["cid"].query("grouping == 'upos' and group == 'DET' and layer == 16")
        return f"{rows.set_index('model')['mean'][model]:#.3g}"

    readout = phone.locator("#chart .hoverlayer")
    tap(phone, "#chart", AT_16)
    expect(phone.locator("#values-at")).to_have_text("At layer 16")
    expect(readout).to_contain_text(f"DET : {det('modernbert')}")
    phone.emulate_media(media="print")
    expect(readout).to_be_hidden()
    phone.emulate_media(media="screen")
    phone.select_option("#model", "smollm2")
    expect(phone.locator("#values tr:has-text('DET')")).to_contain_text(det("smollm2"))
    expect(readout).to_have_text("")

    for chart, switch in (
        ("#chart", lambda: phone.select_option("#measure", "to_last")),
        ("#chart", lambda: phone.fill("#layer", "3")),
        ("#trajectory", lambda: phone.select_option("#word-model", "modernbert")),
        ("#trajectory", lambda: phone.locator("#word-2").dispatch_event("click")),
    ):
        tap(phone, chart, 0.5)
        switch()  # by no pointer, whose leaving the chart would itself clear the readout
        expect(phone.locator(f"{chart} .hoverlayer")).to_have_text("")


def test_a_swipe_over_any_chart_scrolls_the_page(phone):
    for chart in ("#chart", "#trajectory"):
        assert_swipe_scrolls(phone, chart)
    for claim in ("saturation", "role-binary"):
        phone.locator(f"#claim-{claim} a").first.click()
        assert_swipe_scrolls(phone, ".claims .plot")


def test_each_verdicts_link_opens_its_evidence_in_a_fresh_page(browser, report, page, news):
    links = page.locator(".verdicts a").evaluate_all("all => all.map(link => link.hash)")
    claims = news.tables["claims"].query("model in @news.trained")
    assert sorted(links) == sorted("#" + claims.claim + "." + claims.corpus + "." + claims.model)
    for link in links:
        with opened(browser, report, view=link) as fresh:
            evidence = fresh.locator(f".claims [id='{link[1:]}']")
            assert evidence.is_visible() and starts_in_view(evidence), link
            assert evidence.locator(".plot .main-svg").count(), link


@pytest.mark.parametrize("screen", ["page", "phone"])
def test_a_verdict_at_the_foot_of_the_screen_brings_its_evidence_into_view(screen, request):
    page = request.getfixturevalue(screen)
    for claim in ("expand-earlier", "role-tag"):  # the first closes as the second opens
        link = page.locator(f"#claim-{claim} a").first
        link.evaluate("link => link.scrollIntoView({ block: 'end' })")
        link.click()
        page.wait_for_url(f"**/*verdict={claim}*")
        assert starts_in_view(page.locator(".claims .evidence"))


def test_the_first_screen_gives_findings_and_each_models_kind(page):
    answer = page.locator("#answer")
    assert "the encoder ModernBERT-base and the decoder SmolLM2-135M" in answer.inner_text()
    assert "than that of content words? Yes" in answer.inner_text()
    assert answer.bounding_box()["y"] + answer.bounding_box()["height"] < 900


def test_a_panel_shows_the_neighbour_of_another_form_that_reverses_its_verdict(page, news):
    row = news.tables["controls/other_form"].query("changed and verdict == 'does not hold'").iloc[0]
    page.click(f"a[href='#{row.claim}.{row.corpus}.{row.model}']")
    evidence, when = page.locator(".claims .evidence"), "with a neighbour of another form"
    expect(evidence.locator(".why")).to_contain_text(f"{when}, the claim does not hold")
    cells = evidence.locator(f"tr:has-text('{when}') td").all_text_contents()
    assert cells[1] == "does not hold" and cells[2].startswith(f"{row.statistic:.3g} (95%")
    assert evidence.locator(f"h5:has-text('{when}')").count()


def test_a_classifiers_verdict_draws_its_scores_beside_the_baselines(page, news):
    page.click("a[href='#role-tag.news.smollm2']")
    plots = page.locator(".claims .plot")
    expect(plots).to_have_count(3)
    scores = news.tables["classification"].query(
        "model == 'smollm2' and task == 'pos' and propn == 'no' and metric == 'accuracy'"
    )
    for plot, split in zip(plots.all(), ("random", "document", "word_type"), strict=True):
        own = scores[scores["split"] == split].set_index("features")
        bars, labels = plot.evaluate("e => [e.data[0], e.layout.annotations.map(a => a.text)]")
        for features, name in {"id+ii": "Geometry", "majority": "The commonest class"}.items():
            mean, low, high = own.loc[features, ["mean", "low", "high"]]
            bar = next(n for n, label in enumerate(labels) if label.startswith(f"{name}: "))
            drawn = (bars["x"], bars["error_x"]["arrayminus"], bars["error_x"]["array"])
            assert [each[bar] for each in drawn] == pytest.approx([mean, mean - low, high - mean])


def test_pooled_curves_keep_their_intervals_and_stand_in_a_verdicts_panel(browser, tmp_path):
    results = reports.results(pooled={"corpora": ["c"]})
    rows = [(group, n, n + 1, n + 0.5, n + 3) for group in ("function", "content") for n in (1, 2)]
    pooled = pd.DataFrame(rows, columns=["group", "layer", "mean", "low", "high"])
    trials = results.tables["controls/survival"]
    trials = trials.assign(outcome=trials.outcome.mask(trials.control == "pooled", "survives"))
    tables = {"pooled": pooled.assign(corpus="c", model="m", measure="cid", n_documents=9)}
    tables |= {"pooled_forms": pd.DataFrame(), "controls/survival": trials}
    path = tmp_path / "report.html"
    path.write_text(report_page(replace(results, tables=results.tables | tables)), encoding="utf-8")
    view = "#expand-earlier.c.m&grouping=class&measure=cid.pooled&layer=2"
    with opened(browser, path, view=view) as page:
        assert "3.00 (2.50 to 5.00)" in page.inner_text("#values tr:has-text('function')")
        plot = page.locator(".claims figure:has-text('in pooled clouds') .plot")
        assert plot.evaluate("e => e.data[0].y") == [4, 5, 2.5, 1.5]


def test_back_and_reload_keep_the_layer_and_the_word(page):
    def expect_kept():
        ready(page)
        expect(page.locator("#layer")).to_have_value("16")
        expect_word(page, 8)

    for section in ("curves", "words"):
        page.click(f"nav a[href='#{section}']")
        page.wait_for_url(f"**/*#{section}&*")
    page.fill("#word-layer", "16")
    page.locator("#search").press_sequentially("Trump")  # and the box keeps the focus
    page.wait_for_url("**/*word=8*")
    page.reload()
    expect_kept()
    page.go_back()
    page.wait_for_url("**/*#curves&*word=8*")
    expect_kept()
    page.goto("about:blank")
    page.go_back()
    expect_kept()


def test_back_undoes_a_link_that_was_pasted_into_the_same_page(page):
    page.fill("#layer", "16")
    page.wait_for_url("**/*layer=16*")
    page.goto(page.url.replace("layer=16", "layer=3"))
    expect(page.locator("#values-at")).to_have_text("At layer 3")
    page.go_back()
    expect(page.locator("#values-at")).to_have_text("At layer 16")


def test_the_keyboard_goes_to_a_words_neighbour(page, news):
    neighbours = news.examples[0].measured.geometry.neighbour[11]
    page.click("#word-40")
    page.keyboard.press("Enter")
    expect_word(page, neighbours[40])
    page.press("#follow", "Enter")
    expect_word(page, neighbours[neighbours[40]])


def test_a_search_finds_phrases_and_does_not_settle_for_the_start_of_a_word(page):
    def search(text, found, word):
        page.fill("#search", "")
        page.click("#word-40")
        page.locator("#search").press_sequentially(text)
        expect(page.locator("#hits")).to_have_text(f"({found} found)")
        expect_word(page, word)

    search("white  House", 3, 5)
    assert page.locator("#document .match").all_text_contents() == ["White", "House"] * 3
    page.keyboard.press("Enter")
    expect_word(page, 310)
    search("White Tru", 3, 7)
    search("it's", 3, 9)
    search("Trumpet", "none", 40)


def test_a_hidden_group_is_not_in_the_printed_legend(page):
    page.uncheck("#values tr:has-text('VERB') input")
    page.wait_for_url("**/*hide=VERB*")
    rows = {
        tag: page.text_content(f"#values tr:has-text('{tag}')") for tag in ("NOUN", "VERB", "DET")
    }
    page.locator("section:not(#curves)").evaluate_all("all => all.forEach(e => e.hidden = true)")
    text = pdf_letters(page)
    assert [tag for tag, row in rows.items() if letters(row) in text] == ["NOUN", "DET"]


def test_a_button_copies_the_methods_or_else_selects_them(page):
    parts = page.locator("#paragraph, #references li").all_text_contents()
    page.click("#copy")
    expect(page.locator("#copied")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()").split("\n\n") == parts
    page.evaluate("() => { navigator.clipboard.writeText = () => Promise.reject(); }")
    page.click("#copy")
    expect(page.locator("#copied")).to_contain_text("selected")
    assert letters(page.evaluate("String(getSelection())")) == letters("".join(parts))


def test_different_downloads_have_different_names(page):
    tables = page.locator("button[data-file]").evaluate_all(
        "all => all.map(e => [e.dataset.file, e.dataset.source ?? e.nextElementSibling.text])"
    )
    assert len(dict(tables)) == len(set(map(tuple, tables))) > 20
    names = []
    for section, switch in (
        ("curves", lambda: None),
        ("curves", lambda: page.uncheck("#values tr:has-text('VERB') input")),
        ("words", lambda: None),
        ("words", lambda: page.select_option("#neighbours", "other_form")),
    ):
        switch()
        names.append(saved(page, page.locator(f"#{section} [name=csv]")).suggested_filename)
    assert len(set(names)) == 4
