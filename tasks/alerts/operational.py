"""The operational alerts, which are about the monitor itself. Each is open for as long as its cause lasts."""

from collections.abc import Iterator
from datetime import date

from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import Settings
from citewatch.schemas.wording import counted
from citewatch.tasks.alerts.messages import plain_text
from citewatch.tasks.alerts.targets import without_secrets
from citewatch.tasks.analysis.alert_ledger import Ledger

OPERATIONAL_KEYS = (
    "gate",
    "store_damaged",
    "own_outage",
    "no_citations",
    "scores_failed",
    "support_failed",
    "rechecks_failed",
    "run_failed",
)
SOURCE_RULES = ("source_down", "source_silent", "rows_missing")  # a source's name follows these in the key
_CAUSE_CHARS = 400


def operational_news(
    settings: Settings, day: date, result: RunResult, last_arrival: date | None, ledger: Ledger
) -> list[Alert]:
    """The operational alerts that began or ended with this run."""
    now = {alert.key: alert for alert in _current_alerts(settings, day, result, last_arrival)}
    endings = {
        "run_failed": "the nightly run completes again",
        "store_damaged": "the store has no damaged file any more",
        "own_outage": "our own network is back",
        "support_failed": "the judge of claims fails no more",
        "gate": "the quality gate passes again" if result.gate else None,
        "no_citations": "citations arrive again" if result.is_new else None,
    }
    news = [alert for key, alert in now.items() if not ledger.raised(key)]
    for key in ledger.open_keys():
        rule, _, source = key.partition(":")
        of_source = {"source_down": "answers again", "rows_missing": "has lost no further file"}.get(rule)
        ending = f"the source {plain_text(source)} {of_source}" if of_source else endings.get(key)
        if ending and key not in now:
            news.append(_recovered(key, ending))
    return news


def silence_news(settings: Settings, result: RunResult, heard: set[str | None], ledger: Ledger) -> list[Alert]:
    """The alerts that began or ended on sources that are silent while others go on. `heard` are those that are not."""
    names = {source.name for source in settings.sources}
    news = []
    for key in ledger.open_keys():
        rule, _, name = key.partition(":")
        if rule == "source_silent" and (name in heard or name not in names):
            ending = "brings citations again" if name in names else "is no longer configured"
            news.append(_recovered(key, f"the source {plain_text(name)} {ending}"))
    if heard & names:
        for name in sorted(names - heard - {down.source for down in result.sources_down}):
            if not ledger.raised(key := f"source_silent:{name}"):
                days = counted(settings.alerts.quiet_days, "day")
                body = f"Only the others brought citations in {days}. Check that its product still writes its log."
                news.append(Alert(key, f"The source {plain_text(name)} has fallen silent", body))
    return news


def run_failed(settings: Settings, message: str) -> Alert:
    body = f"{_cause(settings, message)}\nWhat was committed is whole. The next run goes on from there."
    return Alert("run_failed", "The nightly run failed", body)


def rechecks_alert(settings: Settings, cause: str | None) -> Alert:
    if cause is None:
        return _recovered("rechecks_failed", "the re-checks complete again")
    body = f"{_cause(settings, cause)}\nThe night's figures are published. The next run tries the re-checks again."
    return Alert("rechecks_failed", "The re-checks failed", body)


def scores_alert(settings: Settings, cause: str | None) -> Alert:
    if cause is None:
        return _recovered("scores_failed", "no scores are owed to Langfuse")
    body = f"{_cause(settings, cause)}\nThe night's figures stand. The next run sends the scores that are owed."
    return Alert("scores_failed", "Not all scores reached Langfuse", body)


def _recovered(key: str, ending: str) -> Alert:
    return Alert(key, f"Recovered: {ending}", "Nothing needs doing.", AlertState.RECOVERED)


def _current_alerts(settings: Settings, day: date, result: RunResult, last_arrival: date | None) -> Iterator[Alert]:
    if causes := [plain_text(each.message, _CAUSE_CHARS) for each in result.stopped_by]:
        advice = "The figures are not published, and the last good dashboard stays. Look with: citewatch verify"
        yield Alert("gate", "The quality gate stopped publication", "\n".join([*causes, advice]))
    if damaged := result.damaged_files:
        advice = "Their rows are left out of all that is shown. Restore them, or run: citewatch verify --repair"
        title = f"The store has {counted(len(damaged), 'lost or damaged file')}"
        yield Alert("store_damaged", title, "\n".join([*damaged[:3], advice]))
    for down in result.sources_down:
        body = f"{_cause(settings, down.cause)}\nThe next run reads on from where this one stopped."
        yield Alert(f"source_down:{down.source}", f"The source {plain_text(down.source)} is down", body)
    for source in sorted({gone.source for gone in result.logs_gone}):
        files = _cause(settings, ", ".join(gone.file for gone in result.logs_gone if gone.source == source))
        body = (
            f"Replaced or removed, with no rotated copy beside it: {files}\n"
            "Rows written there after the run before were not read. Keep rotated files until the next run."
        )
        yield Alert(f"rows_missing:{source}", f"Rows of the source {plain_text(source)} may be missing", body)
    if result.unfetched_urls:
        body = f"{counted(result.unfetched_urls, 'page')} could not be fetched. The next run finishes the sample."
        yield Alert("own_outage", "Our own network is down", body)
    if result.support_failed:
        body = f"{_cause(settings, result.support_failed)}\nThe quotes' figures stand. The next run asks again."
        yield Alert("support_failed", "Not all claims were judged", body)
    is_quiet = last_arrival is None or (day - last_arrival).days >= settings.alerts.quiet_days
    if is_quiet and not result.sources_down:
        last = f"The last ones came on {last_arrival}." if last_arrival else "None has ever come, backfills aside."
        yield Alert("no_citations", "No citations arrived", f"{last} Check that the product still writes its log.")


def _cause(settings: Settings, message: str) -> str:
    return plain_text(without_secrets(message, settings), _CAUSE_CHARS)
