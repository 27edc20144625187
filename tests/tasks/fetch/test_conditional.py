import pytest

from citewatch.demo.web import Resource
from citewatch.schemas.replies import Request
from citewatch.tasks.fetch.conditional import StoredVersion
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.followups.rejudge import judge_again
from citewatch.warehouse.prune import expire
from citewatch.warehouse.verify import verify
from tests.support.pasts import WITH_QUOTE, WITHOUT_QUOTE, later, past_night, reply
from tests.support.stores import query, settings_for

URL, TAG = "http://a.test/", '"v1"'
SENT, BEFORE = "Sat, 01 Aug 2026 12:00:00 GMT", "Fri, 31 Jul 2026 09:00:00 GMT"
OTHER_JUDGE = {"min_page_chars": 123}


@pytest.fixture
def store(store, web):
    past_night(
        store, {web.serve(URL, Resource(WITH_QUOTE, headers={"ETag": TAG})): WITH_QUOTE}, headers=[("etag", TAG)]
    )
    return store


@pytest.mark.parametrize(
    ("headers", "request_"),
    [
        ({"etag": TAG}, Request(URL, etag=TAG)),
        ({"last-modified": BEFORE, "date": SENT}, Request(URL, last_modified=BEFORE)),
        ({"last-modified": BEFORE}, Request(URL, last_modified=BEFORE)),
        ({"last-modified": SENT, "date": SENT}, Request(URL)),
        ({"last-modified": "yesterday"}, Request(URL)),
        ({}, Request(URL)),
    ],
)
def test_only_validators_that_cannot_hide_an_edit_are_sent(headers, request_):
    assert StoredVersion(reply(URL, WITH_QUOTE, headers=headers.items()), "", 0).request == request_


def test_a_304_carries_the_judgement_forward_and_is_rejudged_as_the_page(store, web):
    for day in (1, 7):
        assert recheck_due(store, settings_for(store, web), later(day), budget=None).not_modified == 1
    assert [visit.headers["if-none-match"] for visit in web.page_visits] == [TAG, TAG]
    assert query(store, "SELECT list(status ORDER BY status), count(DISTINCT body_sha256) FROM fetches") == [
        ([200, 304, 304], 1)
    ]
    assert query(store, "SELECT history, readable_checks FROM drift") == [("held", 3)]
    judge_again(store, settings_for(store, read=OTHER_JUDGE))
    assert query(store, "SELECT outcome, count(*) FROM all_judgements GROUP BY ALL") == [("verbatim", 6)]
    assert verify(store).problems == []


@pytest.mark.parametrize("why", ["pruned", "other judge"])
def test_the_page_is_asked_for_whole_when_a_304_could_not_stand_for_it(store, web, why):
    if why == "pruned":
        expire(store, keep_days=-36_500, dry_run=False)
    recheck_due(store, settings_for(store, web, read={} if why == "pruned" else OTHER_JUDGE), later(1), budget=None)
    assert query(store, "SELECT status FROM fetches WHERE purpose = 'recheck'") == [(200,)]


def test_a_304_from_behind_a_new_redirect_is_not_believed(store, web):
    web.serve(URL, Resource(status=301, headers={"Location": "/other"}))
    web.serve(f"{URL}other", Resource(WITHOUT_QUOTE, headers={"ETag": TAG}))
    recheck_due(store, settings_for(store, web), later(1), budget=None)
    assert query(store, "SELECT status FROM fetches WHERE purpose = 'recheck'") == [(200,)]
    assert query(store, "SELECT readable_checks, link_rot FROM drift") == [(2, False)]
