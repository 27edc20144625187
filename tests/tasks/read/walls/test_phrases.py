import pytest

from citewatch.tasks.read.walls.phrases import Sign, _phrases, find_phrases, fold


@pytest.mark.parametrize(
    ("text", "sign", "found"),
    [
        ("Das Abo kostet wenig", Sign.MEMBER, True),
        ("All about pears", Sign.MEMBER, False),
        ("Subscribers get more", Sign.MEMBER, True),
        ("Unsubscribe here", Sign.MEMBER, False),
        ("We COULDN’T find that page", Sign.MISSING, True),
        ("It said “page not found”", Sign.MISSING, False),
        ("抱歉您访问的页面不存在了", Sign.MISSING, True),
        ("pears.com is for sale", Sign.PARKED, True),
    ],
)
def test_phrases_match_whole_words_that_are_not_quoted(text, sign, found):
    assert any(find_phrases(fold(text), frozenset({sign}))) is found


def test_every_phrase_can_match():
    misspelt = [p.text for p in _phrases() if set(p.text) & set("()|*?") or p.text != " ".join(fold(p.text).split())]
    assert misspelt == []
    assert {phrase.sign for phrase in _phrases()} == set(Sign)
