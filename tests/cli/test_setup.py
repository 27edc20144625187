"""The contact address that `init` asks for and `doctor` looks for."""

import os
import pty

import pytest

import citewatch
from tests.support.commands import start


def user_agent_checkup(config):
    checkups = citewatch.doctor(config=config, store=str(config.parent / "store"))
    return next(each.message for each in checkups if each.subject == "user agent")


@pytest.mark.parametrize(
    ("contact", "said"),
    [
        ("bots@acme.test", "(+bots@acme.test)"),
        ("mailto:bots@acme.test", "(+bots@acme.test)"),
        ("https://acme.test/bots?a=1", "(+https://acme.test/bots?a=1)"),
        (None, "no contact address"),
    ],
)
def test_the_contact_address_goes_in_the_user_agent_and_doctor_says_when_there_is_none(tmp_path, contact, said):
    assert said in user_agent_checkup(citewatch.init(out=tmp_path / "citewatch.toml", contact=contact).path)


@pytest.mark.parametrize("contact", ["me", "me@acme.test\r\nCookie: x", "jürgen@acme.test"])
def test_what_is_no_address_is_refused(tmp_path, contact):
    with pytest.raises(citewatch.BadInputError, match="not a contact address"):
        citewatch.init(out=tmp_path / "citewatch.toml", contact=contact)


@pytest.mark.slow
def test_on_a_terminal_init_asks_until_it_gets_an_address(tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"me\nbots@acme.test\n")
    output, _ = start("init", cwd=tmp_path, stdin=terminal).communicate()
    os.close(keyboard)
    os.close(terminal)
    assert "not a contact address" in output
    assert "(+bots@acme.test)" in user_agent_checkup(tmp_path / "citewatch.toml")
