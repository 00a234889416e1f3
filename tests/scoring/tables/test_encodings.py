"""From bytes to lines of text."""

import pytest

from scoring.data.errors import InputError
from scoring.tables import lines
from scoring.tables.opening import read_table
from tests.scoring.tables.samples import CLEAN, read, saved


def test_windows_1252_is_assumed_and_said(tmp_path):
    rows, reading = read(tmp_path, "user,item\nZoë,5€\n".encode("cp1252") + "Zoë,x\n".encode())
    assert [row[:2] for row in rows] == [("Zoë", "5€"), ("Zoë", "x")]
    assert "encoding=" in reading.assumptions[0]


def test_another_encoding_can_be_named(tmp_path):
    assert read(tmp_path, "user,item\nЖеня,x\n".encode("cp1251"), encoding="cp1251")[0][0][0] == "Женя"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_cells_and_lines_are_the_same_wherever_blocks_end(tmp_path, monkeypatch, encoding, end):
    monkeypatch.setattr(lines, "PIECE_BYTES", 160)
    # In Windows-1252, the last two letters alone would be valid UTF-8.
    users = [f"„{number} Fuß“" for number in range(60)]
    text = end.join(["user,item", *(f"{user},7" for user in users)])
    mark = "" if encoding == "cp1252" else "\ufeff"
    table = read_table(saved(tmp_path, (mark + text).encode(encoding)), max_bytes=10**6)
    assert table.text(0).to_list() == users
    assert (table.where(59).number, table.ends_mid_line) == (61, True)


@pytest.mark.parametrize(
    ("content", "encoding", "line"),
    [
        (CLEAN + b"\xe9,1,2,3\n", "utf-8", 5),
        (CLEAN.decode().encode("utf-16")[:-1], None, 4),
        (CLEAN, "utf-16", 1),
    ],
)
def test_bytes_that_do_not_fit_the_encoding_are_refused_with_their_line(tmp_path, content, encoding, line):
    with pytest.raises(InputError, match="not valid") as refusal:
        read(tmp_path, content, encoding=encoding)
    assert (refusal.value.place.number, refusal.value.settings) == (line, ["encoding"])


def test_fields_separated_by_zero_bytes_are_not_taken_for_utf_16(tmp_path):
    with pytest.raises(InputError, match="binary data"):
        read(tmp_path, "3\x00120\x004.5\n" * 2)


@pytest.mark.parametrize("last", ["", "\n"])
def test_the_end_mark_of_dos_is_no_data(tmp_path, last):
    assert read(tmp_path, f"user,item\n1,2{last}\x1a")[0] == [("1", "2", None, None)]
