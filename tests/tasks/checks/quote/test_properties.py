"""What holds for any text."""

import html

from hypothesis import given, settings
from hypothesis import strategies as st

from citewatch.schemas.pages import Format, Page, VisibleText
from citewatch.schemas.verdicts import VERDICT_OF, Verdict
from citewatch.tasks.checks.quote.forms import loose_form, loose_forms, strict_form
from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages
from citewatch.tasks.checks.quote.words import WRITTEN_WORD
from tests.support.judging import URL, html_page, judged

quick = settings(derandomize=True, deadline=None, max_examples=100, database=None)

TRICKY = "ab Z İß é\u0301 019 .,-−+$€%^'’\"²₂½① 漢かｶﾞ ก้ ا\u064e٣ \n\xa0\xad\u200b\0…·[]()*<&;"
any_text = st.text(max_size=30) | st.text(TRICKY, max_size=30)
word = st.text("abcdeéßЖжλ", min_size=1, max_size=7) | st.sampled_from(
    ["3.5", "-7", "1,2", "it's", "(so)", "end.", "9%"]
)
words = st.lists(word, min_size=8, max_size=60)
INLINE = ["<b>{}</b>", "<a href=/x>{}</a>", "<span><i>{}</i></span>", "{}<!-- c -->", "{}<wbr>", "<x-y>{}</x-y>", "{}"]


@st.composite
def marked_up_spans(draw):
    """A page with inline markup at any offsets, and the words of a span of it."""
    before, span, after = draw(st.lists(word, max_size=40)), draw(words), draw(st.lists(word, max_size=5))
    text = " ".join([*before, *span, *after])
    cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=12)))
    parts = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    return "".join(draw(st.sampled_from(INLINE)).format(html.escape(part)) for part in parts), span


@settings(quick, max_examples=500)
@given(any_text)
def test_normalising_twice_changes_nothing(text):
    assert strict_form(strict_form(text)) == strict_form(text)
    assert loose_form(loose_form(text)) == loose_form(text)


@settings(quick, max_examples=300)
@given(any_text)
def test_loose_form_of_a_text_is_that_of_its_words(text):
    assert " ".join(filter(None, loose_forms(text.split()))) == loose_form(text)
    assert "".join(WRITTEN_WORD.findall(text)) == "".join(text.split())


@quick
@given(marked_up_spans())
def test_any_long_span_is_found_however_it_is_marked_up(page_and_span):
    page, span = page_and_span
    finding = judged(page, " ".join(span))
    assert finding.outcome == "verbatim"
    assert loose_form(finding.passage) == loose_form(" ".join(span))


@quick
@given(marked_up_spans(), st.integers(0, 100))
def test_span_with_one_word_changed_is_not_found(page_and_span, position):
    page, span = page_and_span
    span[position % len(span)] += "x"
    assert judged(page, " ".join(span)).verdict == Verdict.NOT_ON_PAGE


@settings(quick, max_examples=25)
@given(st.lists(words.map(" ".join), min_size=2, max_size=4), st.randoms())
def test_order_of_citations_does_not_matter(texts, chance):
    def findings(pages, quotes):
        rows = judge_pages([QuotedPage(URL, html_page(page), quotes) for page in pages])
        return {page: dict(zip(quotes, row, strict=True)) for page, row in zip(pages, rows, strict=True)}

    assert findings(texts, texts) == findings(chance.sample(texts, len(texts)), chance.sample(texts, len(texts)))


@settings(quick, max_examples=150)
@given(
    st.lists(any_text, min_size=4, max_size=12), st.sampled_from(Format), st.sampled_from([" ", " ... ", "x", "[1]"])
)
def test_any_quote_on_any_page_gets_a_finding(parts, format, joiner):
    page = Page(VisibleText(" a b ".join(parts)), format=format)
    finding = judged(page, f" a{joiner}b ".join(parts))
    assert VERDICT_OF[finding.outcome] == finding.verdict
    assert all(text.encode() for text in (finding.passage, finding.passage_link, finding.diff, finding.note) if text)
