import json
import sqlite3
from contextlib import closing

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.warehouse.locks import only_run
from tests.support.commands import command, variables_for
from tests.support.pasts import QUOTE, WITH_QUOTE, later, past_night


@pytest.mark.slow
def test_the_command_rechecks_concludes_and_publishes(tmp_path, store, web):
    edited = QUOTE.replace("twice", "once")
    past_night(store, {web.serve(f"http://site{n}.test/", article(edited)): WITH_QUOTE for n in range(8)})

    def recheck(*arguments):
        return command("recheck", "--store", "store", *arguments, cwd=tmp_path, env=variables_for(web))

    done = recheck("--day", later(1))
    assert done.returncode == 0, done.stderr
    assert all(words in done.stdout for words in ("8 citations on 8 pages", "Pages drift", QUOTE, edited)), done.stdout
    assert "Pages drift" in (tmp_path / "store/dashboard/index.html").read_text()
    with closing(sqlite3.connect(next(tmp_path.glob("store.prefect/*.db")))) as database:
        assert "Pages drift" in database.execute("SELECT data FROM artifact").fetchone()[0]

    result = json.loads(recheck("--all", "--budget", 11, "--day", later(1), "--json").stdout)
    assert (result["rechecked"]["urls"], result["drift"]["histories"]["removed"]) == (3, 8)
    with only_run(store.folder, "recheck"):
        refused = recheck("--all")
    assert (refused.returncode, len(web.page_visits)) == (4, 11)
    assert "Another recheck run" in refused.stderr


@pytest.mark.parametrize(("given", "message"), [({}, "holds no store"), ({"budget": -1}, "number of URLs")])
def test_bad_input_is_refused_before_anything_is_made(tmp_path, given, message):
    with pytest.raises(citewatch.BadInputError, match=message):
        citewatch.recheck(store=tmp_path / "none", **given)
    assert list(tmp_path.iterdir()) == []
