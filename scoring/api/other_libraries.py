"""What Surprise, implicit and LensKit give, as frames. Each is known by its shape, so none is imported."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from scoring.api.frames import column_names, id_texts
from scoring.api.warning import warn
from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.data.phrases import counted
from scoring.tasks import USUAL_FOR_RANKING
from scoring.tasks.split_task import SplitTask

# implicit gives this score to an item that it was told to leave out, and still lists it if it runs out of others.
_FILTERED = -np.finfo(np.float32).max
_FOR_LISTS = Message(
    "these look like a list of items for each user. Give ", Setting("task", USUAL_FOR_RANKING)
)


def rows_frame(given: Any) -> Any:
    """Return a frame of held-out or training rows. Anything unknown is returned as it is, to be refused."""
    if isinstance(given, pd.DataFrame):
        return given
    if issparse(given):
        cells = given.tocsr().tocoo()  # which adds up what is given twice
        rows = pd.DataFrame({"user": cells.row, "item": cells.col, "rating": cells.data})
        return rows[cells.data != 0]
    if hasattr(given, "build_testset"):  # Surprise's Trainset
        given = given.build_testset()
    given = getattr(given, "raw_ratings", given)  # and its Dataset
    if hasattr(given, "interaction_table"):  # LensKit's Dataset
        return given.interaction_table(format="pandas", original_ids=True)
    if hasattr(given, "to_df"):  # and ItemListCollection
        return given.to_df()
    if _are_tuples(given) and len(given[0]) > 1:  # Surprise's test set, or its predictions
        columns = ["user", "item", "rating"][: len(given[0])]
        return pd.DataFrame([row[:3] for row in given], columns=columns)
    return given


def predictions_frame(given: Any, truth: Any, task: SplitTask, users: list[Any] | None) -> Any:
    """Return a frame of predictions. Anything else is returned as it is."""
    if isinstance(given, pd.DataFrame | pd.Series):
        return given
    if _are_tuples(given) and hasattr(given[0], "est"):  # Surprise's predictions
        return pd.DataFrame([(p.uid, p.iid, p.est) for p in given], columns=["user", "item", "prediction"])
    if hasattr(given, "to_df"):
        if not task.free_lists or not all(found.ordered or not len(found) for _, found in given.items()):
            return given.to_df().drop(columns=["rating", "rank"], errors="ignore")
        given = {key[0]: found.ids() for key, found in given.items()}  # as a frame would lose the empty lists
    if isinstance(given, Mapping) and any(
        isinstance(own, list | tuple | np.ndarray) for own in given.values()
    ):
        if task.predicts_values:
            raise InputError(_FOR_LISTS)
        return _lists_frame(given, [_kept(own)[0] if _is_recommended(own) else own for own in given.values()])
    if not _is_recommended(given) and not (_are_ids(given) and given.ndim == 2 and given.shape[1] > 1):
        return given
    if not task.free_lists:
        raise InputError(_FOR_LISTS)
    lists = _kept(given)
    return _lists_frame(_owners(len(lists), truth, users), lists)


def _are_ids(given: Any) -> bool:
    return isinstance(given, np.ndarray) and given.dtype.kind in "iu"


def _is_recommended(given: Any) -> bool:
    """Say whether these are ids and their scores, as implicit gives them for one user or for many."""
    return isinstance(given, tuple) and len(given) == 2 and _are_ids(given[0])


def _kept(given: Any) -> list[np.ndarray]:
    """Return each row of ids without filtered items, and without the -1 that fills a short one up."""
    ids, scores = map(np.atleast_2d, given if isinstance(given, tuple) else (given, 0))
    return [row[own] for row, own in zip(ids, (ids >= 0) & (scores > _FILTERED), strict=True)]


def _lists_frame(users: Any, lists: list[Any]) -> pd.DataFrame:
    return pd.DataFrame({"user": list(users), "items": pd.Series(lists, dtype=object)})


def truth_of(truth: Any, users: list[Any] | None) -> Any:
    """Return the frame of a truth, cut down to some users if they are given."""
    frame = rows_frame(truth)
    if users is None:
        return frame
    if issparse(truth) and truth.shape[0] == len(users) and users != list(range(len(users))):
        warn("row 0 of the truth was taken as user 0, and so on. With users=, give the whole matrix")
    own = id_texts(frame[column_names(frame)["user"]])
    asked = own.is_in(id_texts(pd.Series(users)).implode())
    if not asked.any():
        raise InputError("the truth has no row for any of ", Setting("users"))
    if others := own.filter(~asked).n_unique():
        warn(Message(f"left out {counted(others, 'user')} of the truth, not being among ", Setting("users")))
    return frame[asked.to_numpy()]


def _are_tuples(given: Any) -> bool:
    return isinstance(given, list) and bool(given) and isinstance(given[0], tuple)


def _owners(lists: int, truth: Any, users: list[Any] | None) -> Any:
    """Say whose each of some lists is: as given, or else by its row number."""
    remedy = Message("Give ", Setting("users"), " the users that you asked for, in that order")
    if users is not None:
        if len(users) != lists:
            raise InputError(f"there are {lists:,} lists and {len(users):,} users. ", remedy)
        return users
    if issparse(truth) and truth.shape[0] == lists:
        return range(lists)
    frame = rows_frame(truth)
    if issparse(truth) or not frame[column_names(frame)["user"]].isin(range(lists)).all():
        raise InputError(f"nothing says whose the {lists:,} lists are. ", remedy)
    warn(Message("the first list was taken as that of user 0, and so on. If not, give ", Setting("users")))
    return range(lists)
