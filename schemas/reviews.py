"""What a person says of a judgement."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Review:
    citation_id: str
    is_right: bool
    why: str | None = None  # a wrong judgement needs one
    judge_version: str | None = None  # if given, the review is refused once another version has judged the citation
    place: str | None = None  # where the answer was read, for error messages
