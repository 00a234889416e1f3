"""Cross-validation: every entry is held out in exactly one fold."""

from collections.abc import Iterator

import numpy as np

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.settings import SplitSettings
from scoring.splits.entries import Entries
from scoring.splits.labels import HELD_OUT, PROBE, QUALIFYING, Labels, all_training, deal, pick, share_of
from scoring.splits.protocols.protocol import Protocol


def _label(entries: Entries, settings: SplitSettings) -> Iterator[Labels]:
    folds = settings.folds
    assert folds is not None
    if len(entries) < folds:
        raise InputError(f"{len(entries):,} entries cannot fill {folds} folds. Lower ", Setting("folds"))
    cuts = [len(entries) * number // folds for number in range(1, folds)]
    fold_of = deal(np.ones(len(entries), bool), cuts, entries.pair_draws("hold-out"))
    for number in range(folds):
        labels = all_training(entries)
        labels[fold_of == number] = HELD_OUT if settings.validation is None else QUALIFYING
        if settings.validation is not None:
            others = fold_of != number
            count = share_of(int(np.count_nonzero(others)), settings.validation)
            labels[pick(others, count, entries.pair_draws(f"validation-{number}"))] = PROBE
        yield labels


KFOLD = Protocol(
    name="kfold",
    summary="Disjoint folds for cross-validation, each in its own folder. Offline only.",
    label=_label,
    advice=Message("Lower ", Setting("folds"), ", or change ", Setting("validation")),
    defaults={"folds": 10, "validation": None},
)
