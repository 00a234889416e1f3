"""The last seconds before a deadline: many teams upload and wait for their scores, while many people watch."""

import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx

from harness.answers import Attempt
from harness.processes import wait_for
from harness.servers import PATIENCE, Server, bearer


class Crowd:
    """Senders and readers, each with a thread and a connection. Nobody retries, so any error shows."""

    def __init__(self, server: Server, slug: str, *, window: float, poll: float) -> None:
        """The uploads are spread over `window` seconds, and each reader asks every `poll` seconds."""
        self._window, self._poll = window, poll
        self.statuses: Counter[int] = Counter()
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self._server, self._slug = server, slug
        self._counting, self._over = threading.Lock(), threading.Event()

    def run(self, uploads: list[tuple[str, Attempt]], cookies: list[str]) -> list[float | None]:
        """Return the quiz scores that the senders were shown. Each upload is a token and a file."""
        senders = [self._client(bearer(token)) for token, _ in uploads]
        readers = [self._client({"Cookie": cookie}) for cookie in cookies]
        with ThreadPoolExecutor(len(senders) + len(readers)) as pool:
            try:
                reading = [
                    pool.submit(self._read, client, self._poll * number / len(readers), api=number % 4 == 0)
                    for number, client in enumerate(readers)
                ]
                sending = [
                    pool.submit(self._send, client, self._poll + self._window * number / len(senders), file)
                    for number, (client, (_, file)) in enumerate(zip(senders, uploads, strict=True))
                ]
                scores = [future.result() for future in sending]
            finally:
                self._over.set()
            for future in reading:
                future.result()
        return scores

    def _client(self, headers: dict[str, str]) -> httpx.Client:
        return self._server.client(
            headers=headers, timeout=PATIENCE, limits=httpx.Limits(keepalive_expiry=60)
        )

    def _timed(self, kind: str, request: Callable[[], httpx.Response]) -> httpx.Response:
        start = time.perf_counter()
        response = request()
        with self._counting:
            self.seconds[kind].append(time.perf_counter() - start)
            self.statuses[response.status_code] += 1
        return response

    def _read(self, client: httpx.Client, delay: float, *, api: bool) -> None:
        """Poll the board. A script fetches 500 rows; a browser gets a new board only if its own is stale."""
        path = f"/api/v1/competitions/{self._slug}/leaderboard" if api else f"/c/{self._slug}/leaderboard/"
        headers: dict[str, str] = {}
        while not self._over.wait(delay):
            due = time.monotonic() + self._poll
            response = self._timed("leaderboard", partial(client.get, path, headers=headers))
            if seen := re.search(r'"X-Holdout-Seen": "([^"]+)"', response.text):
                headers = {"X-Holdout-Seen": seen[1], "HX-Request": "true"}
            elif api and "ETag" in response.headers:
                headers = {"If-None-Match": response.headers["ETag"]}
            delay = max(due - time.monotonic(), 0)

    def _send(self, client: httpx.Client, delay: float, file: Attempt) -> float | None:
        time.sleep(delay)
        start, path = time.perf_counter(), f"/api/v1/competitions/{self._slug}/submissions"
        files = {"file": ("predictions.csv", file.content)}
        response = self._timed("upload", partial(client.post, path, files=files))
        if response.status_code != 202:
            return None
        path = f"/api/v1/submissions/{response.json()['id']}"
        score = wait_for(
            lambda: self._timed("status", partial(client.get, path)).json().get("quiz_score"),
            timeout=PATIENCE,
            interval=1,
        )
        with self._counting:
            self.seconds["from sending to seeing the score"].append(time.perf_counter() - start)
        return score
