import pytest

from citewatch.schemas.alerts import Standing
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.analysis.headline import summarise_night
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
        ([cited(missing=50)], cited(http_403=20), Standing.INCONCLUSIVE),
        ([cited(missing=50)], cited(http_403=98, verbatim=2), Standing.INCONCLUSIVE),
        ([], cited(http_403=31, verbatim=30), Standing.INCONCLUSIVE),
        ([], cited(http_403=30, verbatim=30), Standing.UNDER),
        ([], cited(http_403=90, missing=10), Standing.OVER),
        ([], cited(verbatim=19, too_short=50), Standing.INCONCLUSIVE),
        ([], cited(verbatim=20, too_short=50), Standing.UNDER),
        ([cited(verbatim=50)], cited(too_short=5), Standing.NO_DATA),
        ([cited(verbatim=7)], cited(verbatim=7), Standing.INCONCLUSIVE),
        ([cited(verbatim=7)] * 2, cited(verbatim=6, missing=1), Standing.UNDER),
        ([cited(verbatim=200)], cited(missing=1), Standing.UNDER),
        ([cited(verbatim=200)], cited(verbatim=7, missing=3), Standing.OVER_UNPROVEN),
        ([cited(verbatim=200)], cited(missing=4), Standing.OVER),
        ([cited(verbatim=20, missing=20)], cited(verbatim=1), Standing.OVER),
        ([], cited(kind=Kind.SNIPPET, missing=20), Standing.OVER),
        ([], cited(kind=Kind.SNIPPET, missing=20) + cited(verbatim=25), Standing.OVER),
    ],
)
def test_standing_of_a_sample_that_is_not_yet_published(store, earlier, night, expected):
    for citations in earlier:
        published(store, citations)
    assert summarise_night(store, settings_for(store), judged(store, night)).standing == expected
