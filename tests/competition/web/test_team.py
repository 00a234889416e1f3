import pytest
from django.utils import timezone

from competition.models import Competition, Invitation
from tests import cast
from tests.competition.web.pages import words

pytestmark = pytest.mark.django_db

TEAM = "/c/prize/team/"


@pytest.fixture
def contest():
    return Competition.objects.create(slug="prize", title="Prize", published_at=timezone.now())


@pytest.fixture
def ann(contest):
    return cast.browser(cast.join(contest, "ann"))


@pytest.fixture
def bob(contest):
    return cast.browser(cast.join(contest, "bob"))


def invite(host, username):
    host.post(TEAM, {"action": "invite", "username": username})
    return f"{TEAM}invitations/{Invitation.objects.get().pk}/"


def test_a_taken_name_is_explained_and_kept_in_the_field(ann, bob):
    page = ann.post(TEAM, {"action": "rename", "name": "BOB"})
    assert "Another team has that name." in words(page)
    assert 'value="BOB"' in page.text


def test_an_unknown_username_is_explained(ann):
    assert "Nobody has the username zed" in words(ann.post(TEAM, {"action": "invite", "username": "zed"}))


def test_an_invitation_is_accepted_and_the_guest_can_leave_again(ann, bob):
    invitation = invite(ann, "bob")
    assert "ann invites you" in words(bob.get(TEAM))
    assert ann.post(invitation, {"action": "accept"}).status_code == 404
    assert "ann 2 of 4 places" in words(bob.post(invitation, {"action": "accept"}, follow=True))
    assert "bob 1 of 4 places" in words(bob.post(TEAM, {"action": "leave"}, follow=True))


def test_a_declined_invitation_changes_no_team(contest, ann, bob):
    bob.post(invite(ann, "bob"), {"action": "drop"})
    assert not Invitation.objects.exists()
    assert contest.teams.count() == 2


def test_after_the_merger_deadline_the_page_offers_no_move(ann, bob):
    invite(ann, "bob")
    Competition.objects.update(merger_deadline=timezone.now())
    page = words(bob.get(TEAM))
    assert "The merger deadline has passed" in page
    assert "Accept" not in page
    assert "Invite a team-mate" not in page
