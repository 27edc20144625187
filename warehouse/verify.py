"""Checks every file, hash and count of a store."""

import hashlib
from collections.abc import Iterator

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.identities import citation_id, sample_sha256
from citewatch.schemas.progress import Progress
from citewatch.schemas.tables import BODIES
from citewatch.schemas.upkeep import Verification
from citewatch.warehouse.commit_log import DataFile, Snapshot, commit_name, replay
from citewatch.warehouse.damage import damage_of
from citewatch.warehouse.data_files import row_groups
from citewatch.warehouse.locks import reading
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store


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
        incomplete: list[int] = []
        if not problems and snapshot.damaged:
            problems += [f"{folder.url(file.path)} is whole again, but still set aside." for file in snapshot.damaged]
        if not problems:  # counts from damaged files would only repeat the finding, less clearly
            with store.views(as_of=snapshot) as views:
                problems += [row["problem"] for row in views.rows("reports/verify/archive")]
                incomplete = [row["sample"] for row in views.rows("reports/verify/incomplete")]
            with Progress("Samples checked", samples) as progress:
                for sample in range(1, samples + 1):
                    if sample not in incomplete:
                        problems += [f"Sample {sample}: {each}" for each in sample_problems(store, snapshot, sample)]
                    progress.advance()
    bodies = sum(file.rows for file in snapshot.files_of(BODIES.name))
    return Verification(snapshot.number, len(snapshot.files), samples, bodies, problems, incomplete)


def _log_problems(folder: Folder, snapshot: Snapshot) -> Iterator[str]:
    try:
        if replay(folder, Snapshot(), [commit_name(number + 1) for number in range(snapshot.number)]) != snapshot:
            yield f"The newest checkpoint in {folder.url('log')} differs from the commits that it sums up."
    except CitewatchError as error:
        yield str(error)


def _file_problems(folder: Folder, file: DataFile) -> Iterator[str]:
    if damage := damage_of(folder, file):
        yield f"{folder.url(file.path)} {damage}."
    elif file.table == BODIES.name:
        for group in row_groups(folder, file):
            for name, body in zip(group["body_sha256"].to_pylist(), group["body"], strict=True):
                if hashlib.sha256(body.as_buffer()).hexdigest() != name:
                    yield f"{folder.url(file.path)}: the body {name} does not have that hash."


def sample_problems(store: Store, snapshot: Snapshot, sample: int) -> list[str]:
    with store.views(sample, as_of=snapshot) as views:
        tallied_at = views.row("reports/verify/published")["tallied_at"]
    # What was judged since, by a rejudge or a later try, may not be published yet.
    with store.views(sample, judged_until=tallied_at, as_of=snapshot) as views:
        citations = views.stream("reports/verify/citations")
        ids = sorted(citation_id(row["url"], row["quote"], row["day"], row["document_sha256"]) for row in citations)
        is_frozen = [sample_sha256(ids)] == [row["sample_sha256"] for row in views.rows("reports/summary/sample")]
        problems = [row["problem"] for row in views.rows("reports/verify/counts")]
    return problems if is_frozen else ["its citations no longer give the hash that was frozen.", *problems]
