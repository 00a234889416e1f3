"""Parsed predictions as a file, so that a scored upload never depends on the readers again.

Version 1 is Parquet. Its metadata gives the version and the set that was predicted, and `Predictions.columns` the
rest. Users, items and queries are given as places among the sorted published ids; an imported contest's lists
bring their own ids of items.
"""

from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.chunks import chunks
from scoring.folder.split_folder import SplitFolder
from scoring.readers.published import DamagedSplitError
from scoring.tasks.predictions import Predictions

_VERSION_KEY, _VERSION = "holdout_predictions", "1"


def write_predictions(predictions: Predictions, path: Path) -> None:
    """Write predictions, without the notes on the file that they came from."""
    metadata = {_VERSION_KEY: _VERSION, "on": predictions.on}
    with path.open("wb") as file:
        predictions.columns().write_parquet(file, compression="lz4", statistics=False, metadata=metadata)


def read_predictions(path: Path, folder: SplitFolder) -> Predictions:
    """Read predictions that were stored for this split. A damaged file raises DamagedSplitError."""
    try:
        with path.open("rb") as file:
            metadata = pl.read_parquet_metadata(file)
        columns = _read_columns(pl.scan_parquet(path, glob=False))
    except pl.exceptions.PolarsError:
        raise DamagedSplitError("the stored predictions are damaged") from None
    if metadata.get(_VERSION_KEY) != _VERSION:
        raise DamagedSplitError("the stored predictions are of a later version. Upgrade Holdout to use them")
    return folder.judge(metadata["on"]).restore(columns)


def _read_columns(scan: pl.LazyFrame) -> pl.DataFrame:
    """Read each column into one array. Read whole, long ones would be held twice while their pieces are joined."""
    stretches = list(chunks(rows := scan.select(pl.len()).collect().item(), times=64))
    if len(stretches) < 2:
        return scan.collect()
    columns = {column.name: np.empty(rows, column.to_numpy().dtype) for column in scan.clear().collect()}
    for stretch in stretches:
        for column in scan[stretch].collect():
            columns[column.name][stretch] = column.to_numpy()
    return pl.DataFrame(columns)
