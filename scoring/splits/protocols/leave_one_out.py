"""Each user's last two entries, as in Neural Collaborative Filtering (He et al., 2017)."""

from collections.abc import Iterator

import numpy as np

from scoring.data.settings import SplitSettings
from scoring.splits.entries import Entries
from scoring.splits.labels import PROBE, QUALIFYING, Labels, hold_out_last, places_in_history
from scoring.splits.protocols.protocol import Protocol


def _label(entries: Entries, settings: SplitSettings) -> Iterator[Labels]:
    labels = hold_out_last(entries, np.where(np.diff(entries.starts) >= 3, 2, 0), entries.time)
    held = np.flatnonzero(labels)
    places = places_in_history(entries, held, entries.pair_draws("probe"), entries.time)
    labels[held] = np.where(places == 0, PROBE, QUALIFYING)
    yield labels


LEAVE_ONE_OUT = Protocol(
    name="leave-one-out",
    summary="Each user's latest entry is qualifying, and the one before it is probe.",
    label=_label,
    advice="It takes at least two users with three entries or more",
    needs_times=True,
    chooses_probe=True,
)
