"""The judge that compares words. It needs no model, and cannot see swapped roles or most paraphrases."""

from citewatch.schemas.settings.support import SupportSettings
from citewatch.tasks.checks.support.evidence import ClaimEvidence, Opinion
from citewatch.tasks.checks.support.terms import NEGATION, terms_of

_SUPPORTED_FROM = 0.55
# What is left of the score for each fault. A half is under the bar, so such a fault always asks for review.
_LEFT_IF_MISSING = {"figure": 0.5, "date": 0.5, "name": 0.7}
_LEFT_IF_NEGATED = 0.5


def judge(evidence: ClaimEvidence, settings: SupportSettings) -> Opinion:
    note = "The claim and the passage differ in a negation." if _differs_in_negation(evidence) else None
    return Opinion((value := score(evidence)) >= _SUPPORTED_FROM, value, note=note)


def score(evidence: ClaimEvidence) -> float:
    """The share of the claim's terms that the best sentences have, cut for each fault."""
    terms = evidence.terms - {NEGATION}
    value = len(terms & {term for sentence in evidence.best for term in sentence.shared}) / len(terms)
    for detail in evidence.missing:
        value *= _LEFT_IF_MISSING[detail.kind]
    return value * _LEFT_IF_NEGATED if _differs_in_negation(evidence) else value


def _differs_in_negation(evidence: ClaimEvidence) -> bool:
    if not evidence.best:
        return False
    if NEGATION in evidence.terms:
        return not any(NEGATION in sentence.shared for sentence in evidence.best)
    return NEGATION in terms_of(evidence.best[0].text)
