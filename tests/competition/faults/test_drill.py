import os

import pytest

from benchmarks import drill
from benchmarks.bench import Bench
from harness.drill import stage
from tests.live import put_migrated_database

pytestmark = [pytest.mark.live, pytest.mark.services]


def test_every_acknowledged_upload_is_scored_once_whatever_dies(tmp_path):
    bench = Bench(tmp_path, tmp_path, quick=True)
    set_up = stage.scaled_out if os.environ.get("DATABASE_URL") else stage.embedded
    put_migrated_database(tmp_path / "short/site/data")
    try:
        drill.drill(bench, set_up, tmp_path / "short", drill.SHORT)
    finally:
        print(*(log.read_text() for log in tmp_path.glob("*.log")))
    assert bench.missed == []
