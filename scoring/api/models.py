"""The reference models, on pandas frames."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from scoring.api.frames import column_names, id_texts, own_ids, to_ratings
from scoring.api.other_libraries import rows_frame
from scoring.baselines.model import Codes, Model, Training, Values
from scoring.baselines.registry import find_model
from scoring.baselines.top_lists import top_lists
from scoring.data.errors import InputError
from scoring.data.id_lookup import positions
from scoring.data.ids import whole_numbers
from scoring.data.messages import Setting
from scoring.evaluation.cross_validation import natural_task
from scoring.evaluation.two_files import ratings_range
from scoring.splits.duplicates import drop_repeats
from scoring.tasks import USUAL_FOR_RANKING, find_task


class ReferenceModel:
    """`mean`, `random`, `popular`, `bias`, `knn`, `mf` or `implicit`, with `fit`, `predict` and `recommend`.

    It predicts ratings for the `rating` task, and scores to rank by for the others. Without a `task`,
    it predicts ratings if there are any, unless it is `popular` or `implicit`. Further keywords are its settings.
    """

    def __init__(
        self, name: str, *, task: str | None = None, seed: int = 0, **settings: float | None
    ) -> None:
        self.settings, self._given = find_model(name).completed(settings), settings
        if task is not None:
            find_task(task)
        self.name, self.task, self.seed = name, task, seed
        self._model: Model | None = None

    def __repr__(self) -> str:
        given = "".join(f", {name}={value}" for name, value in self._given.items())
        return f"ReferenceModel({self.name!r}, task={self.task!r}, seed={self.seed}{given})"

    def fit(self, training: pd.DataFrame) -> "ReferenceModel":
        """Learn from the frame alone, forgetting any earlier fit."""
        training = rows_frame(training)
        coded, names = to_ratings(training), column_names(training)
        task = find_task(self.task or natural_task(coded, self.name, ()))
        if task.predicts_values and coded.rating is None:
            ranking = Setting("task", USUAL_FOR_RANKING)
            raise InputError(f"the {task.name} task needs a rating column. Add one, or use ", ranking)
        data = Training.of(
            drop_repeats(coded)[0], scale=ratings_range(coded), ranking=not task.predicts_values
        )
        # One more user and item, without rows, stand for all that are met only later.
        data = replace(data, n_users=data.n_users + 1, n_items=data.n_items + 1)
        self._model = find_model(self.name)(data, seed=self.seed, settings=self.settings)
        self._user_ids, self._item_ids = coded.user_ids, coded.item_ids
        self._items = own_ids(training[names["item"]], coded.item)
        return self

    def predict(self, pairs: pd.DataFrame) -> Values:
        """Return a value for each row, in order. Users and items that were not in training get the fallback."""
        pairs = rows_frame(pairs)
        model, names = self._fitted(), column_names(pairs)
        return model.predict(
            _codes(pairs[names["user"]], self._user_ids), _codes(pairs[names["item"]], self._item_ids)
        )

    def recommend(self, users: Iterable[Any] | int | str, k: int = 10) -> pd.DataFrame:
        """Return `user`, `item` and `rank` of each user's `k` best training items that they have not had."""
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
    """Return each id's code, or the one after the last. Training's `12.0` was read as 12, so this one is too."""
    texts = id_texts(column)
    found = positions(texts, known)
    if found.min(initial=0) < 0:
        found = np.where(found < 0, positions(whole_numbers(texts), known), found)
    return np.where(found < 0, len(known), found)
