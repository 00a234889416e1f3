import sys

import pytest

from benchmarks.bench import Bench


def test_a_target_is_missed_only_outside_its_bounds_and_at_full_size(tmp_path):
    for quick, missed in ((False, ["slow", "large", "wrong"]), (True, ["wrong"])):
        bench = Bench(tmp_path, tmp_path, quick)
        bench.target("fast", 20, at_least=20)
        bench.target("slow", 19.9, at_least=20)
        bench.target("large", 5, at_most=4)
        bench.check("wrong", False)
        assert bench.missed == missed


def test_data_is_built_once_and_a_failed_build_leaves_nothing(tmp_path):
    bench = Bench(tmp_path, tmp_path)
    with pytest.raises(ZeroDivisionError):
        bench.cached("data", lambda path: path.write_text("half") / 0)
    assert not list(tmp_path.iterdir())
    bench.cached("data", lambda path: path.write_text("first"))
    assert bench.cached("data", lambda path: path.write_text("second")).read_text() == "first"


def test_peak_memory_belongs_to_what_was_measured(tmp_path):
    bench = Bench(tmp_path, tmp_path)
    large = bench.measure_command("large", [sys.executable, "-c", "print(len(b'x' * 2**28))"])
    small = bench.measure("small", len, 1000, setup=bytes)
    assert (large.result, small.result) == (f"{2**28}\n", 1000)
    assert small.peak_bytes < 2**28 < large.peak_bytes
