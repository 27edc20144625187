"""The links to passages, in a real browser."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.judging import judged

OPENING = "The harbour board met on the first Monday of the month as usual"
PASSAGES = {
    "short": ("<p>One well-known, small R&amp;D yard built all nine.", "one well-known, small R&D yard built all nine"),
    "two blocks": (
        "<p>It rained all day on the quay.<p>Few boats went <b>out</b>.",
        "It rained all day on the quay. Few boats went out.",
    ),
    "same opening earlier": (
        f"<p>Later: {OPENING} {'and talked ' * 8}till dusk.",
        f"{OPENING} {'and talked ' * 8}till dusk.",
    ),
    "hidden insert": (
        "<p>The keeper<span hidden> tip</span> rowed out to the reef each day.",
        "The keeper rowed out to the reef each day.",
    ),
    "chinese": ("<p>灯塔看守人每天早晨划船到礁石上记录海浪的高度。", "灯塔看守人每天早晨划船到礁石上记录海浪的高度。"),
}


def page_around(passage):
    return (
        f"<meta charset=utf-8><p>{OPENING}.<div style='height:9000px'></div>{passage}<div style='height:9000px'></div>"
    )


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        if self.path[1:].isdigit():
            self.wfile.write(page_around(list(PASSAGES.values())[int(self.path[1:])][0]).encode())


@pytest.mark.slow
def test_browser_scrolls_to_the_passage():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "chromium is not on PATH"
    with ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            browser = playwright.chromium.launch(executable_path=chromium)
            for n, (passage, quote) in enumerate(PASSAGES.values()):
                tab = browser.new_page()
                tab.goto(judged(page_around(passage), quote, f"http://127.0.0.1:{server.server_port}/{n}").passage_link)
                tab.wait_for_function("scrollY > 8000 && scrollY < 9200", timeout=20_000)
        finally:
            server.shutdown()
