"""Teams that upload through the API, and try again until they are answered."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import httpx

from harness.answers import Answers, Attempt
from harness.processes import wait_for
from harness.servers import PATIENCE, Server, bearer

_MOST_AT_ONCE = 16
# Every so many uploads, an impatient client sends the file again without waiting for its answer.
_TWICE_EVERY = 7


@dataclass(frozen=True)
class Receipt:
    team: str
    attempt: Attempt
    submission: int


class Entrants:
    """Teams of one who have joined a competition, with a receipt for each upload that was acknowledged."""

    def __init__(self, server: Server, slug: str, answers: Answers, teams: list[str]) -> None:
        self.receipts: list[Receipt] = []
        self.answers: list[dict[str, Any]] = []  # with which the uploads were acknowledged
        self.setbacks: list[str] = []  # each status or connection error that made a client try again
        self._answers, self._numbers = answers, itertools.count()
        self._path = f"/api/v1/competitions/{slug}"
        self._teams = teams
        self._client = server.client()
        self._tokens = server.tokens(*teams)
        for team in self._tokens:
            self._ask(team, "POST", "join")

    def new_attempt(self) -> tuple[str, Attempt]:
        """Return a file that nobody has sent, and the team whose turn it is."""
        number = next(self._numbers)
        return self._teams[number % len(self._teams)], self._answers.attempt(number)

    def send(self, team: str, attempt: Attempt) -> int:
        answer = self._ask(team, "POST", "submissions", files={"file": ("predictions.csv", attempt.content)})
        self.receipts.append(Receipt(team, attempt, answer["id"]))
        self.answers.append(answer)
        return answer["id"]

    def stream(self, count: int, seconds: float) -> None:
        """Start new uploads evenly over the time, and return when all have been acknowledged."""
        with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
            sending = []
            for number in range(count):
                upload = self.new_attempt()
                sending.append(pool.submit(self.send, *upload))
                if number % _TWICE_EVERY == 0:
                    sending.append(pool.submit(self.send, *upload))
                time.sleep(seconds / count)
            for future in sending:
                future.result()

    def submissions(self) -> dict[int, dict[str, Any]]:
        """Return what the API tells the teams of all their submissions."""
        return {row["id"]: row for team in self._tokens for row in self._ask(team, "GET", "submissions")}

    def board(self) -> dict[str, Any]:
        return self._ask(self._teams[0], "GET", "leaderboard")

    def _ask(self, team: str, method: str, route: str, files: dict[str, Any] | None = None) -> Any:
        """Repeat a request until it meets no connection error and no server error, and return its JSON."""
        headers = bearer(self._tokens[team])

        def answered() -> httpx.Response | None:
            try:
                response = self._client.request(method, f"{self._path}/{route}", headers=headers, files=files)
            except httpx.TransportError as error:
                self.setbacks.append(type(error).__name__)
                return None
            if response.is_server_error:
                self.setbacks.append(str(response.status_code))
                return None
            return response.raise_for_status()

        return wait_for(answered, f"an answer to {method} {route}", timeout=PATIENCE, interval=0.3).json()
