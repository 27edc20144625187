"""Turns TeX into the text that a reader sees once it is set."""

import re
from functools import cache, lru_cache
from typing import Any

# A single $ must cling to its formula, so that "$5 or $10" is none.
FORMULA = re.compile(
    r"\\\((?P<a>.{1,500}?)\\\)|\\\[(?P<b>.{1,500}?)\\\]|\$\$(?P<c>[^$]{1,500})\$\$"
    r"|\$(?<![\w\\]\$)(?P<d>[^\s$](?:[^$\n]{0,300}[^\s$\\])?)\$(?!\d)"
    r"|\{\\displaystyle (?P<e>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){1,500})\}",
    re.DOTALL,
)

_MACRO = re.compile(r"\\([A-Za-z]+)")
# Macros that pylatexenc does not know, by their equals. Those that only choose a size or a face have none.
_STYLES = "left right big Big bigl bigr Bigl Bigr displaystyle textstyle limits operatorname boldsymbol bm rm"
_ALIASES = {"ne": r"\neq", "lt": "<", "gt": ">", "dfrac": r"\frac", "tfrac": r"\frac"} | dict.fromkeys(
    _STYLES.split(), ""
)
_SOURCE_FIXES = (
    (re.compile(r"(?<!\\)%"), r"\\%"),  # it would begin a comment
    (re.compile(r"\^\{?\\circ\}?"), "°"),
    (re.compile(r"\\[dt]?frac(?![\s{\d])|\\[dt]?frac\s*$"), r"\\unknown"),
)
_SIMPLE_ROOT = re.compile(r"√\((\w+)\)")
_INDEX_MARK = re.compile(r"_|(?<!\d)\^")  # but 10^2 is not 102
_SPACE_BY_A_LETTER = re.compile(r"(?<=[^\W\d])\s+(?=\w)|(?<=\w)\s+(?=[^\W\d])")


@lru_cache(maxsize=4096)
def typeset(formula: str, *, spaced: bool) -> str:
    """A match of `FORMULA` as text, with or without the spaces between its letters.

    A formula with an unknown macro stays as it is: leaving the macro out could drop a sign.
    """
    found = FORMULA.fullmatch(formula)
    source = next(filter(None, found.groups())) if found else formula
    source = _MACRO.sub(lambda macro: _ALIASES.get(macro[1], macro[0]), source)
    for pattern, replacement in _SOURCE_FIXES:
        source = pattern.sub(replacement, source)
    converter = _converter()
    if not all(map(converter.latex_context.get_macro_spec, _MACRO.findall(source))):
        return formula
    try:
        text = _SIMPLE_ROOT.sub(r"√\1", converter.latex_to_text(source).replace("\n", " "))
    except (AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError):  # on broken TeX
        return formula
    return _INDEX_MARK.sub(" ", text) if spaced else _SPACE_BY_A_LETTER.sub("", _INDEX_MARK.sub("", text))


@cache
def _converter() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text(strict_latex_spaces="based-on-source")
