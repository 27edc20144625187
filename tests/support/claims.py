"""Builds published nights of claims without a web."""

from dataclasses import replace
from datetime import UTC, datetime

from citewatch.demo.articles import article
from citewatch.schemas.identities import citation_id
from citewatch.schemas.log_rows import Claim
from citewatch.schemas.replies import Purpose, Reply
from citewatch.tasks.followups.support import judge_claims
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.jobs import Cited, Job
from tests.support.pages import INVENTED, TRUE
from tests.support.stores import DAY, close_sample, log_row, record, settings_for


def claim_row(url, claim, day=DAY, claim_id=None, **labels):
    return replace(log_row(url, None, day, **labels), claims=(Claim(claim_id or f"{day} {url} {claim}", claim),))


def claim_rows(supported, doubtful, day=DAY, path="", **labels):
    """Each claim cites a site of its own."""
    claims = [TRUE] * supported + [INVENTED] * doubtful
    return [claim_row(f"http://site{n}.test/{path}", claim, day, **labels) for n, claim in enumerate(claims)]


def claim_night(store, rows, day=DAY, **changes):
    """A published sample. Every page has the TRUE sentence, unless its URL has `blocked` in it."""
    settings, sample = settings_for(store, **changes), freeze(store, rows, day).sample

    def job(url):
        status, headers = 403 if "blocked" in url else 200, [("Content-Type", "text/html")]
        reply = Reply(url, datetime.now(UTC), status, headers=headers, body=article(TRUE).encode())
        return Job(reply, [Cited(sample, citation_id(url, None, day), None, "link")], Purpose.FIRST)

    record(store, settings, [job(url) for url in dict.fromkeys(row.url for row in rows)])
    judge_claims(store, settings, day)
    close_sample(store, sample)
    return sample
