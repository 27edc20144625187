"""Makes text from logs safe to send to a chat, a mailbox or a pager."""

import re
import unicodedata

_PUNCTUATION = frozenset(" .,:;-_=/+%()'\"?")
_EMPHASIS = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")


def plain(text: str, most_chars: int = 80) -> str:
    """One line that can mention nobody and holds no markup or link, whatever format the target reads it in."""
    spelled = unicodedata.normalize("NFKC", text[: most_chars * 4]).replace("@", "(at)")
    kept = "".join(char if char in _PUNCTUATION or unicodedata.category(char)[0] in "LMN" else " " for char in spelled)
    line = " ".join(_EMPHASIS.sub(" ", kept).replace("://", "(:)//").split())
    return line if len(line) <= most_chars else line[: most_chars - 1] + "…"
