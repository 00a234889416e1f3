"""One table, saved in every way that people save tables."""

import csv
import io
import random

import pytest

from scoring.tables import lines
from scoring.tables.opening import read_table
from tests.scoring.tables.samples import CLEAN, ROWS, read, saved

TEXT = CLEAN.decode()
HEADER, _, BODY = TEXT.partition("\n")


def each_line(change, text=TEXT):
    return "".join(change(number, line) + "\n" for number, line in enumerate(text.splitlines()))


SAME = {
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 without a mark": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "old Mac line ends": TEXT.replace("\n", "\r"),
    "doubled carriage returns": TEXT.replace("\n", "\r\r\n"),
    "no final line end": TEXT.rstrip(),
    "blank rows": "\n\n" + TEXT.replace("\n", "\n\n,,,\n  \n"),
    "title": "Film ratings, spring term\n\n" + TEXT,
    "title and no header": "Film ratings\n" + BODY,
    "export details": "Exported,2024-01-31\nRows,3\n\n" + TEXT,
    "comments": "# made by a script\n# twice\n" + BODY,
    "group names above the header": "who,what,how,\n" + TEXT,
    "stated separator": "sep=;\n" + TEXT.replace(",", ";"),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "decimal commas and no header": BODY.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": BODY.replace(",", " ").replace(".", ","),
    "quoted decimal commas": TEXT.replace("3.5", '"3,5"').replace("0.5", '"0,5"'),
    "pipes": TEXT.replace(",", "|"),
    "aligned with spaces": each_line(lambda _, line: "  " + line.replace(",", "   ") + " "),
    "spaces and a tab": BODY.replace(",8", "\t8").replace(",", " "),
    "space after the separator": TEXT.replace(",", ", "),
    "all quoted": each_line(lambda _, line: '"' + line.replace(",", '", "') + '"'),
    "trailing separator": TEXT.replace("\n", ",\n"),
    "reversed columns": each_line(lambda _, line: ",".join(line.split(",")[::-1])),
    "names in words": "User ID,Movie ID,Rating (1-5),Rated at\n" + BODY,
    "pandas index": each_line(lambda n, line: f"{n - 1 if n else ''},{line}"),
    "pandas numbered columns": "0,1,2,3\n" + BODY,
    "R row names": each_line(lambda n, line: (f'"{n}" ' if n else "") + line.replace(",", " ")),
    "a review over two lines": each_line(lambda n, line: line + (',"so,\n""good"""' if n else ",review")),
    "a stray quote": each_line(lambda n, line: line + (',12" disc' if n else ",review")),
    "files joined end to end": TEXT.replace("\n2,", f"\n{HEADER}\n2,"),
    "ids as floats": TEXT.replace("\n1,", "\n1.0,").replace("\n10,", "\n1.0e+01,"),
    "code fence": f"```csv\n{TEXT}```\n",
    "JSON array": str([dict(zip(HEADER.split(","), row, strict=True)) for row in ROWS]).replace("'", '"'),
}


@pytest.mark.parametrize("name", SAME)
def test_another_spelling_gives_the_same_rows(tmp_path, name):
    rows, reading = read(tmp_path, SAME[name])
    assert (rows, reading.warnings) == (ROWS, [])


def test_text_that_starts_like_a_zlib_stream_is_still_text(tmp_path):
    assert read(tmp_path, "x^,1,5\nb,2,4\n")[0][0] == ("x^", "1", 5.0, None)


@pytest.mark.parametrize(
    "text", ["prediction\n3,5\n4,25\n2\n", "prediction;\n3,5;\n4,25;\n2;\n", "prediction,\n3.5,\n4.25,\n2,\n"]
)
def test_one_column_stays_one_column_despite_its_commas(tmp_path, text):
    table = read_table(saved(tmp_path, text), max_bytes=1000)
    assert (table.header, table.numbers(0).to_list()) == (["prediction"], [3.5, 4.25, 2.0])


@pytest.mark.parametrize("seed", range(12))
def test_cells_and_lines_agree_with_the_csv_module_wherever_pieces_end(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(lines, "PIECE_BYTES", rng.randrange(150, 400))
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=rng.choice(",;\t"), lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerow(["user", "item", "review"])
    rows, starts = [], []
    for _ in range(60):
        buffer.write("\n" * (rng.random() < 0.1))
        review = "a" + "".join(rng.choices('ab,;\t"é \n', k=rng.randrange(6))) + "z"
        rows.append((str(rng.randrange(99)), f"{rng.randrange(99):03}", review))
        starts.append(buffer.getvalue().count("\n") + 1)
        writer.writerow(rows[-1])
    table = read_table(saved(tmp_path, buffer.getvalue()), max_bytes=10**6)
    assert list(zip(*map(table.text, range(3)), strict=True)) == rows
    assert [table.where(row).number for row in range(len(table))] == starts
