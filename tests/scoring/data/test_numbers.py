"""Decimal marks, and marks between thousands."""

import pytest

from scoring.data.errors import InputError
from tests.scoring.tables.samples import read


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (['"1,234.5"', "2"], {}, [1234.5, 2]),
        (['"1.234,5"', "1.234"], {}, [1234.5, 1234]),
        (['"1\xa0234,5"', "−2"], {}, [1234.5, -2]),
        (['"1,234"', '"0,5"'], {}, [1.234, 0.5]),
        (['"1,234"', "2"], {"decimal": "."}, [1234, 2]),
        (['"1,234"', "2"], {"decimal": ","}, [1.234, 2]),
        (["1.234", "2"], {"decimal": ","}, [1234, 2]),
        (["1.234", "4e0"], {}, [1.234, 4]),
    ],
)
def test_numbers_are_read_by_what_the_column_shows(tmp_path, cells, settings, expected):
    rows, _ = read(tmp_path, "user,item,plays\n" + "".join(f"1,2,{cell}\n" for cell in cells), **settings)
    assert [row[2] for row in rows] == expected


@pytest.mark.parametrize(
    "text", ['user,item,plays\n1,2,7\n1,3,"1,234"\n', "user;item;plays\n1;2;7\n1;3;1.234\n"]
)
def test_a_mark_that_could_mean_two_things_asks_for_the_setting(tmp_path, text):
    with pytest.raises(InputError, match=r"line 3: .*decimal="):
        read(tmp_path, text)
