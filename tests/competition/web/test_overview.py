from datetime import timedelta

import pytest
from django.utils import timezone

from competition.models import Competition
from competition.services.entrants import admission, eligibility
from competition.services.setup import announcements
from tests import cast
from tests.competition.web.pages import HTMX, words

pytestmark = pytest.mark.django_db


def test_home_lists_my_competitions_first_and_hides_link_only_ones_from_others(client):
    now = timezone.now()
    mine = Competition.objects.create(slug="a", title="Classroom", entry="link", published_at=now)
    Competition.objects.create(slug="b", title="Newer", published_at=now)
    page = words(cast.browser(cast.join(mine, "ann")).get("/"))
    assert page.index("Classroom RMSE · 1 participant, you included") < page.index(
        "Newer RMSE · 0 participants"
    )
    assert "Classroom" not in words(client.get("/"))


def test_an_invitation_link_leads_through_sign_up_to_the_data(client):
    contest = cast.competition(entry="link", rules="No outside data.")
    link = f"/join/{contest.invite_code}/"
    page = client.get(link)
    assert "No outside data." in words(page)
    assert "/c/prize/" not in page.text  # each such link would be a 404 to this visitor
    sign_up = page.text.partition('">Sign up to join')[0].rpartition('href="')[2]

    fields = {"username": "ann", "password1": cast.PASSWORD, "password2": cast.PASSWORD}
    assert client.post(sign_up, fields).url == link
    assert not contest.memberships.exists()
    assert "Your first score" in words(client.post(link, follow=True))
    assert client.get(link).url == "/c/prize/"


def test_a_replaced_link_says_whom_to_ask(client):
    contest = cast.competition(entry="link")
    admission.renew_invitation_link(contest, "organiser")
    page = client.get(f"/join/{contest.invite_code}/")
    assert page.status_code == 404
    assert "Ask the organiser" in words(page)


@pytest.mark.parametrize(("approve", "outcome"), [(True, "You have joined"), (False, "was declined")])
def test_the_waiting_page_moves_on_when_the_organiser_answers(approve, outcome):
    contest = cast.competition(entry="approval")
    client = cast.browser(cast.user("ann"))
    assert "Waiting for approval" in words(client.post("/c/prize/join/", follow=True))
    assert client.get("/c/prize/", headers=HTMX).status_code == 204
    admission.answer_request(contest.join_requests.get(), "organiser", approve=approve)
    assert outcome in words(client.get(client.get("/c/prize/", headers=HTMX)["HX-Redirect"]))


def test_outsiders_of_a_private_competition_see_no_team_score_or_announcement(client):
    contest = cast.competition()
    score = cast.submit(contest, cast.join(contest, "annabel")).quiz_score
    eligibility.disqualify(cast.team_of(contest, cast.join(contest, "robert")), "organiser", "Two accounts.")
    announcements.announce(contest, "organiser", "A hint")
    private = ("annabel", "robert", f"{score:.4f}", "A hint")
    assert all(text in words(client.get("/c/prize/")) for text in private)
    Competition.objects.update(entry="approval")
    for path in ("/c/prize/", "/c/prize/verify/"):
        assert not any(text in words(client.get(path)) for text in private)


def test_the_last_call_is_announced(client):
    closes = timezone.now() + timedelta(days=90)
    contest = cast.competition(target_improvement=0.1, last_call_days=30, closes_at=closes)
    assert "A team has reached the target" not in words(client.get("/c/prize/"))
    cast.submit(contest, cast.join(contest, "ann"), noise=0.1)
    assert "Last call. A team has reached the target" in words(client.get("/c/prize/"))


@pytest.mark.parametrize(("test_noise", "verdict"), [(0.1, "Winner ann"), (2, "There is no winner")])
def test_a_winner_is_named_only_if_the_target_holds_on_test(client, test_noise, verdict):
    contest = cast.competition(target_improvement=0.1, winner_needs_target=True)
    cast.submit(contest, cast.join(contest, "ann"), noise=0.1, test_noise=test_noise)
    cast.close_and_reveal(contest)
    assert verdict in words(client.get("/c/prize/"))


@pytest.mark.parametrize("tab", ["", "data/", "leaderboard/", "verify/"])
def test_an_organiser_can_look_at_a_draft_that_has_no_split(tab):
    organiser = cast.user("olga")
    Competition.objects.create(slug="draft", title="Soon").organisers.add(organiser)
    assert "Only organisers can see it" in words(cast.browser(organiser).get(f"/c/draft/{tab}"))
