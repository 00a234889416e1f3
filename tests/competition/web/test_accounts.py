import re

import pytest
from django.core import mail
from django.urls import reverse

from competition.models import User
from competition.services import accounts, tokens
from tests import cast

pytestmark = pytest.mark.django_db
NEW = {"password1": "another long password", "password2": "another long password"}


def sign_up(name, address=None, **fields):
    return cast.browser().post(address or reverse("account_signup"), {"username": name, **NEW, **fields})


def log_in(name, password):
    return cast.browser().post(reverse("account_login"), {"login": name, "password": password})


def set_password_through(link):
    client = cast.browser()
    page = client.get(link, follow=True)
    client.post(page.request["PATH_INFO"], NEW)
    return "expired" not in page.text


def test_signing_up_needs_no_mail_and_gives_no_powers():
    assert sign_up("student", student_id="007").status_code == 302
    student = User.objects.get()
    assert (student.student_id, student.can_create, mail.outbox) == ("007", False, [])


def test_the_set_up_link_makes_one_administrator_and_is_then_dead():
    link = accounts.setup_path()
    assert sign_up("guesser", reverse("setup", args=["0" * 40])).status_code == 404
    assert [sign_up(name, link).status_code for name in ("first", "second")] == [302, 404]
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]
    assert accounts.setup_path() is None


def test_a_class_behind_one_address_can_sign_up_mistype_and_log_in():
    names = [f"student{n}" for n in range(60)]
    assert {sign_up(name).status_code for name in names} == {302}
    assert {log_in(name, "mistyped").status_code for name in names} == {200}
    assert {log_in(name, NEW["password1"]).status_code for name in names} == {302}


def test_guessing_one_accounts_password_is_stopped():
    cast.user("target")
    for guess in range(8):
        log_in("target", f"guess {guess}")
    assert "Too many failed login attempts" in log_in("target", cast.PASSWORD).text


def test_a_flood_of_sign_ups_is_stopped(settings):
    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | {"signup": "2/10m/ip"}
    assert [sign_up(f"robot{n}").status_code for n in range(3)] == [302, 302, 429]


def test_without_mail_an_administrator_issues_a_reset_link_that_works_once():
    student = cast.user("student")
    assert "Ask its administrator" in cast.browser().get(reverse("account_reset_password")).text
    page = cast.browser(cast.user("administrator", is_superuser=True)).post(
        reverse("reset_link", args=[student.pk])
    )
    link = re.search(r"http://testserver(/accounts/password/reset/key/[^<]+)", page.text)[1]
    assert [set_password_through(link), set_password_through(link)] == [True, False]
    assert cast.fresh(student).check_password(NEW["password1"])


def test_with_mail_the_reset_link_is_sent(settings):
    settings.HAS_MAIL = True
    student = cast.user("student", email="student@example.org")
    cast.browser().post(reverse("account_reset_password"), {"email": student.email})
    assert set_password_through(re.search(r"http://testserver(/\S+)", mail.outbox[0].body)[1])
    assert cast.fresh(student).check_password(NEW["password1"])


def test_with_verification_on_an_account_works_only_once_its_address_is_confirmed(settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    settings.ACCOUNT_SIGNUP_FIELDS = [*settings.ACCOUNT_SIGNUP_FIELDS, "email*"]
    sign_up("student", email="student@example.org")
    assert log_in("student", NEW["password1"]).url == reverse("account_email_verification_sent")
    cast.browser().post(re.search(r"http://testserver(/\S+)", mail.outbox[0].body)[1])
    assert log_in("student", NEW["password1"]).url == reverse("home")


def test_a_token_is_shown_once_and_only_its_owner_can_revoke_it():
    student = cast.user("student")
    client = cast.browser(student)
    secret = re.search(r"holdout_[\w-]{40,}", client.post(reverse("tokens"), {"name": "laptop"}).text)[0]
    assert secret not in client.get(reverse("tokens")).text
    revoke = reverse("revoke_token", args=[student.tokens.get().pk])
    cast.browser(cast.user("rival")).post(revoke)
    assert tokens.owner(secret) == student
    client.post(revoke)
    assert tokens.owner(secret) is None


def test_an_administrator_names_organisers_but_cannot_leave_the_server_without_one():
    administrator, colleague = cast.user("administrator", is_superuser=True), cast.user("colleague")
    for person in (colleague, administrator):
        cast.browser(administrator).post(reverse("person", args=[person.pk]), {"role": "organiser"})
    assert [accounts.role_of(cast.fresh(person)) for person in (colleague, administrator)] == [
        "organiser",
        "administrator",
    ]


def test_an_account_is_deleted_only_after_its_name_is_typed():
    client = cast.browser(cast.user("student"))
    for typed, remaining in (("yes", 1), ("student", 0)):
        client.post(reverse("delete_account"), {"confirm": typed})
        assert User.objects.count() == remaining
