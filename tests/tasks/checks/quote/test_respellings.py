"""What a provider or an editor added is not the quote. What it changed still is."""

import pytest

from tests.support.judging import html_page, judged

A = "The lighthouse keeper rowed out to the reef every morning"
LIST = "<ol><li>Trim the wick.<li>Fill 2 lamps<li>Wind the clock.</ol>"

# What the page says after A, and what the quote says in its place.
ADDED = [
    ("<pre>tide --next</pre>Then wait", "\n```console\ntide --next\n```\nThen wait"),
    ("<pre>tide --next</pre>", "```sh tide --next ```"), ("<pre>tide</pre>", "\n~~~nim\ntide\n~~~"),
    (LIST, "1. Trim the wick. 2. Fill 2 lamps 3. Wind the clock."), (LIST, "\na) Trim the wick.\nb) Fill 2 lamps"),
    (LIST, "(1) Trim the wick. (2) Fill 2 lamps"), (LIST, "\n  i. Trim the wick.\n  ii. Fill 2 lamps"),
    ("<blockquote><p>Row on.<p>Rest later.", "> Row on. > > Rest later."), ("and at dusk", "\n> and at\n> dusk"),
    (". Then she slept.", "[1]. Then she slept [2][3]."), (". Then she slept", ".[^4] Then she slept"),
    ("and slept", "[1, 2] and slept"), (". Then", ".² Then"), (". Then", ". [[1]](https://x.test/a) Then"),
    (". Then", ".【7:0†log.pdf】 Then"), (". Then", " [doc2]. Then"), (". Then", ". [cite: 3, 4] Then"),
    (". Then", ". \ue200cite\ue202turn0search3\ue201 Then"), (". Then", ". citeturn0search3turn1news2 Then"),
    (". Then", ". :contentReference[oaicite:1]{index=1} Then"), (". Then", ". ([x.test](https://x.test/a)) Then"),
    (".<sup><a href=#n>[9]</a></sup> Then", ".[2] Then"),
    ("as <math><mi>v</mi><mo>=</mo><mi>λ</mi><mi>f</mi></math> says", r"as \(v = \lambda f\) says"),
    ("as E = mc² says", "as $E = mc^2$ says"), ("at 3 × 10<sup>8</sup> m", r"at $3 \times 10^{8}$ m"),
    ("for H<sub>2</sub>O", r"for $\mathrm{H_2O}$"), ("at 30° or so", r"at $30^\circ$ or so"),
    (r"if \(\beta \ne 0\) holds", "if β ≠ 0 holds"), (r"if $$x_1 \ge \pi r^2$$ holds", "if x₁ ≥ πr² holds"),
    (r"if \(\beta \ne 0\) holds", r"if $\beta \neq 0$ holds"),
    ("and she slept", "and [the keeper] slept"), ("and slept", "and [later] slept"), ("with them", "with [her dogs]"),
    ("as the firm asked", "as [Trinity House] asked"), ("and walks home", "and walk[ed] home"),
    ("and I am glad", "and [she was] glad"), (". Then", ". [emphasis added] Then"),
    ("with 12,500 eggs", "with 12500 eggs"), ("with 12500 eggs", "with 12,500 eggs"),
    ("with 1&nbsp;250&nbsp;000 eggs", "with 1,250,000 eggs"), ("with 12’500.5 kg", "with 12500.5 kg"),
    ("with 1,00,000 eggs", "with 100,000 eggs"),
    ("to the café’s door", "to the cafÃ©â€™s door"), ("to the cafÃ©â€™s door", "to the café’s door"),
    ("[Holm 2020] and slept", "and slept"), ("(Holm et al., 2020; Berg, 2019a). Then", ". Then"),
    (". Then", "[Holm and Berg, 2020]. Then"), (". Then", "(1)."), (". Then", "(2, 3). Then"),
    ("(1). She slept (2), and woke (3).", ". She slept, and woke"),
    ("as the old lighthouse agency asked", "as [Trinity House] asked"), ("as he and I asked", "as [we] asked"),
    ("for this kind of thing then", "for [repairs] then"),
    ("and slept", "[1](https://x.test/a) and slept"), ("and slept", "(source: x.test) and slept"),
    ("for √2 hours", r"for $\sqrt{2}$ hours"),
    *((f"{insert} and slept", "and slept") for insert in (
        "[Pg 12]", "[00:12]", "[Music]", "(Applause.)", "<p>– Anzeige –<p>", "<p>Continue reading below<p>",
        "<svg><text>Arrow</text></svg>", "<span class=offscreen>in a new tab</span>",
        "</p><sign-up>Get our letter</sign-up><p>", "</p><div><img src=a>Photo: Holm</div><p>",
    )),
    ("и спала", "Ð¸ Ñ\x81Ð¿Ð°Ð»Ð°"),
]  # fmt: skip

