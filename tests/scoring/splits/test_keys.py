import numpy as np
import pytest

from scoring.errors import InputError
from scoring.splits.keys import MIN_SEED_LENGTH, below, new_seed, streams
from tests.scoring.splits.cases import sets_of, some_rows


def test_streams_are_splitmix64():
    # The reference generator's first outputs from the state 0.
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert streams(np.zeros(1, np.uint64), 3).tolist() == [expected]


def test_the_extreme_draws_stay_inside_the_range():
    for limit in (1, 2, 3, 17_770, 2**31, 10**9 + 7):
        assert below(np.array([0, 2**64 - 1], np.uint64), limit).tolist() == [0, limit - 1]


def test_new_seeds_are_long_and_differ():
    assert len(new_seed()) >= MIN_SEED_LENGTH and new_seed() != new_seed()


def test_an_empty_seed_is_refused():
    with pytest.raises(InputError, match="not empty"):
        sets_of(some_rows(), "")
