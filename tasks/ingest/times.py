"""Reads times in the many ways that logs spell them.

dateparser is not used: it guesses the order of day and month and the meaning of zones such as IST, and it misses the
dates of web servers.
"""

import re
import unicodedata
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.limits import UnreadableRowError

UNREADABLE_TIME = "its time cannot be read"

_YEARS = range(1980, 2200)
_MAX_TIME_CHARS = 100
_NO_TIME = frozenset({"", "null", "none", "nan", "nat", "n/a", "na", "-", "\\n"})
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_NUMBER = re.compile(r"\d+([.,]\d+)?(e\+?\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)[.日일]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]*( ?[-+]\d\d:?\d\d)?")
_WORD = re.compile(r"[a-z]{2,}\.?")
# Without accents: English, German, French, Spanish, Italian, Portuguese, Dutch.
_MONTHS = (
    "jan january januar janner janvier janv enero ene gennaio gen janeiro januari",
    "feb february februar fevrier fevr fev febrero febbraio fevereiro februari",
    "mar march marz maerz mrz mars marzo marco maart mrt",
    "apr april avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "jun june juni juin junio giugno giu junho",
    "jul july juli juillet juil julio luglio lug julho",
    "aug august aout agosto ago augustus",
    "sep september sept septembre septiembre settembre set setembro",
    "oct october oktober okt octobre octubre ottobre ott outubro out",
    "nov november novembre noviembre novembro",
    "dec december dezember dez decembre diciembre dic dicembre dezembro",
)
_IN_ENGLISH = {name: names[:3] for names in _MONTHS for name in names.split()}
_IN_ENGLISH |= dict.fromkeys(["de", "um", "uhr", "om", "alle", "las", "montag", "dienstag", "mittwoch"], "")
_IN_ENGLISH |= dict.fromkeys(["donnerstag", "freitag", "samstag", "sonntag", "lundi", "mardi", "mercredi"], "")
_IN_ENGLISH |= dict.fromkeys(["jeudi", "vendredi", "samedi", "dimanche"], "")
# Those of RFC 2822, and others that mean one thing only.
_ZONE_HOURS = {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6}
_ZONE_HOURS |= {"PST": -8, "PDT": -7, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2}
_ZONE_HOURS |= {"EET": 2, "EEST": 3, "MSK": 3, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}


class AmbiguousDateError(Exception):
    """Day and month could be swapped in this date."""


