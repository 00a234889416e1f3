import io
import re

import pytest
from django.core.management import call_command
from django.urls import reverse

from competition.services.accounts import tokens, users
from tests import cast
from tests.competition.web.visits import (
    NEW_PASSWORD,
    TWICE,
    ask_for_reset,
    gets_in,
    log_in,
    set_password_through,
)
from tests.mailing import SITE, inbox, link_in, with_mail  # noqa: F401

pytestmark = pytest.mark.django_db
ADDRESS = "student@example.org"


@pytest.fixture
def student():
    return cast.user("student", email=ADDRESS)


def change(student):
    form = {"oldpassword": cast.PASSWORD, **TWICE}
    return cast.browser(student).post(reverse("account_change_password"), form, follow=True)


def reset(student):
    return set_password_through(users.reset_path(student))


def set_the_first(student):
    student.set_unusable_password()
    student.save()
    return cast.browser(student).post(reverse("account_set_password"), TWICE, follow=True)


@pytest.mark.usefixtures("with_mail")
@pytest.mark.parametrize("way", [change, reset, set_the_first])
def test_a_new_password_revokes_the_accounts_tokens_and_says_so(way, student):
    thief, rival = cast.api(student), cast.api(cast.user("rival"))
    page = way(student)
    assert [client.get("/api/v1/me").status_code for client in (thief, rival)] == [401, 200]
    assert "Your API tokens are revoked" in page.text
    assert [message.subject for message in inbox(ADDRESS)] == ["[Holdout] Your password was changed"]


def test_a_password_changed_on_the_command_line_revokes_them_too(student, monkeypatch):
    secret = tokens.issue(student, "laptop")
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    call_command("changepassword", "student", stdout=io.StringIO())
    assert tokens.find_owner(secret) is None


def test_a_stronger_hash_of_the_same_password_revokes_nothing(student, settings):
    secret = tokens.issue(student, "laptop")
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.ScryptPasswordHasher",
        *settings.PASSWORD_HASHERS,
    ]
    log_in("student")
    assert (cast.fresh(student).password.split("$")[0], tokens.find_owner(secret)) == ("scrypt", student)


def test_without_mail_an_administrator_issues_a_reset_link_that_works_once(student):
    assert "Ask its administrator" in cast.browser().get(reverse("account_reset_password")).text
    administrator = cast.browser(cast.user("administrator", is_superuser=True))
    page = administrator.post(reverse("reset_link", args=[student.pk]))
    link = re.search(r"http://testserver(/accounts/password/reset/key/[^<]+)", page.text)[1]
    assert [bool(set_password_through(link)) for _ in range(2)] == [True, False]
    assert gets_in("student", NEW_PASSWORD)


@pytest.mark.usefixtures("with_mail")
def test_a_reset_mail_names_the_public_site_whatever_host_was_asked(student):
    form = {"email": ADDRESS.upper()}
    cast.browser().post(reverse("account_reset_password"), form, headers={"Host": "127.0.0.1:8625"})
    [message] = inbox(ADDRESS)
    assert "127.0.0.1" not in message.subject + message.body
    assert SITE + link_in(message) in message.body
    assert set_password_through(link_in(message))


@pytest.mark.usefixtures("with_mail")
def test_a_new_reset_link_ends_the_earlier_ones_however_they_were_made(student):
    links = [users.reset_path(student)]
    for _ in range(2):
        ask_for_reset(ADDRESS)
        links.append(link_in(inbox(ADDRESS)[-1]))
    links.append(users.reset_path(student))
    assert [bool(set_password_through(link)) for link in links] == [False, False, False, True]


@pytest.mark.usefixtures("with_mail")
def test_a_reset_mail_that_has_not_gone_is_replaced_by_the_next(student):
    for _ in range(2):
        ask_for_reset(ADDRESS)
    [message] = inbox(ADDRESS)
    assert set_password_through(link_in(message))


def test_the_reset_page_names_the_account():
    page = cast.browser().get(users.reset_path(cast.user("zoltan")), follow=True)
    assert "zoltan" in page.text


def test_after_too_many_failed_log_ins_a_reset_lets_the_owner_in(student):
    for guess in range(8):
        log_in("Student", f"guess {guess}")
    assert not gets_in("student")
    reset(student)
    assert gets_in("student", NEW_PASSWORD)


def test_an_account_that_is_switched_off_is_told_so_and_stays_out():
    cast.user("student", is_active=False)
    assert (log_in("student").url, gets_in("student")) == (reverse("account_inactive"), None)
