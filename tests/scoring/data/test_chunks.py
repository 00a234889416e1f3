"""Work that runs ahead on other threads."""

import pytest

from scoring.data.chunks import ahead


def test_results_come_in_order_and_before_the_failure_of_a_later_item():
    def items():
        yield from range(20)
        raise LookupError

    results = []
    with pytest.raises(LookupError):
        results.extend(ahead(lambda number: number * number, items()))
    assert results == [number * number for number in range(20)]
    assert list(ahead(str, iter(()))) == []
