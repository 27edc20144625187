"""A Prefect server for one run, as a child process that ends with its parent, however the parent ends.

Prefect's own temporary server outlives a killed run, and replays every migration to make its first database.
"""

import gc
import os
import signal
import socket
import sys
import threading
import uuid
from pathlib import Path

_GRACE_S = 3
_USED_BY_EVERY_RUN = ("/admin", "/artifacts", "/csrf-token", "/events", "/flow_runs", "/flows")


def serve(listener: socket.socket, *, scheduling: bool) -> None:
    ready = threading.Event()
    threading.Thread(target=_end_with_parent, args=[ready], daemon=True).start()
    gc.disable()  # the imports make much that lasts and little to collect
    import uvicorn
    from prefect.server.api import server

    # FastAPI prepares a router when a request first reaches it, and all of them take a second.
    routers = sorted(server.API_ROUTERS, key=lambda router: router.prefix not in _USED_BY_EVERY_RUN)
    server.API_ROUTERS = tuple(routers)  # type: ignore[assignment]
    app = server.create_app(ephemeral=not scheduling)
    gc.freeze()
    gc.enable()
    if database := os.environ.get("_CITEWATCH_PREFECT_DATABASE"):
        create_database(Path(database))
    ready.set()
    uvicorn.Server(uvicorn.Config(app, log_level="critical", lifespan="on", timeout_graceful_shutdown=1)).run(
        [listener]
    )


def create_database(path: Path) -> None:
    """Makes the tables from Prefect's models, and only then gives the file its name, so a kill leaves no half."""
    if path.exists():
        return
    import sqlalchemy
    from prefect.server.database.orm_models import Base

    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    engine = sqlalchemy.create_engine(sqlalchemy.URL.create("sqlite", database=str(draft)))
    with engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA synchronous = OFF")
        for table in Base.metadata.tables.values():
            connection.execute(sqlalchemy.schema.CreateTable(table))
            for index in table.indexes:  # the models declare some of them twice
                connection.execute(sqlalchemy.schema.CreateIndex(index, if_not_exists=True))
    engine.dispose()
    try:
        os.link(draft, path)
    except FileExistsError:  # another run's server was quicker
        pass
    finally:
        draft.unlink()


def _end_with_parent(ready: threading.Event) -> None:
    """The parent holds the other end of our standard input, and never writes to it."""
    os.read(sys.stdin.fileno(), 1)
    signal.alarm(_GRACE_S)
    os.kill(os.getpid(), signal.SIGTERM if ready.is_set() else signal.SIGKILL)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), scheduling="--scheduling" in sys.argv)
