"""Fitting the files that come with a truth (training, items and weights) to its columns and its ids."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.id_lookup import ZERO_LED, Ids
from scoring.data.messages import Message, Setting
from scoring.data.pair_keys import Keys, pair_keys
from scoring.data.phrases import counted, id_text
from scoring.data.ratings import Ratings
from scoring.data.settings import ReadSettings
from scoring.readers.ratings_file import stream_ratings
from scoring.readers.roles import contradicts_header, find_roles, has_clear_header, parse_columns
from scoring.tables.cells import Table

Note = Callable[[str], None]

_FEW = 0.25


def reading_of_each(
    truth: Path, training: Path, read: ReadSettings, note: Note
) -> tuple[ReadSettings, ReadSettings]:
    """Say how to read each file. One naming of columns must not override a header that is laid out otherwise."""
    if not read.columns:
        return read, read
    by_header = replace(read, columns=None)

    def only(file: str, reason: str) -> None:
        note(Message(Setting("columns"), f" was applied to {file} alone: {reason}"))

    try:
        first, second, named = _top(truth, read), _top(training, read), len(parse_columns(read.columns))
        if second.width < named <= first.width:
            only("the truth", "the training ratings have fewer columns")
            return read, by_header
        if first.width < named <= second.width:
            only("the training ratings", "the truth has fewer columns")
            return by_header, read
        if first.header == second.header:
            return read, read
        if has_clear_header(second):
            only("the truth", "the training ratings have a header of their own")
            return read, by_header
        if has_clear_header(first) and contradicts_header(first, find_roles(first, read.columns).columns):
            only("the training ratings", "the truth has a header of its own")
            return by_header, read
    except InputError:
        pass  # Reading the file meets the fault again, and names the file.
    return read, read


def _top(path: Path, read: ReadSettings) -> Table:
    with closing(stream_ratings(path, read)) as tables:
        return next(tables).rows_from(0, 1000)


def fitted_training(training: Ratings, truth: Ratings, note: Note) -> Ratings:
    """Give the training ratings the truth's spelling of ids."""
    name = "the training ratings"
    return replace(
        training,
        user_ids=_fitted_ids(training.user_ids, truth, "user", name, note),
        item_ids=_fitted_ids(training.item_ids, truth, "item", name, note),
    )


def overlap_notes(truth: Ratings, training: Ratings, *, free_lists: bool) -> list[str]:
    """Say how many pairs of the truth are in the training ratings too, which `fitted_training` has respelt."""
    users, items = Ids(truth.user_ids), Ids(truth.item_ids)

    def keys(ratings: Ratings) -> Keys:
        user, item = users.find(ratings.user_ids)[ratings.user], items.find(ratings.item_ids)[ratings.item]
        return pair_keys(user, item, len(items))

    shared = int(pl.Series(keys(truth)).is_in(pl.Series(keys(training)).implode()).sum())
    if not shared:
        return []
    verb = "is" if shared == 1 else "are"
    effect = "a model may have learnt their answers"
    if free_lists:
        effect = "training items are dropped from the lists, so no list can reach them"
    return [
        f"{shared:,} of the truth's {counted(len(truth), 'row')} {verb} also in the "
        f"training ratings, which is a leak: {effect}. Remove them from one of the two"
    ]


def fitted_table(table: pl.DataFrame, truth: Ratings, name: str, note: Note) -> pl.DataFrame:
    """Give the truth's spelling of ids to a table whose first column is `user` or `item`."""
    ids = table.to_series(0)
    return table.with_columns(_fitted_ids(ids, truth, ids.name, name, note).alias(ids.name))


def _fitted_ids(ids: pl.Series, truth: Ratings, role: str, name: str, note: Note) -> pl.Series:
    wanted, rows = (truth.user_ids, truth.user) if role == "user" else (truth.item_ids, truth.item)
    # Where both sides have leading zeros, neither lost them, and 007 is not 7.
    if ids.str.contains(ZERO_LED).any() != wanted.str.contains(ZERO_LED).any():
        ids = _respelt(ids, Ids(wanted), f"{name}: ", role, note)
    share = np.average(
        wanted.is_in(ids.implode()).to_numpy(), weights=np.bincount(rows, minlength=len(wanted))
    )
    if share < _FEW and len(ids):
        note(
            f"only {share:.0%} of the truth's rows have their {role} in {name}. Are the ids the same? "
            f"The truth has {role}s such as {id_text(wanted[0])}, against {id_text(ids[0])}"
        )
    return ids


def _respelt(ids: pl.Series, known: Ids, place: str, role: str, note: Note) -> pl.Series:
    if alike := known.lookalikes(ids):
        note(
            f"{place}the {role} ids have no leading zeros, so {' and '.join(map(id_text, alike))} cannot be "
            "told apart there. Read ids as text (in pandas, dtype=str)"
        )
    found = known.text.gather(pl.Series(known.match(ids)[0]).replace(-1, None))
    changed = ((found != ids) & found.is_unique()).fill_null(False)
    if changed.any():
        first = changed.arg_true()[0]
        note(
            f"{place}{counted(int(changed.sum()), f'{role} id')} matched the truth's but for leading zeros, "
            f"so {id_text(ids[first])} was taken for {id_text(found[first])}"
        )
    return found.zip_with(changed, ids)
