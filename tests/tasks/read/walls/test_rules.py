import json
from pathlib import Path

import pytest

from citewatch.tasks.read.html_text import parse_html, visible_text
from citewatch.tasks.read.walls import facts
from citewatch.tasks.read.walls.rules import RULES
from tests.support.reading import URL, paragraphs, read, sentence, site_page


def declared(**fields):
    return f'<script type="application/ld+json">{json.dumps(fields)}</script>'


def article(body):
    return f"<article><h1>Pear harvest</h1><div class=body>{body}</div></article>"


PAID = declared(isAccessibleForFree=False)
PAID_PART = declared(isAccessibleForFree="False", hasPart={"cssSelector": ".rest"})
PASSWORD_FORM = "<form><input name=user><input type=password><button>Go</button></form>"
EXCERPTS = "".join(f"<div><h3><a href=/{n}>Story {n}</a></h3><i>May</i><p>{sentence(n)}</p></div>" for n in range(30))
COOKIE_TEXT = "<p>We and our partners use cookies to measure visits and to choose the advertising you see.</p>" * 12
LONG_FOOTER = f"<footer>{paragraphs(9, 100)}</footer>"
ABOUT = f"<h2>About us</h2>{paragraphs(6, 70)}"
WHOLE = article(paragraphs(20))
SHORT = article(paragraphs(8))
PARTNERS = "".join(f"<h3>Partner {n}</h3>{paragraphs(1, n)}" for n in range(60))
CHOICE = "<p>We and our partners use cookies.</p><button>Accept all</button>"
AGE_QUESTION = "<p>Bist du schon 18?</p><button>Ja</button>"
LOGIN_FORM = "<form><input name=user><input type=password><button>Skrá inn</button></form>"
STORY_DATA = f"<script>data = {json.dumps({'title': 'Pears', 'text': [sentence(n) * 2 for n in range(12)]})}</script>"
CANONICAL = "<link rel=canonical href=/news/2024/pear-harvest>"
TEASER_WITH_COMMENTS = site_page(article(paragraphs(4)), head=PAID, after=f"<div id=comments>{paragraphs(9, 50)}</div>")
CAPTIONS = "<figure><figcaption>The press</figcaption><small>Photo: Orchard Post</small></figure>"
PAID_WITH_PICTURES = site_page(article(CAPTIONS.join(paragraphs(3, 3 * n) for n in range(4))), head=PAID)

