"""Make page.png, beside this file: `python docs/screenshot.py`, with Chromium on PATH or in RETONE_BROWSER."""

import os
import runpy
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent
TEXT = """\
The pasta was cold and Maria was rude.
I will never come back to this terrible place!

衣服做工不行，质量太差。"""

serving = runpy.run_path(str(DOCS.parent / "benchmarks" / "load.py"))["serving"]
with serving() as url, sync_playwright() as playwright:
    chromium = shutil.which(os.environ.get("RETONE_BROWSER", "chromium"))
    browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
    page = browser.new_page(viewport={"width": 960, "height": 400})
    page.goto(url)
    page.fill("#source", TEXT)
    page.wait_for_selector(".edit")
    page.locator("#source").blur()
    page.screenshot(path=DOCS / "page.png", full_page=True)
