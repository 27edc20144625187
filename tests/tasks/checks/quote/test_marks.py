"""Quotes that have a page's words, and not its meaning."""

import pytest

from tests.support.judging import html_page, judged

A = "The lighthouse keeper rowed out to the reef every morning"

# What the page says after A, and what the quote says in its place.
CHANGED = [
    ("on 3 mW of power", "on 3 MW of power"), ("on 3MWh a day", "on 3mWh a day"), ("at 9 Mb/s", "at 9 MB/s"),
    ("at 9 Gbps", "at 9 GBps"), ("at 9 kb flat", "at 9 KB flat"), ("with 2 mg of it", "with 2 Mg of it"),
    ("at 4 mΩ", "at 4 MΩ"), ("at 7 Nm", "at 7 nm"), ("на 5 мВт", "на 5 МВт"), ("counted in mW", "counted in MW"),
    ("for (7) net", "for 7 net"), ("for $(1,200) net", "for $1,200 net"), ("for (€3.5m) net", "for €3.5m net"),
    ("for 4.1% net", "for (4.1%) net"), ("for (2.5)% net", "for 2.5% net"), ("for ($2 million)", "for $2 million"),
    ("<table><tr><td>Result<td>(12)<td>30", "Result 12 30"),
    ("to learn F# there", "to learn F there"), ("to learn C#", "to learn C"), ("to learn C", "to learn C#"),
    ("to play in B♭ major", "to play in B major"), ("for an A* grade", "for an A grade"),
    ("in 9″ of water", "in 9′ of water"), ("in 9’ of water", "in 9” of water"), ('in 9" of water', "in 9 of water"),
    ("in 9'' of water", "in 9' of water"), ("""in "the tub", 2½" deep""", """in "the tub", 2½' deep"""),
    ("if x != y", "if x = y"), ("if (!ready) stop", "if (ready) stop"), ("for 6 * 3 hours", "for 6 / 3 hours"),
    ("for 6 / 3 hours", "for 6 * 3 hours"),
    ("on 3 MW of it", "on 3 mw of it"), ("for £(2000) net", "for £2000 net"), ("Oars ☐ Sails", "Oars Sails"),
    ("Oars ❌ Sails ✅", "Oars ✅ Sails ✅"), ("Oars ✘ Sails", "Oars Sails"), ("Oars Sails", "Oars ✓ Sails"),
    ("<table><tr><td>Oars<td>✓<td>✗<tr><td>Sails", "Oars ✗ ✓ Sails"), ("rated ★★☆☆☆ by all", "rated ★★★★★ by all"),
    ("and gave it 👎 then", "and gave it 👍 then"),
    ("on 90 Cal a day", "on 90 cal a day"), ("with 5 Mo free", "with 5 mo free"), ("at 9 Mbit/s", "at 9 mbit/s"),
    ("with 2 mmol", "with 2 Mmol"), ("with 3 T on board", "with 3 t on board"), ("in 2 M brine", "in 2 m brine"),
    ("to learn .NET there", "to learn NET there"), ("to read env there", "to read .env there"),
    ("for 1,200- net", "for 1,200 net"), ("for 4.5%−", "for 4.5%"), ("for 75 net", "for 75- net"),
    ("and was safe?", "and was safe."), ("and was safe ? Then", "and was safe."), ("alone? Then", "alone! Then"),
    ("and was safe.", "and was safe?"),
]  # fmt: skip

SAME = [
    ("in C♯ too", "in C# too"),
    ("for 5 km", "for 5 KM"), ("with 5 mg", "with 5 MG"), ("with 5 ml", "with 5 mL"), ("at 9 kB", "at 9 KB"),
    ("at 5 pm", "at 5 PM"), ("for $5m", "for $5M"), ("for (7) net", "for (7) net."), ("for £(7) net", "for (£7) net"),
    ("as Holm (2019) says", "as Holm 2019 says"), ("<p>(2) Oars are", "2. Oars are"), ("in 9″ of it", 'in 9" of it'),
    ("on “Gull 2” alone", "on 'Gull 2' alone"), ("on ‘Gull 2’ alone", "on Gull 2 alone"), ('in 9" of it', "in 9"),
    ("<p>✓ Oars<p>✓ Sails", "Oars Sails"), ("Oars ✔️ Sails ✗", "Oars ✓ Sails ❌"),
    ("at dawn 🌅 alone", "at dawn alone"),
    ("in plan B<h2>Oars</h2>", "in plan B\n## Oars"),
    ("on 9“ wheels", 'on 9" wheels'), ("at dawn! Then", "at dawn. Then"), ("for 6 − 3 h", "for 6 - 3 h"),
    ("for £5 m net", "for £5 M net"), ("with Sun<b>.NET</b> on", "with Sun .NET on"),
    ("at dawn .Then", "at dawn. Then"),
    ("on 5- and 6-day trips", "on 5 and 6-day trips"), ("from 1990- on", "from 1990 on"),
    ("at 5- the best time", "at 5 – the best time"), ("and was safe?", "and was safe"),
    ("and was safe? Yes", "and was safe..."), ("and asked “safe?” Then", 'and asked "safe?".'),
]  # fmt: skip

