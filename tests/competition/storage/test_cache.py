import os

import pytest

from competition.storage.cache import Cache


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache", tmp_path, 250)


def hundred_bytes(path):
    path.write_bytes(b"x" * 100)


def broken(path):
    path.write_bytes(b"half")
    raise OSError("cut off")


def test_a_file_is_fetched_once(cache):
    assert cache.get("a/b", hundred_bytes) == cache.get("a/b", broken)


def test_a_failed_fetch_leaves_nothing(cache, tmp_path):
    with pytest.raises(OSError, match="cut off"):
        cache.get("a", broken)
    assert [path.name for path in tmp_path.rglob("*")] == ["cache"]


def test_the_least_recently_used_copy_makes_room(cache, tmp_path):
    for name, used in (("first", 1000), ("second", 2000)):
        os.utime(cache.get(name, hundred_bytes), (used, used))
    cache.get("first", broken)
    cache.get("third", hundred_bytes)
    assert sorted(path.name for path in (tmp_path / "cache").iterdir()) == ["first", "third"]


def test_copies_that_may_be_in_use_stay(cache):
    paths = [cache.get(name, hundred_bytes) for name in "abcd"]
    assert [path.exists() for path in paths] == [True] * 4
