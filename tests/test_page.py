"""The page in headless Chromium. Skipped where there is none, unless RETONE_BROWSER names one."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import Held, running

from retone.server.catalog import Catalog

INSTALLED = filter(None, map(shutil.which, ["chromium", "google-chrome"]))
BROWSER = os.environ.get("RETONE_BROWSER") or next(INSTALLED, None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium on PATH, or RETONE_BROWSER")
expect.set_options(timeout=20_000)

FIRST, SECOND = "质量很差。", "房间很糟糕。"


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which(BROWSER) or BROWSER, args=["--disable-quic"])
        yield browser.new_page(
            permissions=["clipboard-read", "clipboard-write"], viewport={"width": 320, "height": 640}
        )
        browser.close()


@pytest.fixture
def page(tab, port):
    tab.goto(f"http://127.0.0.1:{port}")
    settled(tab)
    return tab


def settled(page):
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def write(page, text):
    page.fill("#source", text)
    settled(page)


def copied(page):
    page.press("#copy", "Enter")
    expect(page.locator("#copy")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_an_undone_edit_stays_undone_while_typing(page, model):
    better = model.rewrite(SECOND, "positive")
    assert better != SECOND
    write(page, f"😀𝒳 {FIRST}\n😀 {SECOND}")
    assert copied(page) == model.rewrite(f"😀𝒳 {FIRST}\n😀 {SECOND}", "positive")
    page.locator(".edit", has_text="差").click()
    assert copied(page) == f"😀𝒳 {FIRST}\n😀 {better}"
    write(page, f"🎉🎉\n😀𝒳 {FIRST}\n😀 {SECOND}")
    assert copied(page) == f"🎉🎉\n😀𝒳 {FIRST}\n😀 {better}"


def test_the_keyboard_is_enough(page, model):
    write(page, FIRST)
    with page.expect_request("**/rewrite") as asked:
        for key in ("Shift+Tab", "ArrowRight"):
            page.keyboard.press(key)
    assert asked.value.post_data_json == {"texts": [FIRST], "to": "positive", "model": "toy", "strength": 1.1}
    settled(page)
    for key in ("Tab", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Redo")).to_be_focused()
    assert copied(page) == FIRST
    page.press(".edit", "Enter")
    page.evaluate("navigator.clipboard.writeText = undefined; 0")  # As over plain HTTP from another machine.
    assert copied(page) == model.rewrite(FIRST, "positive", strength=1.1) != FIRST


def test_html_stays_text_and_fits_a_phone(page, port):
    markup = "<img src=x onerror=alert(1)> <b>&amp;</b> " + "w" * 200
    write(page, f"{markup}\n{FIRST}")
    expect(page.locator("#result")).to_contain_text(markup)
    expect(page.locator("#status")).to_contain_text("language that the model does not know")
    assert page.locator("#result img, #result b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    loaded = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert loaded and all(url.startswith(f"http://127.0.0.1:{port}/") for url in loaded)


def test_an_input_method_is_left_to_finish(page, model, monkeypatch):
    held = Held(model, monkeypatch)
    held.go.set()
    page.focus("#source")
    method = page.context.new_cdp_session(page)
    method.send("Input.imeSetComposition", {"text": "hen cha", "selectionStart": 7, "selectionEnd": 7})
    page.wait_for_timeout(400)
    method.send("Input.insertText", {"text": "很差"})
    expect(page.locator("#result del")).to_have_text("差")
    assert held.batches == [["很差"]]


def test_a_stale_answer_is_never_shown(page, model, monkeypatch):
    held = Held(model, monkeypatch)
    page.evaluate(
        "seen = ''; new MutationObserver(() => seen += result.textContent).observe(result, {childList: true})"
    )
    with page.expect_request("**/rewrite"):
        page.fill("#source", FIRST)
    page.fill("#source", SECOND)
    expect(page.locator("#copy")).to_be_disabled()
    held.go.set()
    settled(page)
    seen = page.evaluate("seen")
    assert "房间" in seen and "质量" not in seen


def test_it_asks_for_the_key_and_shows_when_the_service_is_gone(tab, model):
    with running(Catalog({"a": model, "b": model}), "s3cret") as port:
        tab.goto(f"http://127.0.0.1:{port}")
        expect(tab.locator("#key")).to_be_focused()
        tab.fill("#source", FIRST)
        for key, message in (("wrong", "key is wrong"), ("s3cret", "Click an edit")):
            tab.fill("#key", key)
            tab.press("#key", "Enter")
            expect(tab.locator("#status")).to_contain_text(message)
        expect(tab.locator("#model option")).to_have_text(["a", "b"])
        tab.route("**/rewrite", lambda route: route.abort(), times=1)
        tab.select_option("#style", "negative")
        expect(tab.locator("#status")).to_contain_text("does not answer")
        expect(tab.locator("#result")).to_be_empty()
