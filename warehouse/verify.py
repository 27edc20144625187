"""Checks every file, hash and count of a store."""

import hashlib
from collections.abc import Iterator

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.identities import citation_id, sample_sha256
from citewatch.schemas.progress import Progress
from citewatch.schemas.tables import BODIES
from citewatch.schemas.upkeep import Verification
from citewatch.warehouse.commit_log import DataFile, Snapshot, commit_name, replay
from citewatch.warehouse.data_files import is_as_committed, row_groups
from citewatch.warehouse.locks import reading
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views


def verify(store: Store) -> Verification:
    folder = store.folder
    with reading(folder):
        snapshot = store.snapshot()
        problems = list(_log_problems(folder, snapshot))
        with Progress("Files checked", len(snapshot.files)) as progress:
            for file in snapshot.files.values():
                problems += _file_problems(folder, file)
                progress.advance()
        samples = sum(file.rows for file in snapshot.files_of("samples"))
        if not problems:  # counts from damaged files would only repeat the finding, less clearly
            with store.views(as_of=snapshot) as views:
                problems += [row["problem"] for row in views.rows("reports/verify/archive")]
                published = {row["sample"]: row["tallied_at"] for row in views.rows("reports/verify/published")}
            with Progress("Samples checked", samples) as progress:
                for sample in range(1, samples + 1):
                    # What was judged since, by a rejudge or a later try, may not be published yet.
                    with store.views(sample, judged_until=published.get(sample), as_of=snapshot) as views:
                        problems += [f"Sample {sample}: {problem}" for problem in _sample_problems(views)]
                    progress.advance()
    bodies = sum(file.rows for file in snapshot.files_of(BODIES.name))
    return Verification(snapshot.number, len(snapshot.files), samples, bodies, problems)


def _log_problems(folder: Folder, snapshot: Snapshot) -> Iterator[str]:
    try:
        if replay(folder, Snapshot(), [commit_name(number + 1) for number in range(snapshot.number)]) != snapshot:
            yield f"The newest checkpoint in {folder.url('log')} differs from the commits that it sums up."
    except CitewatchError as error:
        yield str(error)


def _file_problems(folder: Folder, file: DataFile) -> Iterator[str]:
    try:
        is_whole = is_as_committed(folder, file)
    except FileNotFoundError:
        yield f"{folder.url(file.path)} is missing."
        return
    if not is_whole:
        yield f"{folder.url(file.path)} has changed since it was committed."
    elif file.table == BODIES.name:
        for group in row_groups(folder, file):
            for name, body in zip(group["body_sha256"].to_pylist(), group["body"], strict=True):
                if hashlib.sha256(body.as_buffer()).hexdigest() != name:
                    yield f"{folder.url(file.path)}: the body {name} does not have that hash."


def _sample_problems(views: Views) -> Iterator[str]:
    citations = views.stream("reports/verify/citations")
    ids = sorted(citation_id(row["url"], row["quote"], row["day"]) for row in citations)
    if [sample_sha256(ids)] != [row["sample_sha256"] for row in views.rows("reports/summary/sample")]:
        yield "its citations no longer give the hash that was frozen."
    yield from (row["problem"] for row in views.rows("reports/verify/counts"))
