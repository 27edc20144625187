"""How a table of the store is declared."""

from dataclasses import dataclass

import pyarrow as pa

TEXT = pa.string()
COUNT = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
DAY = pa.date32()
TIME = pa.timestamp("us", tz="UTC")


@dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    schema: pa.Schema


def column(name: str, arrow_type: pa.DataType, meaning: str) -> pa.Field:
    return pa.field(name, arrow_type, metadata={"meaning": meaning})


def table(name: str, meaning: str, *columns: pa.Field) -> Table:
    return Table(name, meaning, pa.schema(columns))


SAMPLE = column("sample", COUNT, "The sample's number, counted from 1.")
CITATION_ID = column("citation_id", TEXT, "The sha256 of the citation's URL, quote and day.")
FETCH_ID = column("fetch_id", TEXT, "Names one fetch.")
URL = column("url", TEXT, "The URL as logged.")
SITE = column("site", TEXT, "The URL's registrable domain, or its IP literal.")
KIND = column("kind", TEXT, "`quote`, `snippet` (a provider's extract) or `link`.")
CITATION_DAY = column("day", DAY, "The UTC day on which the citation was made.")
SOURCE = column("source", TEXT, "The log file or configured source.")
LINE = column("line", COUNT, "The line or row in the source.")
PURPOSE = column("purpose", TEXT, "Why the page was fetched: `first`, `recheck`, `backfill` or `twin`.")
BODY_SHA256 = column("body_sha256", TEXT, "The sha256 of the reply's body; null when it had none.")
JUDGE_VERSION = column("judge_version", TEXT, "The version of the reader and the rules.")
VERDICT = column("verdict", TEXT, "`on_page`, `not_on_page`, `unreadable` or `refused`.")
OUTCOME = column("outcome", TEXT, "The verdict's finer class.")
ARTEFACT = column("artefact", FLAG, "The quote shows a search provider's rendering, not page prose.")
LANGUAGE = column("language", TEXT, "The page's language.")
