import pytest

from citewatch.tasks.read.markdown_text import markdown_text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("# Tides\n\nA **high** [tide](https://x.test) &amp;\n`surge`.", "Tides\nA high tide & surge."),
        ("- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |", "one\ntwo\na\nb\n1\n2"),
        ("Returns List<Tide> for <your port><br>now", "Returns List<Tide> for <your port>\nnow"),
        ("a <!-- draft --> b\n\n<script>c</script>", "a b"),
        ("Calm[^1] seas.\n\n[^1]: Mostly.", "Calm[^1] seas.\n1: Mostly."),
    ],
)
def test_markdown_is_read_as_rendered(source, text):
    assert markdown_text(source).text == text


def test_named_footnote_marker_is_an_insert():
    visible = markdown_text("Calm[^why] seas.")
    assert [visible.text[start:end] for start, end in visible.inserts] == ["[^why]"]
