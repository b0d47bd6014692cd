"""Opening a report from disk in the Chromium on PATH."""

import shutil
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
def opened(browser, path, width=1280, **options):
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
            page.goto(address)
            page.wait_for_selector("body[data-ready]", state="attached")
            yield page
        finally:
            assert not faults, faults
