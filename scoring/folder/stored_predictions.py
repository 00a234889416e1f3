"""Parsed predictions as a file, so that a scored upload never depends on the readers again.

Version 1 is Parquet. Its metadata gives the version and the set that was predicted. It has the column `score`,
in the order of the published pairs; lists also have `user` and `item`, as places among the sorted published ids.
"""

from pathlib import Path

import polars as pl

from scoring.folder.split_folder import SplitFolder
from scoring.metrics import Scores
from scoring.readers.published import DamagedSplitError
from scoring.tasks.predictions import Predictions
from scoring.tasks.questions.pairs import Pairs

_VERSION_KEY, _VERSION = "holdout_predictions", "1"


def write_predictions(predictions: Predictions, path: Path) -> None:
    """Write predictions, without the notes on the file that they came from."""
    scores = predictions.scores
    columns = {"score": scores.score}
    if predictions.are_lists:
        columns |= {"user": scores.user, "item": scores.item}
    metadata = {_VERSION_KEY: _VERSION, "on": predictions.on}
    with path.open("wb") as file:
        pl.DataFrame(columns).write_parquet(file, compression="lz4", statistics=False, metadata=metadata)


def read_predictions(path: Path, folder: SplitFolder) -> Predictions:
    """Read predictions that were stored for this split. A damaged file raises DamagedSplitError."""
    try:
        with path.open("rb") as file:
            metadata = pl.read_parquet_metadata(file)
        columns = pl.read_parquet(path, glob=False)
    except pl.exceptions.PolarsError:
        raise DamagedSplitError("the stored predictions are damaged") from None
    if metadata.get(_VERSION_KEY) != _VERSION:
        raise DamagedSplitError("the stored predictions are of a later version. Upgrade Holdout to use them")
    on, score = metadata["on"], columns["score"].to_numpy()
    if isinstance(question := folder.question(on), Pairs):
        return Predictions(on, [], Scores(question.user, question.item, score))
    return Predictions(on, [], Scores(columns["user"].to_numpy(), columns["item"].to_numpy(), score), True)
