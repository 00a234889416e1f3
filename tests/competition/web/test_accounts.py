import re

import pytest
from django.urls import reverse

from competition.models import User
from competition.services.accounts import tokens, users
from tests import cast
from tests.competition.web.visits import NEW_PASSWORD, TWICE, sign_up
from tests.mailing import inbox, with_mail  # noqa: F401

pytestmark = pytest.mark.django_db


def test_signing_up_needs_no_mail_and_gives_no_powers():
    assert sign_up("student", student_id="007").status_code == 302
    student = User.objects.get()
    assert (student.student_id, student.can_create) == ("007", False)


def test_the_set_up_link_makes_one_administrator_and_is_then_dead():
    link = users.setup_path()
    assert sign_up("guesser", reverse("setup", args=["0" * 40])).status_code == 404
    assert [sign_up(name, link).status_code for name in ("first", "second")] == [302, 404]
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert users.setup_path() is None


def test_a_token_is_shown_once_and_only_its_owner_can_revoke_it():
    student = cast.user("student")
    client = cast.browser(student)
    secret = re.search(r"holdout_[\w-]{40,}", client.post(reverse("tokens"), {"name": "laptop"}).text)[0]
    assert secret not in client.get(reverse("tokens")).text
    revoke = reverse("revoke_token", args=[student.tokens.get().pk])
    cast.browser(cast.user("rival")).post(revoke)
    assert tokens.find_owner(secret) == student
    client.post(revoke)
    assert tokens.find_owner(secret) is None


def test_an_administrator_names_organisers_but_cannot_leave_the_server_without_one():
    administrator, colleague = cast.user("administrator", is_superuser=True), cast.user("colleague")
    for person in (colleague, administrator):
        cast.browser(administrator).post(reverse("person", args=[person.pk]), {"role": "organiser"})
    assert [users.role_of(cast.fresh(person)) for person in (colleague, administrator)] == [
        "organiser",
        "administrator",
    ]


def test_revoking_a_token_twice_is_no_error():
    student = cast.user("student")
    tokens.issue(student, "laptop")
    client, revoke = cast.browser(student), reverse("revoke_token", args=[student.tokens.get().pk])
    assert [client.post(revoke, follow=True).status_code for _ in range(2)] == [200, 200]


def test_an_administrator_lists_and_revokes_a_persons_tokens_and_nobody_elses():
    student, rival = cast.user("student"), cast.user("rival")
    secrets = [tokens.issue(student, name) for name in ("stolen", "laptop", "cluster")]
    secrets.append(tokens.issue(rival, "other"))
    client = cast.browser(cast.user("administrator", is_superuser=True))
    page = client.get(reverse("person", args=[student.pk])).text
    assert re.findall(r'aria-label="Revoke (\w+)"', page) == ["cluster", "laptop", "stolen"]

    def owners_after_revoking(choice):
        client.post(reverse("revoke_tokens_of_person", args=[student.pk]), {"token": choice})
        return [tokens.find_owner(secret) for secret in secrets]

    for wrong in ("", "9" * 30, rival.tokens.get().pk):
        assert owners_after_revoking(wrong) == [student, student, student, rival]
    assert owners_after_revoking(student.tokens.get(name="stolen").pk) == [None, student, student, rival]
    assert owners_after_revoking("all") == [None, None, None, rival]


@pytest.mark.usefixtures("with_mail")
def test_an_account_is_deleted_only_with_its_name_and_password_and_its_address_is_told():
    client = cast.browser(cast.user("student", email="student@example.org"))
    attempts = [("student", ""), ("student", "a guess"), ("yes", cast.PASSWORD), ("student", cast.PASSWORD)]
    remaining = []
    for name, password in attempts:
        client.post(reverse("delete_account"), {"confirm": name, "password": password})
        remaining.append(User.objects.count())
    assert remaining == [1, 1, 1, 0]
    assert ["deleted" in message.subject for message in inbox("student@example.org")] == [True]


def test_an_administrator_deletes_an_account_with_their_own_password():
    student = User.objects.create_user("student", password=NEW_PASSWORD)
    client = cast.browser(cast.user("administrator", is_superuser=True))
    for password, remains in ((NEW_PASSWORD, True), (cast.PASSWORD, False)):
        client.post(reverse("delete_person", args=[student.pk]), {"confirm": "student", "password": password})
        assert User.objects.filter(pk=student.pk).exists() == remains


@pytest.mark.usefixtures("with_mail")
@pytest.mark.parametrize("route", ["delete_account", "account_email"])
def test_an_account_without_a_password_is_led_to_set_one_and_back(route):
    client = cast.browser(users.find_or_create("robot"))
    way_through = re.search(r'href="([^"]+)">Set a password', client.get(reverse(route)).text)[1]
    page = client.post(way_through, TWICE, follow=True)
    assert (page.request["PATH_INFO"], "Your password" in page.text) == (reverse(route), True)
