"""Opening a report from disk in the Chromium on PATH, and what every report must pass there."""

import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "There is no chromium on PATH. On Debian: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def opened(browser, path, width=1280, view="", **options):
    """The page, once it is ready. It must ask for nothing, and complain of nothing."""
    address, faults = path.resolve().as_uri(), []
    viewport = {"width": width, "height": 900}
    with browser.new_context(viewport=viewport, offline=True, **options) as context:
        page = context.new_page()
        page.on(
            "request",
            lambda r: r.url.startswith((address, "data:", "blob:")) or faults.append(r.url),
        )
        page.on("console", lambda m: m.type in ("error", "warning") and faults.append(m.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        try:
            page.goto(address + view)
            page.wait_for_selector("body[data-ready]", state="attached")
            yield page
        finally:
            assert not faults, faults


def assert_fits(page, width):
    """With everything unfolded, neither the page nor any table is wider than the screen."""
    page.set_viewport_size({"width": width, "height": 844})
    page.locator("details").evaluate_all("all => all.forEach(e => e.open = true)")
    page.add_style_tag(content=".evidence { display: block }")
    page.wait_for_function(f"() => document.documentElement.scrollWidth <= {width}")
    cut = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.ariaLabel)"
    assert not page.locator(".scroll").evaluate_all(cut)


def letters(text):
    """Text as it can be compared with a PDF's, wherever its lines break."""
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", text))


def pdf_letters(page):
    command = ["pdftotext", "-raw", "-", "-"]
    done = subprocess.run(command, input=page.pdf(format="A4"), capture_output=True, check=True)
    return letters(done.stdout.decode())


def printed(page):
    """The `letters` of the page as a PDF, which must hold every table's last column."""
    text = pdf_letters(page)
    last = page.locator("tr > :last-child").evaluate_all(
        "all => all.filter(e => !e.closest('[hidden]')).map(e => e.textContent)"
    )
    assert last
    assert not [cell for cell, n in Counter(map(letters, last)).items() if text.count(cell) < n]
    return text


def saved(page, button):
    """What a click on the button downloads."""
    with page.expect_download() as download:
        button.click()
    return download.value


def spot(page, chart, share):
    """The point of the screen so far across a chart, once that is scrolled into view."""
    area = page.locator(f"{chart} .nsewdrag").first
    area.evaluate("area => area.scrollIntoView({ block: 'center' })")
    box = area.bounding_box()
    return {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}


def tap(page, chart, share):
    """Tap a chart so far across, and wait for its readout."""
    page.touchscreen.tap(**spot(page, chart, share))
    page.wait_for_selector(f"{chart} .hoverlayer text", state="attached")


def assert_swipe_scrolls(page, chart):
    """A finger that is drawn up over the chart moves the page, and chooses nothing."""
    point = spot(page, chart, 0.3)
    address, top = page.url, page.evaluate("scrollY")
    session = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 8]):
        finger = point | {"y": point["y"] - 15 * step}
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    page.wait_for_function(f"() => scrollY > {top} + 50", timeout=10_000)
    page.wait_for_timeout(200)  # a finger that rests before it lifts gives the page no momentum
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert page.url == address
