import pytest

from citewatch.demo.web import Web


@pytest.fixture
def web():
    with Web() as running:
        yield running
