"""The two normal forms in which quotes and pages are compared.

The loose form is the words, numbers and signs alone, without case, one space between them. In scripts without spaces
each character is a word of its own. So `f" {quote} " in f" {page} "` on loose forms has word and number edges.

The strict form keeps case and punctuation, and evens out Unicode, quote marks and dashes. It has no whitespace:
it only grades a match that the loose form has made.
"""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from citewatch.tasks.read.marked_text import single_spaced

HAN = "\u2e80-\u2fdf\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9d"
UNSPACED_ALPHABETS = "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Tibetan, Burmese, Khmer
UNSPACED = HAN + KANA + UNSPACED_ALPHABETS

_PLAIN_PUNCTUATION = {
    **dict.fromkeys("‘’‚‛‹›′ʼʻ´`｀", "'"),
    **dict.fromkeys("“”„‟«»″「」『』｢｣〝〞〟", '"'),
    **dict.fromkeys("‐‑‒–—―−⁃﹘﹣－⸺⸻", "-"),
    **dict.fromkeys("⁄∕", "/"),
    "♯": "#",
}
# NFKC would turn 10² into 102, and 1½ into 11/2.
_KEPT_DECOMPOSITIONS = ("<super>", "<sub>", "<fraction>", "<circle>")
_INVISIBLE = re.compile("[\u034f\u0640\u180b-\u180f\ufe00-\ufe0f\ufffc\ufffe\uffff\U000e0100-\U000e01ef]")
_VOWEL_POINT = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u0652\u0670]")
_UNSPACED_CHAR = re.compile(f"[{UNSPACED}]")
_ORNAMENTS = "|→←⇒∙⋅∣"  # Unicode calls them mathematical; pages use them as separators

# Marks that belong to a number hide as control characters while the other punctuation is cleared away.
_NUMBER_MARKS, _HIDDEN_MARKS = ".,:/*^'-", "\x01\x02\x03\x04\x05\x06\x07\x08"
_HIDE = dict(zip(_NUMBER_MARKS + "·٫٬", _HIDDEN_MARKS + "\x01\x01\x02", strict=True))
_BEFORE_A_NUMBER = rf"""\s\0(\[{{=<>≈≤≥~:;,、。/|*_^"'$€£¥{UNSPACED}"""
_NUMBER_MARK = re.compile(
    rf"""[-.,:/*^'·٫٬] (?=[-.]?\d) (?:
        (?<=\d[^-]) (?=\d)  # 3.5  10:30  1/2
      | (?<=\d\^) (?=-)  # 10^-2
      | (?: (?<=-) (?!-) | (?<=\.) (?=\d) ) (?<![^{_BEFORE_A_NUMBER}].)  # -5  .5
      | (?<=-\.) (?=\d) (?<![^{_BEFORE_A_NUMBER}]..)  # -.5
    )""",
    re.VERBOSE,
)
_SIGN_BEFORE_CURRENCY = re.compile(r"-(?<![^\s\0(\[=:*_|].)([A-Za-z]{0,3}[$€£¥₹])(?=\.?\d)")
# Characters whose meaning hangs on a neighbour. A row is tried only if one of its first item is in the text.
_IN_CONTEXT = (
    ("▲△", re.compile(r"[▲△](?=\d)"), "↑"),  # before a number a sign; elsewhere an ornament
    ("▼▽", re.compile(r"[▼▽](?=\d)"), "↓"),
    ("º", re.compile(r"º(?=[CF]\b)"), "°"),
    ("\u0301", re.compile("\u0301(?<=[\u0400-\u04ff].)"), ""),  # a stress mark
)
# One letter, as different keyboards and house styles write it.
_LETTER_VARIANTS = str.maketrans("ёşţيك", "еșțیک")
_SMALL_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻₀₁₂₃₄₅₆₇₈₉"
_EXPONENT = re.compile(rf"(?<=\d)[{_SMALL_DIGITS}]+")
_ASCII_SIGNS = "$%&+<=>~"
_ASCII_PUNCTUATION = "".join(sorted(set(string.punctuation + string.whitespace) - set(_ASCII_SIGNS)))
_ASCII_TO_LOOSE = bytes.maketrans(
    (string.ascii_uppercase + _HIDDEN_MARKS + _ASCII_PUNCTUATION).encode(),
    (string.ascii_lowercase + _NUMBER_MARKS + " " * len(_ASCII_PUNCTUATION)).encode(),
)
_PLAIN_ASCII = bytes(code for code in range(128) if chr(code) in string.printable and chr(code) != "`") + b"\0"
_ASCII_BLANKS = string.whitespace.encode()
_MOST_REPLACE_PASSES = 60  # beyond this, one `str.translate` is faster


