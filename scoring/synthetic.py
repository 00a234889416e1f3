"""Generated ratings with the structure of real ones: tastes, a long tail, uneven activity and dates."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from scoring.data.errors import InputError

_FACTORS = 4
_GROUPS = 48  # of users who like, and so pick, similar items
_CHUNK_ROWS = 1_000_000
_FIRST_SECOND = 1_577_836_800  # 2020-01-01 UTC
_SPAN_SECONDS = 4 * 365 * 86_400


@dataclass(frozen=True)
class _Catalogue:
    """The items, and how each group of users likes them."""

    quality: NDArray[np.float32]  # by item
    traits: NDArray[np.float32]  # item × factor
    tastes: NDArray[np.float32]  # group × factor
    favourites: NDArray[np.int32]  # group × place: items, the most often picked first


def write_ratings(path: Path | str, *, users: int, items: int, rows: int, seed: int = 0) -> None:
    """Write exactly `rows` ratings of 1 to 5 as `userId,movieId,rating,timestamp`, with no pair twice."""
    if min(users, items) < 1 or not users <= rows <= users * items:
        raise InputError(
            f"{users} users and {items} items cannot make {rows} ratings: "
            "every user needs one, and no pair may be repeated"
        )
    rng = np.random.default_rng(seed)
    catalogue = _draw_catalogue(rng, items)
    counts = _draw_counts(rng, users, items, rows)
    step = max(1, _CHUNK_ROWS * users // rows)
    with Path(path).open("wb") as file:
        for first in range(0, users, step):
            chunk = _draw_ratings(rng, catalogue, first, counts[first : first + step])
            chunk.write_csv(file, include_header=first == 0)


def _draw_catalogue(rng: Generator, items: int) -> _Catalogue:
    popularity = rng.standard_normal(items, dtype=np.float32)
    traits = rng.standard_normal((items, _FACTORS), dtype=np.float32)
    tastes = rng.standard_normal((_GROUPS, _FACTORS), dtype=np.float32)
    appeal = popularity + 0.6 * tastes @ traits.T
    quality = 0.15 * popularity + 0.35 * rng.standard_normal(items, dtype=np.float32)
    return _Catalogue(quality, traits, tastes, np.argsort(-appeal, axis=1).astype(np.int32))


def _draw_counts(rng: Generator, users: int, items: int, rows: int) -> NDArray[np.int64]:
    """Draw log-normal counts that add up to `rows`. Nobody rates over half the items unless they must."""
    most = max(items // 2, -(-rows // users))
    activity = rng.lognormal(sigma=0.8, size=users)
    counts = np.ones(users, dtype=np.int64)
    while missing := rows - int(counts.sum()):
        weights = np.where(counts < most, activity, 0)
        counts = np.minimum(counts + rng.multinomial(missing, weights / weights.sum()), most)
    return counts


def _draw_places(
    rng: Generator, user: NDArray[np.intp], counts: NDArray[np.int64], items: int
) -> NDArray[np.int64]:
    """Draw distinct places in each user's list of favourites, from a Zipf-Mandelbrot law.

    Stratified draws come out sorted, so a running maximum moves each collision to the next free place.
    """
    nth = np.arange(len(user)) - np.repeat(np.cumsum(counts) - counts, counts)
    total = counts[user]
    plateau = max(items / 150, 1)
    drawn = plateau * np.expm1((nth + rng.random(len(user))) / total * np.log1p(items / plateau))
    apart = user * 2 * items
    skipped = np.maximum.accumulate(drawn.astype(np.int64) - nth + apart) - apart
    return np.minimum(skipped, items - total) + nth


def _draw_ratings(
    rng: Generator, catalogue: _Catalogue, first: int, counts: NDArray[np.int64]
) -> pl.DataFrame:
    users, rows = len(counts), int(counts.sum())
    user = np.repeat(np.arange(users), counts)
    group = rng.integers(_GROUPS, size=users)
    taste = 0.8 * catalogue.tastes[group] + 0.6 * rng.standard_normal((users, _FACTORS), dtype=np.float32)
    item = catalogue.favourites[group[user], _draw_places(rng, user, counts, len(catalogue.quality))]
    liking = np.einsum("ij,ij->i", np.repeat(taste, counts, axis=0), catalogue.traits.take(item, axis=0))
    generosity = rng.normal(3.1, 0.35, size=users)
    noise = rng.standard_normal(rows, dtype=np.float32)
    stars = generosity[user] + catalogue.quality[item] + 0.33 * liking + 0.6 * noise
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
