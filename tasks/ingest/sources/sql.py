"""A read-only SQL query on SQLite, DuckDB or PostgreSQL, with a day's bounds as its parameters.

The drivers are called directly. SQLAlchemy's `text` would change users' queries: it takes a colon in a string for a
parameter, misses the one in `:start::date`, and fails on PostgreSQL's `%` operator.
"""

import re
import sqlite3
import ssl
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, time, timezone
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.log_rows import LogItem
from citewatch.schemas.settings.logs import LogSettings, SourceSettings
from citewatch.tasks.ingest.rows import Records
from citewatch.tasks.ingest.sources.credentials import secret
from citewatch.tasks.ingest.sources.days import ONE_DAY, pull_by_day
from citewatch.tasks.ingest.values import Object

_BATCH_ROWS = 1000
# Strings, quoted names, comments and casts are matched so as to be passed over.
_PARAMETER = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|::\w+|[:$](start|end|day)\b""", re.DOTALL)
_POSTGRESQL_OPTIONS = (
    *("host", "port", "user", "password", "dbname", "application_name", "connect_timeout", "options"),
    *("sslmode", "sslrootcert", "sslcert", "sslkey"),
)
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_BAD_VALUE = "the query met a value that it cannot convert"  # The database's own message would show that value.


def pull(source: SourceSettings, settings: LogSettings, cursor: str | None, day: date) -> Iterator[LogItem]:
    query = (source.query or "").strip().rstrip(";")
    used = {match[1] for match in _PARAMETER.finditer(query) if match[1]}

    def records_of(day: date) -> Records:
        url = source.url or secret(source.url_env) or ""
        engine = _ENGINES.get(re.split("[+:]", url)[0].lower())
        if engine is None:
            raise BadInputError("its URL must start with sqlite:///, duckdb:/// or postgresql://")
        bounds = {"start": day, "end": day + ONE_DAY, "day": day}
        return enumerate(engine(url, query, {name: bounds[name] for name in used}, source), 1)

    return pull_by_day(source, settings, cursor, day, records_of=records_of, is_bounded=bool(used))


def _with_sign(query: str, sign: str) -> str:
    return _PARAMETER.sub(lambda match: sign + match[1] if match[1] else match[0], query)


def _as_times(bounds: dict[str, date], zone: timezone | None) -> dict[str, date]:
    return {name: day if name == "day" else datetime.combine(day, time(), zone) for name, day in bounds.items()}


def _database_file(url: str) -> Path:
    path = Path(url.partition("://")[2].removeprefix("/")).expanduser()
    if not path.is_file():
        raise CitewatchError(f"{path}: no such file. After three slashes a path is relative, and after four absolute.")
    return path.resolve()


def _from_sqlite(url: str, query: str, bounds: dict[str, date], source: SourceSettings) -> Iterator[Object]:
    address = f"{_database_file(url).as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True, timeout=source.timeout_s)) as connection:
        connection.text_factory = lambda data: data.decode(errors="replace")
        # As bare dates, the bounds sort rightly against ISO text with a T or with a space.
        rows = connection.execute(query, {name: day.isoformat() for name, day in bounds.items()})
        columns = [column[0] for column in rows.description or ()]
        yield from (dict(zip(columns, row, strict=True)) for row in rows)


def _from_duckdb(url: str, query: str, bounds: dict[str, date], source: SourceSettings) -> Iterator[Object]:
    import duckdb

    from citewatch.tasks.ingest.formats.parquet import rows_in

    in_memory = url.endswith(":memory:")
    database = ":memory:" if in_memory else str(_database_file(url))
    with duckdb.connect(
        database, read_only=not in_memory, config={"autoinstall_known_extensions": False}
    ) as connection:
        connection.execute("SET TimeZone = 'UTC'")
        try:
            result = connection.sql(_with_sign(query, "$"), params=_as_times(bounds, None))
            yield from rows_in(result.to_arrow_reader(_BATCH_ROWS))
        except (duckdb.ConversionException, duckdb.InvalidInputException, OSError):
            raise CitewatchError(_BAD_VALUE) from None


def _from_postgresql(url: str, query: str, bounds: dict[str, date], source: SourceSettings) -> Iterator[Object]:
    import pg8000.native

    try:
        with pg8000.native.Connection(**_connection_arguments(url, source)) as connection:
            connection.run("BEGIN READ ONLY")
            connection.run("SET TIME ZONE 'UTC'")
            # A cursor on the server keeps a large day out of memory.
            connection.run(f"DECLARE day_rows NO SCROLL CURSOR FOR {_with_sign(query, ':')}", **_as_times(bounds, UTC))
            while rows := connection.run(f"FETCH {_BATCH_ROWS} FROM day_rows"):
                columns = [column["name"] for column in connection.columns]
                yield from (dict(zip(columns, row, strict=True)) for row in rows)
    except pg8000.native.DatabaseError as error:
        report = error.args[0] if isinstance(error.args[0], dict) else {"M": str(error)}
        raise CitewatchError(_BAD_VALUE if report.get("C", "").startswith("22") else report["M"]) from None
    except pg8000.native.InterfaceError as error:
        reason = error.__cause__ if isinstance(error.__cause__, OSError) else error
        raise CitewatchError(f"no connection to PostgreSQL: {reason}") from None


def _connection_arguments(url: str, source: SourceSettings) -> dict[str, Any]:
    """A libpq URL as pg8000's arguments. An option that pg8000 cannot honour is refused."""
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query.replace("+", "%2B")))  # To libpq, a plus sign is no space.
    try:
        port = int(options.get("port") or parts.port or 5432)
        timeout_s = max(float(options.get("connect_timeout", 0)), source.timeout_s)  # pg8000 has one for all waits.
    except ValueError:  # Its message would show a piece of the password.
        raise BadInputError("its URL is malformed: percent-encode the password, or name it in password_env") from None
    for name in sorted(options.keys() - _POSTGRESQL_OPTIONS):
        shown = f"the option {name}" if name.isidentifier() else "an option"  # It may be a piece of the password.
        raise BadInputError(f"{shown} in its URL is not supported: use only {', '.join(_POSTGRESQL_OPTIONS)}")
    host = options.get("host") or unquote(parts.hostname or "localhost")
    return {
        "user": options.get("user") or unquote(parts.username or "postgres"),
        "password": secret(source.password_env) or options.get("password") or unquote(parts.password or "") or None,
        "host": host,
        "port": port,
        "unix_sock": f"{host}/.s.PGSQL.{port}" if host.startswith("/") else None,
        "database": options.get("dbname") or unquote(parts.path.lstrip("/")) or None,
        "ssl_context": False if host.startswith("/") else _tls(options),
        "timeout": timeout_s,
        "application_name": options.get("application_name", "citewatch"),
        "startup_params": {"options": options["options"]} if "options" in options else None,
    }


def _tls(options: dict[str, str]) -> ssl.SSLContext | bool | None:
    """libpq's TLS options as pg8000 takes them: False for no TLS, and None for TLS if the server has it."""
    authority = options.get("sslrootcert")
    mode = options.get("sslmode", "verify-full" if authority == "system" else "prefer")
    if mode not in _SSL_MODES:
        raise BadInputError(f"its sslmode must be one of {', '.join(_SSL_MODES)}")
    if mode == "disable":
        return False
    if mode in ("allow", "prefer") and not authority and "sslcert" not in options:
        return None
    context = ssl.create_default_context(cafile=None if authority == "system" else authority)
    context.check_hostname = mode == "verify-full"
    if not authority and not mode.startswith("verify"):
        context.verify_mode = ssl.CERT_NONE
    if "sslcert" in options:
        context.load_cert_chain(options["sslcert"], options.get("sslkey"), password="")  # and never prompt for one
    return context


_ENGINES = {
    "sqlite": _from_sqlite,
    "duckdb": _from_duckdb,
    "postgresql": _from_postgresql,
    "postgres": _from_postgresql,
}
