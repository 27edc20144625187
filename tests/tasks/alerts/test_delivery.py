import email.policy
import json
import socket

import pytest
from aiosmtpd.controller import Controller

from citewatch.demo.web import Resource
from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.settings import Settings
from citewatch.tasks.alerts.delivery import send_test_alert, send_unrecorded
from citewatch.tasks.alerts.messages import plain_text
from citewatch.tasks.alerts.targets import check_targets


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Mailbox(list):
    async def handle_DATA(self, _server, _session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


def test_mail_goes_through_a_real_smtp_server_as_plain_text():
    mailbox = Mailbox()
    server = Controller(mailbox, hostname="127.0.0.1", port=free_port(), server_hostname="mail.test")
    server.start()
    try:
        settings = Settings(notify=[f"mailto://127.0.0.1:{server.port}?from=watch@mail.test&to=owner@mail.test"])
        assert send_unrecorded(settings, Alert("key", "Über the threshold", "1 < 2\nسطر ثان")) == []
    finally:
        server.stop()
    (mail,) = mailbox
    assert (mail["Subject"], mail.get_content_type()) == ("citewatch: Über the threshold", "text/plain")
    assert mail.get_content().splitlines() == ["1 < 2", "سطر ثان"]


def test_recovery_resolves_its_pagerduty_incident(web, monkeypatch):
    from apprise.plugins import pagerduty

    for region in pagerduty.PAGERDUTY_API_LOOKUP:
        monkeypatch.setitem(pagerduty.PAGERDUTY_API_LOOKUP, region, web.serve("/enqueue", Resource(status=202)))
    settings = Settings(notify=["pagerduty://routing@token"])
    for state in (AlertState.RAISED, AlertState.RECOVERED):
        assert send_unrecorded(settings, Alert("threshold:quote", f"It is {state}", "Body", state)) == []
    events = [json.loads(visit.body) for visit in web.visits]
    assert [event["event_action"] for event in events] == ["trigger", "resolve"]
    assert {event["dedup_key"] for event in events} == {"citewatch:threshold:quote"}


def test_test_alert_reaches_each_target_once_and_names_the_one_that_fails(web):
    web.serve("/hook", "ok")
    hook = f"json://127.0.0.1:{web.port}/hook"
    assert check_targets(Settings(notify=[hook])) == ["notify target 1 (json://…)"]
    assert not web.visits
    assert send_test_alert(Settings(notify=[hook, hook])) == ["notify target 1 (json://…)"]
    with pytest.raises(CitewatchError, match=r"target 1 .* could not be reached"):
        send_test_alert(Settings(notify=[f"json://127.0.0.1:{free_port()}/hook", hook]))
    assert len(web.visits) == 2
    with pytest.raises(BadInputError, match="no target"):
        send_test_alert(Settings())


def test_refusal_gives_its_status_when_logging_is_as_quiet_as_in_a_flow(web, caplog):
    caplog.set_level("CRITICAL")
    web.serve("/hook", Resource(status=503))
    settings = Settings(notify=[f"json://127.0.0.1:{web.port}/hook"])
    assert "answered HTTP 503" in send_unrecorded(settings, Alert("key", "Title", "Body"))[0]


def test_target_that_hangs_is_given_up(web):
    web.serve("/hook", Resource(delay_s=1))
    settings = Settings(notify=[f"json://127.0.0.1:{web.port}/hook"], alerts={"timeout_s": 0.1})
    assert "no answer came in 0.1 s" in send_unrecorded(settings, Alert("key", "Title", "Body"))[0]


@pytest.mark.parametrize("url", ["s3cret", "", "nothing://s3cret", "http://127.0.0.1/s3cret", "json://:s3cret@"])
def test_bad_target_is_refused_without_showing_it(url, caplog, capfd):
    with pytest.raises(BadInputError, match="notify target 1") as refusal:
        check_targets(Settings(notify=[url]))
    assert "s3cret" not in f"{refusal.value}{caplog.text}{capfd.readouterr()}"


@pytest.mark.parametrize(
    ("logged", "sent"),
    [
        ("model=gpt_4.1-mini", "model=gpt_4.1-mini"),
        ("模型 نموذج हिंदी", "模型 نموذج हिंदी"),
        ("<!channel> <@U123> @everyone ＠here", "channel (at)U123 (at)everyone (at)here"),
        ("*a* _b_ `c` ~d~ #e", "a b c d e"),
        ("[x](https://a.example) <b>&amp;", "x (https(:)//a.example) b amp;"),
        ("a\r\nBcc: b\x1b[0m\u202e", "a Bcc: b 0m"),
        ("x" * 500, "x" * 79 + "…"),
    ],
)
def test_text_from_logs_mentions_nobody_and_holds_no_markup(logged, sent):
    assert plain_text(logged) == sent