# Each case is a rule, the page, and the redirects that led to it.
WALLS = [
    ("challenge_code", site_page(paragraphs(2), head="<script>window._cf_chl_opt = {}</script>")),
    ("challenge_code", f"<script>_cf_chl_opt={{}}</script><div hidden>{'+((!+[]+(!![])+[])' * 300}</div>"),
    ("challenge_heading", site_page(f"<p>Confirm you are human.</p>{paragraphs(8)}", title="One more step")),
    ("challenge_heading", site_page("<h1>Проверка браузера</h1>")),
    ("challenge_notice", site_page("<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>")),
    ("challenge_notice", site_page("<p>为了继续访问，请完成安全验证。</p>")),
    ("parking_service", site_page("", head="<script src='//img.sedoparking.com/a.js'></script>")),
    ("parked_notice", site_page(f"<p>Buy this domain</p>{paragraphs(15)}", title="Orchard.com is for sale")),
    ("parked_notice", site_page("<p>Diese Domain steht zum Verkauf!</p>")),
    ("consent_address", site_page(paragraphs(8)), "https://consent.orchard.test/ask?next=1"),
    ("consent_form", site_page(f"{COOKIE_TEXT}<button>Accept all</button>")),
    ("consent_form", site_page(f"<h1>Avant de continuer</h1>{COOKIE_TEXT}<button>Tout accepter</button>")),
    ("consent_form", site_page(f"<h1>Before you continue</h1>{CHOICE}{PARTNERS}")),
    ("consent_form", site_page(CHOICE + paragraphs(60), title="Ihre Privatsphäre")),
    ("entry_address", site_page(paragraphs(8)), "https://orchard.test/age-gate?next=/news"),
    ("entry_gate", site_page(f"<h1>Choisissez votre pays</h1><a href=/fr>France</a>{paragraphs(7)}")),
    ("entry_gate", site_page(paragraphs(12), title="年齢確認 | Orchard")),
    ("entry_gate", site_page(f"<h1>Orchard cider</h1>{AGE_QUESTION}{paragraphs(7)}", title="Orchard cider")),
    ("login_template", site_page(LOGIN_FORM + paragraphs(7), title="Skrá inn | Orchard")),
    ("login_template", site_page(LOGIN_FORM + paragraphs(7)).replace("<body>", "<body class='shop account-login'>")),
    ("login_heading", site_page(PASSWORD_FORM + paragraphs(8), title="Orchard Supplies Shopping Cart")),
    ("listing_in_place", site_page(EXCERPTS, title="News"), "https://orchard.test/news/"),
    ("listing_in_place", site_page(EXCERPTS, title="Orchard Post"), "https://orchard.test/world/de/start.html"),
    ("listing_in_place", site_page(EXCERPTS, title="Orchard Post", head="<link rel=canonical href=/>")),
    ("login_address", site_page(paragraphs(3)), "https://orchard.test/users/sign_in?next=/news"),
    ("login_heading", site_page(PASSWORD_FORM + paragraphs(8), title="Kirjaudu sisään | Orchard")),
    ("login_heading", site_page(f"<h1>Sign in to Orchard Post</h1>{PASSWORD_FORM}")),
    ("login_notice", site_page("<p>Log in to view this story</p>")),
    ("login_notice", site_page("<p>このページの閲覧にはログインが必要です。</p>")),
    ("login_form", site_page(PASSWORD_FORM + paragraphs(2))),
    ("error_address", site_page(paragraphs(4), head='<link rel=canonical href="/404.html">')),
    ("error_address", site_page(paragraphs(4)), "https://orchard.test/page-not-found"),
    ("redirect_to_front_page", site_page(WHOLE), "https://www.orchard.test/en/"),
    ("redirect_to_front_page", site_page(WHOLE), "https://buyer.test/?from=orchard"),
    ("not_found_heading", site_page(EXCERPTS, title="Page not found - Orchard Post")),
    ("not_found_heading", site_page("<h1>404</h1>", after=LONG_FOOTER)),
    ("not_found_heading", site_page("<h1>お探しのページが見つかりませんでした</h1>")),
    ("not_found_heading", site_page("<h1>الصفحة غير موجودة</h1>")),
    ("error_template", site_page("<h1>Lost in the trees</h1>").replace("<body>", '<body class="blog error404">')),
    ("error_heading", site_page(paragraphs(2), title="Orchard Post: Erreur")),
    ("not_found_notice", site_page(f"<p>The page you were looking for isn’t here.</p>{paragraphs(5)}")),
    ("not_found_notice", site_page("<p>Lo sentimos, este artículo ha sido eliminado.</p>", after=LONG_FOOTER)),
    ("not_found_notice", site_page(f"<h2>404</h2>{paragraphs(3)}")),
    ("server_heading", site_page(paragraphs(18), title="Apache2 Debian Default Page: It works")),
    ("server_heading", site_page("<h1>502 Bad Gateway</h1>")),
    ("server_notice", site_page("<p>Error establishing a database connection</p>")),
    ("paywall_notice", site_page(article(paragraphs(3) + "<p>Subscribe to continue reading.</p>"))),
    ("paywall_notice", site_page(article(paragraphs(40)) + "<div><h2>This post is for paid subscribers</h2></div>")),
    ("paywall_notice", site_page(article(paragraphs(9)) + "<div>Become a member to unlock this essay.</div>")),
    ("paywall_notice", site_page(article(paragraphs(3)) + "<div>Cet article est réservé aux abonnés</div>" + EXCERPTS)),
    ("paywall_notice", site_page(article(paragraphs(3)) + "<div>Jetzt anmelden und weiterlesen</div>")),
    ("paywall_notice", site_page(article(paragraphs(3)) + "<div>この記事は有料会員限定です。</div>")),
    ("membership_box", site_page(article(paragraphs(20)) + "<aside class=gh-post-upgrade-cta>Join us</aside>")),
    ("journal_preview", site_page(WHOLE + "<a href=/buy>Purchase PDF</a>", head="<meta name=citation_doi content=1>")),
    ("declared_teaser", site_page(article(paragraphs(4)), head=PAID)),
    ("declared_teaser", site_page(article(paragraphs(12) + "<div class=rest></div>"), head=PAID_PART)),
    ("declared_teaser", TEASER_WITH_COMMENTS),
    ("declared_teaser", site_page(WHOLE, head=declared(isAccessibleForFree=False, wordCount=3000))),
    (
        "scrambled_text",
        site_page(article(f"{paragraphs(2)}<div class=obfuscated>{paragraphs(18, 2)}</div>"), head=PAID),
    ),
    ("cut_at_offer", site_page(article(f"{paragraphs(9)}<p>{sentence(99)} Then…</p>") + "<p>Already a member?</p>")),
    ("cut_at_offer", site_page(article(f"{paragraphs(4)}<p>{sentence(99)} Then...</p><div id=paywall></div>"))),
    ("paywall_box", site_page(article(paragraphs(3) + "<div class=c-paywall></div>"))),
    ("reserved_label", site_page(article(paragraphs(5)) + "<div>Contenido exclusivo para suscriptores</div>")),
    ("paywall_notice", site_page(article(paragraphs(9)) + "<div>Il vous reste 80% à découvrir</div>")),
    ("challenge_notice", site_page("<p>This site has been blocked by your network's administrator.</p>")),
    ("not_found_notice", site_page("<h2>This story has expired</h2>" + "<div>".join(EXCERPTS.split("<div>")[:9]))),
    ("page_redirect", site_page(ABOUT, head="<meta http-equiv=refresh content='0; url=/pears'>")),
    ("framed_document", site_page(f"<h1>Pears</h1><embed src=/pears.pdf>{ABOUT}")),
    ("abstract_page", site_page(SHORT, head="<meta name=citation_pdf_url content=/pdf/7>")),
    ("script_notice", site_page("<noscript>Please enable JavaScript to use this site.</noscript>")),
    ("script_fallback", f"<noscript><p>JavaScript is disabled</p></noscript><noscript>{paragraphs(5)}</noscript>"),
    ("empty_app", site_page('<div id="root"></div>')),
    ("empty_app", "<title>Orchard</title><script src=/app.js></script>"),
    ("unfilled_template", site_page("<p>{{ pear.name }} costs {{ pear.price }}</p>" * 4)),
    ("script_route", site_page(paragraphs(8), head="<script src=/app.js></script>")),
    ("empty_body_slot", site_page(f"<h1>Pears</h1><div class=entry-content></div>{ABOUT}<script src=/a.js></script>")),
    ("empty_body_slot", site_page(f"<h1>Pears</h1><div id=app></div>{ABOUT}<script src=/a.js></script>")),
    ("empty_body_slot", site_page(f"<h1>Pears</h1><div>Cargando…</div>{ABOUT}<script src=/a.js></script>")),
    ("empty_body_slot", site_page(f"<h1>Pears</h1><div class=x7></div>{ABOUT}{STORY_DATA}")),
    ("rest_on_request", site_page(article(f"{paragraphs(9)}<button hx-get=/rest>Lire la suite</button>"))),
    ("reserved_label", site_page(article(paragraphs(4)) + "<b>This story has been archived</b>")),
    ("too_little_text", f"{CANONICAL}<h1>Pears</h1>{paragraphs(2)}"),
    ("too_little_text", f"{CANONICAL}<h1>Pears</h1>{paragraphs(4)}<p>Subscribe now</p>"),
    ("too_little_text", f"<h1>Pears</h1>{paragraphs(4)}"),
    ("only_surroundings", site_page("<h1>Pear harvest</h1>")),
]

