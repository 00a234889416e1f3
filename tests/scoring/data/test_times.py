import random
from datetime import UTC, datetime, timedelta, timezone

import pytest

from scoring.data.errors import InputError
from scoring.readers.ratings_file import read_ratings
from scoring.tables import lines
from tests.scoring.tables.samples import read, saved

DAY = datetime(2024, 1, 31, tzinfo=UTC).timestamp()
EVENING = DAY + 21 * 3600 + 30 * 60


def dated(cells):
    return "user,item,date\n" + "".join(f'1,2,"{cell}"\n' for cell in cells)


def times(folder, *cells, **settings):
    return [row[3] for row in read(folder, dated(cells), **settings)[0]]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.01.2024", "1/31/24", "31-Jan-24"),
        *("31 Jan 2024", "January 31st, 2024", "01 31, 2024", "20240131", "45322"),
    ],
)
def test_a_date_is_midnight_in_utc(tmp_path, cell):
    assert times(tmp_path, cell) == [DAY]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31T21:30:00Z", "2024-01-31 21:30:00", "2024-01-31T21:30", "2024-01-31 21:30:00.000 UTC"),
        *(
            "2024-02-01T03:00:00+05:30",
            "2024-01-31 16:30:00-0500",
            "2024-01-31 22:30:00+01",
            "1/31/2024 9:30 PM",
        ),
        *("Wed, 31 Jan 2024 21:30:00 GMT", "45322.895833", "1706736600", "1706736600.0", "1.7067366e+09"),
        *("1706736600000", "1706736600000000", "1706736600000000000"),
    ],
)
def test_a_moment_is_the_same_in_every_spelling(tmp_path, cell):
    ratings, _ = read_ratings(saved(tmp_path, dated([cell])))
    assert (ratings.time.tolist(), ratings.ticks_per_second) == ([EVENING], 1)


def test_times_with_offsets_and_fractions_agree_with_datetime(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 2048)
    rng = random.Random(0)
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    # Seconds, then finer and coarser pieces, so that what is stored has to change its unit.
    micros = [
        rng.randrange(-(10**15), 3 * 10**15) // step * step
        for step in (10**6, 1000, 1, 10**6)
        for _ in range(80)
    ]
    zones = [timezone(timedelta(minutes=15 * rng.randrange(-48, 56))) for _ in micros]
    cells = [
        (epoch + timedelta(microseconds=m)).astimezone(z).isoformat()
        for m, z in zip(micros, zones, strict=True)
    ]
    ratings, _ = read_ratings(saved(tmp_path, dated(cells)))
    assert (ratings.time.tolist(), ratings.ticks_per_second) == (micros, 10**6)


def test_a_date_that_reads_two_ways_asks_for_the_order(tmp_path):
    with pytest.raises(InputError, match=r"line 2: the date '01/02/2024'.*date_order="):
        times(tmp_path, "01/02/2024")
    assert times(tmp_path, "01/02/2024", date_order="dmy") == [DAY + 86400]
    assert times(tmp_path, "01/02/2024", date_order="mdy") == [DAY - 29 * 86400]


def test_another_row_settles_the_order(tmp_path):
    assert times(tmp_path, "01/02/2024", "31/01/2024") == [DAY + 86400, DAY]


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("2024-01-31", "2023-02-29"),
        ("2024-01-31", "2024"),
        ("2024-01-31", "2024-01-31 25:00"),
        ("2024-01-31", "2024-01-31 10:00 EST"),
        ("31/01/2024", "01/31/2024"),
        ("1706736600000", "1706736600"),
        ("1706736600", "1e300"),
    ],
)
def test_an_impossible_time_is_a_bad_row(tmp_path, good, bad):
    with pytest.raises(InputError, match="line 4: the time"):
        times(tmp_path, good, good, bad)


def test_small_numbers_keep_their_order_and_bring_a_warning(tmp_path):
    rows, reading = read(tmp_path, dated(["3", "1"]))
    assert [row[3] for row in rows] == [3, 1]
    assert "1970s" in reading.warnings[0]


MOMENTS = [datetime(2023, 12, 28, 21, tzinfo=UTC) + timedelta(days=day) for day in range(6)]


def timed(folder, cells):
    rows, reading = read(folder, "user,item,time\n" + "".join(f"1,2,{cell}\n" for cell in cells))
    return [row[3] for row in rows], reading


@pytest.mark.parametrize(("ending", "seconds"), [("", 0), ("30", 1800), ("3059", 1859), ("3059250", 1859.25)])
def test_a_date_and_clock_without_marks_is_that_time(tmp_path, ending, seconds):
    found, _ = timed(tmp_path, [f"{moment:%Y%m%d%H}{ending}" for moment in MOMENTS])
    assert found == [moment.timestamp() + seconds for moment in MOMENTS]


@pytest.mark.parametrize("per_second", [1, 1000])
@pytest.mark.parametrize("step", [1, 100, 3600, 86_400])
def test_epoch_times_with_the_digits_of_a_year_stay_epoch_times(tmp_path, per_second, step):
    draw = random.Random(step)
    for start in (2_024_013_100, 202_401_310, *(draw.randrange(19 * 10**8, 21 * 10**8) for _ in range(5))):
        seconds = [(start // step + count) * step for count in range(40)]
        assert timed(tmp_path, [second * per_second for second in seconds])[0] == seconds


def test_too_few_hours_to_tell_are_seconds_with_a_note(tmp_path):
    found, reading = timed(tmp_path, [2024013121, 2024013122])
    assert found == [2024013121, 2024013122]
    assert "could be dates and hours" in reading.assumptions[0]
