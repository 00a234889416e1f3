"""Reading one of several files, so that its errors and notes say which it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting


def in_file(setting: str) -> Message:
    """Name the file that a setting gives, to begin a message."""
    return Message("in the ", Setting(setting), " file")


@contextmanager
def blaming(file: str) -> Iterator[None]:
    """Begin the message of any InputError with the words for the file that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(file, ": ", error.message) from None


def read_side_table(
    reader: Callable[..., pl.DataFrame], path: str | Path | None, file: str, note: Callable[[str], None]
) -> pl.DataFrame | None:
    """Read the items or the weights, if a path is given. `file` is what messages call them."""
    if path is None:
        return None
    with blaming(file):
        return reader(Path(path), note=lambda text: note(Message(file, ": ", text)))
