"""A program that decodes one Parquet file or workbook, and writes it to standard output in Arrow frames.

The native decoders trust the sizes that a file states, and abort their process when one is absurd.
Here that ends only this process, whose memory is capped. See `scoring.tables.binary`.
"""

import contextlib
import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import polars as pl

# The exit status for a file that cannot be decoded, as EX_DATAERR of sysexits.h.
BAD_FILE = 65

_BATCH_CELLS = 2_000_000
_FIRST_LISTS, _BATCH_BYTES = 2000, 4 << 20
# As in `scoring.tables.cells`, which this program does not import.
_ENTRY_MARK = "\0"


def _send(kind: bytes, payload: bytes) -> None:
    sys.stdout.buffer.writelines([kind, len(payload).to_bytes(8, "little"), payload])
    sys.stdout.buffer.flush()


def _send_facts(**facts: object) -> None:
    _send(b"J", json.dumps(facts).encode())


def _parquet(file: IO[bytes]) -> Iterator[pl.DataFrame]:
    scan = pl.scan_parquet(file)
    schema = scan.collect_schema()
    rows = scan.select(pl.len()).collect().item()
    plain_lists = [
        name
        for name, dtype in schema.items()
        if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested()
    ]
    nested = [name for name, dtype in schema.items() if dtype.is_nested() and name not in plain_lists]
    _send_facts(rows=rows, columns=len(schema), nested=nested)
    cells = []
    for index, (name, dtype) in enumerate(schema.items()):
        cell = pl.nth(index)
        if name in plain_lists:
            cell = pl.lit(_ENTRY_MARK) + cell.cast(pl.List(pl.String)).list.join(_ENTRY_MARK)
        elif dtype.is_nested() or dtype in (pl.Duration, pl.Null):
            cell = pl.repeat(None, pl.len(), dtype=pl.String)
        elif dtype == pl.Boolean:
            cell = cell.cast(pl.Int8)
        elif isinstance(dtype, pl.Datetime):
            cell = cell.dt.epoch("us").cast(pl.Datetime("us"))
        elif not (dtype.is_integer() or dtype.is_float() or dtype == pl.Date):
            cell = cell.cast(pl.String)
        cells.append(cell.alias(name))
    start, step = 0, _FIRST_LISTS if plain_lists else max(1, _BATCH_CELLS // max(1, len(schema)))
    while start < rows:
        yield (frame := scan.slice(start, step).select(cells).collect())
        start += step
        if plain_lists:  # whose lengths no header tells
            step = max(1, min(4 * step, int(step * _BATCH_BYTES / (frame.estimated_size() + frame.height))))


def _workbook(file: IO[bytes], sheet: str) -> Iterator[pl.DataFrame]:
    import fastexcel

    book = fastexcel.read_excel(file.read())
    names = [name for name in book.sheet_names if name.lower() == sheet.lower()] or book.sheet_names
    sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
    sheets = [one for one in sheets if one.height and one.width]
    if len(sheets) > 1:
        # Notes and summaries stand beside the data; two sheets of like size are a real choice.
        tallest = max(one.height for one in sheets)
        tables = [one for one in sheets if one.width > 1 and 10 * one.height > tallest]
        sheets = [one for one in tables if "rating" in one.name.lower()] or tables or sheets
    _send_facts(sheets=book.sheet_names, chosen=[one.name for one in sheets])
    if len(sheets) == 1:
        _send_facts(rows=sheets[0].height, columns=sheets[0].width)
        numbers = book.load_sheet(sheets[0].name, header_row=None, skip_rows=0, dtypes="float")
        cells = _with_all_decimals(sheets[0].to_polars(), numbers.to_polars())
        yield from cells.iter_slices(max(1000, _BATCH_CELLS // cells.width))


def _with_all_decimals(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """Put back the decimals beyond the ninth, which fastexcel drops when it turns a number into text."""
    return pl.DataFrame(
        number.cast(pl.String).zip_with(
            (text.cast(pl.Float64, strict=False) != number).fill_null(False), text
        )
        for text, number in zip(texts.get_columns(), numbers.get_columns(), strict=True)
    )


def _main(kind: str, path: str, sheet: str, memory: str) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
    if kind == "xlsx":
        importlib.import_module("fastexcel")
    with Path(path).open("rb") as file:
        # No failure before this message can be the file's fault.
        _send_facts(started=True)
        try:
            frames = _parquet(file) if kind == "Parquet" else _workbook(file, sheet)
            for frame in frames:
                _send(b"F", frame.write_ipc_stream(None).getvalue())
        except KeyboardInterrupt:
            raise
        except BaseException:  # A panic in Rust is no Exception.
            sys.exit(BAD_FILE)
    _send_facts(done=True)


if __name__ == "__main__":
    _main(*sys.argv[1:])