DOCUMENTS = {
    "a short article": (site_page(SHORT),),
    "one sentence over and over": (f"<p>{sentence(1)}</p>" * 12,),
    "a table with no prose": (site_page("<table>" + "<tr><td>Conference pear<td>12 kg" * 80 + "</table>"),),
    "a poem": (site_page("the pears are falling<br>one by one into the grass<br>" * 30),),
    "a short Japanese article": ("<p>果樹園では霜が降りる前に梨を収穫し、荷車で圧搾所へ運びました。</p>" * 13,),
    "an article on missing pages": (
        site_page(
            article(f"<p>The page you requested was not found.</p>{paragraphs(8)}"),
            title="Why page not found errors cost orchards their sales",
        ),
    ),
    "a reference page on a status": (site_page(f"<pre>GET /pear</pre>{paragraphs(8)}", title="404 Not Found"),),
    "an article on challenges": (site_page(article(f"{paragraphs(8)}<p>It said: verify you are human.</p>")),),
    "an article that ends on paywalls": (
        site_page(article(f"{paragraphs(9)}<p>Growers were told to subscribe to continue reading the forecast.</p>")),
    ),
    "an article that quotes a paywall": (site_page(article(f"{paragraphs(5)}<p>“This article is for members”</p>")),),
    "a captcha for comments": (site_page(SHORT + "<form><div class=g-recaptcha>Prove you are human</div></form>"),),
    "a vendor's everyday script": (site_page(SHORT, head="<script src=/cdn-cgi/challenge-platform/a.js></script>"),),
    "a login box beside an article": (site_page(SHORT, after=f"<aside><h2>Log in</h2>{PASSWORD_FORM}</aside>"),),
    "a login box with a headline": (site_page(SHORT, after=f"<div><h1>Log in</h1>{PASSWORD_FORM}</div>"),),
    "a paid article linked from a short one": (
        site_page(article(paragraphs(5)), after="<aside>Member-only story: Plums</aside>"),
    ),
    "a cookie banner over an article": (
        site_page(SHORT, after=f"<div>{COOKIE_TEXT}<button>Accept all</button></div>"),
    ),
    "a cookie policy": (site_page(f"{COOKIE_TEXT}<button>Accept all</button>", title="Cookie policy"),),
    "a script notice over an article": (site_page(f"<noscript>Please enable JavaScript.</noscript>{SHORT}"),),
    "a forum in noscript": (f"<noscript><p>Please enable JavaScript.</p>{paragraphs(12)}</noscript>",),
    "a paid article sent whole": (site_page(WHOLE, head=PAID),),
    "a paid article broken up by pictures": (PAID_WITH_PICTURES,),
    "a paid part sent whole": (
        site_page(
            article(f"<div class=rest>{paragraphs(9)}</div>") + "<b>Subscribe to keep reading</b>", head=PAID_PART
        ),
    ),
    "as many words as declared": (
        site_page(article(paragraphs(6)), head=declared(isAccessibleForFree=False, wordCount=230)),
    ),
    "a notice in mid-article": (
        site_page(article(f"{paragraphs(2)}<b>Log in to keep reading</b>{paragraphs(12, 2)}")),
    ),
    "a pop-up after an article": (site_page(SHORT + "<div class=join-modal>Subscribe to keep reading</div>"),),
    "a newsletter after an article": (site_page(SHORT + "<div>Keep reading: subscribe to our newsletter</div>"),),
    "an appeal after an article": (site_page(SHORT + "<div>Subscribe now. Already a subscriber?</div>"),),
    "a menu that is never closed": (f"<nav><a href=/>Home</a>{article(paragraphs(5))}",),
    "a short notice with no menus": (f"<title>Pears | Orchard</title>{CANONICAL}<h1>Pears</h1>{paragraphs(3)}",),
    "an article that ends at a login for comments": (site_page(f"{SHORT}<p>Sign in to comment</p>{PASSWORD_FORM}"),),
    "a short page with a login box": (site_page(article(paragraphs(5)), after=LOGIN_FORM),),
    "a list with a hidden login": (
        site_page(
            f"<h1>Tours</h1>{'<p>A day among the pear trees, with lunch and a cart ride' * 70}",
            after=f"<div style='display:none'><h1>Log in</h1>{PASSWORD_FORM}</div>",
        ),
    ),
    "a consent headline over an article": (site_page(f"<h1>We value your privacy</h1>{CHOICE}{paragraphs(20)}"),),
    "a shop with a headline in its cookie banner": (
        site_page(article(paragraphs(6)), after=f"<div><h1>Privacy settings</h1>{COOKIE_TEXT}{CHOICE}</div>"),
    ),
    "a post with a login in the top bar": (site_page(article(paragraphs(3)) + f"<div class=dropdown>{PASSWORD_FORM}"),),
    "excerpts that are links": (
        site_page("".join(f"<a href=/{n}>{paragraphs(1, n)}</a><h2>On</h2>" for n in range(4))),
    ),
    "an offer of help": (site_page(article(paragraphs(5)) + "<p>Can't find the size you are looking for?</p>"),),
    "a list that loads more": (site_page(f"{EXCERPTS}<button data-url=/more>Load more</button>"),),
    "an age question over an article": (site_page(f"<div>{AGE_QUESTION}</div>{SHORT}"),),
    "a country chooser in a pop-up": (site_page(f"{paragraphs(8)}<div class=overlay><h1>Select your country</h1>"),),
    "an empty box in a short article": (site_page(f"<h1>Pears</h1><div class=share></div>{ABOUT}<script></script>"),),
    "an article that its script also holds": (
        site_page(f"<h1>Pears</h1><div></div><h2>Rows</h2>{paragraphs(7)}{STORY_DATA}"),
    ),
    "a button that only uncovers text": (site_page(article(f"{paragraphs(9)}<button>Continue reading</button>")),),
    "a list at its own address": (site_page(EXCERPTS, title="News", head=CANONICAL),),
    "a list that moved": (site_page(EXCERPTS, title="The pear harvest"), "https://orchard.test/topics/pears/"),
    "an article that moved up": (site_page(WHOLE + EXCERPTS, title="Fruit"), "https://orchard.test/news/"),
    "an article that names the front page as its own": (
        site_page(SHORT, title="Orchard Post", head="<link rel=canonical href=/>"),
    ),
    "an article that moved": (site_page(SHORT), "https://orchard.test/archive/pear-harvest"),
    "an article that moved to a query": (site_page(SHORT), "https://orchard.test/?p=12"),
    "an article about logins, at such an address": (site_page(SHORT), "https://orchard.test/help/login"),
}


