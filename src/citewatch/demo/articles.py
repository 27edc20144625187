"""Readable article pages around given paragraphs."""

from html import escape

_OPENING = (
    "The committee met on a wet evening in the old corn exchange, where about sixty residents had come to hear what "
    "would become of the harbour road. Its chair began by reading out the minutes of the spring meeting, and then "
    "asked the borough engineer to describe the survey that her office had finished during the summer.",
    "According to that survey, the sea wall is sound along most of its length, although the stretch beside the "
    "lifeboat station has settled and will need new footings. Divers who went down at low water found timber piles "
    "from an earlier quay, which the county archaeologist would like to record before any work begins.",
)
_CLOSING = (
    "Several shopkeepers asked whether deliveries could continue while the road is narrowed to a single lane. They "
    "were told that vans would be let through each morning, and that the weekly market would move to the school "
    "playground until the contractors have taken their cranes away.",
    "A second meeting will be held once the tenders have been opened. Drawings of the three designs remain on show "
    "in the library, where visitors may leave their comments in a book kept at the front desk.",
)


def article(*paragraphs: str, title: str = "Harbour road to be rebuilt", language: str = "en", pad: bool = True) -> str:
    """A page that is plainly an article. The paragraphs are HTML; `pad` puts enough English prose around them."""
    if pad:
        paragraphs = (*_OPENING, *paragraphs, *_CLOSING)
    direction = "rtl" if language in ("ar", "fa", "he", "ur") else "ltr"
    body = "\n".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"""<!doctype html>
<html lang="{language}" dir="{direction}">
<head><meta charset="utf-8"><meta name="generator" content="citewatch demo"><title>{escape(title)}</title></head>
<body>
<nav><a href="/">Home</a> <a href="/archive">Archive</a> <a href="/about">About</a></nav>
<main><article>
<h1>{escape(title)}</h1>
{body}
</article></main>
<footer>A generated page. Its people, places and figures are invented.</footer>
</body>
</html>
"""
