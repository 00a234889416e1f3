"""What the server says of an upload: waiting for it, and showing it."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from html import escape
from typing import Any

from holdout_client.api_client import Client
from holdout_client.errors import ClientError, InvalidSubmissionError, UnreachableError
from holdout_client.output import cell

PENDING = ("queued", "scoring")
_LONGEST_OUTAGE_SECONDS = 120


@dataclass(frozen=True, repr=False, kw_only=True)
class Receipt:
    """A submission, with the fields that the API gives it. A score that is not shown is None."""

    id: int
    competition: str
    team: str
    status: str
    metric: str
    quiz_score: float | None
    test_score: float | None
    quiz_extras: dict[str, float | None]
    held_back: bool
    notes: list[str]
    hints: list[str] = field(default_factory=list)
    message: str
    final: bool
    late: bool
    file_name: str
    size: int
    sha256: str
    received_at: str
    duplicate: bool
    statement: dict[str, Any] | None = None
    signature: str | None = None

    @classmethod
    def of(cls, row: dict[str, Any], metric: str) -> "Receipt":
        return cls(metric=metric, **{each.name: row[each.name] for each in fields(cls) if each.name in row})

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        return as_html(*self._lines())

    def _lines(self) -> Iterator[str]:
        again = (
            ". The server had these predictions already, so they used no more quota" if self.duplicate else ""
        )
        final = ", and is a final" if self.final else ""
        yield f"Submission {self.id} of team {cell(self.team)} is {self.status}{final}{again}"
        if self.status not in PENDING:
            yield from score_lines(asdict(self), self.metric)
        yield from (f"Hint: {cell(hint)}" for hint in self.hints)
        yield from (f"Note: {cell(note)}" for note in self.notes)


def as_html(heading: str, *lines: str) -> str:
    """Return plain lines under a heading, for a notebook. The classes keep it from reading $…$ as a formula."""
    text = "<br>".join([f"<strong>{escape(heading)}</strong>", *map(escape, lines)])
    return f'<p class="tex2jax_ignore mathjax_ignore">{text}</p>'


def wait_for_score(client: Client, row: dict[str, Any]) -> dict[str, Any]:
    """Return a submission once it is no longer pending."""
    pause, last_answer, duplicate = 0.05, time.monotonic(), row["duplicate"]
    while row["status"] in PENDING:
        time.sleep(pause)
        pause = min(pause * 1.5, 2)
        try:
            row, last_answer = client.ask("GET", "submissions", row["id"]), time.monotonic()
        except UnreachableError as error:
            if time.monotonic() - last_answer > _LONGEST_OUTAGE_SECONDS:
                raise ClientError(
                    f"{error}. Submission {row['id']} was accepted, and will be scored"
                ) from None
    return row | {"duplicate": duplicate}


def require_valid(row: dict[str, Any], aside: str = "") -> None:
    """Raise for a submission that could not be scored. `aside` ends the message if the predictions are at fault."""
    problem = f"submission {row['id']} is {row['status']}, and used no quota: {cell(row['error'])}"
    if row["status"] == "invalid":
        raise InvalidSubmissionError(problem + aside)
    if row["status"] == "failed":
        raise ClientError(problem)


def score_lines(row: dict[str, Any], metric: str) -> Iterator[str]:
    if row["held_back"]:
        yield "Quiz: no significant improvement"
    else:
        for name, score in ({metric: row["quiz_score"]} | row["quiz_extras"]).items():
            yield f"Quiz {cell(name)}: {cell(score)}"
    if row["test_score"] is not None:
        yield f"Test {cell(metric)}: {cell(row['test_score'])}"
