"""Fresh negatives for each epoch of training a ranking model."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoring.data.arrays import Integers
from scoring.data.chunks import chunks
from scoring.data.errors import InputError, as_typed
from scoring.splits.draws import below, derive_key, scramble, seed_text, streams


class Unseen:
    """Counts through the items that each user has not seen, without ever listing them."""

    def __init__(self, user: Integers, item: Integers, n_users: int, n_items: int) -> None:
        pairs = np.sort(user.astype(np.int64) * n_items + item)
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        firsts = np.arange(n_users + 1) * n_items
        starts = np.searchsorted(pairs, firsts)
        # In the grid of all pairs, row by row: the unseen ones before each seen one, and before each user.
        self._before_pair = pairs - np.arange(len(pairs))
        self._before_user = firsts - starts
        self._n_items = n_items
        self.counts = np.diff(self._before_user)

    def nth(self, user: Integers, n: Integers) -> NDArray[np.int64]:
        """Return each user's n-th unseen item, counting from 0. `n` must be below `counts[user]`."""
        overall = self._before_user[user] + n
        pair = overall + np.searchsorted(self._before_pair, overall, side="right")
        return pair - user.astype(np.int64) * self._n_items


def training_negatives(
    user: ArrayLike, item: ArrayLike, n_items: int, *, ratio: int = 4, seed: str | int, epoch: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Draw `ratio` items for each positive, uniformly from those of 0 to `n_items` − 1 that its user lacks.

    Users and items are codes from 0. The negatives come in the order of their positives, and an item can be
    drawn twice. A user who has every item gets none. Draws depend on the seed, the epoch and the pairs alone.
    """
    for name, value, least in (("ratio", ratio, 1), ("epoch", epoch, 0), ("n_items", n_items, 0)):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} must be a whole number from {least} up, not {as_typed(value)}")
    users, items = _codes("user", user, 2**31), _codes("item", item, min(n_items, 2**31))
    if len(users) != len(items):
        raise InputError(f"there are {len(users):,} users but {len(items):,} items. Give one of each a row")
    unseen = Unseen(users, items, int(users.max(initial=-1)) + 1, n_items)
    if not unseen.counts.all():
        has_room = unseen.counts[users] > 0
        users, items = users[has_room], items[has_room]
    key = np.frombuffer(derive_key(seed_text(seed), f"training-negatives/{epoch}"), "<u8")
    negatives = np.empty((len(users), ratio), np.int32)
    for chunk in chunks(len(users)):
        owners = users[chunk, None]
        pairs = users[chunk].astype(np.uint64) << np.uint64(32) | items[chunk].astype(np.uint64)
        draws = streams(scramble(scramble(pairs ^ key[0]) ^ key[1]), ratio)
        negatives[chunk] = unseen.nth(owners, below(draws, unseen.counts[owners]))
    return np.repeat(users, ratio), negatives.ravel()


def _codes(name: str, values: ArrayLike, limit: int) -> NDArray[np.int32]:
    codes = np.asarray(values)
    if codes.ndim != 1 or (
        codes.size and (codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() >= limit)
    ):
        raise InputError(f"{name} must be one column of whole numbers from 0 to {limit - 1:,}")
    return codes.astype(np.int32, copy=False)
