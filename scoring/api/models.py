"""The reference models, on pandas frames."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from scoring.api.frames import column_names, id_texts, own_ids, to_ratings
from scoring.baselines.lists import top_lists
from scoring.baselines.model import Codes, Model, Scores, Training
from scoring.baselines.registry import find_model
from scoring.data.errors import InputError, require_choice
from scoring.data.ids import whole_numbers
from scoring.evaluation.cross_validation import natural_task, rating_range
from scoring.splits.duplicates import drop_repeats
from scoring.tasks import TASKS


class ReferenceModel:
    """`mean`, `random`, `popular`, `bias`, `knn`, `mf` or `implicit`, with `fit`, `predict` and `recommend`.

    It predicts ratings for the `rating` task, and scores to rank by for the others. Without a `task`,
    it predicts ratings if there are any, unless it is `popular` or `implicit`.
    """

    def __init__(self, name: str, *, task: str | None = None, seed: int = 0) -> None:
        find_model(name)
        if task is not None:
            require_choice("task", task, TASKS)
        self.name, self.task, self.seed = name, task, seed
        self._model: Model | None = None

    def __repr__(self) -> str:
        return f"ReferenceModel({self.name!r}, task={self.task!r}, seed={self.seed})"

    def fit(self, training: pd.DataFrame) -> "ReferenceModel":
        """Learn from the frame alone, forgetting any earlier fit."""
        coded, names = to_ratings(training), column_names(training)
        ranking = (self.task or natural_task(coded, self.name, ())) != "rating"
        if not ranking and coded.rating is None:
            raise InputError("the rating task needs a rating column. Add one, or use task='topn'")
        data = Training.of(drop_repeats(coded)[0], scale=rating_range(coded), ranking=ranking)
        # One more user and item, without rows, stand for all that are met only later.
        data = replace(data, n_users=data.n_users + 1, n_items=data.n_items + 1)
        self._model = find_model(self.name)(data, seed=self.seed)
        self._user_ids, self._item_ids = coded.user_ids, coded.item_ids
        self._items = own_ids(training[names["item"]], coded.item)
        return self

    def predict(self, pairs: pd.DataFrame) -> Scores:
        """A value for each row, in order. Users and items that were not in training get the fallback."""
        model, names = self._fitted(), column_names(pairs)
        return model.predict(
            _codes(pairs[names["user"]], self._user_ids), _codes(pairs[names["item"]], self._item_ids)
        )

    def recommend(self, users: Iterable[Any] | int | str, k: int = 10) -> pd.DataFrame:
        """`user`, `item` and `rank` of each user's `k` best training items that they have not had."""
        model = self._fitted()
        if k < 1:
            raise InputError(f"k must be 1 or more, not {k}")
        if isinstance(users, pd.DataFrame):
            users = users[column_names(users.assign(item=0))["user"]]
        elif isinstance(users, str) or not isinstance(users, Iterable):
            users = [users]
        asked = pd.DataFrame({"user": pd.Series(list(users)).drop_duplicates()})
        if asked.empty:
            return asked.assign(item=[], rank=[])
        asked["code"] = _codes(asked["user"], self._user_ids)
        lists = top_lists(model, asked["code"].unique(), np.arange(len(self._items)), k)
        code, item, rank = map(np.concatenate, zip(*lists, strict=True))
        found = pd.DataFrame({"code": code, "item": self._items.take(item), "rank": rank})
        return asked.merge(found, on="code").drop(columns="code")

    def _fitted(self) -> Model:
        if self._model is None:
            raise InputError("this model has not been fitted. Call fit(training) first")
        return self._model


def _codes(column: pd.Series, known: pl.Series) -> Codes:
    """The code of each id, or the one after the last. Training's `12.0` was read as 12, so this one is too."""
    texts = id_texts(column)
    found = texts.cast(pl.Enum(known), strict=False).to_physical()
    if found.null_count():
        found = found.fill_null(whole_numbers(texts).cast(pl.Enum(known), strict=False).to_physical())
    return found.cast(pl.Int32).fill_null(len(known)).to_numpy()
