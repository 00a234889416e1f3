"""A competition, from Python or a notebook."""

import hashlib
import json
import os
import tempfile
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from holdout_client import competition_commands, credentials, frames, public_files, submission_commands
from holdout_client.errors import ClientError, NotFoundError, NotOpenError, UnreachableError
from holdout_client.output import cell, local_time, remark
from holdout_client.progress_bars import progress_bar
from holdout_client.receipts import Receipt, as_html, require_valid, wait_for_score

_HISTORY = (
    "id",
    "received_at",
    "status",
    "quiz_score",
    "test_score",
    "held_back",
    "final",
    "late",
    "message",
    "error",
)


class Competition:
    """A competition on a server, by its slug. Nothing is asked of the server until it is needed.

    `url` and `token` are by default HOLDOUT_URL and HOLDOUT_TOKEN, or else those of the saved login. Files are
    kept in `folder`, by default under ~/.cache/holdout.
    """

    def __init__(
        self,
        slug: str,
        url: str | None = None,
        token: str | None = None,
        *,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        self.slug, (self.url, found) = slug, credentials.account(url, token)
        # A token that was found stays, whoever logs in on this machine later.
        self._connect = partial(credentials.connect, self.url, found or token)
        self.folder = Path(folder).expanduser() if folder else _cache_folder(self.url, slug)

    def __repr__(self) -> str:
        return f"Competition({self.slug!r}, url={self.url!r})"

    def _repr_html_(self) -> str:
        try:
            about = self.details()
        except ClientError as error:
            return as_html(repr(self), str(error))
        direction = "higher" if about["higher_is_better"] else "lower"
        closes = f", with the close at {local_time(about['closes_at'])}" if about["closes_at"] else ""
        judged = f"Task: {about['task']}, judged by {about['metric']}, where {direction} is better"
        return as_html(about["title"], judged, f"State: {about['state']}{closes}")

    def details(self) -> dict[str, Any]:
        """Return the rules and the state."""
        return self._ask("GET")

    def team(self) -> dict[str, Any]:
        """Return your team, with the quota that it has left."""
        return self._ask("GET", "team")

    def join(self, code: str = "") -> str | None:
        """Accept the rules, and return your team's name, or None until an organiser approves. It can be repeated.

        `code` is an invitation or a personal link, where the competition needs one.
        """
        with self._connect() as client:
            team = competition_commands.join(client, self.slug, code)["team"]
        if team is None:
            print(f"You have asked to join {cell(self.slug)}. An organiser has to approve that first.")
        return team

    def files(self) -> list[str]:
        """Name the public files."""
        with self._connect() as client:
            added = public_files.list_added_files(client, self.slug)
            return [*public_files.list_files(client, self.slug), *(file["name"] for file in added)]

    def download(self, name: str) -> Path:
        """Return the path of a public file, which is fetched unless it is here and has the right checksum."""
        with self._connect() as client, progress_bar() as progress:
            try:
                listed = public_files.list_files(client, self.slug)
            except UnreachableError:
                if kept := public_files.checked_copy(self.folder, (name, f"{name}.csv")):
                    remark(
                        "note",
                        [f"the server does not answer, so this is the {kept.name} that was fetched before"],
                    )
                    return kept
                raise
            if own := next((each for each in (name, f"{name}.csv") if each in listed), None):
                public_files.fetch_listed(client, self.slug, listed, self.folder, [own], progress)
                return self.folder / own
            self.folder.mkdir(parents=True, exist_ok=True)
            for each in (name, f"{name}.csv") if name else ():
                for added in public_files.download_added_files(
                    client, self.slug, self.folder, progress, each
                ):
                    return self.folder / added
        raise NotFoundError(f"unknown file {name!r}. Choose from: {', '.join(self.files())}")

    def load(self, name: str) -> pd.DataFrame:
        """Return a public table, such as "training" or "qualifying"."""
        return frames.read_table(self.download(name), self.manifest)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """How the split was made, with its counts and its scale."""
        return json.loads(self.download(public_files.MANIFEST).read_bytes())

    def submit(
        self,
        predictions: pd.DataFrame | str | os.PathLike[str],
        message: str = "",
        *,
        late: bool = False,
        wait: bool = True,
    ) -> Receipt:
        """Send a frame or a file, and wait for its score. `late` is for after the reveal."""
        aside = ""
        with self._connect() as client, tempfile.TemporaryDirectory() as scratch:
            if isinstance(predictions, str | os.PathLike):
                path = Path(predictions).expanduser()
            else:
                path, aside = Path(scratch, "predictions.csv.gz"), " (line 2 is the frame's first row)"
                frames.write_submission(predictions, path)
            if not path.is_file():
                raise ClientError(f"there is no file {path}")
            row = submission_commands.upload(client, self.slug, path, str(message), late=bool(late))
            row = wait_for_score(client, row) if wait else row
        require_valid(row, aside if "line " in (row["error"] or "") else "")
        return Receipt.of(row, self.details()["metric"])

    def submissions(self) -> pd.DataFrame:
        """Return your team's submissions, newest first."""
        with self._connect() as client:
            return _frame(submission_commands.own_submissions(client, self.slug), _HISTORY)

    def select(self, submission: Receipt | int, *, drop: bool = False) -> Receipt:
        """Choose a submission as a final, or with `drop` take it out."""
        number = submission.id if isinstance(submission, Receipt) else submission
        with self._connect() as client:
            if client.ask("GET", "submissions", number)["competition"] != self.slug:
                raise NotFoundError(f"submission {number} belongs to another competition")
            try:
                row = client.ask("DELETE" if drop else "PUT", "submissions", number, "final")
            except NotOpenError as refusal:  # which the server also gives when every place is taken
                raise ClientError(str(refusal)) from None
        return Receipt.of(row, self.details()["metric"])

    def leaderboard(self, board: str | None = None) -> pd.DataFrame:
        """Return the "quiz" or the "test" board; by default test, once it is revealed."""
        with self._connect() as client:
            found = competition_commands.whole_board(client, self.slug, board)
        extras = dict.fromkeys(name for row in found["rows"] for name in row["extras"])
        names = dict.fromkeys((*competition_commands.board_columns(found), *extras))
        table = _frame([row["extras"] | row for row in found["rows"]], tuple(names))
        table.attrs.update(board=found["board"], metric=found["metric"])
        return table

    def _ask(self, method: str, *route: str) -> Any:
        with self._connect() as client:
            return client.ask(method, "competitions", self.slug, *route)


def _cache_folder(url: str, slug: str) -> Path:
    # A digest, since an address holds characters that Windows allows in no name.
    own = hashlib.sha256(ascii((url, slug)).encode()).hexdigest()[:16]
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "holdout", own)


def _frame(rows: list[dict[str, Any]], names: tuple[str, ...]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(names))
    for name in names:
        if name in ("received_at", "submitted_at"):
            table[name] = pd.to_datetime(table[name], format="ISO8601", utc=True)
        elif name in ("rank", "quiz_rank", "rank_low", "rank_high"):
            table[name] = table[name].astype("Int64")
        elif name in ("quiz_score", "test_score"):
            table[name] = table[name].astype(float)
    return table
