"""What the audit looks at, and what it finds."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scoring.data.arrays import Flags, Floats, Integers, places, sums
from scoring.data.phrases import shown
from scoring.folder.importing.audit_statistics import foretells
from scoring.folder.importing.sides import IGNORED, QUIZ, Sides
from scoring.readers.named.answers import Answers
from scoring.tasks.imported.base import ImportedTask

_END_PLACES = 5


class Finding(NamedTuple):
    kind: str  # "answers", "ids", "order", "sample" or "group"
    message: str


@dataclass(frozen=True, eq=False)
class Hidden:
    """The answers and their sides."""

    task: ImportedTask
    answers: Answers
    sides: Sides

    @property
    def has_candidates(self) -> bool:
        return not self.task.predicts_values and not self.task.free_lists

    @cached_property
    def is_scored(self) -> Flags:
        return self.sides != IGNORED

    @cached_property
    def right(self) -> Floats:
        """1 for each entry of a list that is right, and else 0."""
        return (self.answers.values[:, 0] > 0).astype(np.float64)

    @cached_property
    def targets(self) -> dict[str, tuple[Integers, Floats]]:
        """By its words in a finding, each secret of a query: the scored queries, and its value for them."""
        answers, queries = self.answers, np.flatnonzero(self.is_scored)
        found = (
            {"the Usage": (self.sides[queries] == QUIZ).astype(np.float64)} if answers.columns.usage else {}
        )
        if self.task.predicts_values:
            for at, name in enumerate(answers.columns.values):
                found[f"the {self.task.value_word} {shown(name)}"] = answers.values[queries, at]
        else:
            found["which queries have a right item"] = sums(answers.query, self.right, len(self.sides))[
                queries
            ].clip(max=1)
        return {what: (queries, target) for what, target in found.items()}

    def place_foretells(self, entries: Integers) -> bool:
        """Say whether the right candidates stand near one end, for entries that are grouped by query."""
        query, right = self.answers.query[entries], self.right[entries]
        return any(
            foretells(each.clip(max=_END_PLACES), right)
            for each in (places(query), places(query[::-1])[::-1])
        )
