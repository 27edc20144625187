from datetime import UTC, date, datetime

import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.limits import UnreadableRowError
from citewatch.tasks.ingest.times import TimeReader
from tests.support.logs import A, json_lines, read, rejects, rows

MOMENT = datetime(2026, 3, 14, 21, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "logged",
    [
        *("2026-03-14T21:30:00Z", " 2026-03-14 21:30 ", "2026-03-15T03:00:00.000000000+0530", "2026-03-14t21:30:00z"),
        *("2026-03-14 21:30:00 UTC", "2026-03-14 21:30:00,000", "2026-03-14 22:30:00 +0100 CET", "20260314T213000Z"),
        *("2026-03-14T22:30:00+01:00[Europe/Paris]", "2026/03/14 9:30 PM", "2026年3月14日 21:30", "20260314213000"),
        *(1773523800, 1773523800.0, "1773523800000", 1773523800000000, "1773523800000000000", "1.7735238E+09"),
        *({"$date": {"$numberLong": "1773523800000"}}, MOMENT.replace(tzinfo=None)),
        *("Sat, 14 Mar 2026 21:30:00 GMT", "Sat, 14 Mar 2026 16:30:00 EST", "14 Mar 2026 13:30:00 -0800"),
        *("Sat Mar 14 2026 22:30:00 GMT+0100 (Central European Time)", "14/Mar/2026:21:30:00 +0000"),
        *("14.03.2026 21:30", "3/14/2026, 9:30:00\u202fPM", "14-03-26 21:30", "March 14th, 2026 at 9:30 pm"),
        *("14. März 2026 um 21:30 Uhr", "samedi 14 mars 2026 à 21:30", "14 de marzo de 2026, 21:30"),
    ],
    ids=str,
)
def test_spellings_of_one_moment_agree(logged):
    assert TimeReader(LogSettings()).read(logged) == MOMENT


@pytest.mark.parametrize("logged", ["2026-03-14", "14 Mar 2026", 20260314, date(2026, 3, 14), "14-Mar-26"])
def test_date_without_a_time_stays_on_its_day(logged):
    assert TimeReader(LogSettings(timezone="Asia/Tokyo")).read(logged) == datetime(2026, 3, 14, tzinfo=UTC)


def test_time_without_a_zone_is_in_that_of_the_settings():
    times = TimeReader(LogSettings(timezone="Europe/Berlin"))
    assert times.read("2026-03-14 22:30") == times.read("2026-03-14T21:30Z") == MOMENT


@pytest.mark.parametrize(
    "logged",
    [
        *("yesterday", "March 2026", "14 March", "09:30", "2026", "2026-02-30", "0001-01-01T00:00:00Z", "9" * 400),
        *("2026-03-14 21:30 IST", 0, 0.95, 45000, "45000", -5, 1e300, float("inf"), True, [2026], {"at": 1}),
    ],
    ids=lambda logged: str(logged)[:24],
)
def test_time_is_never_made_up(logged):
    with pytest.raises(UnreadableRowError):
        TimeReader(LogSettings()).read(logged)


@pytest.mark.parametrize(
    ("serial", "expected"),
    [("46095.895833333", MOMENT), ("46095,895833333", MOMENT), ("46095", datetime(2026, 3, 14, tzinfo=UTC))],
)
def test_serial_number_in_a_table_is_a_time(tmp_path, serial, expected):
    assert [row.cited_at for row in rows(read(tmp_path, f"url;time\n{A};{serial}\n"))] == [expected]


def test_duration_in_json_is_not_taken_for_a_day(tmp_path):
    items = read(tmp_path, json_lines({"url": A, "time": 45000}, {"url": A, "time": 45000, "created": 1773523800}))
    assert rejects(items) == [(1, "its time cannot be read")]
    assert [row.cited_at for row in rows(items)] == [MOMENT]


def days(folder, dates, **settings):
    items = read(folder, "url,date\n" + "".join(f"{A},{each}\n" for each in dates), **settings)
    return [f"{row.cited_at:%m-%d}" for row in rows(items)]


@pytest.mark.parametrize(
    ("dates", "order", "expected"),
    [
        (["01/02/2026", "25/02/2026"], None, ["02-01", "02-25"]),
        (["01/02/2026", "02/25/2026"], None, ["01-02", "02-25"]),
        (["01/02/2026"], "dmy", ["02-01"]),
        (["01/02/2026"], "mdy", ["01-02"]),
        (["26/01/02"], "ymd", ["01-02"]),
        (["01.02.2026", "03/03/2026"], None, ["02-01", "03-03"]),
    ],
)
def test_order_of_day_and_month_comes_from_the_settings_or_the_other_dates(tmp_path, dates, order, expected):
    assert days(tmp_path, dates, date_order=order) == expected


@pytest.mark.parametrize("dates", [["01/02/2026"], ["01/02/2026", "25/02/2026", "02/25/2026"]])
def test_ambiguous_date_names_the_setting(tmp_path, dates):
    with pytest.raises(BadInputError, match=r"line 2: 01/02/2026 .* --date-order"):
        days(tmp_path, dates)
