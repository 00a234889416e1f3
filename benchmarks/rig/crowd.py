"""The last seconds before a deadline: many teams upload and wait for their scores, while many people watch."""

import re
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx

from benchmarks.rig.answers import Attempt
from benchmarks.rig.entrants import PATIENCE
from tests.live import Server, wait_for

WINDOW_SECONDS = 10
POLL_SECONDS = 5


class Crowd:
    """Everyone has a thread and a connection of their own. Nobody retries, so any error shows."""

    def __init__(self, server: Server, slug: str) -> None:
        self.statuses: Counter[int] = Counter()
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._server, self._slug = server, slug
        self._counting, self._over = threading.Lock(), threading.Event()

    def run(self, uploads: list[tuple[str, Attempt]], cookies: list[str]) -> list[float | None]:
        """Each upload is a token and a file. Returns the quiz scores that the senders were shown."""
        senders = [self._client({"Authorization": f"Bearer {token}"}) for token, _ in uploads]
        readers = [self._client({"Cookie": cookie}) for cookie in cookies]
        with ThreadPoolExecutor(len(senders) + len(readers)) as pool:
            try:
                reading = [
                    pool.submit(self._read, client, POLL_SECONDS * number / len(readers), api=number % 4 == 0)
                    for number, client in enumerate(readers)
                ]
                sending = [
                    pool.submit(
                        self._send, client, POLL_SECONDS + WINDOW_SECONDS * number / len(senders), file
                    )
                    for number, (client, (_, file)) in enumerate(zip(senders, uploads, strict=True))
                ]
                scores = [future.result() for future in sending]
            finally:
                self._over.set()
            for future in reading:
                future.result()
        return scores

    def _client(self, headers: dict[str, str]) -> httpx.Client:
        return self._server.client(headers=headers, timeout=PATIENCE)

    def _request(self, kind: str, client: httpx.Client, path: str, **options: Any) -> httpx.Response:
        start = time.perf_counter()
        response = client.request("POST" if "files" in options else "GET", path, **options)
        with self._counting:
            self.seconds[kind].append(time.perf_counter() - start)
            self.statuses[response.status_code] += 1
        return response

    def _read(self, client: httpx.Client, delay: float, *, api: bool) -> None:
        """A script fetches 500 rows. A browser says which board it has, and gets a new one if that is stale."""
        path = f"/api/v1/competitions/{self._slug}/leaderboard" if api else f"/c/{self._slug}/leaderboard/"
        headers: dict[str, str] = {}
        while not self._over.wait(delay):
            due = time.monotonic() + POLL_SECONDS
            response = self._request("leaderboard", client, path, headers=headers)
            if seen := re.search(r'"X-Holdout-Seen": "([^"]+)"', response.text):
                headers = {"X-Holdout-Seen": seen[1], "HX-Request": "true"}
            delay = max(due - time.monotonic(), 0)

    def _send(self, client: httpx.Client, delay: float, file: Attempt) -> float | None:
        time.sleep(delay)
        start, path = time.perf_counter(), f"/api/v1/competitions/{self._slug}/submissions"
        response = self._request("upload", client, path, files={"file": ("predictions.csv", file.content)})
        if response.status_code != 202:
            return None
        path = f"/api/v1/submissions/{response.json()['id']}"
        score = wait_for(
            lambda: self._request("status", client, path).json().get("quiz_score"),
            timeout=PATIENCE,
            interval=1,
        )
        with self._counting:
            self.seconds["from sending to seeing the score"].append(time.perf_counter() - start)
        return score
