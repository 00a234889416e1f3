"""A board that is kept between requests is never out of date, and never someone else's."""

import gzip
import json
import re

import pytest

from competition.models import Standing
from competition.services.entrants import eligibility
from competition.services.results import reports, reveal
from competition.services.workers import job_runner
from tests import cast

API, PAGE = "/api/v1/competitions/prize/leaderboard", "/c/prize/leaderboard/"


@pytest.fixture
def contest(db):
    return cast.competition(entry="link")


def test_a_poll_gets_304_until_the_board_changes_and_reads_no_board_meanwhile(
    contest, django_assert_max_num_queries
):
    ann = cast.join(contest, "ann")
    client, seen = cast.api(ann), set()
    for act in (
        lambda: cast.submit(contest, ann),
        lambda: eligibility.disqualify(cast.team_of(contest, ann), "olga", "x"),
    ):
        act()
        answer = client.get(API, headers={"Accept-Encoding": "gzip", "If-None-Match": ", ".join(seen)})
        assert json.loads(gzip.decompress(answer.content)) == client.get(API).json()
        seen.add(answer["ETag"])
        with django_assert_max_num_queries(3):  # the token, the competition and the team
            assert client.get(API, headers={"If-None-Match": answer["ETag"]}).status_code == 304
    assert len(seen) == 2 and "ann" not in client.get(API).text


def test_each_reader_gets_their_own_row_marked_and_an_outsider_gets_nothing(contest):
    people = [cast.join(contest, name) for name in ("ann", "bob")]
    for person, noise in zip(people, (0.3, 0.6), strict=True):
        cast.submit(contest, person, noise)
    for rank, person in [*enumerate(people, 1)] * 2:
        page = cast.browser(person).get(PAGE).text
        assert re.findall(r'id="team-(\d+)" class="mine"', page) == [str(cast.team_of(contest, person).pk)]
        assert f"<dt>Your team</dt><dd>#{rank}<" in page and "Manage" not in page
    etag = cast.api(people[0]).get(API)["ETag"]
    assert cast.api(cast.user("eve")).get(API, headers={"If-None-Match": etag}).status_code == 404
    assert cast.browser().get(PAGE).status_code == 404


def test_the_final_board_has_ranges_of_ranks_and_an_earlier_one_keeps_its_figures(contest):
    best, ann = cast.join(contest, "best"), cast.join(contest, "ann")
    cast.submit(contest, best, 0.1)
    text = cast.predictions(contest, 0.6)
    for person in (ann, cast.join(contest, "bob")):
        cast.submit(contest, person, content=text)
    cast.close_and_reveal(contest)
    rows = [
        (row["rank_low"], row["rank_high"], row["tied_with_winner"])
        for row in cast.api(ann).get(API).json()["rows"]
    ]
    assert rows == [(1, 1, True), (2, 3, False), (2, 3, False), *[(None, None, False)] * 2]
    page = cast.browser(ann).get(PAGE).text
    assert page.count("<span>2–3</span>") == page.count('<rect x="33.33%" width="66.67%"') == 2
    Standing.objects.update(rank_low=None, rank_high=None, tied_with_winner=True)
    cast.close(contest)  # which draws a new mark
    page = cast.browser(ann).get(PAGE).text
    assert "Could rank" not in page and page.count("tied with first") == 2


def test_a_report_that_someone_opens_is_written_first(contest, monkeypatch):
    people = [cast.join(contest, name) for name in ("ann", "bob")]
    last = [cast.submit(contest, person, noise) for person, noise in zip(people, (0.3, 3), strict=True)][-1]
    reveal.start(cast.close(contest), "olga")
    job_runner.run_next()
    assert "being written" in cast.browser(people[1]).get(f"{PAGE}{last.team_id}/").text
    monkeypatch.setattr(reports, "_TURN_SECONDS", -1)
    job_runner.run_next()
    assert [row.submission for row in Standing.objects.filter(report__isnull=False)] == [last]
