"""The CSV in which judgements are reviewed away from the terminal."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.judgements import Judgement, Review
from citewatch.tasks.ingest.decoding import decode_text
from citewatch.tasks.publish.json_lines import output_file
from citewatch.tasks.publish.public_record import csv_bytes

_ANSWERS = {"right": True, "r": True, "wrong": False, "w": False}

_EVIDENCE = ("verdict", "outcome", "quote", "passage", "note", "url", "passage_link", "rule", "citation_id")
_VERSION_PREFIX = "judge "  # keeps a spreadsheet from turning a version such as 1.10 into a number
_UTF8_MARK = b"\xef\xbb\xbf"  # without it, Excel garbles the quotes


def write_worksheet(out: str, judgements: Iterable[Judgement]) -> None:
    if Path(out).is_file():
        raise BadInputError(f"{out} exists, and may hold answers. Name another file with --out.")
    rows = (
        ["", "", *(getattr(judgement, name) for name in _EVIDENCE), _VERSION_PREFIX + judgement.judge_version]
        for judgement in judgements
    )
    with output_file(out) as file:
        file.write(_UTF8_MARK + csv_bytes([("review", "why", *_EVIDENCE, "judged_by"), *rows]))


def read_worksheet(path: str) -> list[Review]:
    """Rows with no answer are passed over."""
    text = _text_of(path)
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    rows = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, restval="")
    rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    if missing := [name for name in ("citation_id", "review") if name not in rows.fieldnames]:
        raise BadInputError(
            f"{path}, line 1: no column is named {' or '.join(missing)}. "
            "Start from the worksheet of: citewatch review --out FILE"
        )
    return [_review(row, f"{path}, line {rows.line_num}") for row in rows if row["review"].strip()]


def _review(row: dict[str, str], place: str) -> Review:
    answer = row["review"].strip().lower()
    if answer not in _ANSWERS:
        raise BadInputError(
            f"{place}: `review` is {answer!r}, and must be right, wrong or empty. Nothing was recorded."
        )
    version = row.get("judged_by", "").strip().removeprefix(_VERSION_PREFIX)
    return Review(row["citation_id"].strip(), _ANSWERS[answer], row.get("why"), version or None, place)


def _text_of(path: str) -> str:
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from error
    return decode_text(content, path)
