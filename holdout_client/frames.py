"""Public files as pandas frames, and a frame as a submission."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from holdout_client.errors import ClientError, InvalidSubmissionError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_ROWS_TO_LOOK_AT = 10_000


def read_table(path: Path, manifest: dict[str, Any]) -> pd.DataFrame:
    """Read a public table. The organiser's own ids stay text, as does any column with leading zeros."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in _SEPARATORS:
        raise ClientError(f"only CSV and TSV can be loaded. Read download({path.name!r}) in your own way")
    # Only an empty cell is missing, since "NA" and "null" can be ids.
    form: dict[str, Any] = {"sep": _SEPARATORS[suffix], "keep_default_na": False, "na_values": [""]}
    try:
        start = pd.read_csv(path, dtype=str, nrows=_ROWS_TO_LOOK_AT, **form)
        padded = [name for name, cells in start.items() if cells.str.match(r"0\d").any()]
        return pd.read_csv(path, dtype=dict.fromkeys([*_own_ids(manifest), *padded], str), **form)
    except ValueError as error:
        raise ClientError(f"pandas cannot read {path}: {error}") from None


def _own_ids(manifest: dict[str, Any]) -> list[str]:
    """Name the columns of ids, unless Holdout has replaced those by plain numbers."""
    if not manifest["settings"]["keep_ids"]:
        return []
    schema = manifest.get("schema") or {"query": [], "item": None, "training": {}}
    names = [*schema["query"], schema["item"], *map(schema["training"].get, ("user", "item"))]
    return [*filter(None, names), "user", "item"]


def write_submission(frame: object, path: Path) -> None:
    """Write a frame as compressed CSV. The same frame gives the same bytes, so sending it again costs no quota."""
    if isinstance(frame, pd.Series) and any(frame.index.names):
        frame = frame.to_frame(frame.name or "prediction")
    if not isinstance(frame, pd.DataFrame):
        raise InvalidSubmissionError(
            f"give a pandas frame or a file's path: this {type(frame).__name__} names no ids. Keep the ids beside "
            "the predictions, as in load('qualifying').assign(prediction=values)"
        )
    in_index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    table = frame.reset_index(in_index) if in_index else frame.copy(deep=False)
    for at, kind in enumerate(table.dtypes):
        if pd.api.types.is_object_dtype(kind):
            table.isetitem(at, table.iloc[:, at].map(_cell))  # type: ignore[arg-type]
    packing: Any = {"method": "gzip", "compresslevel": 1, "mtime": 0}
    table.to_csv(path, index=False, lineterminator="\n", compression=packing)


def _cell(value: Any) -> Any:
    """Write a list in full, where NumPy would print a long one with its middle left out."""
    if isinstance(value, set | frozenset | dict) or not pd.api.types.is_list_like(value):
        return value
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
