"""Hold-outs, folds and negatives, on pandas frames."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from scoring import splits
from scoring.api.frames import column_names, id_texts, own_ids, settings_from, to_ratings
from scoring.data.errors import InputError
from scoring.data.settings import SplitSettings
from scoring.data.yes_or_no import label_notes
from scoring.readers.ratings_file import ratings_from_columns
from scoring.splits.keys import new_seed, seed_text
from scoring.splits.sampler import training_negatives

_ONLY_FOR_FOLDERS = ("keep_ids", "publish_times", "also", "folds", "validation")


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """Disjoint rows of the frame that was split, with its own columns, ids and index."""

    training: pd.DataFrame
    probe: pd.DataFrame
    quiz: pd.DataFrame
    test: pd.DataFrame
    set_aside: pd.DataFrame
    report: dict[str, Any]
    seed: str
    _rows: splits.Split = field(kw_only=True)
    _ids: tuple[pd.Index, pd.Index] = field(kw_only=True)

    @property
    def qualifying(self) -> pd.DataFrame:
        """Quiz and test together."""
        return pd.concat([self.quiz, self.test])

    def candidates(self, on: str = "qualifying") -> pd.DataFrame:
        """In the sampled task, the pairs to score for `probe` or `qualifying`."""
        return _pairs(self._ids, self._rows.candidates(on))

    def __repr__(self) -> str:
        sets = ("training", "probe", "quiz", "test", "set_aside")
        return f"<Split: {', '.join(f'{len(getattr(self, name)):,} {name}' for name in sets)}>"


@dataclass(frozen=True, eq=False)
class Fold:
    """One round of cross-validation. `validation` is empty unless it was asked for."""

    training: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame


def split(ratings: pd.DataFrame, *, seed: str | int | None = None, **settings: Any) -> Split:
    """Divide ratings as `holdout split` does, with its flags as `settings`: `task`, `protocol`, `share`, ...

    The same seed gives the same sets in any row order. Without one, the result holds a new `seed`.
    """
    chosen = settings_from(SplitSettings, settings, without=_ONLY_FOR_FOLDERS)
    if chosen.protocol == "kfold":
        raise InputError("the kfold protocol gives several splits. Use k_folds() or cross_validate()")
    secret = new_seed() if seed is None else seed_text(seed)
    coded, names = to_ratings(ratings), column_names(ratings)
    rows = splits.split_ratings(coded, chosen, secret)
    report = rows.report()
    doubts = list(report["warnings"])
    if chosen.task != "rating" and coded.rating is not None:
        doubts += label_notes(coded.rating, "held-out row")
    if (
        chosen.protocol == "temporal"
        and ratings.attrs.get("duplicates")
        and not ratings.attrs.get("keep_repeats")
    ):
        doubts.append(
            "read_ratings kept only the latest row of each repeated pair, so later rows have removed earlier "
            "ones from training. For the temporal protocol, read with keep_repeats=True"
        )
    for warning in doubts:
        warnings.warn(warning, stacklevel=2)
    return Split(
        ratings.iloc[rows.training],
        ratings.iloc[rows.probe],
        ratings.iloc[rows.quiz],
        ratings.iloc[rows.test],
        ratings.iloc[rows.set_aside],
        report,
        secret,
        _rows=rows,
        _ids=(own_ids(ratings[names["user"]], coded.user), own_ids(ratings[names["item"]], coded.item)),
    )


def k_folds(
    ratings: pd.DataFrame, folds: int = 10, *, seed: str | int = 0, validation: float | None = None
) -> list[Fold]:
    """Folds whose test sets hold every entry once. `validation` is a share taken out of each training set."""
    found = splits.k_folds(to_ratings(ratings), folds, seed=seed_text(seed), validation=validation)
    return [Fold(ratings.iloc[f.training], ratings.iloc[f.validation], ratings.iloc[f.test]) for f in found]


def sample_negatives(
    positives: pd.DataFrame,
    *,
    epoch: int,
    ratio: int = 4,
    seed: str | int = 0,
    catalogue: Iterable[Any] | None = None,
) -> pd.DataFrame:
    """For each positive in turn, `ratio` items that its user has not had. Each epoch draws afresh.

    They are drawn uniformly from the items in `positives`, and from any more that `catalogue` lists.
    """
    names = column_names(positives)
    user, item = positives[names["user"]], positives[names["item"]]
    if positives.empty:
        return positives[[names["user"], names["item"]]]
    if catalogue is not None:
        item = pd.concat([item, pd.Series(list(catalogue), name=item.name)], ignore_index=True)
    users, items = (ratings_from_columns(texts, texts).user for texts in (id_texts(user), id_texts(item)))
    ids = own_ids(user, users), own_ids(item, items)
    drawn = training_negatives(users, items[: len(users)], len(ids[1]), ratio=ratio, seed=seed, epoch=epoch)
    return _pairs(ids, drawn)


def _pairs(ids: tuple[pd.Index, pd.Index], codes: tuple[Any, Any]) -> pd.DataFrame:
    return pd.DataFrame({own.name: own.take(picked) for own, picked in zip(ids, codes, strict=True)})
