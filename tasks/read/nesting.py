"""Limits how deeply markup nests, as browsers do. The standard's parser takes time quadratic in the depth."""

import re
from collections import Counter

_FEW_TAGS = 10_000  # so few cannot nest deeply enough to matter
_MAX_DEPTH = 256  # for each kind of element
_BLOCKS = "div section article aside main nav header footer blockquote ul ol dl center fieldset details figure"
_INLINES = "span font b i u em strong small big"
_STAND_IN = dict.fromkeys(_BLOCKS.split(), "<br>") | dict.fromkeys(_INLINES.split(), "")
_TAG = re.compile(
    rf"""<(/?)({"|".join(_STAND_IN)})(?=[\s>])(?:[^<>"']|"[^"<]*"|'[^'<]*')*+>""", re.IGNORECASE | re.ASCII
)


def limit_nesting(html: str) -> str:
    """Takes out the tags that lie too deep. Their text and its line breaks stay."""
    if len(html) <= _FEW_TAGS * len("<b>") or html.count("<") <= _FEW_TAGS:
        return html
    depths: Counter[str] = Counter()

    def within_limit(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        depth = depths[name] if tag[1] else depths[name] + 1
        depths[name] = max(depth - 1, 0) if tag[1] else depth
        return tag[0] if depth <= _MAX_DEPTH else _STAND_IN[name]

    return _TAG.sub(within_limit, html)
