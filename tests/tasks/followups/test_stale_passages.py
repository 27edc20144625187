from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.tasks.analysis.claims import summarise_claims
from citewatch.tasks.followups.recheck import recheck_due
from tests.support.claims import claim_night, claim_row
from tests.support.pages import INVENTED, TRUE
from tests.support.stores import DAY, query, settings_for

BLOCKED = Resource("Forbidden", 403)
# Each page at two re-checks, and whether its claim is stale after each.
HISTORIES = {
    "kept": ([article("A new first paragraph has come.", TRUE.replace(" ", "&nbsp;\n"))] * 2, [False, False]),
    "edited": ([article(TRUE.replace("two", "three")), BLOCKED], [True, True]),
    "restored": ([article(INVENTED), article(TRUE)], [True, False]),
    "walled": ([BLOCKED, Resource("Gone", 404)], [None, None]),
}


def test_claim_is_stale_while_its_readable_page_lacks_the_passage(store, web):
    rows = [claim_row(f"http://{name}.test/", claim) for name in HISTORIES for claim in (TRUE, INVENTED)]
    claim_night(store, rows)
    for turn in range(2):
        for name, (pages, _) in HISTORIES.items():
            web.serve(f"http://{name}.test/", pages[turn])
        recheck_due(store, settings_for(store, web), DAY, budget=None, everything=True)
        stale = dict(query(store, "SELECT site, stale FROM claims WHERE support = 'likely_supported'"))
        assert stale == {f"{name}.test": expected[turn] for name, (_, expected) in HISTORIES.items()}
    figures = summarise_claims(store, {1})["claims"]
    assert (figures.stale, figures.needs_review_share.count) == (1, 4)