@pytest.mark.parametrize("case", WALLS, ids=lambda case: case[0])
def test_wall_is_unreadable_by_its_rule(case):
    rule, html, *redirects = case
    wall = read(html, url=f"{URL}#/pears" if rule == "script_route" else URL, redirects=tuple(redirects)).unreadable
    assert wall is not None
    assert (wall.rule, wall.outcome) == (rule, {rule.id: rule.outcome for rule in RULES}[rule])
    assert wall.seen and "\n" not in wall.seen and len(wall.seen) < 210


@pytest.mark.parametrize("rule", ["challenge_code", "parking_service", "error_template", "membership_box"])
def test_code_in_the_markup_is_seen_in_utf_16_too(rule):
    html = next(case[1] for case in WALLS if case[0] == rule)
    assert read(html.encode("utf-16")).unreadable.rule == rule


@pytest.mark.parametrize("name", DOCUMENTS)
def test_document_is_read_whatever_it_mentions(name):
    html, *redirects = DOCUMENTS[name]
    assert read(html, redirects=tuple(redirects)).unreadable is None


def test_every_rule_has_a_case_and_is_documented():
    manual = (Path(__file__).parents[4] / "docs" / "reading.md").read_text(encoding="utf-8")
    assert sorted(rule.id for rule in RULES) == sorted({case[0] for case in WALLS})
    assert [rule.id for rule in RULES if f"| `{rule.id}` | `{rule.outcome}` |" not in manual] == []


