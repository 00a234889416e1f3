"""Generated ratings with the structure of real ones: tastes, a long tail, uneven activity and dates."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError

_FACTORS = 4
_CIRCLES = 48  # groups of users who like, and so pick, similar items
_CHUNK_ROWS = 1_000_000
_FIRST_SECOND = 1_577_836_800  # 2020-01-01 UTC
_SPAN_SECONDS = 4 * 365 * 86_400


@dataclass(frozen=True)
class _World:
    """What stays the same from one chunk of users to the next."""

    quality: NDArray[np.float32]  # by item
    traits: NDArray[np.float32]  # item × factor
    circles: NDArray[np.float32]  # circle × factor
    favourites: NDArray[np.int32]  # circle × place: items, the most often picked first


def write_ratings(path: Path | str, *, users: int, items: int, rows: int, seed: int = 0) -> None:
    """Write exactly `rows` ratings of 1 to 5 as `userId,movieId,rating,timestamp`, with no pair twice."""
    if min(users, items) < 1 or not users <= rows <= users * items:
        raise InputError(
            f"{users} users and {items} items cannot make {rows} ratings: "
            "every user needs one, and no pair may be repeated"
        )
    rng = np.random.default_rng(seed)
    world = _world(rng, items)
    counts = _activity(rng, users, items, rows)
    with Path(path).open("wb") as file:
        for first, last in _chunks(counts):
            _ratings(rng, world, first, counts[first:last]).write_csv(file, include_header=first == 0)


def _world(rng: np.random.Generator, items: int) -> _World:
    fame = rng.standard_normal(items, dtype=np.float32)
    traits = rng.standard_normal((items, _FACTORS), dtype=np.float32)
    circles = rng.standard_normal((_CIRCLES, _FACTORS), dtype=np.float32)
    appeal = fame + 0.6 * circles @ traits.T
    quality = 0.15 * fame + 0.35 * rng.standard_normal(items, dtype=np.float32)
    return _World(quality, traits, circles, np.argsort(-appeal, axis=1).astype(np.int32))


def _activity(rng: np.random.Generator, users: int, items: int, rows: int) -> NDArray[np.int64]:
    """Log-normal counts that add up to `rows`. Nobody rates over half the items unless they must."""
    most = max(items // 2, -(-rows // users))
    zeal = rng.lognormal(sigma=0.8, size=users)
    counts = np.ones(users, dtype=np.int64)
    while missing := rows - int(counts.sum()):
        weights = np.where(counts < most, zeal, 0)
        counts = np.minimum(counts + rng.multinomial(missing, weights / weights.sum()), most)
    return counts


def _chunks(counts: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    step = max(1, _CHUNK_ROWS * len(counts) // int(counts.sum()))
    for first in range(0, len(counts), step):
        yield first, first + step


def _places(
    rng: np.random.Generator, user: NDArray[np.intp], counts: NDArray[np.int64], items: int
) -> NDArray[np.int64]:
    """Distinct places in each user's list of favourites, drawn from a Zipf-Mandelbrot law.

    Stratified draws come out sorted, so a running maximum moves each collision to the next free place.
    """
    nth = np.arange(len(user)) - np.repeat(np.cumsum(counts) - counts, counts)
    total = counts[user]
    plateau = max(items / 150, 1)
    drawn = plateau * np.expm1((nth + rng.random(len(user))) / total * np.log1p(items / plateau))
    apart = user * 2 * items
    skipped = np.maximum.accumulate(drawn.astype(np.int64) - nth + apart) - apart
    return np.minimum(skipped, items - total) + nth


def _ratings(rng: np.random.Generator, world: _World, first: int, counts: NDArray[np.int64]) -> pl.DataFrame:
    users, rows = len(counts), int(counts.sum())
    user = np.repeat(np.arange(users), counts)
    circle = rng.integers(_CIRCLES, size=users)
    taste = 0.8 * world.circles[circle] + 0.6 * rng.standard_normal((users, _FACTORS), dtype=np.float32)
    item = world.favourites[circle[user], _places(rng, user, counts, len(world.quality))]
    liking = np.einsum("ij,ij->i", np.repeat(taste, counts, axis=0), world.traits.take(item, axis=0))
    generosity = rng.normal(3.1, 0.35, size=users)
    noise = rng.standard_normal(rows, dtype=np.float32)
    stars = generosity[user] + world.quality[item] + 0.33 * liking + 0.6 * noise
    joined = (0.85 * rng.random(users))[user]
    moment = joined + (1 - joined) * rng.random(rows)
    return pl.DataFrame(
        {
            "userId": user + first + 1,
            "movieId": item + 1,
            "rating": np.clip(np.rint(stars), 1, 5).astype(np.int8),
            "timestamp": (_FIRST_SECOND + moment * _SPAN_SECONDS).astype(np.int64),
        }
    )


def _main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scoring.synthetic", description=__doc__)
    parser.add_argument("path", type=Path)
    for name, default in {"users": 1000, "items": 600, "rows": 60_000, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    try:
        write_ratings(**vars(parser.parse_args()))
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    _main()
