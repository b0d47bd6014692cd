"""`python tests/screenshot.py REPORT IMAGE` pictures a report's answer and first verdicts."""

import sys
from pathlib import Path

from browser import chromium, opened


def screenshot(browser, report, image):
    """Everything after the curves is taken out first, so that no corpus text can show."""
    with opened(browser, report, width=1200, device_scale_factor=1.5) as page:
        page.locator("#curves ~ section, footer").evaluate_all("all => all.map(e => e.remove())")
        assert page.input_value("#grouping") == "upos", "Other groups may be named after words."
        image.parent.mkdir(parents=True, exist_ok=True)
        top = {"x": 0, "y": 0, "width": 1200, "height": 1230}
        page.screenshot(path=image, full_page=True, clip=top)


if __name__ == "__main__":
    with chromium() as browser:
        screenshot(browser, *map(Path, sys.argv[1:]))