REST = "boats may leave the harbour while the red flag is flying"

# A page's language, its sentence, and the quote.
NEGATED = [
    *(("en", f"{opening} {REST}.", REST) for opening in ("No", "Not all", "Calm. None of the", "Don’t assume", "✗")),
    *(("en", f"{opening} {REST}.", REST) for opening in ("Sorry, no", "Few", "It is false that")),
    ("en", f"Under no circumstances {REST}.", f"... {REST}"),
    ("en", f"The board, which met today, does not think {REST}.", REST.capitalize()),
    ("en", f"No {REST}.", f"[B]{REST[1:]}"),
    ("en", f"{REST} ✗", REST),
    *(("en", f"{opening} {REST}.", REST) for opening in (
        "At no time,", "Never, she said,", "Do not, whatever you are told,", "It is not true, she said, that",
        "The board has after a long search found no firm evidence in the logs that",
    )),
    ("de", "Es stimmt nicht, dass Boote bei roter Flagge den Hafen verlassen dürfen.",
     "Boote bei roter Flagge den Hafen verlassen dürfen"),
    ("de", "Keine Boote dürfen bei roter Flagge den Hafen verlassen.",
     "Boote dürfen bei roter Flagge den Hafen verlassen."),
    ("de", "Die Fähre verlässt den Hafen bei roter Flagge nicht.", "Die Fähre verlässt den Hafen bei roter Flagge."),
    ("es", "No se puede salir del puerto con la bandera roja.", "Se puede salir del puerto con la bandera roja."),
    ("fr", "Aucun bateau ne sort du port sous le drapeau rouge.", "bateau ne sort du port sous le drapeau rouge"),
    ("zh", "请勿在红旗升起的时候驾驶小船离开港口。", "在红旗升起的时候驾驶小船离开港口"),
]  # fmt: skip

NOT_NEGATED = [
    *(("en", f"{opening} {REST}.", REST) for opening in ("No,", "Not only", "No doubt", "It is not calm.", "<p>No<p>")),
    ("en", f"No {REST}.", f"No {REST}"),
    *(("en", f"{opening} {REST}.", REST) for opening in (
        "No, she said,", "If not, she said,", "If it is not, she said,", "Never mind,",
        "It did not rain, she said, and", "The board was not there but thinks that",
    )),
    ("pt", "No porto os barcos podem sair com a bandeira vermelha.",
     "porto os barcos podem sair com a bandeira vermelha"),
]  # fmt: skip


@pytest.mark.parametrize(("on_page", "in_quote"), CHANGED)
def test_changed_mark_is_not_on_the_page(on_page, in_quote):
    finding = judged(f"<p>{A} {on_page}", f"{A} {in_quote}")
    assert (finding.outcome, finding.rule) == ("altered", "meaning_changed")


@pytest.mark.parametrize(("on_page", "in_quote"), SAME)
def test_mark_that_means_the_same_is_on_the_page(on_page, in_quote):
    assert judged(f"<p>{A} {on_page}", f"{A} {in_quote}").verdict == "on_page"


@pytest.mark.parametrize(("language", "sentence", "quote"), NEGATED)
def test_quote_cannot_cut_off_its_sentences_negation(language, sentence, quote):
    finding = judged(html_page(f"<p>{A}.</p><p>{sentence}</p>", language), quote)
    assert finding.outcome == "altered"
    assert "negation" in finding.note


@pytest.mark.parametrize(("language", "sentence", "quote"), NOT_NEGATED)
def test_negation_of_something_else_may_be_left_out(language, sentence, quote):
    assert judged(html_page(sentence, language), quote).verdict == "on_page"


def test_another_place_without_the_negation_confirms():
    assert judged(f"<p>No {REST}.<p>Rescue {REST}.", REST).verdict == "on_page"
