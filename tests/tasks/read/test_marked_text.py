from hypothesis import given, settings
from hypothesis import strategies as st

from citewatch.tasks.read.marked_text import single_spaced


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("a é\x1e\0").map(str.encode))
def test_it_equals_splitting_at_every_space(text):
    assert single_spaced(text) == b" ".join(text.split())