@pytest.mark.parametrize("cited", ["https://short.test/x7Yz", "https://orchard.test/index.html", "http://orchard.test"])
def test_front_page_is_read_when_it_was_the_page_meant(cited):
    assert read(site_page(SHORT), url=cited, redirects=("https://orchard.test/",)).unreadable is None


@pytest.mark.parametrize(
    ("cited", "heading"),
    [
        ("/help/choose-region", "Choose your region"),
        ("/privacy-choices", "Your privacy choices"),
        ("/guide#/", "Pears"),
        ("/guide#picking", "Pears"),
    ],
)
def test_page_like_a_gate_or_an_app_is_read_when_it_was_the_page_meant(cited, heading):
    html = site_page(f"<h1>{heading}</h1>{CHOICE}{paragraphs(8)}<script></script>", title=heading)
    assert read(html, url=f"https://orchard.test{cited}").unreadable is None


@pytest.mark.parametrize(
    ("html", "stub"),
    [
        (TEASER_WITH_COMMENTS, lambda html: visible_text(parse_html(html)).text),
        (PAID_WITH_PICTURES, lambda html: ""),
    ],
    ids=["everything is article", "nothing is article"],
)
def test_readability_tells_teaser_from_article(monkeypatch, html, stub):
    is_read = read(html).unreadable is None
    monkeypatch.setattr(facts, "article_text", stub)
    assert (read(html).unreadable is None) is not is_read


def test_teaser_keeps_its_text():
    page = read(site_page(article(paragraphs(2)), head=PAID))
    assert page.unreadable.outcome == "paywall"
    assert sentence(0) in page.visible.text


def test_plain_text_can_be_a_wall():
    assert read("404 page not found\n", "text/plain").unreadable.outcome == "soft_404"


def test_floor_is_a_setting():
    assert read(site_page(paragraphs(1))).unreadable.outcome == "too_little_text"
    assert read(site_page(paragraphs(1)), floor=100).unreadable is None
