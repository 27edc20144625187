"""The text of an answer as a provider gives it: in pieces, with citations attached to parts of it."""

from dataclasses import dataclass, field
from typing import NamedTuple


class MarkTarget(NamedTuple):
    """What is cited. The quote is empty for a link."""

    url: str
    quote: str = ""


class Anchor(NamedTuple):
    """Where in a block of text a citation is attached. With neither an end nor a passage, it is the whole block."""

    start: int = 0
    end: int | None = None
    passage: str = ""  # Providers count offsets differently, so beside a passage `start` only says which one is meant.


WHOLE_BLOCK = Anchor()


@dataclass(slots=True)
class AnswerText:
    _pieces: list[str] = field(default_factory=list)
    _length: int = 0
    _block_starts: list[int] = field(default_factory=lambda: [0])
    _block_name: object = None
    _anchors: list[tuple[int, Anchor, MarkTarget]] = field(default_factory=list)  # each with the number of its block

    @classmethod
    def of(cls, text: str) -> "AnswerText":
        return cls([text], len(text))

    def __str__(self) -> str:
        return "".join(self._pieces)

    def __len__(self) -> int:
        return self._length

    @property
    def block(self) -> str:
        """The block that is being written."""
        return str(self)[self._block_starts[-1] :]

    def write(self, piece: object) -> None:
        if isinstance(piece, str) and piece:
            self._pieces.append(piece)
            self._length += len(piece)

    def start_block(self, name: object = None) -> None:
        """Starts a block, unless a stream has just started the block of that name."""
        if name is None or name != self._block_name:
            self._block_starts.append(self._length)
            self._block_name = name

    def start_paragraph(self) -> None:
        self.start_block()
        self.write("\n\n" if self._pieces else "")
        self.start_block()

    def attach(self, target: MarkTarget, anchor: Anchor) -> None:
        self._anchors.append((len(self._block_starts) - 1, anchor, target))

    def with_spans(self) -> tuple[str, list[tuple[int, int, MarkTarget]]]:
        """The text, and the start and end of each citation in it. A passage that the log lacks is added."""
        text, spans = str(self), []
        bounds = [*self._block_starts, self._length]
        for block, (start, end, passage), target in self._anchors:
            block_start, block_end = bounds[block : block + 2]
            start += block_start
            if passage:
                if passage not in text:
                    text += f"\n\n{passage}"
                before, after = text.rfind(passage, 0, start + len(passage)), text.find(passage, start)
                start = before if after < 0 or (before >= 0 and start - before < after - start) else after
                spans.append((start, start + len(passage), target))
            elif end is None:
                spans.append((block_start, block_end, target))
            elif target.url not in text:  # If it is, the offsets cover only that link, which is found anyway.
                spans.append((start, min(block_start + end, block_end), target))
        return text, [span for span in spans if span[1] > 0]
