"""A random share of all entries, or of each user's."""

from collections.abc import Iterator

import numpy as np

from scoring.data.messages import Message, Setting
from scoring.data.settings import SplitSettings
from scoring.splits.entries import Entries
from scoring.splits.labels import HELD_OUT, TRAINING, Labels, all_training, hold_out_last, pick, share_of
from scoring.splits.protocols.protocol import Protocol


def _label(entries: Entries, settings: SplitSettings) -> Iterator[Labels]:
    assert settings.share is not None
    if settings.per_user:
        sizes = np.diff(entries.starts)
        counts = np.minimum((sizes * settings.share + 0.5).astype(np.int64), sizes - 1)
        yield hold_out_last(entries, counts, None)
    else:
        labels = all_training(entries)
        count = share_of(len(entries), settings.share)
        labels[pick(labels == TRAINING, count, entries.pair_draws("hold-out"))] = HELD_OUT
        yield labels


RANDOM = Protocol(
    name="random",
    summary="A random share of the ratings, 30% by default. It needs no times.",
    label=_label,
    advice=Message("Try another ", Setting("share"), ", or more ratings"),
    defaults={"share": 0.3, "per_user": False},
)
