"""What a submission must answer. A question is made from public files, and knows no answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from scoring.data.id_lookup import Ids
from scoring.metrics import Scores, Truth
from scoring.readers.submissions import Expected, Rows, read_rows
from scoring.tables.literal import LiteralReading

# Room for a file made for another question, so that the message can say so and not only that it is too long.
SPARE_ROWS = 100_000


class Question(ABC):
    """The queries of the file `name`. Predictions and answers are numbered by `users` and `items`."""

    name: str
    users: Ids
    items: Ids

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of distinct rows in the file."""

    @property
    @abstractmethod
    def expected(self) -> Expected:
        """What the reader of a submission can be told beforehand."""

    @property
    @abstractmethod
    def longest_list(self) -> int:
        """The most items that a user can be asked to put in order."""

    @abstractmethod
    def answer(self, rows: Rows) -> Scores:
        """Put a submission's rows in one fixed order, or raise an InputError that names the line."""

    def read(
        self, path: Path, *, max_bytes: int, literal: LiteralReading | None = None
    ) -> tuple[Rows, Scores]:
        """Read a file, and answer with its rows."""
        rows = read_rows(path, self.expected, max_bytes=max_bytes, literal=literal)
        return rows, self.answer(rows)

    def picker(self, truth: Truth) -> Callable[[Scores], Scores]:
        """Return a function that keeps of an answer what `truth` judges. Raise KeyError if it was not asked."""
        return lambda scores: scores
