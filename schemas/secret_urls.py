"""Recognises and masks the secrets in URLs: passwords, tokens, and the signatures of signed URLs."""

import logging
import re
from urllib.parse import unquote

MASK = "***"

# Both match a parameter's name in lower case, without separators.
_SECRET_NAME = re.compile(
    r".*(token|signature|secret|password|passwd|credentials?|hmac|jwt|(api|access|auth|secret|subscription)key(id)?"
    r"|sess(ion)?id)|sig|pwd|auth|authorization|bearer|keypairid|googleaccessid|hdnts|hdnea|rlkey|resourcekey|tempauth"
)
_SECRET_IF_RANDOM = re.compile(r"key|code|sign|policy|session|sid|ticket")  # as often a page's plain name or number
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{16,}")
_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.")
_PARAMETER = re.compile(r"""(?<=[?&;#])([\w.%\[\]-]{1,100})=(?!https?://)([^&;#\s"'<>]+)""")
_INNER_NAME = re.compile(r"[?&;#]([\w.-]{1,100})=")  # in a link that another link wraps
_PASSWORD = re.compile(r"(://[^/?#@:\s]*:)[^/?#\s]+@")


def holds_secret(url: str) -> bool:
    """Whether the URL is signed or carries a token, so that anyone who sees it can use it."""
    return mask_secrets(url) != url


def mask_secrets(text: str) -> str:
    """A URL, or any text with URLs in it, with `***` for each secret."""
    return _PARAMETER.sub(_masked, _PASSWORD.sub(rf"\1{MASK}@", text))


def mask_record(record: logging.LogRecord) -> bool:
    """A logger's filter, which masks the secrets in each line and traceback."""
    if holds_secret(line := record.getMessage()):
        record.msg, record.args = mask_secrets(line), None
    if record.exc_info and holds_secret(traceback := logging.Formatter().formatException(record.exc_info)):
        record.exc_info, record.exc_text = None, mask_secrets(traceback)
    return True


def _masked(parameter: re.Match[str]) -> str:
    name, value = _plain(parameter[1]), unquote(parameter[2])
    is_secret = (
        _SECRET_NAME.fullmatch(name)
        or (_SECRET_IF_RANDOM.fullmatch(name) and _RANDOM.fullmatch(value))
        or _JWT.match(value)
        or any(_SECRET_NAME.fullmatch(_plain(inner)) for inner in _INNER_NAME.findall(unquote(value)))
    )
    return f"{parameter[1]}={MASK}" if is_secret else parameter[0]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unquote(name)).lower()
