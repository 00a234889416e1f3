"""What Surprise, implicit and LensKit give, as frames. Each is known by its shape, so none is imported."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from scoring.api.frames import column_names
from scoring.api.warning import warn
from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.tasks.split_task import SplitTask

# implicit gives this score to an item that it was told to leave out, and still lists it if it runs out of others.
_FILTERED = -np.finfo(np.float32).max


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
    if hasattr(given, "interaction_table"):  # LensKit's Dataset
        return given.interaction_table(format="pandas", original_ids=True)
    if hasattr(given, "to_df"):  # and its ItemListCollection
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
    if isinstance(given, Mapping) and not task.predicts_values:
        return pd.DataFrame({"user": list(given), "items": pd.Series(list(given.values()), dtype=object)})
    ids, scores = given if isinstance(given, tuple) and len(given) == 2 else (given, 0)
    if not (isinstance(ids, np.ndarray) and ids.ndim == 2 and ids.dtype.kind in "iu"):
        return given
    if not task.free_lists:
        if ids.shape[1] == 1 and ids is given:
            return given
        raise InputError("these look like a list of items for each user. Give ", Setting("task", "topn"))
    kept = (ids >= 0) & (np.asarray(scores) > _FILTERED)  # a short list is filled up with -1
    lists = pd.Series([row[own] for row, own in zip(ids, kept, strict=True)], dtype=object)
    return pd.DataFrame({"user": _owners(len(ids), truth, users), "items": lists})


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
