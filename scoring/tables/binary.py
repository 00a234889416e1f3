"""Reads Parquet files and workbooks, through a decoder in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting
from scoring.tables import decoder, limits
from scoring.tables.cells import Origin, Table, shown, trimmed
from scoring.tables.containers import Part
from scoring.tables.layout import SAMPLE_ROWS, filled, find_layout
from scoring.tables.members import Wanted

_NAMES = {"parquet": "Parquet", "xlsx": "xlsx"}
_PATIENCE_SECONDS = 120
# What a frame may take beyond its text: 16 bytes for each cell, and its schema.
_FRAME_OVERHEAD = 40 * limits.MIB
# How native code ends when a file misleads it, or when it meets the cap on memory.
_CRASH_SIGNALS = ("SIGABRT", "SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP")
_FIRST_WINDOWS_CRASH = 0xC0000000


def read_parquet(parts: Iterable[Part], origin: Origin, allowance: limits.Allowance) -> Iterator[Table]:
    origin.format, origin.unit = "Parquet", "row"
    row, schema = 1, None
    for part in parts:
        if part.one_of_several:
            origin.parts.append((row, part.name))
        if part.kind != "parquet":
            raise InputError(f"{part.name} is not Parquet, as the files before it are")
        for frame in _frames(part, Wanted(), origin, allowance):
            schema = schema or frame.schema
            if frame.schema != schema:
                raise InputError(f"{part.name} has other columns than the files before it")
            # pandas stores an index that has no name under this one.
            header = ["" if name.startswith("__index_level_") else name for name in frame.columns]
            table = Table(header, _columns(frame), range(row, row + len(frame)), origin)
            yield table.with_real_lists().without_blank_rows()
            row += len(frame)


def read_workbook(part: Part, wanted: Wanted, origin: Origin, allowance: limits.Allowance) -> Iterator[Table]:
    origin.format, origin.unit = "xlsx", "row"
    if part.one_of_several:
        advice = origin.advice(
            "Name one with ", Setting("member"), otherwise="Pack only the one that is meant"
        )
        raise InputError("several workbooks cannot be read as one table. ", advice)
    row, layout = 1, None
    for frame in _frames(part, wanted, origin, allowance):
        table = Table(None, _columns(frame), range(row, row + len(frame)), origin).without_blank_rows()
        row += len(frame)
        if not len(table):
            continue
        if layout is None:
            top = zip(*(column.head(SAMPLE_ROWS).fill_null("") for column in table.columns), strict=True)
            rows = [filled(list(cells)) for cells in top]
            layout = find_layout(rows)
            if layout.titles:
                origin.note(f"skipped {layout.titles} title row(s) above the table, from {shown(rows[0][0])}")
            table = table.rows_from(layout.data_start)
        header = layout.header and layout.header + [""] * (table.width - layout.width)
        yield replace(table, header=header)


def _columns(frame: pl.DataFrame) -> list[pl.Series]:
    return [trimmed(column) for column in frame.get_columns()]


def _frames(
    part: Part, wanted: Wanted, origin: Origin, allowance: limits.Allowance
) -> Iterator[pl.DataFrame]:
    sheet = "" if wanted.found else wanted.name or ""
    rows = done = 0
    with closing(_messages(part, sheet, allowance)) as messages:
        for message in messages:
            if isinstance(message, pl.DataFrame):
                done += len(message)
                origin.share_read = part.share_read() if part.one_of_several else done / max(rows, 1)
                allowance.spend(limits.MAX_NESTING + 1, _text_size(message, part))
                yield message
            elif "rows" in message:
                rows = message["rows"]
                limits.check_columns(message["columns"])
                # As text, a cell takes two bytes at the least.
                allowance.check(2 * rows * message["columns"])
                origin.nested.update(message.get("nested", ()))
            elif "sheets" in message:
                _check_sheet(message["sheets"], message["chosen"], sheet, origin)
                wanted.found = True


def _text_size(frame: pl.DataFrame, part: Part) -> int:
    size = 2 * frame.height * frame.width
    for lengths in (
        column.str.len_bytes().to_numpy() for column in frame.select(pl.col(pl.String).fill_null(""))
    ):
        if lengths.max(initial=0) > limits.MAX_LINE_BYTES:
            raise limits.long_line(f"a cell of the {_NAMES[part.kind]} file")
        size += int(lengths.sum())
    return size


def _check_sheet(sheets: list[str], chosen: list[str], wanted: str, origin: Origin) -> None:
    if wanted and wanted.lower() not in map(str.lower, sheets):
        raise InputError(f"the workbook has no sheet {wanted!r}. Choose from: {', '.join(sheets[:20])}")
    if len(chosen) > 1:
        raise InputError(
            f"the workbook has several sheets of data: {', '.join(chosen[:20])}. Keep only one",
            origin.advice(", or name it with ", Setting("member")),
        )
    if chosen and len(sheets) > 1 and not wanted:
        origin.note(
            Message(
                f"read the sheet {chosen[0]!r} of {len(sheets)}",
                origin.advice(" (", Setting("member"), " chooses another)"),
            )
        )


def _messages(
    part: Part, sheet: str, allowance: limits.Allowance
) -> Generator[pl.DataFrame | dict[str, Any], None, None]:
    memory = limits.decoder_memory(os.fstat(part.stream.fileno()).st_size)
    command = [sys.executable, "-P", decoder.__file__, part.kind, str(part.path), sheet, str(memory)]
    # Each thread's stack counts against the cap.
    environment = {**os.environ, "POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    overdue = threading.Event()
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as process:
        try:
            started = _receive(process, allowance, overdue) is not None
            while (message := _receive(process, allowance, overdue)) is not None:
                if isinstance(message, dict) and "done" in message:
                    return
                yield message
            with suppress(subprocess.TimeoutExpired):
                process.wait(_PATIENCE_SECONDS)
        finally:
            process.kill()
    if started and overdue.is_set():
        raise InputError(
            f"the {_NAMES[part.kind]} file takes longer to decode than the limit of {_PATIENCE_SECONDS} "
            "seconds. Give it as CSV"
        )
    if not started or not _is_fault_of_file(process.returncode):
        raise ChildProcessError(
            f"the {_NAMES[part.kind]} decoder was stopped or could not start (status {process.returncode}). "
            "That is no fault of the file: try again"
        )
    raise InputError(
        f"the {_NAMES[part.kind]} file is cut off or damaged, or unpacks to more than the limit of "
        f"{limits.size_text(memory)} of memory. Write it again, or give it as CSV"
    )


def _is_fault_of_file(status: int) -> bool:
    """Whether the decoder gave up or crashed, and was not stopped from outside, as for want of memory."""
    crashes = [-getattr(signal, name) for name in _CRASH_SIGNALS if hasattr(signal, name)]
    return status == decoder.BAD_FILE or status in crashes or status >= _FIRST_WINDOWS_CRASH


def _receive(
    process: "subprocess.Popen[bytes]", allowance: limits.Allowance, overdue: threading.Event
) -> pl.DataFrame | dict[str, Any] | None:
    """The decoder's next message, or None if it has ended. One that is silent for too long is ended."""

    def give_up() -> None:
        overdue.set()
        process.kill()

    assert process.stdout is not None
    watchdog = threading.Timer(_PATIENCE_SECONDS, give_up)
    watchdog.start()
    try:
        head = process.stdout.read(9)
        size = int.from_bytes(head[1:], "little")
        allowance.check(size - _FRAME_OVERHEAD)
        payload = process.stdout.read(size)
    finally:
        watchdog.cancel()
    if len(head) < 9 or len(payload) < size:
        return None
    return pl.read_ipc_stream(payload) if head.startswith(b"F") else json.loads(payload)
