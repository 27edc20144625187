"""Small PDFs, drawn as a typesetter or a scanner would."""

import io
from collections.abc import Callable, Sequence

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFStream
from reportlab.pdfgen.canvas import Canvas

Draw = Callable[[Canvas], object]


def pdf(*pages: Sequence[Draw], password: str | None = None) -> bytes:
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(600, 800), encrypt=password)
    for page in pages:
        for draw in page:
            draw(canvas)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def lines(*texts: str, x: float = 60, y: float = 700, size: float = 11, invisible: bool = False) -> Draw:
    """Lines from the top down. What stands between two `^` is raised."""

    def draw(canvas: Canvas) -> None:
        for n, line in enumerate(texts):
            text = canvas.beginText(x, y - n * size * 1.25)
            text.setTextRenderMode(3 if invisible else 0)
            for k, part in enumerate(line.split("^")):
                text.setFont("Helvetica", size * 0.65 if k % 2 else size)
                text.setRise(size * 0.35 if k % 2 else 0)
                text.textOut(part)
            canvas.drawText(text)

    return draw


def glyphs(*letters: str) -> Draw:
    """A line of glyphs, each of which the font says stands for the given letters."""

    def draw(canvas: Canvas) -> None:
        pairs = " ".join(f"<{65 + n:02x}> <{text.encode('utf-16-be').hex()}>" for n, text in enumerate(letters))
        cmap = (
            f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(letters)} beginbfchar {pairs} endbfchar"
        )
        lines("".join(chr(65 + n) for n in range(len(letters))))(canvas)
        document = canvas._doc
        font = document.idToObject[document.getInternalFontName("Helvetica")[1:]]
        font.local_attributes = [*font.local_attributes, "ToUnicode"]
        font.ToUnicode = document.Reference(PDFStream(content=f"{cmap} endcmap"))

    return draw


def stamp(text: str) -> Draw:
    """Large letters across the page."""

    def draw(canvas: Canvas) -> None:
        canvas.saveState()
        canvas.rotate(40)
        canvas.setFont("Helvetica", 60)
        canvas.drawString(300, 100, text)
        canvas.restoreState()

    return draw


def accented(before: str, accent: str, letter: str, *, y: float) -> Draw:
    """A word whose last letter is drawn under its accent, as TeX does it."""

    def draw(canvas: Canvas) -> None:
        x = 60 + canvas.stringWidth(before, "Helvetica", 11)
        for text, at in ((before, 60), (accent, x + 1), (letter, x)):
            lines(text, x=at, y=y)(canvas)

    return draw


def field(value: str) -> Draw:
    return lambda canvas: canvas.acroForm.textfield(value, x=60, y=600, width=500, height=20, fontSize=10)


def scan(canvas: Canvas) -> None:
    canvas.drawImage(ImageReader(Image.new("L", (30, 40), 230)), 0, 0, 600, 800)
