"""Opening a table that has a header, and handing its pieces to whatever collects its columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from scoring.data.chunks import ahead
from scoring.data.errors import InputError
from scoring.data.phrases import shown, shown_names
from scoring.data.progress import Progress, silent
from scoring.tables import limits
from scoring.tables.cells import Origin, Table, join_pieces
from scoring.tables.names import plain_name
from scoring.tables.opening import stream_table


class Collector(ABC):
    @abstractmethod
    def add(self, table: Table) -> None: ...

    def prepare(self, table: Table) -> Callable[[], None]:
        """Return what adds a piece. This runs early and on another thread, so it must change and raise nothing."""
        return partial(self.add, table)


class NamedTable:
    """A table of which only the first piece has been read."""

    def __init__(self, pieces: Iterator[Table], max_rows: int) -> None:
        self.first, self._rest, self._max_rows = next(pieces), pieces, max_rows
        self.header = self.first.header or [""] * self.first.width

    def find(self, name: str) -> int | None:
        """Return the column of a name: as it is written, or else but for case and punctuation."""
        same = [at for at, each in enumerate(self.header) if each == name]
        alike = [at for at, each in enumerate(self.header) if plain_name(each) == plain_name(name) != ""]
        if len(found := same or alike) > 1:
            raise InputError(f"the header has {len(found)} columns named {shown(name)}. Keep one of them")
        return next(iter(found), None)

    def require(self, name: str, advice: str) -> int:
        """Return the column of a name, or refuse a table that has none."""
        if (column := self.find(name)) is None:
            raise self.lacking(name, advice)
        return column

    def lacking(self, name: str, advice: str) -> InputError:
        return self.unclear(f"there is no column {shown(name)}", advice)

    def unclear(self, problem: str, advice: str) -> InputError:
        """Return an error about the header."""
        return InputError(f"the header is {shown_names(self.header)}: ", problem, ". ", advice)

    def pieces(self, progress: Progress = silent, stage: str = "") -> Iterator[Table]:
        rows = 0
        for table in chain([self.first], self._rest):
            table.refuse_faults()
            rows += len(table)
            limits.check_rows(rows, self._max_rows)
            yield table
            progress(stage, min(table.origin.share_read, 1.0))

    def read(self, collectors: Sequence[Collector], progress: Progress = silent, stage: str = "") -> Table:
        """Give every piece to the collectors. Return the table without its cells, to point at its lines."""

        def prepare(table: Table) -> tuple[Table, list[Callable[[], None]]]:
            return replace(table, columns=[], lists={}, block=None), [
                each.prepare(table) for each in collectors
            ]

        lines = []
        with closing(ahead(prepare, self.pieces(progress, stage))) as prepared:
            for table, steps in prepared:
                for add in steps:
                    add()
                lines.append(table)
        return join_pieces(lines)


@contextmanager
def open_named(
    path: Path,
    *,
    max_bytes: int = limits.MAX_BYTES,
    max_rows: int = limits.MAX_ROWS,
    headed: bool = True,
    due_bytes: int = 0,
) -> Iterator[NamedTable]:
    """Open a table in any form. Unless it is `headed`, whether it has a header is guessed."""
    with closing(stream_table(path, Origin(headed=headed, due_bytes=due_bytes), (), max_bytes)) as pieces:
        yield NamedTable(pieces, max_rows)
