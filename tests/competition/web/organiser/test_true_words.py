"""Pages say what is so, and leave a way on."""

import re
from datetime import UTC, datetime

import pytest
import time_machine

from competition.models import Competition, Submission
from competition.services.entrants import admission, eligibility, teams
from competition.services.results import bundles
from competition.services.setup import announcements, rules
from competition.services.setup.plans import Plan
from tests import cast
from tests.competition.web.organiser.paper import address, confirm, fields, words
from tests.competition.web.pages import upload

JOIN = "Accept the rules and join"


def asker(contest, *, declined):
    Competition.objects.update(entry="approval")
    person = cast.join(contest, "ann")
    if declined:
        admission.answer_request(person.join_requests.get(), "olga", approve=False)
    return cast.browser(person)


@pytest.mark.parametrize("declined", [False, True])
@pytest.mark.parametrize("kind", ["public", "link"])
def test_those_who_asked_can_join_once_no_approval_is_needed(contest, declined, kind):
    ann = asker(contest, declined=declined)
    rules.change(contest, "olga", entry=kind)
    assert JOIN in words(ann.get(f"/join/{contest.invite_code}/"))


@pytest.mark.parametrize("page", ["data/", "submit/", "data/probe.csv"])
def test_a_declined_person_is_not_told_to_join(contest, page):
    text = words(asker(contest, declined=True).get(f"/c/prize/{page}"))
    assert "Your request was declined" in text
    assert not re.search("Join (to|the)", text)


def test_the_submit_page_offers_to_join(contest):
    page = cast.browser(cast.user("ann")).get("/c/prize/submit/")
    assert (page.status_code, JOIN in words(page)) == (403, True)


def test_a_disqualified_team_gets_no_data(contest):
    ann = cast.join(contest, "ann")
    eligibility.disqualify(cast.team_of(contest, ann), "olga", "Two accounts")
    assert cast.browser(ann).get("/c/prize/data/probe.csv").status_code == 403
    assert cast.api(ann).get("/api/v1/competitions/prize/files/probe.csv").status_code == 403
    assert "probe.csv" not in words(cast.browser(ann).get("/c/prize/data/"))


def test_an_announcement_is_edited_and_deleted_in_sight_of_entrants(site, contest):
    site.post(address("announcements", contest), {"body": "Due on Monday"})
    number, visitor = contest.announcements.get().pk, cast.browser()
    assert "Private" not in words(site.get(address("log", contest)))
    site.post(address("edit_announcement", contest, number), {"body": "Due on Friday"})
    assert re.search("edited .*Due on Friday", words(visitor.get("/c/prize/")))
    confirm(site, site.post(address("delete_announcement", contest, number)))
    assert "Due on" not in words(visitor.get("/c/prize/"))
    log = words(visitor.get("/c/prize/verify/"))
    assert re.search("Deleted announcement.*Due on Friday.*Due on Monday", log)


def test_a_last_call_without_a_deadline_names_none(contest):
    rules.change(contest, "olga", target_improvement=0.1, last_call_days=30)
    cast.submit(contest, cast.join(contest, "ann"), 0.1)
    rules.change(contest, "olga", closes_at=None)
    assert "until the organisers close the competition" in words(cast.browser().get("/c/prize/"))


def test_changing_the_zone_gives_the_times_that_result(site, contest):
    Competition.objects.update(closes_at=datetime(2041, 1, 10, 17, tzinfo=UTC))
    page = address("settings", contest)
    saved = site.post(page, fields(site.get(page), "title") | {"time_zone": "America/New_York"}, follow=True)
    assert "The deadline is 2041-01-10 12:00 America/New_York." in words(saved)


def test_the_final_board_says_when_there_is_no_winner(contest):
    rules.change(contest, "olga", target_improvement=0.5, winner_needs_target=True)
    cast.submit(contest, cast.join(contest, "ann"), 2)
    cast.close_and_reveal(contest)
    assert "There is no winner. The rules ask" in words(cast.browser().get("/c/prize/leaderboard/"))


def test_a_ladder_says_where_its_extra_column_is_and_shows_it_there(db):
    contest = cast.competition(plan=Plan(extra_metrics=("mae",), leaderboard="ladder"))
    assert "MAE is shown on the final board only" in words(cast.browser().get("/c/prize/leaderboard/"))
    cast.close_and_reveal(contest)
    assert ">MAE</th>" in cast.browser().get("/c/prize/leaderboard/").text


def test_a_teams_link_lists_that_teams_submissions_alone(site, contest):
    mine, _ = (cast.send(contest, cast.join(contest, name)) for name in ("ann", "joanna"))
    link = re.search(r'href="([^"]*)">ann</a>', site.get(address("teams", contest)).text)[1]
    assert list(site.get(link).context["pager"]) == [mine]


