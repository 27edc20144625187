"""Writes each trace's published result back to its Langfuse source, as scores.

Langfuse replaces a score only if it gets the same id on the same day. So a score's id is made from the day on which it
is sent, and one of an earlier day is deleted. An id is committed before it is sent, so that a kill loses track of none.
"""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import islice

import orjson

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.identities import digest
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.logs import LANGFUSE_API, SourceSettings
from citewatch.schemas.tables import SENT_SCORES
from citewatch.tasks.ingest.sources.credentials import without_secrets
from citewatch.tasks.ingest.sources.days import ONE_DAY
from citewatch.tasks.ingest.sources.http_client import EndpointClient
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_SCORES_A_COMMIT = 500
_LAST_HOUR = 23


def write_scores(store: Store, settings: Settings, day: date) -> None:
    """Sends what is new or restated, for each source that asks for it. One that fails does not stop the others."""
    failures = []
    for source in settings.sources:
        try:
            if source.write_scores:
                _write_to(source, store, day)
        except CitewatchError as error:
            failures.append(f"{source.name}: {without_secrets(str(error), source)}")
    if failures:
        raise CitewatchError("; ".join(failures))


def _write_to(source: SourceSettings, store: Store, day: date) -> None:
    client = EndpointClient(source)
    root, api, _ = client.url.partition(LANGFUSE_API)
    if not api:
        raise CitewatchError(f"write_scores needs a Langfuse URL, with {LANGFUSE_API} in it")
    cursor_name = f"citewatch:scores:{source.name}"
    done = orjson.loads(store.snapshot().cursors.get(cursor_name, "{}"))
    with store.views() as views:
        changed = views.row("steps/scores/changed_days", since=done.get("tallied_at"))
    if changed["tallied_at"] is None:
        return
    # A late trace that only repeats known citations changes no counts, so the days that were pulled are looked at too.
    pulled_from = min(date.fromisoformat(done.get("day", str(day))), day) - timedelta(days=source.lookback_days)
    first_day = min(changed["first_day"] or pulled_from, pulled_from)
    with store.published().views(days=(first_day - ONE_DAY, date.max)) as views:  # a trace may span midnight
        owed = views.stream("steps/scores/owed", source=source.name, first_day=first_day)
        while batch := list(islice(owed, _SCORES_A_COMMIT)):
            _send(client, f"{root}{api}scores", store, batch)
    position = orjson.dumps({"tallied_at": changed["tallied_at"], "day": day}).decode()
    store.commit("score", cursors={cursor_name: position})


def _send(client: EndpointClient, url: str, store: Store, scores: list[Row]) -> None:
    now = _now()
    occasion = str(now.date() if now.hour < _LAST_HOUR else now)  # What is sent this late may arrive tomorrow.
    for score in scores:
        score["score_id"] = digest(score["source"], score["trace_id"], score["name"], occasion)[:32]
    _record(store, [_entry(score, "sending") for score in scores if score["value"] is not None])
    done: list[Row] = []
    try:
        for score in scores:
            for entry in _replace(client, url, score):
                done.append(entry)
    finally:
        _record(store, done)


def _replace(client: EndpointClient, url: str, score: Row) -> Iterator[Row]:
    """Leaves Langfuse with just this score, or with none if it has no value."""
    has_value = score["value"] is not None
    for earlier in score["sent_ids"] or ():
        if earlier != score["score_id"] or not has_value:
            client.delete(f"{url}/{earlier}")
            yield _entry(score | {"score_id": earlier}, "deleted")
    if has_value:
        names = {"id": score["score_id"], "traceId": score["trace_id"], "name": score["name"]}
        client.post(url, names | {"value": score["value"], "dataType": "NUMERIC", "comment": score["comment"]})
        yield _entry(score, "written")


def _entry(score: Row, state: str) -> Row:
    return score | {"state": state, "recorded_at": _now()}


def _record(store: Store, entries: list[Row]) -> None:
    store.commit("score", [store.write_rows(SENT_SCORES, entries)])


def _now() -> datetime:
    return datetime.now(UTC)
