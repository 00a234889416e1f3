"""Hold-outs, folds and negatives, on pandas frames."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from scoring.api.frames import column_names, id_texts, own_ids, to_ratings
from scoring.api.keywords import known_keywords
from scoring.api.warning import warn
from scoring.data.settings import SplitSettings
from scoring.data.yes_or_no import label_notes
from scoring.folder import in_memory
from scoring.readers.ratings_file import ratings_from_columns
from scoring.splits.draws import new_seed, seed_text
from scoring.splits.sampler import training_negatives
from scoring.tasks import TASKS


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
    _rows: in_memory.Split = field(kw_only=True)
    _ids: tuple[pd.Index, pd.Index] = field(kw_only=True)

    @property
    def qualifying(self) -> pd.DataFrame:
        """Quiz and test together."""
        return pd.concat([self.quiz, self.test])

    def candidates(self, on: str = "qualifying") -> pd.DataFrame:
        """Return the pairs to score for `probe` or `qualifying`, in the sampled task."""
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


@known_keywords
def split(
    ratings: pd.DataFrame,
    *,
    seed: str | int | None = None,
    task: str = SplitSettings.task,
    protocol: str | None = None,
    scale: tuple[float, float] | None = None,
    warm: bool = False,
    last: int | None = None,
    share: float | None = None,
    per_user: bool = False,
    cuts: Sequence[str | float] = (),
    power: float | None = None,
    negatives: int | None = None,
    negative_sampling: str | None = None,
) -> Split:
    """Divide ratings into the sets that a split folder would hold. None means the task's or protocol's default.

    The same seed gives the same sets in any row order. Without one, the result holds a new `seed`.
    """
    chosen = SplitSettings(
        task=task,
        protocol=protocol,
        scale=scale,
        warm=warm,
        last=last,
        share=share,
        per_user=per_user,
        cuts=cuts,  # type: ignore[arg-type]
        power=power,
        negatives=negatives,
        negative_sampling=negative_sampling,
    )
    secret = new_seed() if seed is None else seed_text(seed)
    coded, names = to_ratings(ratings), column_names(ratings)
    rows = in_memory.split_ratings(coded, chosen, secret)
    report = rows.report()
    report["warnings"] = list(map(str, report["warnings"]))
    warn(*report["warnings"])
    if not TASKS[task].predicts_values and coded.rating is not None:
        warn(*label_notes(coded.rating, "held-out row"))
    if protocol == "temporal" and ratings.attrs.get("duplicates") and not ratings.attrs.get("keep_repeats"):
        warn(
            "read_ratings kept only the latest row of each repeated pair, so later rows have removed earlier "
            "ones from training. For the temporal protocol, read with keep_repeats=True"
        )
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
    """Return folds whose test sets hold every entry once. `validation` is a share taken out of training."""
    found = in_memory.k_folds(to_ratings(ratings), folds, seed=seed_text(seed), validation=validation)
    return [Fold(ratings.iloc[f.training], ratings.iloc[f.validation], ratings.iloc[f.test]) for f in found]


def sample_negatives(
    positives: pd.DataFrame,
    *,
    epoch: int,
    ratio: int = 4,
    seed: str | int = 0,
    catalogue: Iterable[Any] | None = None,
) -> pd.DataFrame:
    """Draw for each positive in turn `ratio` items that its user has not had. Each epoch draws afresh.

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
