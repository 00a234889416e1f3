"""Reads Parquet files and workbooks, through a decoder in a process of its own."""

import json
import os
import re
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
from scoring.data.phrases import shown
from scoring.tables import decoder, limits
from scoring.tables.cells import Origin, Table, trimmed
from scoring.tables.containers import Unpacked
from scoring.tables.layout import SAMPLE_ROWS, filled, find_layout, headed_layout

# What a frame may take beyond its text: 16 bytes for each cell, and its schema.
_FRAME_OVERHEAD = 40 * limits.MIB
# How native code ends when a file misleads it, or when it meets the cap on memory.
_CRASH_SIGNALS = ("SIGABRT", "SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP")
_FIRST_WINDOWS_CRASH = 0xC0000000


def read_parquet(files: Iterable[Unpacked], origin: Origin) -> Iterator[Table]:
    row, schema = 1, None
    for file in files:
        if file.one_of_several:
            origin.files.append((row, file.name))
        if file.kind != "Parquet":
            raise InputError(f"{file.name} is not Parquet, as the files before it are")
        for table in _decoded_tables(file, row, origin):
            names = [(column.name, column.dtype) for column in table.columns]
            schema = schema or names
            if names != schema:
                raise InputError(f"{file.name} has other columns than the files before it")
            # pandas stores an index that has no name under this one.
            header = [re.sub("^__index_level_.*", "", name) for name, _ in names]
            yield replace(table, header=header).with_real_lists().without_blank_rows()
            row += len(table)


def read_workbook(file: Unpacked, origin: Origin) -> Iterator[Table]:
    if file.one_of_several:
        advice = origin.advice("Name one with ", "member", otherwise="Pack only the one that is meant")
        raise InputError("several workbooks cannot be read as one table. ", advice)
    layout = None
    for table in filter(len, map(Table.without_blank_rows, _decoded_tables(file, 1, origin))):
        if layout is None:
            rows = [
                filled(list(row))
                for row in pl.DataFrame(table.rows_from(0, SAMPLE_ROWS).columns).fill_null("").rows()
            ]
            layout = headed_layout(rows, origin.is_header) if origin.headed else find_layout(rows)
            if layout.titles:
                origin.note(f"skipped {layout.titles} title row(s) above the table, from {shown(rows[0][0])}")
            table = table.rows_from(layout.data_start)
        yield replace(table, header=layout.header and layout.header + [""] * (table.width - layout.width))


def _decoded_tables(file: Unpacked, first_row: int, origin: Origin) -> Iterator[Table]:
    """Yield the decoder's frames as tables without a header, and hold what it tells against the limits."""
    origin.format = origin.format or file.kind
    origin.unit = "row"
    rows = done = 0
    with closing(_run_decoder(file, origin.member or "")) as messages:
        for message in messages:
            if isinstance(message, pl.DataFrame):
                lines = range(first_row + done, first_row + done + len(message))
                done += len(message)
                origin.share_read = file.share_read() if file.one_of_several else done / max(rows, 1)
                file.allowance.spend(limits.MAX_NESTING + 1, _text_size(message, file.kind))
                yield Table(None, list(map(trimmed, message)), lines, origin)
            elif "rows" in message:
                rows = message["rows"]
                limits.check_columns(message["columns"])
                # As text, a cell takes two bytes at the least.
                file.allowance.check(2 * rows * message["columns"])
                origin.nested.update(message.get("nested", ()))
            elif "sheets" in message:
                _check_sheet(message["sheets"], message["chosen"], origin)


def _text_size(frame: pl.DataFrame, kind: str) -> int:
    size = 2 * frame.height * frame.width
    for column in frame.select(pl.col(pl.String).fill_null("")):
        lengths = column.str.len_bytes().to_numpy()
        if lengths.max(initial=0) > limits.MAX_LINE_BYTES:
            raise limits.long_line(f"a cell of the {kind} file")
        size += int(lengths.sum())
    return size


def _check_sheet(sheets: list[str], chosen: list[str], origin: Origin) -> None:
    if origin.member and origin.member.lower() not in map(str.lower, sheets):
        raise InputError(
            f"the workbook has no sheet {origin.member!r}. Choose from: {', '.join(sheets[:20])}"
        )
    if len(chosen) > 1:
        advice = origin.advice(", or name it with ", "member")
        raise InputError(
            f"the workbook has several sheets of data: {', '.join(chosen[:20])}. Keep only one", advice
        )
    if chosen and len(sheets) > 1 and not origin.member:
        advice = origin.advice(" (", "member", " chooses another)")
        origin.note(f"read the sheet {chosen[0]!r} of {len(sheets)}", advice)


def _run_decoder(file: Unpacked, sheet: str) -> Generator[pl.DataFrame | dict[str, Any], None, None]:
    """Yield the decoder's messages. If it fails, tell a fault of the file from one of the machine."""
    memory = limits.DECODER_BYTES + 16 * os.fstat(file.stream.fileno()).st_size
    command = [sys.executable, "-P", decoder.__file__, file.kind, file.stream.name, sheet, str(memory)]
    # Each thread's stack counts against the cap.
    environment = {**os.environ, "POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    overdue = threading.Event()
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as process:
        try:
            started = _receive(process, file.allowance, overdue) is not None
            while (message := _receive(process, file.allowance, overdue)) is not None:
                if isinstance(message, dict) and "done" in message:
                    return
                yield message
            with suppress(subprocess.TimeoutExpired):
                process.wait(limits.DECODER_SECONDS)
        finally:
            process.kill()
    if started and overdue.is_set():
        raise InputError(
            f"the {file.kind} file takes longer to decode than the limit of {limits.DECODER_SECONDS} seconds. "
            "Give it as CSV"
        )
    if not started or not _is_fault_of_file(process.returncode):
        raise ChildProcessError(
            f"the {file.kind} decoder was stopped or could not start (status {process.returncode}). "
            "That is no fault of the file: try again"
        )
    raise InputError(
        f"the {file.kind} file is cut off or damaged, or unpacks to more than the limit of "
        f"{limits.size_text(memory)} of memory. Write it again, or give it as CSV"
    )


def _is_fault_of_file(status: int) -> bool:
    """Say whether the decoder gave up or crashed, and was not stopped from outside, as for want of memory."""
    crashes = [-getattr(signal, name) for name in _CRASH_SIGNALS if hasattr(signal, name)]
    return status == decoder.BAD_FILE or status in crashes or status >= _FIRST_WINDOWS_CRASH


def _receive(
    process: "subprocess.Popen[bytes]", allowance: limits.Allowance, overdue: threading.Event
) -> pl.DataFrame | dict[str, Any] | None:
    """Return the decoder's next message, or None if it has ended. One that is silent for too long is ended."""

    def give_up() -> None:
        overdue.set()
        process.kill()

    assert process.stdout is not None
    watchdog = threading.Timer(limits.DECODER_SECONDS, give_up)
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
