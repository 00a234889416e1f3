"""Files that could pass for something that they are not."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from scoring.data.errors import InputError
from tests.scoring.formats.samples import CLEAN, ROWS, read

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


def test_row_numbers_in_the_place_of_users_bring_a_warning(tmp_path):
    log = "".join(f"{row},{row // 3},{row + 10}\n" for row in (0, 1, 2, 5, 4, 7))
    assert "columns='_,user,item'" in read(tmp_path, log)[1].warnings[0]
    assert not read(tmp_path, log, columns="_,user,item")[1].warnings
    assert not read(tmp_path, log + "0,9,1\n")[1].warnings


@pytest.mark.parametrize(("between_names", "between_cells"), ["  ", ", ", " ,", " \t"])
def test_numpys_comment_is_the_header(tmp_path, between_names, between_cells):
    text = "# " + between_names.join(["item", "user", "rating", "time"]) + "\n"
    text += "".join(between_cells.join(map(str, (item, user, *rest))) + "\n" for user, item, *rest in ROWS)
    assert read(tmp_path, text)[0] == ROWS


def test_a_comment_above_the_header_is_a_title(tmp_path):
    assert read(tmp_path, b"# item user rating time\n" + CLEAN)[0] == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"user":{"0":1,"1":2},"item":{"0":5,"1":6}}', "orient='records'"),
        ('{"0":{"user":1,"item":5}}', "orient='records'"),
        ('{"columns":["user","item"],"data":[[1,5]]}', "orient='records'"),
        ("user,1,2,3,4,5,6\n1,4,,,,,\n2,,,3,,,\n3,,,,,5,\n4,,,,,,\n5,,,,,,\n", "user-by-item matrix"),
    ],
)
def test_another_shape_of_table_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
