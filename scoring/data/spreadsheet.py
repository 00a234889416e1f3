"""Keeping users' text as text in files that a spreadsheet will open."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | None


def text_cell(value: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def as_written(cell: Cell) -> str:
    """Write a cell for a reader. A float is a score, with its published digits."""
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return "" if cell is None else str(cell)


@dataclass(frozen=True)
class Sheet:
    """A small table for people to open."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def csv(self) -> str:
        """Write it after a mark that tells Excel it is UTF-8."""
        out = io.StringIO()
        csv.writer(out).writerows(
            [text_cell(cell) if isinstance(cell, str) else as_written(cell) for cell in row]
            for row in (self.header, *self.rows)
        )
        return "\ufeff" + out.getvalue()

    def workbook(self) -> bytes:
        """Write it as xlsx, in which an id keeps its leading zeros and a score is a number in any locale."""
        from xlsxwriter import Workbook  # few processes need it

        out = io.BytesIO()
        with Workbook(out, {"in_memory": True}) as book:
            sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
            text, score = (book.add_format({"num_format": code}) for code in ("@", "0.0000"))
            for down, row in enumerate((self.header, *self.rows)):
                for across, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(down, across, cell, text if down else bold)
                    elif cell is not None:
                        sheet.write_number(down, across, cell, score if isinstance(cell, float) else None)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
        return out.getvalue()
