from scoring.data.messages import Setting
from scoring.readers.inspection import inspect_ratings, preview_ratings
from scoring.tables import lines
from tests.scoring.tables.samples import CLEAN, saved


def test_inspection_counts_rows_before_repeats_are_dropped(tmp_path):
    shares = []
    path = saved(tmp_path, CLEAN + b"1,10,5,881250950\n1,10,4,881250949\n")
    assert inspect_ratings(path, progress=lambda stage, share: shares.append(share)) == {
        "rows": 5,
        "users": 3,
        "items": 2,
        "duplicates": 2,
        "rating_min": 0.5,
        "rating_max": 5.0,
        "time_min": "1997-11-07T07:18:36Z",
        "time_max": "1998-04-04T19:22:22Z",
        "format": "CSV",
        "assumptions": [],
        "warnings": [],
        "skipped_rows": 0,
    }
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_pairs_have_no_range_of_ratings_or_times(tmp_path):
    facts = inspect_ratings(saved(tmp_path, "user,item\n1,2\n"))
    assert [facts[key] for key in ("rating_min", "rating_max", "time_min", "time_max")] == [None] * 4


def test_a_preview_reads_only_the_top_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "PIECE_BYTES", 1024)
    preview = preview_ratings(saved(tmp_path, b"x,item,user\n" + b"a,007,1\n" * 1000 + b"\0"), rows=2)
    assert (preview["header"], preview["columns"]) == (["x", "item", "user"], ["_", "item", "user"])
    assert preview["rows"] == [["a", "007", "1"]] * 2


def test_a_preview_shows_the_cells_when_their_roles_are_unknown(tmp_path):
    preview = preview_ratings(saved(tmp_path, "who,what,how\n1,2,3\n"))
    assert (preview["rows"], preview["columns"]) == ([["1", "2", "3"]], ["_"] * 3)
    assert Setting("columns") in preview["problem"].parts


def test_a_preview_of_blocks_shows_the_item_as_a_column(tmp_path):
    preview = preview_ratings(saved(tmp_path, "8:\n30,4,2005-09-06\n"))
    assert preview["rows"] == [["8", "30", "4", "2005-09-06"]]
    assert preview["columns"] == ["item", "user", "rating", "time"]
