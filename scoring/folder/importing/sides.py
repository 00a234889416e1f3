"""Which queries are quiz and which are test."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.phrases import shown
from scoring.readers.named.answers import Answers
from scoring.splits.draws import derive_key, id_draws
from scoring.splits.labels import share_of

QUIZ, TEST, IGNORED = range(3)
SIDES = {"quiz": QUIZ, "test": TEST}
_USAGES = {"public": QUIZ, "private": TEST, "ignored": IGNORED}

Sides = NDArray[np.int8]


def find_sides(answers: Answers, seed: str, quiz_share: float) -> Sides:
    """Return each query's side: by its usage, or else by a draw of groups that depends on their ids alone."""
    if answers.columns.usage:
        return _by_usage(answers, answers.columns.usage)
    if group := answers.of_query.get(answers.columns.group or ""):
        ids, of_query = group
    else:
        frame = answers.queries.frame(slice(None))
        ids, of_query = (
            frame.select(pl.concat_str(pl.all(), separator="\0")).to_series(),
            np.arange(len(frame), dtype=np.int32),
        )
    if len(ids) < 2:
        advice = Message("Give more queries, or another ", Setting("group"))
        raise InputError("the answers are all of one group, so quiz or test would be empty. ", advice)
    order = np.argsort(id_draws(derive_key(seed, "quiz/group"), ids)[0])
    sides = np.full(len(ids), TEST, np.int8)
    sides[order[: min(max(share_of(len(ids), quiz_share), 1), len(ids) - 1)]] = QUIZ
    return sides[of_query]


def _by_usage(answers: Answers, name: str) -> Sides:
    usage = answers.of_query[name]
    sides = (
        usage.ids.str.to_lowercase()
        .replace_strict(_USAGES, default=-1)
        .to_numpy()
        .astype(np.int8)[usage.codes]
    )
    if len(rows := answers.rows_of(np.flatnonzero(sides < 0))):
        problem = f"the {name} {shown(usage.at(answers.queries.of_row[rows[0]]))} is unknown"
        raise answers.table.fault(rows, problem, "Write Public (quiz), Private (test) or Ignored")
    for set_name, word in (("quiz", "Public"), ("test", "Private")):
        if not (sides == SIDES[set_name]).any():
            raise InputError(
                f"no row has the {name} {word}, so the {set_name} set would be empty. "
                "Mark some rows so, or remove the column to have the sides drawn"
            )
    return sides
