import pytest

from tests.support.reading import paragraphs, read

RUSSIAN = "Груши собрали до первых заморозков и отвезли на телеге к старому прессу за рекой. " * 3
JAPANESE = "果樹園では霜が降りる前に梨を収穫し、荷車で川向こうの圧搾所へ運びました。" * 3
CHINESE = "果园在霜降之前采摘了梨子，然后用马车把它们运到河对岸的榨汁厂。" * 3
FRENCH = "Les poires ont été cueillies avant le gel — “déjà mûres”."
POLISH = "Gruszki zebrano przed mrozem i zawieziono wozem do tłoczni, gdzie leżą już w skrzyniach."


DECLARED = [
    (RUSSIAN, "cp1251", "windows-1251", None),
    (RUSSIAN, "koi8-r", None, "koi8-r"),
    (RUSSIAN, "mac-cyrillic", None, "x-mac-cyrillic"),
    (RUSSIAN, "cp1251", None, None),
    (RUSSIAN, "utf-8", None, None),
    (RUSSIAN, "utf-8", "utf-8", "windows-1251"),
    (RUSSIAN, "utf-8-sig", "iso-8859-1", None),
    (RUSSIAN, "utf-16", "utf-8", None),
    (JAPANESE, "shift_jis", None, None),
    (JAPANESE, "iso-2022-jp", None, "iso-2022-jp"),
    (CHINESE + "镕", "gb18030", "gb2312", None),
    (FRENCH, "cp1252", "latin1", None),
    (FRENCH, "cp1252", "no-such-charset", None),
    (FRENCH, "utf-8", None, "utf-16"),
    (POLISH, "iso-8859-2", None, "iso-8859-2"),
]


def encoded(text, actual, header, meta):
    html = f"<html><head>{f'<meta charset={meta}>' if meta else ''}</head><p>{text}</p>"
    return html.encode(actual), f"text/html; charset={header}" if header else "text/html"


@pytest.mark.parametrize(("text", "actual", "header", "meta"), DECLARED, ids=lambda value: str(value)[:12])
def test_page_is_decoded_as_a_browser_would(text, actual, header, meta):
    assert read(*encoded(text, actual, header, meta)).visible.text == text.strip()


@pytest.mark.parametrize(("header", "meta"), [("; charset=gb2312", ""), ("", "<meta charset=gb2312>")])
@pytest.mark.parametrize("sentence", ["Le café a été créé à Liège", "It said “pears” —— and then “plums”……", "梨子"])
def test_declared_gb2312_is_believed_on_a_mostly_latin_page(header, meta, sentence):
    html = f"<html>{meta}{paragraphs(8)}{f'<p>{sentence}</p>' * 40}"
    assert read(html.encode("gbk"), f"text/html{header}").visible.text.endswith(sentence)