def strict_form(text: str) -> str:
    return strict_forms([text])[0]


def strict_forms(texts: Sequence[str]) -> list[str]:
    """The strict form of each text, at the cost of one call."""
    text = _joined(texts)
    unspaced = _replace(text, _unusual_chars(text), _strict_char).encode().translate(None, _ASCII_BLANKS).decode()
    return unicodedata.normalize("NFC", unspaced).split("\0")


def loose_form(text: str) -> str:
    return loosen(text.replace("\0", ""))


def loose_forms(texts: Sequence[str]) -> list[str]:
    """The loose form of each text, at the cost of one call."""
    return list(map(str.strip, loosen(_joined(texts)).split("\0"))) if texts else []


def squeezed(loose: str) -> str:
    """A loose form without its spaces."""
    return loose.encode().translate(None, b" ").decode()


def _joined(texts: Sequence[str]) -> str:
    return "\0".join([text.replace("\0", "") for text in texts])


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", _replace(text, _unusual_chars(text), _strict_char))


def loosen(text: str) -> str:
    """The loose form, with NULs kept as separators."""
    chars = _unusual_chars(text)
    if (replaced := _replace(text, chars, _strict_char)) is not text:
        chars = _unusual_chars("".join(map(_strict_char, chars)))
    if (text := unicodedata.normalize("NFC", replaced)) is not replaced:
        chars = _unusual_chars(text)
    for hints, pattern, replacement in _IN_CONTEXT:
        if not chars.isdisjoint(hints):
            text = pattern.sub(replacement, text)
            chars.update(replacement)
    if not chars.isdisjoint(_SMALL_DIGITS):
        text = _EXPONENT.sub(lambda found: "^" + _fold(unicodedata.normalize("NFKC", found[0])), text)
    if "-" in text and ("$" in text or not chars.isdisjoint("€£¥₹")):
        text = _SIGN_BEFORE_CURRENCY.sub(r"\1-", text)
    text = _NUMBER_MARK.sub(lambda found: _HIDE[found[0]], text)
    text = _replace(text, chars, _loose_char)
    for sign in _ASCII_SIGNS:
        if sign in text:
            text = text.replace(sign, f" {sign} ")
    return unicodedata.normalize("NFC", single_spaced(text.encode().translate(_ASCII_TO_LOOSE)).decode())


def _unusual_chars(text: str) -> set[str]:
    """The distinct characters other than plain ASCII."""
    return set(text.encode("utf-8", "surrogatepass").translate(None, _PLAIN_ASCII).decode("utf-8", "surrogatepass"))


def _replace(text: str, chars: set[str], replacement: Callable[[str], str]) -> str:
    changes = {char: new for char in chars if (new := replacement(char)) != char}
    if len(changes) > _MOST_REPLACE_PASSES:
        return text.translate(str.maketrans(changes))
    for char, new in changes.items():
        text = text.replace(char, new)
    return text


@lru_cache(maxsize=1 << 16)
def _strict_char(char: str) -> str:
    if char.isspace():
        return " "
    if char in _PLAIN_PUNCTUATION:
        return _PLAIN_PUNCTUATION[char]
    if unicodedata.category(char) in ("Cc", "Cf", "Cs") or _INVISIBLE.match(char):
        return ""
    if unicodedata.decomposition(char).startswith(_KEPT_DECOMPOSITIONS):
        return char
    compatible = unicodedata.normalize("NFKC", char)
    return char if compatible == char else "".join(map(_strict_char, compatible))


@lru_cache(maxsize=1 << 16)
def _loose_char(char: str) -> str:
    category, compatible = unicodedata.category(char), _fold(unicodedata.normalize("NFKC", char))
    if category == "Nd":
        return str(unicodedata.digit(char))
    if category == "No" and not unicodedata.decomposition(char).startswith(("<super>", "<sub>")):
        return f" {compatible.rstrip('/').replace('/', _HIDE['/'])} "
    if _VOWEL_POINT.match(char):
        return ""
    if category[0] in "LMN":
        if compatible != char:
            return "".join(part if part.isascii() else _loose_char(part) for part in compatible)
        if _UNSPACED_CHAR.match(char):
            return f" {char} "
        return "i" if char == "İ" else _fold(char.casefold()).translate(_LETTER_VARIANTS)
    if char == "٪":
        return "%"
    is_sign = category in ("Sc", "Sm") or char in "°‰‱"
    return f" {char} " if is_sign and char not in _ORNAMENTS and compatible == char else " "
