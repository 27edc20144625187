"""The nightly run's second tries, and the restatement of the earlier samples that they or late rows changed."""

from citewatch.flows.runs import Run, stage
from citewatch.schemas.results import Restatement
from citewatch.tasks.followups import second_tries
from citewatch.tasks.followups.rejudge import judge_as_quotes
from citewatch.tasks.followups.twins.search import find_twins
from citewatch.tasks.ingest.pending import SNIPPETS_QUOTED
from citewatch.tasks.quality.gate import restate_counts
from citewatch.tasks.samples import published_verdicts
from citewatch.warehouse.damage import lacks_erasures


def make_second_tries(run: Run, just_fetched: list[int]) -> list[Restatement]:
    """Tries again what is due, in the samples that this run fetched and in earlier ones.

    Returns the earlier samples whose figures changed, or would have but for the quality gate.
    """
    failed, due = second_tries.samples_with_failures(run.store, run.day, just_fetched)
    if not run.settings.fetch.max_wait_s:
        due.difference_update(just_fetched)
    if due and not lacks_erasures(run.store):
        _try_again(run, due)
    snapshot = run.store.snapshot()
    quoted = [] if snapshot.damaged else SNIPPETS_QUOTED.read(snapshot.cursors)
    if quoted:
        _judge_as_quotes(run, [citation_id for _, citation_id in quoted])
    earlier = failed.union(int(sample) for sample, _ in quoted).difference(just_fetched)
    restatements = _restate(run, earlier) if earlier else []
    stopped = {each.sample for each in restatements if each.stopped_by}
    if counted := [pair for pair in quoted if int(pair[0]) not in stopped]:
        run.store.commit("quote", cursors=SNIPPETS_QUOTED.removing(run.store.snapshot().cursors, counted))
    return restatements


@stage("Judge as quotes the snippets that later rows quote", tag="collect", retry=True)
def _judge_as_quotes(run: Run, citation_ids: list[str]) -> None:
    judge_as_quotes(run.store, run.settings, citation_ids)


@stage("Try again the pages whose failure may pass", tag="collect", retry=True)
def _try_again(run: Run, samples: set[int]) -> None:
    second_tries.try_again(run.store, run.settings, samples)


@stage("Restate the earlier samples that were tried again", tag="validate")  # a retry would not know what changed
def _restate(run: Run, samples: set[int]) -> list[Restatement]:
    store, settings = run.store, run.settings
    for sample in second_tries.newly_read(store, samples):
        find_twins(store, settings, sample, again=True)
    before = published_verdicts(store, samples)
    restatements = list(restate_counts(store, settings, samples))
    after = published_verdicts(store, samples)
    return [each for each in restatements if each.stopped_by or before[each.sample] != after[each.sample]]
