"""The Netflix Prize's hold-out: each user's latest ratings."""

from collections.abc import Iterator

import numpy as np

from scoring.data.messages import Message, Setting
from scoring.data.settings import SplitSettings
from scoring.splits.entries import Entries
from scoring.splits.labels import Labels, hold_out_last
from scoring.splits.protocols.protocol import Protocol


def _label(entries: Entries, settings: SplitSettings) -> Iterator[Labels]:
    assert settings.last is not None
    yield hold_out_last(entries, np.minimum(np.diff(entries.starts) // 2, settings.last), entries.time)


NETFLIX = Protocol(
    name="netflix",
    summary="Each user's latest nine ratings, and never more than half of them, as in the Netflix Prize.",
    label=_label,
    advice=Message(
        "Users need more ratings each: try a higher ", Setting("last"), ", or ", Setting("protocol", "random")
    ),
    defaults={"last": 9},
    needs_times=True,
)