@pytest.mark.services
def test_an_organisers_search_ignores_case_beyond_ascii(site, contest):
    teams.rename(contest, cast.join(contest, cast.user("ann", full_name="Ånne Øst")), "Équipe")
    cast.join(contest, "bob")
    for text in ("équipe", "øst"):
        assert [team.name for team in site.get(address("teams", contest), {"q": text}).context["pager"]] == [
            "Équipe"
        ]


def test_score_again_is_offered_only_where_it_would_work(site, organiser):
    contest = cast.competition(organiser=organiser, leaderboard="ladder")
    ann = cast.join(contest, "ann")
    before = cast.submit(contest, ann)
    cast.merge(contest, ann, cast.join(contest, "bob"))
    after = cast.submit(contest, ann)
    page = site.get(address("submissions", contest)).text
    assert [address("score_again", contest, row.pk) in page for row in (before, after)] == [False, True]


@pytest.mark.parametrize(("kind", "audience"), [("public", "anyone"), ("approval", "every participant")])
def test_the_pages_name_those_who_can_really_check_the_result(site, contest, kind, audience):
    Competition.objects.update(entry=kind)
    bundles.publish(cast.close_and_reveal(contest), "olga")
    cast.work()
    assert f"so {audience} can check" in words(site.get(address("dashboard", contest)))
    assert f"so that {audience} can check" in words(cast.browser().get("/c/prize/"))
    assert (cast.browser().get("/c/prize/bundle.zip").status_code == 200) == (kind == "public")


def test_a_refusals_time_is_marked_for_the_viewers_zone(contest):
    rules.change(contest, "olga", daily_limit=1, time_zone="Asia/Tokyo")
    with time_machine.travel(datetime(2031, 1, 1, 12, tzinfo=UTC)):
        ann = cast.browser(cast.join(contest, "ann"))
        upload(ann, "first")
        page, answer = upload(ann, "second"), upload(ann, "second", headers={"X-Holdout-Upload": "true"})
    assert 'It resets at <time datetime="2031-01-01T15:00:00+00:00"' in page.text
    assert answer.json()["moment"] == {
        "text": "2031-01-02 00:00 Asia/Tokyo",
        "at": "2031-01-02T00:00:00+09:00",
    }


def test_a_quota_that_resets_after_the_close_promises_no_more(contest):
    with time_machine.travel(datetime(2031, 1, 1, 12, tzinfo=UTC)):
        rules.change(contest, "olga", daily_limit=1, closes_at=datetime(2031, 1, 1, 17, tzinfo=UTC))
        ann = cast.browser(cast.join(contest, "ann"))
        upload(ann, "first")
        assert "closes before it resets" in words(upload(ann, "second"))
        assert "You get more" not in words(ann.get("/c/prize/submit/"))


def test_an_upload_after_the_session_has_ended_leads_to_the_log_in(contest):
    Competition.objects.update(entry="link")
    headers = {"X-Holdout-Upload": "true", "Referer": "http://testserver/c/prize/submit/"}
    visitor = cast.browser()
    location = upload(visitor, "mine", headers=headers).json()["location"]
    assert location == "/accounts/login/?next=/c/prize/submit/"
    assert "nothing was changed" in words(visitor.get(location))


def test_a_submit_page_from_before_the_reveal_leads_to_a_late_entry(contest):
    ann = cast.browser(cast.join(contest, "ann"))
    cast.close_and_reveal(contest)
    assert upload(ann, "mine", headers={"X-Holdout-Upload": "true"}).json() == {
        "location": "/c/prize/submit/"
    }
    assert fields(upload(ann, "mine"), "message")["late"] == ["true"]
    assert not Submission.objects.filter(file_name="mine.csv").exists()


def test_an_edit_does_not_overwrite_a_colleagues_unseen(site, contest):
    page = address("edit_announcement", contest, announcements.announce(contest, "olga", "Room A1").pk)
    stale = fields(site.get(page), "body")
    site.post(page, stale | {"body": "Room B12"})
    warned = site.post(page, stale | {"body": "In room A1"})
    assert "It is now “Room B12”" in words(warned)
    site.post(page, fields(warned, "body"))
    assert contest.announcements.get().body == "In room A1"


def test_organisers_see_merges_and_departures_in_the_log(site, contest):
    ann, bob = cast.join(contest, "ann"), cast.join(contest, "bob")
    cast.merge(contest, ann, bob)
    teams.leave(contest, bob)
    assert re.search("Left a team · bob.*bob joined ann", words(site.get(address("log", contest))))
