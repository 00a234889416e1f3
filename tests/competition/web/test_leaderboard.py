import html
import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competition.models import Submission, Team
from competition.services.entrants import teams
from competition.services.guards.locking import locked
from competition.services.submissions import boards
from tests import cast
from tests.competition.web.pages import HTMX, rows, words

pytestmark = pytest.mark.django_db

BOARD = "/c/prize/leaderboard/"


def crowd(contest, numbers):
    """Team n scores n / 10,000, which beats every reference."""
    made = Team.objects.bulk_create(Team(competition=contest, name=f"Équipe {n}") for n in numbers)
    best = Submission.objects.bulk_create(
        Submission(competition=contest, team=team, size=1, status="scored", quiz_score=n / 10_000)
        for n, team in zip(numbers, made, strict=True)
    )
    for team, submission in zip(made, best, strict=True):
        team.best, team.best_loss = submission, submission.quiz_score
    with locked(contest.pk):
        Team.objects.bulk_update(made, ["best", "best_loss"])


def poll(client, page):
    headers = json.loads(re.search(r"hx-headers='(.*?)'", page.text)[1])
    return client.get(BOARD, headers=HTMX | headers)


def test_the_target_line_divides_those_who_reach_it_from_the_rest(client):
    contest = cast.competition(target_improvement=0.1)
    good = cast.submit(contest, cast.join(contest, "ann"), noise=0.3).quiz_score
    cast.submit(contest, cast.join(contest, "bob"), noise=5)
    reference = boards.reference_score(contest, "quiz")
    first, line, *rest = rows(client.get(BOARD))
    assert first.startswith(f"1 ann {good:.4f} +{100 * (1 - good / reference):.2f}%")
    assert line == f"Target {0.9 * reference:.4f} +10.00%"
    assert rest[0].startswith("– bias reference")
    assert rest[-1].startswith("2 bob")


def test_find_my_team_leads_to_the_page_that_has_it():
    contest = cast.competition()
    crowd(contest, range(1, 121))
    ann = cast.join(contest, "ann")
    cast.submit(contest, ann, noise=0.3)
    client = cast.browser(ann)
    page = client.get(BOARD, {"q": "7"})
    assert "Your team #121" in words(page)
    query, anchor = html.unescape(re.search(r'id="find-my-team"[^>]* href="(.*?)"', page.text)[1]).split("#")
    found = client.get(BOARD + query)
    assert rows(found)[20].startswith("121 ann you")
    assert f'id="{anchor}"' in found.text


def test_a_search_ignores_case_and_keeps_the_true_ranks(client):
    crowd(cast.competition(), range(1, 121))
    assert [row.split()[0] for row in rows(client.get(BOARD, {"q": " éQUIPE 12 "}))] == ["12", "120"]
    assert "No team matches" in words(client.get(BOARD, {"q": "%\0"}))


def test_a_page_number_out_of_range_still_shows_the_board(client):
    crowd(cast.competition(), range(1, 61))
    firsts = [rows(client.get(BOARD, {"page": page}))[0].split()[0] for page in ("x", "2", "9" * 30)]
    assert firsts == ["1", "51", "51"]


@pytest.mark.parametrize("query", [{"page": 2}, {"q": "quipe"}])
def test_the_number_of_queries_does_not_grow_with_the_teams(query):
    contest = cast.competition()
    ann = cast.join(contest, "ann")
    cast.submit(contest, ann)
    client, counts = cast.browser(ann), []
    for numbers in (range(1, 111), range(111, 400)):
        crowd(contest, numbers)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(BOARD, query).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_poll_gets_nothing_the_board_or_a_reload_as_things_change(client):
    contest = cast.competition()
    ann = cast.join(contest, "ann")
    page = client.get(BOARD)
    assert poll(client, page).status_code == 204

    cast.submit(contest, ann, noise=0.3)
    page = poll(client, page)
    assert rows(page)[0].startswith("1 ann")
    assert "Best quiz score over time" in words(page)
    assert "<html" not in page.text

    teams.rename(contest, ann, "Renamed")
    page = poll(client, page)
    assert rows(page)[0].startswith("1 Renamed")
    cast.close(contest)
    assert poll(client, page)["HX-Refresh"] == "true"
