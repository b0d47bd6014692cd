"""Taps, swipes and verdicts' links in the Firefox on PATH.

Playwright drives only its own build of Firefox, so these tests use Mozilla's Marionette.
"""

import shutil

import pytest
import reports
from marionette_driver import Wait
from marionette_driver.marionette import Marionette

from grammetry.report.page import report_page

pytestmark = pytest.mark.long


class Firefox:
    def __init__(self, driver, address):
        self.driver, self.address = driver, address

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}", sandbox=None)

    def wait_for(self, expression):
        Wait(self.driver, timeout=60).until(lambda _: self.evaluate(expression), message=expression)

    def open(self, link=""):
        self.driver.navigate("about:blank")
        self.driver.navigate(self.address + link)
        self.wait_for("'ready' in document.body.dataset")

    def finger_on(self, chart, share):
        """A finger that has come down so far across the chart."""
        area = f"document.querySelector('{chart} .nsewdrag')"
        self.evaluate(f"{area}.scrollIntoView({{ block: 'center' }})")
        box = self.evaluate(f"{area}.getBoundingClientRect().toJSON()")
        x, y = round(box["x"] + share * box["width"]), round(box["y"] + box["height"] / 2)
        finger = self.driver.actions.sequence("pointer", "finger", {"pointerType": "touch"})
        return finger.pointer_move(x, y).pause(300).pointer_down()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "There is no firefox on PATH. On Debian: apt-get install firefox-esr"
    folder = tmp_path_factory.mktemp("firefox")
    report = folder / "report.html"
    report.write_text(report_page(reports.recorded_news(), text=True), encoding="utf-8")
    driver = Marionette(
        bin=program,
        headless=True,
        port=0,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
        prefs={"dom.w3c_touch_events.enabled": 1},
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=500, height=900)
        yield Firefox(driver, report.as_uri())
    finally:
        driver.cleanup()


@pytest.mark.parametrize(("chart", "menu"), [("#chart", "model"), ("#trajectory", "word-model")])
def test_a_tap_chooses_a_layer_and_its_readout_goes_with_the_model(firefox, chart, menu):
    readout = f"document.querySelector('{chart} .hoverlayer').textContent"
    firefox.open()
    firefox.finger_on(chart, 16.3 / 22.6).pointer_up().perform()
    firefox.wait_for(f"location.hash.includes('layer=16') && {readout}.startsWith('16')")
    menu = f"document.getElementById('{menu}')"
    firefox.evaluate(f"({menu}.value = 'smollm2', {menu}.dispatchEvent(new Event('change')))")
    firefox.wait_for(f"location.hash.includes('model=smollm2') && !{readout}")


def test_a_chart_leaves_a_swipe_to_the_browser(firefox):
    """Marionette's finger scrolls no page, so this shows only that nothing cancels the swipe."""
    firefox.open()
    firefox.evaluate(
        "(window.touches = [], ['touchstart', 'touchmove', 'touchend'].forEach((type) => "
        "addEventListener(type, (event) => touches.push(event), { capture: true, passive: true })))"
    )
    swipe = firefox.finger_on("#chart", 0.3).pointer_move(0, -120, duration=200, origin="pointer")
    swipe.pointer_up().perform()
    firefox.wait_for("touches.at(-1)?.type == 'touchend'")
    assert firefox.evaluate("touches.some((event) => event.type == 'touchmove')")
    assert not firefox.evaluate("touches.some((event) => event.defaultPrevented) || location.hash")


def test_a_verdicts_link_opens_its_evidence_in_a_fresh_page(firefox):
    """One for each kind of chart. test_reading.py opens every link, in Chromium."""
    firefox.open()
    links = firefox.evaluate("[...document.querySelectorAll('.verdicts a')].map((a) => a.hash)")
    for claim in ("expand-earlier", "saturation", "role-tag", "absorption"):
        link = next(each for each in links if each.startswith(f"#{claim}."))
        firefox.open(link)
        evidence = f"document.getElementById('{link[1:]}')"
        firefox.wait_for(f"{evidence}.querySelector('.plot .main-svg') !== null")
        top = firefox.evaluate(f"{evidence}.getBoundingClientRect().top")
        assert 30 < top < 200, link
