import pytest

from citewatch.schemas.alerts import Standing
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.standing import standing_of
from tests.support.monitoring import cited, judged, published
from tests.support.stores import settings_for

SLIGHT = cited("one.example", verbatim=175, missing=28)


@pytest.mark.parametrize(
    ("earlier", "night", "expected"),
    [
        ([], cited("one.example", verbatim=10, missing=10), Standing.OVER),
        ([], SLIGHT, Standing.OVER_UNPROVEN),
        ([SLIGHT], SLIGHT, Standing.OVER),
        ([cited(missing=50)], cited(verbatim=20), Standing.UNDER),
        ([cited(missing=50)], cited(http_403=20), Standing.NO_DATA),
        ([], cited(kind=Kind.SNIPPET, missing=20), Standing.OVER),
        ([], cited(kind=Kind.SNIPPET, missing=20) + cited(verbatim=5), Standing.UNDER),
    ],
)
def test_standing_of_a_sample_that_is_not_yet_published(store, earlier, night, expected):
    for citations in earlier:
        published(store, citations)
    assert standing_of(store, settings_for(store), judged(store, night)) == expected
