"""The CSV in which judgements and claims are reviewed away from the terminal."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from datetime import date
from pathlib import Path

from citewatch.schemas.claim_reviews import ClaimAnswer, ClaimReview, DrawnClaim, period_name
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.judgements import Judgement, Review
from citewatch.tasks.ingest.decoding import decode_text
from citewatch.tasks.publish.json_lines import output_file
from citewatch.tasks.publish.public_record import csv_bytes

_ANSWERS = {"right": True, "r": True, "wrong": False, "w": False}
_CLAIM_ANSWERS = {
    **dict.fromkeys(("supported", "yes", "y"), ClaimAnswer.SUPPORTED),
    **dict.fromkeys(("unsupported", "no", "n", "partly"), ClaimAnswer.UNSUPPORTED),
    "unsure": ClaimAnswer.UNSURE,
}

_EVIDENCE = ("verdict", "outcome", "quote", "passage", "note", "url", "passage_link", "rule", "citation_id")
_VERSION_PREFIX = "judge "  # keeps a spreadsheet from turning a version such as 1.10 into a number
_UTF8_MARK = b"\xef\xbb\xbf"  # without it, Excel garbles the quotes


def write_worksheet(out: str, judgements: Iterable[Judgement]) -> None:
    rows = (
        ["", "", *(getattr(judgement, name) for name in _EVIDENCE), _VERSION_PREFIX + judgement.judge_version]
        for judgement in judgements
    )
    _write(out, [("review", "why", *_EVIDENCE, "judged_by"), *rows])


def write_claim_worksheet(out: str, claims: Iterable[DrawnClaim]) -> None:
    """A claim with several pages has a line for each in `passage`, `url` and `fetch_id`."""

    def row(drawn: DrawnClaim) -> list[str | None]:
        pages = ([" ".join((cell or "").split()) for cell in astuple(page)] for page in drawn.pages)
        url, passage, fetch_id = map("\n".join, zip(*pages, strict=True))
        return ["", "", drawn.claim, passage, drawn.note, url, fetch_id, period_name(*drawn.period), drawn.claim_id]

    _write(
        out, [("review", "why", "claim", "passage", "note", "url", "fetch_id", "period", "claim_id"), *map(row, claims)]
    )


def refuse_to_overwrite(out: str) -> None:
    if Path(out).is_file():
        raise BadInputError(f"{out} exists, and may hold answers. Name another file with --out.")


def _write(out: str, rows: Iterable[Sequence[object]]) -> None:
    refuse_to_overwrite(out)
    with output_file(out) as file:
        file.write(_UTF8_MARK + csv_bytes(rows))


def read_worksheet(path: str) -> list[Review]:
    return [_review(*answered) for answered in _answered_rows(path, ("citation_id", "review"), "review")]


def read_claim_worksheet(path: str) -> list[ClaimReview]:
    answered = _answered_rows(path, ("claim_id", "period", "review"), "review --claims")
    return [_claim_review(*each) for each in answered]


def _answered_rows(path: str, needed: Sequence[str], command: str) -> list[tuple[dict[str, str], str]]:
    """Each row that has an answer, with its place."""
    text = _text_of(path)
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    rows = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, restval="")
    rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    if "claim_id" in rows.fieldnames and "claim_id" not in needed:
        raise BadInputError(f"{path} is a worksheet of claims. Record it with: citewatch review --claims --from {path}")
    if missing := [name for name in needed if name not in rows.fieldnames]:
        raise BadInputError(
            f"{path}, line 1: no column is named {' or '.join(missing)}. "
            f"Start from the worksheet of: citewatch {command} --out FILE"
        )
    return [(row, f"{path}, line {rows.line_num}") for row in rows if row["review"].strip()]


def _claim_review(row: dict[str, str], place: str) -> ClaimReview:
    answer = row["review"].strip().lower()
    if answer not in _CLAIM_ANSWERS:
        raise BadInputError(
            f"{place}: `review` is {answer!r}, and must be {', '.join(ClaimAnswer)} or empty. Nothing was recorded."
        )
    try:
        first, last = map(date.fromisoformat, row["period"].strip().split(" to "))
    except ValueError:
        raise BadInputError(f"{place}: `period` is {row['period']!r}, not as drawn. Nothing was recorded.") from None
    return ClaimReview(row["claim_id"].strip(), (first, last), _CLAIM_ANSWERS[answer], row.get("why"), place)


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
