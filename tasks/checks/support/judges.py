"""The table of support judges, and the rules that hold whichever of them is asked."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.support import SupportSettings
from citewatch.schemas.supports import NotJudged, Support, SupportFinding
from citewatch.tasks.checks.support import lexical, llm, nli
from citewatch.tasks.checks.support.evidence import ClaimEvidence, Opinion
from citewatch.tasks.checks.support.terms import NEGATION

SUPPORT_VERSION = 1
"""Raise it with any change to this package that can change a finding."""

_LEAST_TERMS = 2


class SupportJudge(NamedTuple):
    judge: Callable[[ClaimEvidence, SupportSettings], Opinion]
    batch_claims: int = 1
    model_name: Callable[[SupportSettings], str | None] = lambda settings: None
    check_is_ready: Callable[[SupportSettings], None] = lambda settings: None
    can_read: Callable[[ClaimEvidence, SupportSettings], bool] = lambda evidence, settings: True
    translates: bool = False  # it can judge a claim on a page in another language
    is_remote: bool = False  # its calls have a budget, and several are made at once


JUDGES = {
    "lexical": SupportJudge(lexical.judge, batch_claims=100),
    "nli": SupportJudge(nli.judge, model_name=nli.model_name, check_is_ready=nli.check_is_ready, can_read=nli.can_read),
    "llm": SupportJudge(
        llm.judge,
        model_name=lambda settings: settings.model,
        check_is_ready=llm.check_is_ready,
        translates=True,
        is_remote=True,
    ),
}


class ClaimCase(NamedTuple):
    """A claim and the texts of those of its pages that could be read: at least one."""

    claim: str
    texts: Sequence[str]
    has_unread_page: bool = False
    retries: int | None = None  # in place of the setting, where a budget leaves fewer


class JudgedCase(NamedTuple):
    findings: Sequence[SupportFinding]  # one for each text
    failure: str | None = None
    calls: int = 0  # to an API, with retries

    @classmethod
    def unjudged(cls, case: ClaimCase, reason: NotJudged, failure: str | None = None) -> "JudgedCase":
        return cls([SupportFinding(support_reason=reason)] * len(case.texts), failure)


def support_version(settings: SupportSettings) -> str:
    model = JUDGES[settings.judge].model_name(settings)
    return f"{SUPPORT_VERSION}+{model}" if model else str(SUPPORT_VERSION)


def check_judge(settings: Settings) -> None:
    """Refuses a judge that cannot work, before any page is fetched."""
    if settings.support.token_env in settings.secret_blocks:  # only a flow has the key
        return
    try:
        JUDGES[settings.support.judge].check_is_ready(settings.support)
    except BadInputError as error:
        raise BadInputError(f"setting `support`: {error}") from None


def judge_cases(cases: Sequence[ClaimCase], settings: Settings) -> list[JudgedCase]:
    if not JUDGES[settings.support.judge].is_remote:
        return [judge_case(case, settings.support) for case in cases]
    with ThreadPoolExecutor(settings.support.connections) as threads:
        return list(threads.map(lambda case: judge_case(case, settings.support), cases))


def judge_case(case: ClaimCase, settings: SupportSettings) -> JudgedCase:
    """Pages that back a claim do so whatever its other pages say. That they do not is known only if all were read."""
    judge, evidence = JUDGES[settings.judge], ClaimEvidence(case.claim, case.texts)
    if len(evidence.terms - {NEGATION}) < _LEAST_TERMS:
        return JudgedCase.unjudged(case, NotJudged.NO_CONTENT)
    is_foreign = evidence.pages_in_other_language == len(case.texts)
    if (is_foreign and not judge.translates) or not judge.can_read(evidence, settings):
        return JudgedCase.unjudged(case, NotJudged.OTHER_LANGUAGE)
    if case.retries is not None:
        settings = settings.model_copy(update={"retries": case.retries})
    try:
        opinion = judge.judge(evidence, settings)
    except CitewatchError as error:
        opinion = Opinion(False, 0, failure=str(error))
    return _judged(case, evidence, opinion, judge)._replace(calls=opinion.calls)


def _judged(case: ClaimCase, evidence: ClaimEvidence, opinion: Opinion, judge: SupportJudge) -> JudgedCase:
    foreign_pages = evidence.pages_in_other_language
    if opinion.failure is not None:
        return JudgedCase.unjudged(case, NotJudged.JUDGE_FAILED, opinion.failure)
    if not opinion.is_supported and case.has_unread_page:
        return JudgedCase.unjudged(case, NotJudged.OTHER_PAGE_UNREADABLE)
    if not opinion.is_supported and foreign_pages and not judge.translates:
        return JudgedCase.unjudged(case, NotJudged.OTHER_LANGUAGE)
    support = Support.LIKELY_SUPPORTED if opinion.is_supported else Support.NEEDS_REVIEW
    missing = None if foreign_pages or case.has_unread_page else evidence.missing_in_words()
    note = " ".join(filter(None, [missing, opinion.note])) or None
    passages = opinion.passages if any(opinion.passages) else map(evidence.passage, range(len(case.texts)))
    return JudgedCase([SupportFinding(support, round(opinion.score, 4), passage, note) for passage in passages])
