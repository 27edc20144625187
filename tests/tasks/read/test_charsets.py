import pytest

from citewatch.tasks.read.charsets import decode

RUSSIAN = "Груши собрали до первых заморозков и отвезли на телеге к старому прессу за рекой. " * 3
JAPANESE = "果樹園では霜が降りる前に梨を収穫し、荷車で川向こうの圧搾所へ運びました。" * 3
CHINESE = "果园在霜降之前采摘了梨子，然后用马车把它们运到河对岸的榨汁厂。" * 3
FRENCH = "Les poires ont été cueillies avant le gel — “déjà mûres”."
POLISH = "Gruszki zebrano przed mrozem i zawieziono wozem do tłoczni, gdzie leżą już w skrzyniach."


@pytest.mark.parametrize(
    ("text", "actual", "header", "meta"),
    [
        (RUSSIAN, "cp1251", "windows-1251", None),
        (RUSSIAN, "koi8-r", None, "koi8-r"),
        (RUSSIAN, "mac-cyrillic", None, "x-mac-cyrillic"),
        (RUSSIAN, "cp1251", None, None),
        (RUSSIAN, "cp1251", "utf-8", None),
        (RUSSIAN, "cp1251", "iso-8859-1", None),
        (RUSSIAN, "koi8-r", "windows-1251", "windows-1251"),
        (RUSSIAN, "utf-8", "windows-1251", "windows-1251"),
        (RUSSIAN, "utf-8-sig", "iso-8859-1", None),
        (RUSSIAN, "utf-16", "utf-8", None),
        (RUSSIAN, "utf-16-be", None, None),
        (RUSSIAN, "utf-32", None, None),
        (JAPANESE, "shift_jis", None, None),
        (JAPANESE, "euc-jp", None, "shift_jis"),
        (JAPANESE, "iso-2022-jp", None, "iso-2022-jp"),
        (CHINESE + "镕", "gb18030", "gb2312", None),
        (FRENCH, "cp1252", "latin1", None),
        (FRENCH, "cp1252", "utf-8", "utf-8"),
        (FRENCH, "cp1252", "no-such-charset", None),
        (FRENCH, "utf-8", None, "utf-16"),
        (POLISH, "iso-8859-2", "iso-8859-1", "iso-8859-2"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_text_survives_any_declaration(text, actual, header, meta):
    html = f"<html><head>{f'<meta charset={meta}>' if meta else ''}</head><p>{text}</p>"
    assert decode(html.encode(actual), f"text/html; charset={header}" if header else "text/html") == html


def test_stray_bytes_do_not_spoil_utf8():
    assert decode(FRENCH.encode() + b" \xa9 caf\xe9", None) == FRENCH + " © café"
