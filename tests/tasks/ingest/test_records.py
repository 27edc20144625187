import pytest
from pydantic import BaseModel

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.records import rows_of
from tests.support import provider_logs as logs
from tests.support.logs import OTHER_QUOTE, QUOTE, A, B, pairs, sse

BOTH = [(A, QUOTE), (B, OTHER_QUOTE)]


class SdkObject(BaseModel, extra="allow"):
    pass


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"url": A, "quote": QUOTE}, BOTH[:1]),
        (tuple({"url": url, "quote": quote} for url, quote in BOTH), BOTH),
        (logs.ANTHROPIC, BOTH),
        (SdkObject(**logs.ANTHROPIC), BOTH),
        ([SdkObject(**event) for event in logs.ANTHROPIC_STREAM], BOTH),
        (sse(logs.ANTHROPIC_STREAM).encode(), BOTH),
        (f'It says "{QUOTE}" ({A}).', BOTH[:1]),
        (logs.chat(), []),
        ([], []),
    ],
    ids=range(9),
)
def test_value_in_memory_gives_its_citations(value, expected):
    assert pairs(rows_of(value, LogSettings())) == expected


@pytest.mark.parametrize("value", [{"quote": QUOTE}, 7, None])
def test_value_that_is_no_citation_is_refused(value):
    with pytest.raises(BadInputError, match="no URL"):
        rows_of(value, LogSettings())
