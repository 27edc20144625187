import shutil
from pathlib import Path

import pytest

from citewatch.warehouse.store import Store
from tests.support.browser import chromium
from tests.support.published import add_two_nights


@pytest.fixture(scope="session")
def two_nights_to_read(tmp_path_factory):
    return add_two_nights(Store(tmp_path_factory.mktemp("two-nights")))


@pytest.fixture
def two_nights(two_nights_to_read, tmp_path):
    return Store(shutil.copytree(two_nights_to_read.folder.location, tmp_path / "store"))


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a dashboard. The test fails on any console error, any request for another place, or any script run."""
    faults, pages = [], []

    def opened(index, fragment="", *, errors_expected=False, **options):
        url = index if str(index).startswith(("http", "file")) else Path(index).as_uri()
        own = (url.partition("index.html")[0], "data:", "blob:")
        page = browser.new_page(**options)
        page.set_default_timeout(90_000)  # for a busy machine
        pages.append(page)
        if not errors_expected:
            page.on("console", lambda line: line.type in ("error", "warning") and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(url + fragment)
        return page

    yield opened
    for page in pages:
        assert page.evaluate("window.ran") is None
        page.close()
    assert faults == []
