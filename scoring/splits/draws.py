"""Randomness that depends on a secret and on ids, and on nothing else.

Every decision has a key of its own, so what is public (which rows are probe, the id mapping) says nothing
about what is secret (which rows are quiz). No library's random stream is used: those change between releases.
"""

import hmac
import secrets
from hashlib import blake2b

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError

MIN_SEED_LENGTH = 32

Draws = NDArray[np.uint64]

_IDS_AT_ONCE = 1 << 16
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def new_seed() -> str:
    """Return 256 random bits, as text."""
    return secrets.token_hex(32)


def seed_text(seed: object) -> str:
    """Return the text that stands for a seed. A NumPy generator is drawn from, as its text never differs."""
    if isinstance(seed, np.random.BitGenerator):
        seed = np.random.Generator(seed)
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        return seed.bytes(32).hex()
    if not isinstance(seed, str) and " at 0x" in str(seed):
        raise InputError("a seed is an integer, text or a NumPy generator")
    return str(seed)


def check_seed(seed: str) -> None:
    """Refuse a seed that is most likely an unset variable."""
    if not isinstance(seed, str) or not seed.strip():
        raise InputError("the seed must be text and not empty. Leave it out to get a random one")


def derive_key(seed: str, decision: str) -> bytes:
    """Return the key of one decision: HMAC-SHA-256 of its name under the seed."""
    return hmac.digest(seed.encode(errors="surrogatepass"), f"holdout/{decision}".encode(), "sha256")


def id_draws(key: bytes, ids: pl.Series, *, words: int = 1) -> Draws:
    """Draw `words` independent 64-bit numbers for each id, as an array of shape (words, ids)."""
    draws = np.empty((words, len(ids)), np.uint64)
    for start in range(0, len(ids), _IDS_AT_ONCE):
        texts = ids.slice(start, _IDS_AT_ONCE).cast(pl.Binary).to_list()
        # BLAKE2 has no length extension, so a key in front makes it a keyed hash, at half the usual cost.
        digests = b"".join([blake2b(key + text).digest() for text in texts])
        draws[:, start : start + len(texts)] = np.frombuffer(digests, "<u8").reshape(-1, 8)[:, :words].T
    return draws


def scramble(values: Draws) -> Draws:
    """Apply SplitMix64's output function (Steele, Lea and Flood, 2014), in place."""
    values ^= values >> np.uint64(30)
    values *= np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> np.uint64(27)
    values *= np.uint64(0x94D049BB133111EB)
    values ^= values >> np.uint64(31)
    return values


def streams(states: Draws, length: int) -> Draws:
    """Return the first `length` draws from each state, one row a state."""
    return scramble(states[:, None] + np.arange(1, length + 1, dtype=np.uint64) * _GOLDEN_GAMMA)


def below(draws: Draws, limit: int | NDArray[np.int64]) -> NDArray[np.int64]:
    """Turn draws into whole numbers from 0 to `limit` − 1."""
    return ((draws >> np.uint64(11)) * (np.asarray(limit) * 2.0**-53)).astype(np.int64)


def waiting_times(draws: Draws, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turn draws into exponential times. The k shortest are a weighted sample without replacement."""
    return -np.log(((draws >> np.uint64(12)) + 0.5) * 2.0**-52) / weights
