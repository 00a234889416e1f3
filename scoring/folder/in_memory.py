"""Splits that stay in memory, as row numbers of the table that was given."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from scoring.data.arrays import Integers
from scoring.data.errors import InputError, require_choice
from scoring.data.ratings import Ratings
from scoring.data.settings import SplitSettings
from scoring.splits.division import Division, arrange, divisions
from scoring.splits.draws import check_seed
from scoring.splits.entries import Entries
from scoring.splits.labels import ASKED_SETS, PROBE, SET_ASIDE, TRAINING
from scoring.splits.negatives import candidates
from scoring.splits.protocols.kfold import KFOLD
from scoring.splits.report import Report, split_report
from scoring.tasks import TASKS
from scoring.tasks.split_settings import check_columns, resolve


@dataclass(frozen=True)
class Split:
    """The rising row numbers of each set. A repeated pair's earlier rows are in none of them."""

    training: Integers
    probe: Integers
    quiz: Integers
    test: Integers
    set_aside: Integers
    settings: SplitSettings
    _division: Division = field(repr=False)

    @property
    def qualifying(self) -> Integers:
        """Quiz and test together."""
        return np.sort(np.concatenate([self.quiz, self.test]))

    def report(self) -> Report:
        """Return the split's report."""
        return split_report(self._division)

    def candidates(self, on: str = "qualifying") -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the user and item codes of the candidates, sorted by both."""
        require_choice("set", on, ASKED_SETS)
        if self.settings.negatives is None:
            having = " or ".join(name for name, task in TASKS.items() if "negatives" in task.split_defaults)
            raise InputError(
                f"only the {having} task has candidates, and this split is for {self.settings.task}"
            )
        blocks = candidates(self._division, ASKED_SETS[on])
        users, items = zip(*blocks, strict=True)
        return np.concatenate(users, dtype=np.int32), np.concatenate(items, dtype=np.int32)


@dataclass(frozen=True)
class Fold:
    """The rising row numbers of one round of cross-validation. `validation` is empty unless asked for."""

    training: Integers
    validation: Integers
    test: Integers


def split_ratings(ratings: Ratings, settings: SplitSettings, seed: str) -> Split:
    """Return the sets that a split folder with the same settings and seed would hold."""
    settings = resolve(settings)
    if settings.protocol == KFOLD.name:
        raise InputError("the kfold protocol gives several splits. Use k_folds() or cross_validate()")
    check_columns(ratings, settings, from_file=False)
    entries, rows = _arranged(ratings, settings, seed)
    division = next(divisions(entries, settings, by_user=TASKS[settings.task].by_user))
    training, probe, set_aside = (
        np.sort(rows[division.labels == each]) for each in (TRAINING, PROBE, SET_ASIDE)
    )
    quiz, test = (np.sort(rows[marked]) for _, marked in division.quiz_and_test())
    return Split(training, probe, quiz, test, set_aside, settings, division)


def k_folds(
    ratings: Ratings, folds: int = 10, *, seed: str, validation: float | None = None
) -> Iterator[Fold]:
    """Yield folds whose test rows hold every entry once. `validation` is a share taken out of training."""
    settings = resolve(SplitSettings(protocol=KFOLD.name, folds=folds, validation=validation))
    entries, rows = _arranged(ratings, settings, seed)
    return (
        Fold(*(np.sort(rows[marked]) for marked in (labels == TRAINING, labels == PROBE, labels > PROBE)))
        for labels in KFOLD.label(entries, settings)
    )


def _arranged(ratings: Ratings, settings: SplitSettings, seed: str) -> tuple[Entries, Integers]:
    check_seed(seed)
    entries = Entries(ratings, seed)
    return entries, arrange(entries, settings, keep_ids=True)
