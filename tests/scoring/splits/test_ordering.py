import numpy as np
import pytest

from scoring.data import chunks
from scoring.splits import ordering


@pytest.mark.parametrize("length", [0, 1, 2, 257])
def test_the_packed_sort_agrees_with_lexsort_for_columns_of_any_width(length, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 100)
    rng = np.random.default_rng(length)
    for _ in range(50):
        columns = []
        for dtype in rng.choice(["int8", "int32", "uint32", "int64", "uint64"], rng.integers(1, 4)):
            limits = np.iinfo(dtype)
            few = rng.integers(limits.min, limits.max, rng.integers(1, 6), dtype) >> int(rng.choice([0, 5]))
            columns.append(rng.choice(few, length))
        assert ordering.sort_order(*columns).tolist() == np.lexsort(columns[::-1]).tolist()
