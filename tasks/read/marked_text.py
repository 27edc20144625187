"""Text with marks in it, from which a reader makes `VisibleText`.

A reader puts marks where it knows something, and the offsets are worked out once the whitespace is settled.
"""

from citewatch.schemas.pages import Span, VisibleText
from citewatch.tasks.spaces import single_spaced

LINE_BREAK = "\x1e"  # whitespace to `str.split`, so it does no harm in a tree that is read again
NOTHING = "\0"  # is dropped
# Noncharacters, which Unicode keeps for a program's own use.
INSERT_START, INSERT_END, SEAM, PAGE_START = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"

_MARKS = INSERT_START + INSERT_END + SEAM + PAGE_START
_AS_SPACES = bytes.maketrans(b"\t\n\v\f\r", b"     ")


def settle(marked: str) -> VisibleText:
    """One block a line, single spaces, and the marks turned into offsets."""
    # Bytes split faster, and do not take LINE_BREAK for whitespace.
    spaced = single_spaced(marked.replace("\xa0", " ").encode().translate(_AS_SPACES, NOTHING.encode())).decode()
    first, *marks_and_parts = _split_at_marks("\n".join(filter(None, map(str.strip, spaced.split(LINE_BREAK)))))
    parts = [first.rstrip()]
    length, space = len(parts[0]), first[len(parts[0]) :]
    inserts: list[Span] = []
    offsets: dict[str, list[int]] = {INSERT_START: [], SEAM: [], PAGE_START: []}
    waiting: list[str] = []  # marks that stand before the next word
    for mark, part in zip(marks_and_parts[::2], marks_and_parts[1::2], strict=True):
        if mark != INSERT_END:
            waiting.append(mark)
        elif INSERT_START in waiting:
            waiting.remove(INSERT_START)
        elif offsets[INSERT_START]:
            inserts.append((offsets[INSERT_START].pop(), length))
        if words := part.strip():
            space += part[: part.index(words[0])]
            separator = "" if not length else "\n" if "\n" in space else space[:1]
            for waiting_mark in waiting:
                offsets[waiting_mark].append(length + len(separator))
            parts += separator, words
            length, space, waiting = length + len(separator) + len(words), part[len(part.rstrip()) :], []
        else:
            space += part
    page_starts = offsets[PAGE_START] + [length] * waiting.count(PAGE_START)
    return VisibleText("".join(parts), tuple(sorted(inserts)), tuple(page_starts), tuple(offsets[SEAM]))


def _split_at_marks(text: str) -> list[str]:
    """Text and marks in turn. A pattern would take several times as long."""
    for mark in _MARKS:
        text = text.replace(mark, NOTHING + mark + NOTHING)
    return text.split(NOTHING)
