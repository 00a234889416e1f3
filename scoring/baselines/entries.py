"""A reference model's predictions for a split, as the pieces of a submission."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from scoring.baselines.model import BLOCK_CELLS, Codes, Model, Settings, Training
from scoring.baselines.public_rows import KnownRows
from scoring.baselines.top_lists import top_lists
from scoring.data.chunks import chunks
from scoring.data.id_lookup import Ids
from scoring.data.progress import Progress, part
from scoring.folder.split_folder import SplitFolder
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.imported.list_judges import known_items
from scoring.tasks.imported.query_judge import QueryJudge
from scoring.tasks.split_task import SplitTask

# The starter script is given these too.
DECIMALS = 6
LONG_LIST, SHORT_LIST, MANY_USERS = 100, 20, 50_000
Fit = Callable[[Training], Model]


def entry(
    folder: SplitFolder, kind: type[Model], on: str, progress: Progress, settings: Settings
) -> Iterator[pl.DataFrame]:
    """Fit on training and predict. For qualifying, probe is learnt from too, where it has training's columns."""
    task = folder.task
    learns_probe = on == "qualifying" and (not isinstance(task, ImportedTask) or task.schema.from_log)
    known = KnownRows(
        folder, ["training", "probe"] if learns_probe else ["training"], part(progress, 0, 0.35)
    )
    fit, rest = partial(kind, progress=part(progress, 0.4, 0.85), settings=settings), part(progress, 0.85, 1)
    if isinstance(task, ImportedTask):
        return _for_queries(folder, task, on, known, fit, rest, is_personal=kind.is_personal)
    assert isinstance(task, SplitTask)
    return _for_pairs(folder, task, on, known, fit, rest)


def _for_pairs(
    folder: SplitFolder, task: SplitTask, on: str, known: KnownRows, fit: Fit, rest: Progress
) -> Iterator[pl.DataFrame]:
    asked_users, asked_items = task.asked(folder.public, on)
    user, item = known.users.of(asked_users), known.items.of(asked_items)
    model = fit(known.training())
    if task.free_lists:
        pieces = _lists(model, user, item, _list_length(task.longest_list, len(user)), rest)
    else:
        pieces = ((user[rows], item[rows], values) for rows, values in _predictions(model, user, item, rest))
    for users, items, values in pieces:
        columns = [known.users.ids.gather(users), known.items.ids.gather(items), pl.Series(values)]
        yield pl.DataFrame(columns, schema=list(task.submission_columns))


def _for_queries(
    folder: SplitFolder,
    task: ImportedTask,
    on: str,
    known: KnownRows,
    fit: Fit,
    rest: Progress,
    *,
    is_personal: bool,
) -> Iterator[pl.DataFrame]:
    judge, schema = folder.judge(on), task.schema
    assert isinstance(judge, QueryJudge)
    asked, nobody = judge.asked(), pl.Series([""])
    by_user = schema.user and (is_personal or schema.drop_seen or not task.free_lists)
    user = known.users.of(asked[str(schema.user)] if by_user else nobody)
    if task.free_lists:
        item = known.items.of(
            known_items(folder.public, schema) if schema.from_log else Ids(known.items.ids).text
        )
    else:
        item = known.items.of(asked[schema.item] if schema.item else pl.int_range(len(asked), eager=True))
    model = fit(known.training())
    user, name = np.broadcast_to(user, len(asked)), task.submission_columns[-1]
    if not task.free_lists:
        for rows, values in _predictions(model, user, item, rest):
            yield asked[rows].hstack([pl.Series(name, values)])
        return
    length = _list_length(task.longest_list, len(asked))
    found = _lists(model, np.unique(user), item, length, rest, unseen_only=schema.drop_seen)
    frames = (
        pl.DataFrame({"user": users, "item": known.items.ids.gather(items)}) for users, items, _ in found
    )
    lists = pl.concat(frame.group_by("user").agg("item") for frame in frames)
    in_cells = not known.items.ids.str.contains(r"[\s,;|\[({]").any()
    for rows in chunks(len(asked)):
        listed = pl.DataFrame({"user": user[rows]}).join(lists, on="user", how="left", maintain_order="left")[
            "item"
        ]
        if in_cells:
            yield asked[rows].hstack([listed.list.join(" ").alias(name)])
        else:
            ranks = pl.int_ranges(1, listed.list.len() + 1, eager=True).alias("rank")
            yield asked[rows].hstack([listed.alias(name), ranks]).explode(name, "rank", empty_as_null=True)


def _predictions(model: Model, user: Codes, item: Codes, progress: Progress) -> Iterator[tuple[slice, Any]]:
    for rows in chunks(len(user), BLOCK_CELLS // 4):
        progress("Predicting", rows.start / len(user))
        yield rows, model.predict(user[rows], item[rows]).round(DECIMALS)


def _list_length(longest: int, queries: int) -> int:
    return min(LONG_LIST if queries <= MANY_USERS else SHORT_LIST, longest)


def _lists(
    model: Model, users: Codes, catalogue: Codes, length: int, progress: Progress, *, unseen_only: bool = True
) -> Iterator[tuple[Any, ...]]:
    done = 0
    for block in top_lists(model, users, catalogue, length, unseen_only=unseen_only):
        progress("Ranking", done / (len(users) * length))
        done += len(block[0])
        yield block
