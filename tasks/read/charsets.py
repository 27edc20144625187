"""Turns bytes into text. Declarations are believed only as far as the bytes bear them out."""

import re

from w3lib.encoding import html_body_declared_encoding, html_encoding, http_content_type_encoding, read_bom, to_unicode

_UTF8_MARK = b"\xef\xbb\xbf"
_SAMPLE_BYTES = 200_000
_ENOUGH_TO_OVERRULE_BYTES = 100
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_BETWEEN_TAGS = re.compile(rb"[^<>]+")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_STRAY_AS_WINDOWS_1252 = {chr(0xDC00 + byte): to_unicode(bytes([byte]), "cp1252") for byte in range(0x80, 0x100)}


def decode(body: bytes, content_type: str | None) -> str:
    """The text of a body, whether its charset is declared, undeclared or wrongly declared."""
    if wide := marked_encoding(body):
        return to_unicode(body, wide).removeprefix("\ufeff")
    body = body.removeprefix(_UTF8_MARK)
    if _is_iso_2022_jp(body):
        return to_unicode(body, "iso-2022-jp")
    try:
        # Text in a legacy charset is almost never valid UTF-8 by chance.
        return body.decode("utf-8")
    except UnicodeDecodeError:
        return _damaged_utf8(body) or to_unicode(body, _legacy_encoding(body, content_type))


def plain_utf8(body: bytes) -> str | None:
    """What `decode` gives, if the body is just that text in UTF-8. A parser can then take the bytes as they are."""
    if marked_encoding(body) or body.startswith(_UTF8_MARK) or _is_iso_2022_jp(body):
        return None
    try:
        return body.decode("utf-8")
    except UnicodeDecodeError:
        return None


def marked_encoding(body: bytes) -> str | None:
    """UTF-16 or UTF-32, where a byte order mark or the zero bytes of ASCII letters show it."""
    if body.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        return "utf-32"
    encoding, _ = read_bom(body)
    if encoding and encoding != "utf-8":
        return encoding
    if re.match(rb"(?:[\t-~]\0){8}", body):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\0[\t-~]){8}", body) else None


def _is_iso_2022_jp(body: bytes) -> bool:
    return b"\x1b" in body and b"\x1b$B" in body and body.isascii()


def _damaged_utf8(body: bytes) -> str | None:
    """UTF-8 with some stray bytes, as when a template and its database disagree."""
    text = body.decode("utf-8", "surrogateescape")
    stray = len(text) - len(body.decode("utf-8", "ignore"))
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    return _STRAY_BYTE.sub(lambda byte: _STRAY_AS_WINDOWS_1252[byte[0]], text) if sound >= stray else None


def _legacy_encoding(body: bytes, content_type: str | None) -> str:
    labels = (http_content_type_encoding(content_type), html_body_declared_encoding(body))
    declared = [label for label in labels if label and not label.startswith("utf")]
    # Without its tags the sample declares nothing, so the guess rests on the bytes alone.
    pieces = (piece for piece in _BETWEEN_TAGS.findall(body) if not piece.isascii())
    sample = b" ".join(pieces)[:_SAMPLE_BYTES] + b" "
    guess = html_encoding(None, sample)
    if not declared or guess in declared:
        return guess
    if declared[0].startswith("mac"):  # never guessed, and never declared by default
        return declared[0]
    # Guesses are sure for whole words of non-ASCII bytes, and unsure for the odd accent in Latin script.
    in_words = sum(len(run) for run in _HIGH_RUN.findall(sample) if len(run) > 3)
    return guess if in_words >= _ENOUGH_TO_OVERRULE_BYTES and guess not in ("cp1252", "utf-8") else declared[0]