CHANGED = [
    ("<pre>tide --next</pre>", "\n```sh\ntide --last\n```"), (LIST, "1. Trim the wick. 2. Fill 3 lamps"),
    ("<p>Then she slept", "at 5. Then she slept"), ("at 5 knots", "at > 5 knots"), ("<p>5 knots", "\n>5 knots"),
    ("with 40 eggs", "with [45] eggs"), ("with eggs", "with [45] eggs"), ("at least 40", "at least [45]"),
    ("to read argv[2].", "to read argv[1]."), ("[6 of 9] times", "[8 of 9] times"),
    ("and was safe", "and was [not] safe"), ("and was not safe", "and was [quite] safe"),
    ("and was safe", "and was [never really] safe"), ("with the eggs", "with [twelve] eggs"),
    ("with 12 eggs", "with [her] eggs"), ("and prices rose then", "and prices [fell] then"),
    ("and prices rose", "and prices [fell]"), ("and she slept well", "and [the keeper] slept badly"),
    ("[in spring] alone", "[in autumn] alone"), ("with few eggs", "with [many] eggs"),
    ("[Holm 2020] and slept", "[Berg 2019] and slept"), ("[March 2020] and slept", "and slept"),
    (". Then", "[June 2020]. Then"), ("for (7).", "for (5)."), ("for<p>7", "for (7)"), ("for (7). Then", "for. Then"),
    ("as the Senate asked", "as [Congress] asked"), ("as the critics of the firm said", "as [Trinity House] said"),
    ("as the buyer said", "as [the seller] said"),
    ("if β ≥ 0 holds", r"if $\beta \le 0$ holds"), (r"if \(\beta \ne 0\) holds", "if β = 0 holds"),
    ("if x holds", r"if $\unheardof x$ holds"), ("for 102 days", "for $10^2$ days"), ("for 5 or 9", "for $5 or $9"),
    ("with 3.142 kg", "with 3142 kg"), ("with 12,500 eggs", "with 12.500 eggs"),
    ("with 12 500 eggs", "with 12600 eggs"),
    ("<table><tr><td>12<td>500", "12500"), ("to the cafe door", "to the cafÃ© door"),
]  # fmt: skip


@pytest.mark.parametrize(("on_page", "in_quote"), ADDED)
def test_addition_is_not_the_quote(on_page, in_quote):
    def joined(ending):
        return A + ending if ending.startswith(".") else f"{A} {ending}"

    finding = judged(html_page(f"<p>{joined(on_page)}", "en"), joined(in_quote))
    assert finding.verdict == "on_page"
    assert finding.passage.startswith(A)


@pytest.mark.parametrize(("on_page", "in_quote"), CHANGED)
def test_change_among_additions_is_not_on_the_page(on_page, in_quote):
    assert judged(html_page(f"<p>{A} {on_page}", "en"), f"{A} {in_quote}").verdict == "not_on_page"


@pytest.mark.parametrize(
    ("language", "on_page", "verdict"),
    [("de", "1.250", "on_page"), ("de", "1,250", "not_on_page"), (None, "1,250", "not_on_page")],
)
def test_language_tells_a_grouping_mark_from_a_decimal_one(language, on_page, verdict):
    assert judged(html_page(f"{A} {on_page} kg", language), f"{A} 1250 kg").verdict == verdict


@pytest.mark.parametrize(
    ("opening", "verdict"), [("She", "on_page"), ("Nobody", "not_on_page"), ("Smugglers", "not_on_page")]
)
def test_bracket_at_the_start_may_only_name_a_pronoun(opening, verdict):
    rest = "rowed out to the reef every morning in May"
    assert judged(f"<p>It was calm. {opening} {rest}.", f"[The keeper] {rest}").verdict == verdict
