"""The Netflix Prize's formats and Parquet say what the CSV files say."""

import polars as pl
import pytest

from scoring.data import chunks
from scoring.data.errors import InputError
from tests.scoring.splits.cases import read_csv, some_rows, split_into

ROWS = some_rows()


def blocks(rows, fields):
    lines, item = [], None
    for row in sorted(rows, key=lambda row: (int(row["item"]), int(row["user"]))):
        if row["item"] != item:
            lines.append(f"{(item := row['item'])}:")
        lines.append(",".join(row[field][:10] for field in fields if field in row))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("times", ["day", "exact", "none"])
def test_the_prizes_files_list_each_item_once_and_training_includes_probe(tmp_path, monkeypatch, times):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 20)
    split_into(tmp_path / "out", ROWS, also=("netflix",), publish_times=times)
    public = tmp_path / "out" / "public"
    training, probe, hidden = (
        read_csv(public / f"{name}.csv") for name in ("training", "probe", "qualifying")
    )
    assert (public / "training.txt").read_text() == blocks(training + probe, ("user", "rating", "time"))
    assert (public / "probe.txt").read_text() == blocks(probe, ("user",))
    assert (public / "qualifying.txt").read_text() == blocks(hidden, ("user", "time"))


def test_a_kept_id_that_the_prizes_files_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match="such as 'urn:1'"):
        split_into(
            tmp_path / "out", [*ROWS, ROWS[0]._replace(item="urn:1")], also=("netflix",), keep_ids=True
        )


@pytest.mark.parametrize("times", ["day", "exact", "none"])
def test_parquet_copies_equal_the_csv_files(tmp_path, times):
    out = tmp_path / "out [1]"
    split_into(out, ROWS, task="sampled", negatives=8, also=("parquet",), publish_times=times)
    copies = sorted(out.joinpath("public").glob("*.parquet"))
    assert [path.stem for path in copies] == ["items", "probe", "probe_candidates", "qualifying", "training"]
    for path in copies:
        text = pl.read_csv(path.with_suffix(".csv").read_bytes(), try_parse_dates=True)
        assert pl.read_parquet(path.read_bytes()).rows() == text.rows()


def test_parquet_keeps_leading_zeros(tmp_path):
    split_into(
        tmp_path / "out", [r._replace(item=r.item.zfill(4)) for r in ROWS], also=("parquet",), keep_ids=True
    )
    table = pl.read_parquet(tmp_path / "out/public/training.parquet")
    assert table["user"].dtype == pl.Int64 and "0001" in table["item"]
