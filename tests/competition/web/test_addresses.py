import pytest
from django.urls import reverse

from competition.models import User
from competition.services.accounts import users
from tests import cast
from tests.competition.web.visits import (
    NEW_PASSWORD,
    ask_for_reset,
    gets_in,
    log_in,
    set_password_through,
    sign_up,
)
from tests.mailing import inbox, link_in, with_mail  # noqa: F401

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("with_mail")]
OLD, NEW, TYPO = "old@example.org", "new@example.org", "nwe@example.org"
WAITING = reverse("account_email_verification_sent")


@pytest.fixture(params=["unconfirmed", "confirmed"])
def student(request):
    student = cast.user("student", email=OLD)
    student.emailaddress_set.create(email=OLD, primary=True, verified=request.param == "confirmed")
    return student


@pytest.fixture
def verifying(settings, with_mail):  # noqa: F811
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    settings.ACCOUNT_SIGNUP_FIELDS = [*settings.ACCOUNT_SIGNUP_FIELDS[:-1], "email*"]


def change_to(address, person, password=cast.PASSWORD):
    form = {"email": address, "password": password, "action_add": ""}
    return cast.browser(person).post(reverse("account_email"), form, follow=True)


def confirm(address):
    cast.browser().post(link_in(inbox(address)[-1]))


def gets_a_reset_link(address):
    before = len(inbox(address))
    ask_for_reset(address)
    return len(inbox(address)) > before


def test_a_change_of_address_needs_the_password(student):
    assert "not your password" in change_to(NEW, student, "a guess").text
    assert (inbox(NEW), gets_a_reset_link(NEW)) == ([], False)


def test_the_old_address_is_told_and_holds_until_the_new_one_is_confirmed(student):
    change_to(NEW, student)
    link = link_in(inbox(NEW)[0])
    assert [NEW in message.body for message in inbox(OLD)] == [True]
    assert [gets_a_reset_link(OLD), gets_a_reset_link(NEW)] == [True, False]
    cast.browser().post(link)
    assert f"is now {NEW}" in inbox(OLD)[-1].body
    assert [gets_a_reset_link(OLD), gets_a_reset_link(NEW)] == [False, True]


def test_a_new_password_cancels_a_change_that_a_thief_began(student):
    change_to(NEW, student)
    set_password_through(users.reset_path(student))
    confirm(NEW)
    assert cast.fresh(student).email == OLD


@pytest.mark.parametrize("corrected", [NEW, OLD])
def test_correcting_an_address_ends_the_link_to_the_mistyped_one(student, corrected):
    change_to(TYPO, student)
    stray = link_in(inbox(TYPO)[0])
    change_to(corrected, student)
    cast.browser().post(stray)
    assert cast.fresh(student).email == OLD


def test_asking_again_sends_the_link_again_but_not_for_ever(student):
    for sent in (1, 2, 3, 4, 5, 5):
        page = change_to(NEW, student)
        assert len(inbox(NEW)) == sent
    assert "Too many requests" in page.text
    assert len(inbox(OLD)) == 1


@pytest.mark.parametrize("verification", ["none", "mandatory"])
def test_signing_up_does_not_show_whether_an_address_has_an_account(student, verification, request):
    if verification == "mandatory":
        request.getfixturevalue("verifying")
    seen = []
    for name, address in (("prober", OLD), ("control", NEW)):
        answers = [sign_up(name, email=address), log_in(name, NEW_PASSWORD)]
        seen.append([(answer.status_code, answer.get("Location")) for answer in answers])
    assert seen[0] == seen[1]


def test_an_address_that_one_account_has_confirmed_is_not_given_to_another():
    first, second = cast.user("first"), cast.user("second")
    for person in (first, second):
        assert f"on its way to {NEW}" in change_to(NEW, person).text
        confirm(NEW)
    assert [cast.fresh(person).email for person in (first, second)] == [NEW, ""]


def test_many_accounts_with_one_address_neither_flood_it_nor_crowd_out_its_owner():
    for number in range(5):
        cast.user(f"squatter{number}", email=NEW)
    ask_for_reset(NEW)
    assert len(inbox(NEW)) == 3
    cast.user("owner", email=NEW).emailaddress_set.create(email=NEW, primary=True, verified=True)
    ask_for_reset(NEW)
    assert ["account owner" in message.body for message in inbox(NEW)[3:]] == [True]


@pytest.mark.usefixtures("verifying")
class TestWithVerification:
    def test_an_account_works_only_once_its_address_is_confirmed(self):
        sign_up("student", email=NEW)
        assert not gets_in("student", NEW_PASSWORD)
        confirm(NEW)
        assert gets_in("student", NEW_PASSWORD)

    def test_the_link_leads_on_to_the_invitation_but_only_in_the_browser_that_signed_up(self):
        owner, other = cast.browser(), cast.browser()
        sign_up("ann", client=owner, email=NEW, next="/join/code/")
        assert owner.post(link_in(inbox(NEW)[0])).url == "/join/code/"
        sign_up("bob", email=OLD)
        other.post(link_in(inbox(OLD)[0]))
        assert ["_auth_user_id" in client.session for client in (owner, other)] == [True, False]

    def test_an_account_with_no_address_is_asked_for_one(self):
        cast.user("administrator", is_superuser=True)
        client = cast.browser()
        page = client.get(log_in("administrator", client=client).url)
        assert "has none yet" in page.text
        assert client.get(reverse("people")).status_code == 302
        client.post(WAITING, {"email": NEW, "password": cast.PASSWORD})
        confirm(NEW)
        assert gets_in("administrator")

    def test_an_address_mistyped_at_sign_up_can_be_corrected_at_a_later_log_in(self):
        sign_up("student", email=TYPO)
        stray, client = link_in(inbox(TYPO)[0]), cast.browser()
        assert TYPO in client.get(log_in("student", NEW_PASSWORD, client=client).url).text
        client.post(WAITING, {"email": NEW, "password": NEW_PASSWORD})
        assert not gets_in("student", NEW_PASSWORD)  # and the reminder goes to the corrected address
        cast.browser().post(stray)
        assert not gets_in("student", NEW_PASSWORD)
        confirm(NEW)
        assert (bool(gets_in("student", NEW_PASSWORD)), User.objects.get().email) == (True, NEW)

    def test_only_someone_who_logged_in_and_gives_the_password_again_can_correct_it(self):
        left_open = cast.browser()
        sign_up("student", client=left_open, email=OLD)
        left_open.post(WAITING, {"email": NEW, "password": "a guess"})
        stranger = cast.browser().post(WAITING, {"email": NEW, "password": NEW_PASSWORD})
        assert (inbox(NEW), OLD in stranger.text) == ([], False)
