import pytest

from citewatch.schemas.alerts import Alert, AlertSubject
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.progress import log
from citewatch.schemas.secret_urls import holds_secret, mask_secrets
from citewatch.tasks.alerts.messages import plain_text
from citewatch.tasks.fetch.failures import one_line


@pytest.mark.parametrize(
    "url",
    [
        "https://b.s3.example/a.pdf?X-Amz-Credential={}&X-Amz-Expires=60&X-Amz-Security-Token={}&X-Amz-Signature={}",
        "https://b.s3.example/a.pdf?AWSAccessKeyId={}&Expires=1&Signature={}",
        "https://cdn.example/a?Policy={}&Key-Pair-Id={}",
        "https://blob.example/a?sv=2024-11-04&sp=r&sig={}#page=2",
        "https://a.example/?x-goog-signature={}",
        "https://a.example/?id=7&access_token={}",
        "https://a.example/?id=7&amp;apiKey={}",
        "https://a.example/?access%5Ftoken={}",
        "https://a.example/#id_token={}",
        "https://a.example/?key={}",
        "https://a.example/a;jsessionid={}",
        "https://a.example/out?to=https://b.example/?token={}",
        "https://me:{}@a.example/",
    ],
)
def test_secret_is_found_and_only_it_is_masked(url):
    signed = url.replace("{}", "Zm9vYmFy0123%2Bc2VjcmV0")
    assert holds_secret(signed)
    assert mask_secrets(f'No reply from "{signed}" today') == f'No reply from "{url.replace("{}", "***")}" today'


@pytest.mark.parametrize(
    "value", ["eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln", "https%3A%2F%2Fb.example%2F%3Fsig%3Dabc"]
)
def test_token_or_signed_link_is_masked_under_any_name(value):
    assert mask_secrets(f"https://a.example/?t={value}&p=2") == "https://a.example/?t=***&p=2"


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/token/signature",
        "https://a.example:8080/@me?author=ann&design=flat&q=token",
        "https://a.example/?key=tides&code=DE&sign=leo&policy=privacy&sid=1234",
        "https://a.example/?token=&utm_source=openai",
    ],
)
def test_ordinary_url_is_left_alone(url):
    assert not holds_secret(url)


SIGNED = "https://a.example/f?p=2&sig=hush"


@pytest.mark.parametrize(
    "shown",
    [
        repr(BadInputError(f"Cannot read {SIGNED}")),
        repr(Alert(f"label:quote:page={SIGNED}", SIGNED, SIGNED)),
        plain_text(SIGNED),
        one_line(SIGNED),
        repr(AlertSubject(SIGNED, 1, 2)),
    ],
)
def test_errors_and_alerts_show_no_secret(shown):
    assert "a.example/f?p=2" in shown
    assert "hush" not in shown


def test_an_alert_keeps_the_token_that_opens_its_dashboard():
    link = "https://reports.example/?sig=open"
    assert Alert("test", "", f"{SIGNED} {link}", link=link).body == f"https://a.example/f?p=2&sig=*** {link}"


def test_log_lines_and_their_tracebacks_show_no_secret(caplog, monkeypatch):
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    monkeypatch.setattr(log, "propagate", False)
    log.warning("100%% of %s failed", SIGNED, exc_info=OSError(SIGNED))
    assert caplog.text.count("sig=***") == 2
    assert "hush" not in caplog.text
