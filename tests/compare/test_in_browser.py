"""In a browser, each number of the answer, the flow and the methods is held to the tables."""

import re

import compared
import numpy as np
import pandas as pd
import pytest
from browser import (
    assert_fits,
    assert_swipe_scrolls,
    chromium,
    letters,
    opened,
    printed,
    saved,
    tap,
)
from reports import HOSTILE

from grammetry.analyses.compare import REASONS
from grammetry.config.study import Curves
from grammetry.report.page import report_page
from grammetry.tables import read_csv

pytestmark = pytest.mark.long

NUMBER = re.compile(r"(< )?(?<![\w.-])(−?\d+(?:,\d{3})*(?:\.(\d+))?)(?!\w)")
"""One that is no part of a name, such as float32."""
VERBS = "measure == 'cid' and group == 'VERB'"
COMPARISONS = ["two", "three", "slope", "paired"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    """Each study's tables, and its report."""
    made = {}
    for name, make in compared.STUDIES.items():
        folder = tmp_path_factory.mktemp(name)
        results = make(folder)
        (folder / "report.html").write_text(report_page(results), encoding="utf-8")
        made[name] = results.tables, folder / "report.html"
    return made


def assert_numbers(text, expected):
    """The text has just these numbers in this order, each rounded to the digits that it shows."""
    found = NUMBER.findall(re.sub(r"\b(visit|grammetry) [01]\b", "", text))
    assert len(found) == len(expected), (text, expected)
    for (under, shown, decimals), value in zip(found, expected, strict=True):
        shown = float(shown.replace("−", "-").replace(",", ""))
        close = abs(shown - value) <= 0.5001 * 10 ** -len(decimals)
        assert value < shown if under else close, (shown, value, text)


def estimate(row, ending=""):
    middle, low, high, p = (row[n + ending] for n in ("estimate", "low", "high", "p_corrected"))
    return [middle, 95, low, high, p]


def first_screen(tables, design):
    """Verbs were planted, so they are what the page must quote, be they primary or not."""
    every = tables["comparison"].query("model == 'm'")
    rows = [r for _, r in every.query(f"{VERBS} and layer == 'mean'").sort_values("p").iterrows()]
    for row in rows:
        yield from estimate(row)
        yield 1 if design == "slope" else 100 * abs(row["estimate"]) / row["base"]
        yield from row[["base", "standardised", "standardised_low", "standardised_high"]]
    flow = tables["comparison_flow"]
    everyone, tested = flow.query("overall"), flow.query("reason == 'tested'")
    yield tested.query("overall")["units"].item()
    if design in ("two", "three"):
        yield from tested.query("not overall")["units"]
    if design == "paired":
        yield tested.query("overall")["documents"].item()
    if lost := everyone.query("reason != 'tested'")["units"].sum():
        yield from (everyone["units"].sum(), lost)
    yield from estimate(rows[0], "_at_same_ttr")
    for _, null in tables["comparison"].query("like == 'm' and primary").iterrows():
        yield from estimate(null)
        yield from (null["gap"], 95, null["gap_low"], null["gap_high"], null["gap_p_corrected"])
    icc = tables["reliability"].query(f"{VERBS} and model == 'm'").iloc[0]
    yield from icc[["icc", "low", "high", "words", "icc_as_tested", "excerpts"]]
    yield from (0.8, icc["words_for_80"])
    scores = tables["prediction"].query("model == 'm'").set_index("features")
    yield from scores.loc[["surface", "both"], "value"]
    yield from scores.loc["gain", ["value", "low", "high"]]
    others = every.query("not primary")
    found = others.query("p_corrected < 0.05")
    yield from (len(found), others["p"].count(), 0.05)
    if design != "two":  # where the mean is not among them, their layers are named
        yield from found["layer"].astype(int).agg(["min", "max"])
    yield (found["p_corrected_at_same_ttr"] < 0.05).sum()


def methods(tables, design):
    flow, excerpts = tables["comparison_flow"], tables["excerpts"].query("reason == 'tested'")
    everyone, tested = flow.query("overall"), flow.query("reason == 'tested'")
    yield 6  # layers
    yield from everyone[["units", "documents"]].sum()
    if len(lost := everyone.query("reason != 'tested'")):
        yield from (*lost[["units", "documents"]].sum(), *lost["documents"])
    yield from tested.query("overall")[["units", "documents"]].iloc[0]
    yield from tested.query("not overall")["units"]
    if design == "slope":
        yield from tables["comparison_points"]["by"].agg(["min", "max", "mean", "std"])
    yield from (len(excerpts), excerpts["excerpts"].sum(), compared.WORDS)
    yield 100 * (1 - excerpts["excerpts"].sum() * compared.WORDS / excerpts["words"].sum())
    yield from (0.01, 1999)  # ABIDE's level, and the resamples


def paragraph(page):
    """The methods, without the years of the works that they cite."""
    return re.sub(r"(?<=[a-z.] )\(?(19|20)\d\d(?=\))", "", page.inner_text("#paragraph"))


@pytest.mark.parametrize("design", COMPARISONS)
def test_a_comparison_s_numbers_are_those_of_its_tables(browser, studies, design):
    tables, path = studies[design]
    with opened(browser, path) as page:
        assert_numbers(page.inner_text("#answer"), [*first_screen(tables, design)])
        assert_numbers(paragraph(page), [*methods(tables, design)])
        header, *rows = page.locator(".flow tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )
    shown = pd.DataFrame(rows, columns=header).set_index(header[:2]).astype(int)
    flow = tables["comparison_flow"]
    form = "visit {}" if design == "paired" else "“{}”"
    names = flow["level"].map(form.format).mask(flow["level"].isna(), "Group unknown")
    names = names.mask(flow["overall"], "All")
    assert set(shown) == set(names)
    for count in ("units", "documents"):
        own = shown.loc[count.capitalize()]
        assert own.iloc[1:].sum().tolist() == own.loc["Everyone"].tolist()
        assert own.loc["Everyone"].sum() == flow[count].sum()
        for name, reason, value in zip(names, flow["reason"], flow[count], strict=True):
            step = "Tested" if reason == "tested" else f"Left out: {REASONS[reason]}"
            assert own.loc[step, name] == value
    planted = {"two": (28, 24), "three": (36, 36), "slope": (25, 24), "paired": (14, 12)}
    assert tuple(shown.loc["Units", "All"].iloc[[0, -1]]) == planted[design]


@pytest.mark.parametrize(
    ("design", "said"),
    [
        (
            "two",
            ["higher in “a - b” than in “control”", "adjusted for age", "order was not tested"],
        ),
        ("three", ["higher in “C1” than in “A1”", "not shown to differ between “B1” and “A1”"]),
        ("slope", ["rises with age", "each step of 1 in age", "slope does not need word order"]),
        ("paired", ["lower in visit 1 than in visit 0", "The difference needs word order."]),
        ("series", ["In content words it rises", "step3 has exactly the values of step2"]),
    ],
)
def test_the_first_screen_says_what_was_planted(browser, studies, design, said):
    with opened(browser, studies[design][1]) as page:
        text, box = page.inner_text("#answer"), page.locator("#answer").bounding_box()
    assert not [words for words in said if words not in text]
    assert box["y"] + box["height"] < 900


def test_a_series_numbers_are_those_of_its_tables(browser, studies):
    tables, path = studies["series"]
    table, expected = tables["series"], []
    last = table.query("model == 'step3' and measure == 'cid' and grouping == 'class'")
    for _, row in last.query("layer == 'mean'").iterrows():
        first = tables["curves"].query("model == 'step0' and measure == 'cid'")
        base = first.loc[first["group"] == row["group"], "mean"].mean()
        expected += [*estimate(row), base, row["n_documents"]]
    expected += [(table["p_corrected"] < 0.05).sum(), table["p_corrected"].count(), 0.05]
    lengths = Curves().min_words, Curves().max_words
    with opened(browser, path) as page:
        assert_numbers(page.inner_text("#answer"), expected)
        assert_numbers(paragraph(page), [14, *lengths, 6, 6, 6, 6, 0.01, 1999, 95, 0])
        assert page.inner_text("#losses tr:has-text('kept') >> nth=0").split()[2] == "14"
        pd.testing.assert_frame_equal(downloaded(page, "[data-file='series.csv']"), table)


def downloaded(page, button):
    with page.expect_download() as download:
        page.locator(button).first.click()
    assert f"'{download.value.suggested_filename}'" in button or "name=csv" in button
    return read_csv(download.value.path())


def test_each_table_downloads_whole(browser, studies):
    tables, path = studies["three"]
    with opened(browser, path) as page:
        for name in ("comparison", "reliability", "prediction", "comparison_flow"):
            pd.testing.assert_frame_equal(
                downloaded(page, f"[data-file='{name}.csv']"), tables[name]
            )


def test_the_map_marks_what_holds_at_the_same_ratio_and_what_appears_only_there(browser, tmp_path):
    people = compared.groups({"control": 0, HOSTILE[1]: 0})
    results = compared.comparison(tmp_path, people, by="group", reference="control")
    table = results.tables["comparison"].assign(p_corrected=1.0, p_corrected_at_same_ttr=1.0)
    marks = {(1, 0.01, 1, 0.01): "▲", (-1, 0.01, -1, 0.01): "▼", (1, 0.01, -1, 0.01): "△"}
    marks |= {(-1, 0.01, -1, 0.06): "▽", (1, 0.06, -1, 0.01): "−", (1, 0.06, 1, 0.06): ""}
    columns = [name + end for end in ("", "_at_same_ttr") for name in ("estimate", "p_corrected")]
    table.loc[table.query(f"{VERBS} and layer != 'mean'").index, columns] = list(marks)
    results.tables["comparison"] = table
    (tmp_path / "report.html").write_text(report_page(results), encoding="utf-8")
    with opened(browser, tmp_path / "report.html") as page:
        cells = page.locator("td[data-outcome='cid/upos/VERB']").all_text_contents()
        assert cells == ["", "", *marks.values()]
        assert "".join(page.locator("#map td").all_text_contents()) == "".join(marks.values())
        assert HOSTILE[1] in page.inner_text("#cell-legend")
        assert HOSTILE[1] in page.locator("#cell-units .xtick").all_text_contents()


def test_a_cell_opens_by_keyboard_with_its_test_its_curves_and_each_unit(browser, studies):
    tables, path = studies["three"]
    cell = "measure == 'to_first' and group == 'content'"
    with opened(browser, path) as page:
        page.select_option("#contrast", "B1 - A1")
        page.focus("#map table:has-text('to-first') td[tabindex='0']")
        for key in ("ArrowDown", *["ArrowRight"] * 3, "Enter"):
            page.keyboard.press(key)
        page.wait_for_function("() => location.hash.includes('at=2')")
        address = page.url.partition("#")[2]
    row = tables["comparison"].query(f"{cell} and layer == '2' and level == 'B1'").iloc[0]
    with opened(browser, path, view=f"#{address}") as page:
        assert page.inner_text("#cell-title").startswith("The to-first cII of content words, at")
        expected = [n for end in ("", "_at_same_ttr") for n in estimate(row, end) if n != 95]
        expected += [*row[["standardised", "standardised_low", "standardised_high"]]]
        means = tables["comparison_curves"].query(f"{cell} and layer == '2'")[["mean", "se"]]
        expected += [row["base"], *means.to_numpy().flat, row["n_units"]]
        assert_numbers(page.inner_text("#cell-facts"), expected)
        units = downloaded(page, "figure:has(#cell-units) [name=csv]")
        curves = downloaded(page, "figure:has(#cell-groups) [name=csv]")
    people = compared.groups({"A1": 0, "B1": 0, "C1": 1.5})
    planted = compared.excerpt_values(people).query(f"{cell} and layer == 2")
    planted = planted.groupby("id", sort=False)["value"].mean()
    for level, own in units.groupby("level"):
        theirs = planted[(people["group"] == level).to_numpy()]
        assert sorted(own["value"]) == pytest.approx(sorted(theirs), abs=0.005)
        mean = curves.query("level == @level and layer == '2'")["mean"].item()
        assert mean == pytest.approx(theirs.mean())


def test_a_slope_has_a_scatter_with_its_line_and_its_unit(browser, studies):
    tables, path = studies["slope"]
    with opened(browser, path) as page:
        assert page.text_content("#cell-units .xtitle") == "age"
        assert page.text_content("#cell-effect .ytitle") == "cID per step of 1 in age"
        *dots, line = page.evaluate("document.getElementById('cell-units').data")
    x, y = ([value for trace in dots for value in trace[axis]] for axis in "xy")
    assert sorted(x) == sorted(tables["comparison_points"]["by"])
    assert line["y"] == pytest.approx(np.polyval(np.polyfit(x, y, 1), line["x"]), abs=0.01)


def test_the_page_fits_a_phone_and_prints(browser, studies):
    with opened(browser, studies["paired"][1]) as page:
        assert letters("The cID of verbs, averaged over layers: negative") in printed(page)
        assert_fits(page, 360)


def test_on_a_phone_a_readout_goes_with_its_curves_and_a_swipe_scrolls(browser, studies):
    with opened(browser, studies["three"][1], width=360, has_touch=True, is_mobile=True) as page:
        for chart, menu, choice in (
            ("#cell-groups", "#outcome", "to_first/class/content"),
            ("#cell-effect", "#contrast", "B1 - A1"),
            ("#cell-effect", "#at", "5"),
        ):
            tap(page, chart, 0.5)
            page.wait_for_url("**/*at=3*")
            page.select_option(menu, choice)
            page.wait_for_selector(f"{chart} .hoverlayer text", state="detached")
        for chart in ("#cell-groups", "#cell-effect", "#cell-units"):
            assert_swipe_scrolls(page, chart)


def test_each_contrast_downloads_under_its_own_name(browser, studies):
    names = set()
    with opened(browser, studies["three"][1]) as page:
        for contrast in ("B1 - A1", "C1 - A1"):
            page.select_option("#contrast", contrast)
            button = page.locator("figure:has(#cell-effect) [name=csv]")
            names.add(saved(page, button).suggested_filename)
    assert len(names) == 2
