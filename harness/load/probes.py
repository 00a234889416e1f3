"""Timing single requests and scores, and counting their queries. This runs inside `holdout manage shell`."""

import time
from collections.abc import Callable
from functools import partial

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from competition.models import Competition, User
from competition.services.accounts import tokens
from competition.services.submissions import boards, judging
from competition.services.workers import sweep
from harness.load.population import answers_of
from harness.servers import bearer

_REPEATS = 21

Cost = tuple[float, int]  # the seconds of the fastest call, and its queries


def _cost(action: Callable[[], object]) -> Cost:
    action()
    with CaptureQueriesContext(connection) as queries:
        action()
    count, times = len(queries), []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times), count


def _client(user: User) -> Client:
    client = Client(headers={"Host": "localhost", **bearer(tokens.issue(user, "load"))})
    client.force_login(user)
    return client


def _get(client: Client, path: str) -> None:
    if (status := client.get(path).status_code) != 200:
        raise RuntimeError(f"{path} answered {status}")


def _last_team(competition: Competition) -> Client:
    """Return the visitor whose own row takes longest to find: it is on none of the pages that are timed."""
    rows = boards.page(competition, offset=boards.page(competition).total - 3).rows
    return _client(User.objects.get(memberships__team=[row.team_id for row in rows if row.rank][-1]))


def board_costs(slug: str) -> dict[str, Cost]:
    competition = Competition.objects.get(slug=slug)
    page, api = f"/c/{slug}/leaderboard/", f"/api/v1/competitions/{slug}/leaderboard"
    last = boards.page(competition).total // 50
    paths = {
        "page": page,
        "page, the last full one": f"{page}?page={last}",
        "API, 500 rows": api,
        "API, the last 50 rows": f"{api}?offset={50 * (last - 1)}&limit=50",
    }
    client = _last_team(competition)
    return {name: _cost(partial(_get, client, path)) for name, path in paths.items()}


def other_costs(slug: str) -> dict[str, Cost]:
    competition = Competition.objects.get(slug=slug)
    entrant, organiser = _last_team(competition), _client(User.objects.get(username="organiser"))
    pages = {
        "overview": (entrant, ""),
        "search of the board": (entrant, "leaderboard/?q=team12"),
        "a team's submissions": (entrant, "submissions/"),
        "organiser's dashboard": (organiser, "manage/"),
        "organiser's submissions": (organiser, "manage/submissions/"),
        "organiser's teams": (organiser, "manage/teams/"),
    }
    costs = {
        name: _cost(partial(_get, client, f"/c/{slug}/{path}")) for name, (client, path) in pages.items()
    }
    return costs | {
        "upload": _upload(competition),
        "score": _cost(judging.score_next),
        "sweep": _cost(sweep.sweep),
    }


def _upload(competition: Competition) -> Cost:
    answers = answers_of(competition)
    waiting = [
        (_client(User.objects.get(username=f"team{number}")), answers.attempt(2 * 10**6 + number).content)
        for number in range(_REPEATS + 2)
    ]

    def send() -> None:
        client, content = waiting.pop()
        path = f"/api/v1/competitions/{competition.slug}/submissions"
        if (status := client.post(path, {"file": SimpleUploadedFile("p.csv", content)}).status_code) != 202:
            raise RuntimeError(f"an upload was answered with {status}")

    return _cost(send)