class TimeReader:
    """Reads the times of one log. The order of day and month is that of the settings, or else of its other dates."""

    def __init__(self, settings: LogSettings, survey_orders: Callable[[], set[str]] = set) -> None:
        self.orders_seen: set[str] = set()
        self.reads_serials = False  # Outside a spreadsheet, a number such as 45000 is a duration and no day.
        self._order: str | None = settings.date_order
        self._zone: tzinfo = UTC if settings.timezone == "UTC" else ZoneInfo(settings.timezone)
        self._survey_orders = survey_orders

    def read(self, value: object) -> datetime | None:
        """The time in UTC, or None for an empty value."""
        try:
            moment = self._parse(value)
            if moment is None:
                return None
            if moment.year in _YEARS:
                return (moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).astimezone(UTC)
        except (ValueError, ArithmeticError, OSError):
            pass
        raise UnreadableRowError(UNREADABLE_TIME)

    def _parse(self, value: object) -> datetime | None:
        if isinstance(value, str):
            if len(value) > 10 and value[4] == "-" and value[10] in "T ":
                try:
                    return datetime.fromisoformat(value.rstrip())
                except ValueError:
                    pass
            return self._parse_text(value.strip())
        if value is None or value != value:
            return None
        if isinstance(value, datetime):
            return value
        if isinstance(value, date):
            return _start_of(value)
        if isinstance(value, int | float | Decimal):
            return self._parse_number(float(value))
        if isinstance(value, dict):  # as MongoDB and protobuf write them
            for key in ("$date", "$numberLong", "seconds", "_seconds"):
                if isinstance(value.get(key), str | int | dict):
                    return self._parse(value[key])
        raise ValueError

    def _parse_number(self, number: float) -> datetime:
        if not (self.reads_serials and number < 100_000):
            return _from_number(number)
        moment = _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return _start_of(moment) if number.is_integer() else moment

    def _parse_text(self, text: str) -> datetime | None:
        if len(text) > _MAX_TIME_CHARS:
            raise ValueError
        text = unicodedata.normalize("NFKC", text).lower()
        if text in _NO_TIME:
            return None
        if _NUMBER.fullmatch(text):
            return self._parse_number(float(text.replace(",", ".")))
        if match := _YEAR_FIRST.match(text):
            day = date(*map(int, match.groups()))
        elif match := _YEAR_LAST.search(text):
            day = self._day_of(match)
        else:
            return _from_words(text)
        if not (clock := text[match.end() :].strip(" ,t")):
            return _start_of(day)
        try:
            return datetime.fromisoformat(f"{day}T{clock.upper()}")
        except ValueError:
            return _from_words(f"{day} {clock}")

    def _day_of(self, match: re.Match[str]) -> date:
        left, middle, right = int(match[1]), int(match[3]), int(match[4])
        if self._order == "ymd" and right < 100:
            return date(2000 + left, middle, right)
        if self._order in ("dmy", "mdy") and max(left, middle) <= 12:
            order = self._order
        elif left > 12 or middle > 12:
            order = "dmy" if left > 12 else "mdy"
            self.orders_seen.add(order)
        elif left == middle or match[2] == ".":  # Nobody writes the month first with dots.
            order = "dmy"
        else:
            orders = self.orders_seen | self._survey_orders()
            if len(orders) != 1:
                raise AmbiguousDateError(match[0])
            order = self._order = orders.pop()
        day, month = (left, middle) if order == "dmy" else (middle, left)
        return date(right if right > 99 else 2000 + right, month, day)


def _start_of(day: date) -> datetime:
    """A date without a time stays on its day in every zone."""
    return datetime(day.year, day.month, day.day, tzinfo=UTC)


def _from_number(number: float) -> datetime:
    if 19_800_101 <= number < 22_000_000:
        return _start_of(date.fromisoformat(f"{number:.0f}"))
    if 19_800_101e6 <= number < 22_000_000e6:
        digits = f"{number:.0f}"
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}")
    for units_per_s in (1, 1e3, 1e6, 1e9):
        if number < 1e11 * units_per_s:
            return datetime.fromtimestamp(number / units_per_s, UTC)
    raise ValueError


def _from_words(text: str) -> datetime:
    from dateutil import parser

    text = unicodedata.normalize("NFKD", text.replace(" à ", " ")).encode("ascii", "ignore").decode()
    text = re.sub(r"\(.*\)|\[.*\]", "", text)  # the zone's name after its offset, as JavaScript and Java write it
    text = re.sub(r"(?<=[-+]\d{4}) [a-z]+$", "", text)  # and as Go does
    text = re.sub(r"(?:gmt|utc)(?=[-+]\d)", "", text)  # dateutil would turn the sign around
    text = re.sub(r"(?<=/\d{4}):", " ", text)  # as web servers write it
    text = _WORD.sub(lambda word: _IN_ENGLISH.get(word[0].rstrip("."), word[0]), text)
    if len(re.findall(r"\d+", _CLOCK.sub("", text))) < 2 and not re.match(r"\d{8}t", text):
        raise ValueError  # dateutil would make up the rest
    no_year = datetime(4, 1, 1)  # noqa: DTZ001
    moment = parser.parse(text.upper(), default=no_year, tzinfos=_offset_s)
    return moment if re.search(r"\d:\d|\d ?[ap]m|\dt\d", text) else _start_of(moment)


def _offset_s(name: str | None, offset_s: int | None) -> int | None:
    if name is None or offset_s is not None:
        return offset_s
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
