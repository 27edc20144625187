import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewatch.tasks.fetch.failures import FetchError
from citewatch.tasks.fetch.urls import target_of
from citewatch.tasks.sites import entry_for, host_of, site_of


@pytest.mark.parametrize(
    ("url", "host", "site"),
    [
        ("http://a.test/x", "a.test", "a.test"),
        (" HTTPS://user:p@ss@WWW.A.Test.:8443?q=@b.test", "www.a.test", "a.test"),
        ("http://a.test\\@b.test/", "a.test", "a.test"),
        ("https://news.example.co.uk/", "news.example.co.uk", "example.co.uk"),
        ("https://co.uk/", "co.uk", "co.uk"),
        ("https://www.bücher.example/", "www.xn--bcher-kva.example", "xn--bcher-kva.example"),
        ("https://straße.test", "xn--strae-oqa.test", "xn--strae-oqa.test"),
        ("http://localhost:80", "localhost", "localhost"),
        ("http://127.0.0.2:81/", "127.0.0.2", "127.0.0.2"),
        ("http://2130706433/", "127.0.0.1", "127.0.0.1"),
        ("http://0x7f.1/", "127.0.0.1", "127.0.0.1"),
        ("http://[0:0::1]:81/", "::1", "::1"),
        *[(url, "", "") for url in ("", "a.test/x", "http://", "http://[::1", "http://a b/", "http://1.2.3.4.5/")],
    ],
)
def test_host_and_site_have_one_spelling(url, host, site):
    assert (host_of(url), site_of(url)) == (host, site)


@pytest.mark.parametrize(
    ("host", "entry"),
    [("a.test", 1), ("www.a.test", 1), ("x.b.a.test", 2), ("b.a.test", 1), ("nota.test", None), ("a.test.evil", None)],
)
def test_the_most_specific_pattern_wins(host, entry):
    assert entry_for(host, {"a.test": 1, "*.b.a.test": 2}) == entry


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("HTTP://me:pw@A.test:80#top", "http://a.test/"),
        ("https://a.test/é b?q=ü&s=%2f%3A%7e", "https://a.test/%C3%A9%20b?q=%C3%BC&s=%2f%3A%7e"),
        ("http://a.test/a/../../b/./c//d/..", "http://a.test/b/c//"),
        ("http://a.test\\x\\y?z=\\", "http://a.test/x/y?z=%5C"),
        ("http://a.test/x\r\nInjected: 1", "http://a.test/xInjected:%201"),
        ("http://[::1]:81/x", "http://[::1]:81/x"),
    ],
)
def test_a_url_is_sent_as_a_browser_would_send_it(text, sent):
    assert str(target_of(text)) == sent


PIECES = st.sampled_from(
    ["http://", "//", "[", "]", ":", "@", ".", "%", "0x", "1", "a", "/", "\\", "\ud800", "。", "?"]
)


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(PIECES | st.text(max_size=2)).map("".join))
def test_any_text_is_a_target_or_a_bad_url(text):
    assert site_of(f"http://{text}").isascii()
    for url, base in [(f"http://{text}", None), (text, target_of("http://a.test/"))]:
        try:
            target = target_of(url, base)
        except FetchError as error:
            assert error.failure.outcome == "bad_url"
        else:
            assert target.raw_host == host_of(str(target))


def test_sites_are_known_without_loading_aiohttp():
    script = "import sys, citewatch.tasks.sites as s; print(s.site_of('http://w.a.test'), 'aiohttp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "a.test False\n"
