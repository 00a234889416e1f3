"""A hold-out that leans towards rarely rated items, to offset users' habit of rating popular ones."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from scoring.data.chunks import chunks, tally
from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.settings import SplitSettings
from scoring.splits.draws import waiting_times
from scoring.splits.entries import Entries
from scoring.splits.labels import HELD_OUT, Labels, all_training, pick, share_of
from scoring.splits.protocols.protocol import Protocol


def _anchors(entries: Entries) -> NDArray[np.bool_]:
    """Mark one random entry of each item, which stays in training."""
    draw = entries.pair_draws("anchor")
    greatest = np.zeros(entries.n_items, np.uint64)
    for chunk in chunks(len(entries)):
        np.maximum.at(greatest, entries.item[chunk], draw(chunk))
    anchors = np.empty(len(entries), bool)
    for chunk in chunks(len(entries)):
        anchors[chunk] = draw(chunk) == greatest.take(entries.item[chunk])
    return anchors


def _label(entries: Entries, settings: SplitSettings) -> Iterator[Labels]:
    assert settings.share is not None and settings.power is not None
    free = ~_anchors(entries)
    count, available = share_of(len(entries), settings.share), np.count_nonzero(free)
    if count > available:
        raise InputError(
            Setting("share", settings.share),
            f" asks for {count:,} entries, but only {available:,} can be held out while every item keeps a "
            "training row. Lower it, or use ",
            Setting("protocol", "random"),
        )
    weights = np.maximum(tally(entries.item, entries.n_items), 1).astype(np.float64) ** settings.power
    draw = entries.pair_draws("hold-out")
    labels = all_training(entries)
    labels[pick(free, count, lambda rows: waiting_times(draw(rows), weights[entries.item[rows]]))] = HELD_OUT
    yield labels


DEBIASED = Protocol(
    name="debiased",
    summary="A random 10% that favours rarely rated items, to offset the bias towards popular ones.",
    label=_label,
    advice=Message("Try a higher ", Setting("share"), ", or more ratings"),
    defaults={"share": 0.1, "power": -0.5},
)
