import pytest

from tests.scoring.readers import fuzzing


@pytest.mark.parametrize("first", [0, 70])
def test_a_damaged_file_is_read_or_refused_and_never_crashes_a_reader(tmp_path, first):
    accepted = [fuzzing.run(seed, tmp_path) for seed in range(first, first + 70)]
    # The damage is neither so light nor so heavy that it tries only one outcome.
    assert min(accepted) == 0
    assert max(accepted) >= 3
