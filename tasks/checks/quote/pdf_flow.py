"""A sentence of a PDF that breaks off at the foot of a column or page, and goes on after whatever lies between."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.forms import loose_forms, squeezed
from citewatch.tasks.checks.quote.negations import has_negation
from citewatch.tasks.checks.quote.quotes import Piece

_REACH_CHARS = 10_000  # a page of footnotes, figures and tables
_AGREEING_CHARS = 16
_LINE_CHARS = 60
_MOST_BREAKS_TRIED = 64
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")


@dataclass(frozen=True, slots=True)
class Block:
    span: Span
    letters: str
    breaks_off: bool  # it ends inside a sentence
    opens_sentence: bool
    goes_on: bool  # it begins inside a sentence
    loose: str


def blocks_of(text: str) -> list[Block]:
    lines = list(re.finditer(".+", text))
    forms = loose_forms([line[0] for line in lines])
    return [
        Block(
            line.span(),
            squeezed(form),
            not _SENTENCE_END.search(line[0][-8:]),
            line[0][0].isupper(),
            line[0][0].islower(),
            form,
        )
        for line, form in zip(lines, forms, strict=True)
        if form
    ]


def interruptions(blocks: Sequence[Block], pieces: Sequence[Piece]) -> list[Span]:
    """What stands between a block that breaks off and the block in which the quote goes on."""
    spans = []
    for piece in pieces:
        letters = squeezed(piece.loose)
        for n, at in islice(_breaks(blocks, letters), _MOST_BREAKS_TRIED):
            rest = letters[at : at + _AGREEING_CHARS]
            for m, later in enumerate(islice(blocks, n + 1, None), n + 1):
                if later.span[0] - blocks[n].span[1] > _REACH_CHARS:
                    break
                # A word or two that end some heading must not be put before a sentence that is whole without them.
                if later.letters.startswith(rest) and (at >= _AGREEING_CHARS or not later.opens_sentence):
                    if m > n + 1 and not _holds_the_sentence(blocks[n + 1 : m], later):
                        spans.append((blocks[n].span[1], later.span[0] - 1))
                    break
    return spans


def _holds_the_sentence(between: Sequence[Block], later: Block) -> bool:
    """Whether what would be passed over is the sentence itself: its negation, or a likelier end than `later`."""
    last = between[-1]
    if last.goes_on and last.breaks_off and len(last.letters) < _LINE_CHARS and has_negation(last.loose, None):
        return True
    return later.opens_sentence and any(block.goes_on and len(block.letters) >= _LINE_CHARS for block in between)


def _breaks(blocks: Sequence[Block], letters: str) -> Iterator[tuple[int, int]]:
    """Each block that breaks off inside the quote, and the place in the quote."""
    openings = tuple(letters[:length] for length in range(1, min(_AGREEING_CHARS, len(letters))))
    for n, block in enumerate(blocks):
        if not block.breaks_off or len(block.letters) < _AGREEING_CHARS:
            continue
        if (at := letters.find(block.letters[-_AGREEING_CHARS:], 0, -1)) >= 0:
            yield n, at + _AGREEING_CHARS
        elif block.letters.endswith(openings):
            yield n, max(len(opening) for opening in openings if block.letters.endswith(opening))
