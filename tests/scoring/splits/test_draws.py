import hashlib
import hmac

import numpy as np
import pytest

from scoring.data.errors import InputError
from scoring.splits.draws import MIN_SEED_LENGTH, below, new_seed, streams
from tests.scoring.splits.cases import SEED, read_csv, sets_of, some_rows, split_into


def test_streams_are_splitmix64():
    # The reference generator's first outputs from the state 0.
    expected = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert streams(np.zeros(1, np.uint64), 3).tolist() == [expected]


def in_keyed_order(decision, users):
    key = hmac.new(SEED.encode(), f"holdout/{decision}/user".encode(), hashlib.sha256).digest()
    return sorted(users, key=lambda user: hashlib.blake2b(key + user.encode()).digest()[7::-1])


def test_the_id_mapping_and_the_quiz_users_follow_from_keys_of_their_own(tmp_path):
    """A saved seed must give the same split in later releases."""
    rows = some_rows()
    split_into(tmp_path / "out", rows, task="topn")
    mapped = [row["source"] for row in read_csv(tmp_path / "out/secret/user_ids.csv")]
    assert mapped == in_keyed_order("ids", {row.user for row in rows})
    sets = sets_of(rows, task="topn")
    users = in_keyed_order("quiz", {row.user for row in sets["qualifying"]})
    assert {row.user for row in sets["quiz"]} == set(users[: len(users) // 2])


def test_the_extreme_draws_stay_inside_the_range():
    for limit in (1, 2, 3, 17_770, 2**31, 10**9 + 7):
        assert below(np.array([0, 2**64 - 1], np.uint64), limit).tolist() == [0, limit - 1]


def test_new_seeds_are_long_and_differ():
    assert len(new_seed()) >= MIN_SEED_LENGTH and new_seed() != new_seed()


def test_an_empty_seed_is_refused():
    with pytest.raises(InputError, match="not empty"):
        sets_of(some_rows(), "")
