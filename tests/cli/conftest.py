import pytest
from click.testing import CliRunner

from citewatch.cli import cli
from tests.support.commands import variables_for


@pytest.fixture
def invoke(tmp_path, web, monkeypatch):
    """Runs a command in this process, and gives its exit status and output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(cli, arguments, stdin, variables_for(web), False, standalone_mode=False)
        return result.return_value or 0, result.stdout

    return run
