"""The nightly run's second tries, and the restatement of the earlier samples that they changed."""

from citewatch.flows.runs import Run, stage
from citewatch.schemas.results import Restatement
from citewatch.tasks.followups import second_tries
from citewatch.tasks.followups.twins.search import find_twins
from citewatch.tasks.quality.gate import restate_counts
from citewatch.tasks.samples import published_verdicts


def make_second_tries(run: Run, just_fetched: list[int]) -> list[Restatement]:
    """Tries again what is due, in the samples that this run fetched and in earlier ones.

    Returns the earlier samples whose figures changed, or would have but for the quality gate.
    """
    failed, due = second_tries.samples_with_failures(run.store, run.day, just_fetched)
    if not run.settings.fetch.max_wait_s:
        due.difference_update(just_fetched)
    if due:
        _try_again(run, due)
    earlier = failed.difference(just_fetched)
    return _restate(run, earlier) if earlier else []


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
