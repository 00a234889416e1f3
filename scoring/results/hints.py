"""What is likely wrong with an entry that scores badly.

A hint comes from the predictions, the public files and scores that the board shows. No key is opened here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from scoring.folder.split_folder import Predictions, SplitFolder
from scoring.metrics import Metric
from scoring.results.ranking import loss
from scoring.tasks.imported.list_judges import depth

# The first rows of each file are evidence enough, so a hint costs the same for a contest of any size.
_PREDICTIONS, _KNOWN_ROWS = 200_000, 2_000_000
_FEWEST_ROWS = 100
_DAMPING = 3
# Correlations with what training suggests. Nearer to 0 than these, predictions are unrelated to it.
_RELATED_VALUES, _RELATED_ORDER = 0.2, 0.1
_SUMMARIES: WeakKeyDictionary[SplitFolder, dict[str, pl.DataFrame]] = WeakKeyDictionary()

UNRELATED_VALUES = (
    "the predictions are unrelated to what training suggests for those users and items. Were they sorted or shuffled "
    "apart from their ids, or are your model's own numbers for users and items mixed up with the published ids?"
)
UNRELATED_ORDER = (
    "the rankings are unrelated to what training suggests. Were the scores shuffled apart from their ids, are your "
    "model's own numbers for items mixed up with the published ids, or does it ignore how much each item is used?"
)
UPSIDE_DOWN_VALUES = (
    "the predictions look upside down: they are high where training suggests low. Is a sign reversed?"
)
UPSIDE_DOWN_ORDER = (
    "the rankings look upside down: rare items come before much-used ones. Rank 1 and the highest score are the "
    "best. Did you sort in rising order?"
)
CONSTANT = "the predictions are all alike, as in the sample. Did your model's output reach the file?"
SAME_LISTS = (
    "the lists are all alike. Does your model use each user's own history, or was one list copied to all?"
)


@dataclass(frozen=True)
class Shown:
    """Quiz scores as the board shows them. One that it does not show is None."""

    score: float | None
    reference: float | None
    floor: float | None  # of predicting the mean, or of a random order


def hints(folder: SplitFolder, predictions: Predictions, metric: Metric, shown: Shown) -> list[str]:
    """Name the likely mistakes of an entry that is worse than the reference, or has no score to show."""
    score, reference, floor = (
        None if value is None else loss(value, metric.higher_is_better)
        for value in (shown.score, shown.reference, shown.floor)
    )
    if score is not None and (reference is None or score <= reference):
        return []
    task, found = folder.task, []
    judge = folder.judge(predictions.on)
    rows = judge.glimpse(predictions, _PREDICTIONS)
    # Rarity says something only where the popular reference leaves a random order well behind.
    margin = 0.0 if reference is None or floor is None else floor - reference
    popularity_helps = floor is not None and margin > 0.1 * abs(floor)
    near_floor = score is None or (
        floor is not None and score >= floor - (0 if task.predicts_values else margin / 4)
    )
    if score is not None and floor is not None and score > floor:
        what = "predicting the mean of training for everything" if task.predicts_values else "a random order"
        found.append(f"this is worse than {what}, which scores {shown.floor:.4f}")
    if task.free_lists:
        found += _list_hints(folder, rows, metric, is_shown=score is not None)
    elif _is_constant(rows, by_list=not task.predicts_values):
        return [*found, CONSTANT]
    if task.predicts_values and near_floor:
        found += _value_hints(folder, rows)
    elif not task.predicts_values and popularity_helps and SAME_LISTS not in found:
        found += _order_hints(folder, rows, near_floor=near_floor)
        if not found and score is not None and floor is not None and score > floor - margin / 20:
            found.append(UNRELATED_ORDER)
    return found


def _is_constant(rows: pl.DataFrame, *, by_list: bool) -> bool:
    levels = pl.col("score").n_unique()
    return len(rows) > 1 and rows.select((levels.over("owner") if by_list else levels).max()).item() == 1


def _value_hints(folder: SplitFolder, rows: pl.DataFrame) -> Iterator[str]:
    suggested = np.zeros(len(rows))
    for role, table in _summaries(folder).items():
        if role in rows and "offset" in table:
            suggested += (
                rows.join(table, on=role, how="left", maintain_order="left")["offset"].fill_null(0).to_numpy()
            )
    related = _correlation(rows["score"].rank(), pl.Series(suggested))
    if related is not None and related < _RELATED_VALUES:
        yield UPSIDE_DOWN_VALUES if related < -_RELATED_VALUES else UNRELATED_VALUES


def _order_hints(folder: SplitFolder, rows: pl.DataFrame, *, near_floor: bool) -> Iterator[str]:
    if (items := _summaries(folder).get("item")) is None:
        return
    known = rows.join(items, on="item", maintain_order="left")
    if 2 * len(known) < len(rows) or len(known) < _FEWEST_ROWS:
        return
    ranks = known.select(pl.col("score", "popularity").rank().over("owner"), "owner")
    centred = ranks.select((pl.exclude("owner") - pl.exclude("owner").mean()).over("owner"))
    related = _correlation(centred["score"], centred["popularity"]) or 0
    # Items that are picked at random have a popularity of 0.5 on average. Given candidates were not picked.
    level = known["popularity"].to_numpy().mean() if folder.task.free_lists else 0.5
    if related < -_RELATED_ORDER or (near_floor and level < 0.35):
        yield UPSIDE_DOWN_ORDER
    elif near_floor and related < _RELATED_ORDER and level < 0.6:
        yield UNRELATED_ORDER


def _list_hints(folder: SplitFolder, rows: pl.DataFrame, metric: Metric, *, is_shown: bool) -> Iterator[str]:
    if rows.is_empty():
        return
    lengths, wanted = rows.group_by("owner").len()["len"].to_numpy(), depth(metric)
    if (usual := int(np.median(lengths))) < 0.8 * wanted:
        yield (
            f"the lists are too short: a typical one has {usual:,} of the {wanted:,} items that the metric looks at, "
            "after any that do not count were dropped"
        )
    distinct = rows["item"].unique()
    if (
        len(lengths) < 10
        or len(distinct) > 1.2 * lengths.max()
        or 2 * len(distinct) > (folder.list_length or np.inf)
    ):
        return
    items = _summaries(folder).get("item")
    best = [] if items is None else items.top_k(2 * len(distinct), by="popularity")["item"].to_list()
    if is_shown or distinct.is_in(best).to_numpy().mean() < 0.9:  # else it may be the reference itself
        yield SAME_LISTS


def _correlation(a: pl.Series, b: pl.Series) -> float | None:
    if len(a) < _FEWEST_ROWS or a.n_unique() < 2 or b.n_unique() < 2:
        return None
    return float(np.corrcoef(a.to_numpy(), b.to_numpy())[0, 1])


def _summaries(folder: SplitFolder) -> dict[str, pl.DataFrame]:
    if folder not in _SUMMARIES:
        _SUMMARIES[folder] = _summarise(folder)
    return _SUMMARIES[folder]


def _summarise(folder: SplitFolder) -> dict[str, pl.DataFrame]:
    """Return a table for users and one for items, as far as training has them.

    `popularity` is the share of ids with fewer rows, and `offset` the damped distance of its ratings from the mean.
    """
    public = folder.public
    roles = ("user", "item", "rating") if public.training_roles is None else tuple(public.training_roles)
    if not public.counts["training"] or not {"user", "item"} & set(roles):
        return {}
    # A split's probe is spread over its users, and spares a worker from fetching a large training file.
    name = (
        "probe" if public.training_roles is None and public.counts["training"] > _KNOWN_ROWS else "training"
    )
    blocks, size = [], 0
    for block in public.ratings_file(name).blocks("user", "item", "rating"):
        blocks.append(block)
        if (size := size + len(block)) >= _KNOWN_ROWS:
            break
    known = pl.concat(blocks).with_columns(pl.col("rating") - pl.col("rating").mean())
    figures = {"popularity": pl.len()}
    if "rating" in roles:
        figures["offset"] = pl.col("rating").sum() / (pl.len() + _DAMPING)
    share = (pl.col("popularity").rank() - 0.5) / pl.len()
    return {
        role: known.group_by(role).agg(**figures).sort(role).with_columns(pl.col(role).cast(pl.String), share)
        for role in ("user", "item")
        if role in roles
    }
