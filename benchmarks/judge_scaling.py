"""Checks that reading and judging take near-linear time on huge pages, long quotes and pages that repeat one word.

Run it as `python -m benchmarks.judge_scaling`. It exits with 1 if ten times the input takes over 20 times as long.
"""

import random
import sys
import time
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser

from citewatch.schemas.pages import Format, Page
from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages
from citewatch.tasks.read.html_text import visible_text

MOST_GROWTH = 20
PAGE_CHARS, QUOTE_CHARS = 10_000_000, 5_000

Workload = Callable[[int, int], tuple[str, list[str]]]  # sizes of page and quote, to a page and its quotes


def prose(chars: int) -> str:
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5000)]
    return " ".join(chance.choices(vocabulary, k=chars // 6))[:chars].rpartition(" ")[0]


def quotes_from_the_end(text: str, chars: int) -> list[str]:
    """A true quote, one with its last word changed, and one in many pieces."""
    words = text[-chars:].split()[1:]
    pieces = [" ".join(words[n : n + 4]) for n in range(0, len(words), 6)]
    return [" ".join(words), " ".join([*words[:-1], "changed"]), " ... ".join(pieces)]


def paragraphs(page_chars: int, quote_chars: int) -> tuple[str, list[str]]:
    text = prose(page_chars)
    words = text.split()
    html = "".join(f"<p>{' '.join(words[n : n + 80])}<sup>1</sup>" for n in range(0, len(words), 80))
    return html, quotes_from_the_end(text, quote_chars)


def one_line(page_chars: int, quote_chars: int) -> tuple[str, list[str]]:
    text = prose(page_chars)
    return text, quotes_from_the_end(text, quote_chars)


def one_word(page_chars: int, quote_chars: int) -> tuple[str, list[str]]:
    text = "tide " * (page_chars // 5)
    return text, [*quotes_from_the_end(text, quote_chars), "tide ... " * (quote_chars // 9) + "changed"]


def no_spaces(page_chars: int, quote_chars: int) -> tuple[str, list[str]]:
    text = "".join(random.Random(0).choices([chr(0x4E00 + n) for n in range(3000)], k=page_chars // 3))
    return text, [text[-quote_chars:], text[-quote_chars:-1] + "変"]


def cpu_seconds(workload: Workload, page_chars: int, quote_chars: int) -> float:
    html, quotes = workload(page_chars, quote_chars)
    started = time.process_time()
    page = Page(visible_text(LexborHTMLParser(html)), format=Format.HTML)
    [findings] = judge_pages([QuotedPage("https://example.test/", page, quotes)])
    seconds = time.process_time() - started
    verdicts = [finding.verdict.value for finding in findings[:2]]
    if verdicts != ["on_page", "not_on_page"]:
        sys.exit(f"{workload.__name__}: a true quote and a changed one were judged {verdicts}")
    return seconds


def main() -> int:
    cpu_seconds(one_line, 10_000, 100)  # pays for imports and the connection
    print(f"{'CPU seconds':12}{'full size':>10}{'page / 10':>11}{'quote / 10':>12}")
    worst_growth = 0.0
    for workload in (paragraphs, one_line, one_word, no_spaces):
        full = cpu_seconds(workload, PAGE_CHARS, QUOTE_CHARS)
        small_page = cpu_seconds(workload, PAGE_CHARS // 10, QUOTE_CHARS)
        short_quote = cpu_seconds(workload, PAGE_CHARS, QUOTE_CHARS // 10)
        print(f"{workload.__name__:12}{full:10.2f}{small_page:11.2f}{short_quote:12.2f}")
        worst_growth = max(worst_growth, full / small_page, full / short_quote)
    print(f"ten times the input took at most {worst_growth:.1f} times as long")
    return int(worst_growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
