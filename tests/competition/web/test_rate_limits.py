import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from competition.models import Attempt, User
from competition.server import scheduler
from competition.services.accounts import rate_limits
from tests import cast
from tests.competition.web.visits import NEW_PASSWORD, TWICE, ask_for_reset, gets_in, log_in, sign_up
from tests.mailing import with_mail  # noqa: F401

pytestmark = pytest.mark.django_db


def at_once(action, arguments):
    """Run the action for all arguments together, on a database that is slow to answer."""
    start = threading.Barrier(len(arguments))

    def slowly(execute, *query):
        time.sleep(0.005)
        return execute(*query)

    def visit(argument):
        start.wait()
        try:
            with connection.execute_wrapper(slowly):
                return action(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(visit, arguments))


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_a_lecture_hall_logs_in_at_once_from_one_address():
    names = [cast.user(f"student{n}").username for n in range(40)]
    assert [answer.status_code for answer in at_once(log_in, names)] == [302] * 40


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_guesses_sent_together_do_not_pass_the_limit():
    cast.user("target")
    answers = at_once(lambda guess: log_in("target", f"guess {guess}"), range(14))
    assert sum("Too many" not in answer.text for answer in answers) <= 8


def test_a_class_behind_one_address_can_sign_up_mistype_and_log_in():
    names = [f"student{n}" for n in range(60)]
    assert {sign_up(name).status_code for name in names} == {302}
    assert {log_in(name, "mistyped").status_code for name in names} == {200}
    assert {log_in(name, NEW_PASSWORD).status_code for name in names} == {302}


def test_guessing_one_accounts_password_is_stopped_for_five_minutes_however_its_name_is_spelt():
    cast.user("Émile")
    assert all(gets_in("Émile") for _ in range(9))
    for guess, name in enumerate(["Émile", "ÉMILE", "émile", "Éｍile"] * 2):
        log_in(name, f"guess {guess}")
    assert "Too many failed log-ins" in log_in("Émile").text
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        assert gets_in("Émile")


@pytest.mark.usefixtures("with_mail")
def test_a_borrowed_session_gets_eight_guesses_at_the_password_in_all():
    client = cast.browser(cast.user("student"))
    pages = [reverse(name) for name in ("account_email", "account_change_password", "delete_account")]

    def send(page, password):
        form = {"password": password, "oldpassword": password, "confirm": "student", "email": "a@example.org"}
        return client.post(page, form | TWICE).text

    assert all("not your password" in send(page, "a guess") for page in (pages * 3)[:8])
    assert all("Too many wrong passwords" in send(page, cast.PASSWORD) for page in pages)
    assert User.objects.get().check_password(cast.PASSWORD)


@pytest.mark.usefixtures("with_mail")
@pytest.mark.parametrize("address", ["student@example.org", "unknown@example.org"])
def test_reset_requests_are_limited_alike_for_known_and_unknown_addresses(address):
    cast.user("student", email="student@example.org")
    assert ["Too many" in ask_for_reset(address).text for _ in range(4)] == [False, False, False, True]


def test_a_flood_of_sign_ups_is_stopped_for_its_network_only():
    for _ in range(rate_limits.SIGN_UPS_BY_NETWORK.attempts - 1):
        rate_limits.count_attempt({rate_limits.SIGN_UPS_BY_NETWORK: "2001:db8::/64"})
    sources = ["2001:db8::1", "2001:db8::2", "2001:db8:0:1::1"]
    answers = [sign_up(f"robot{n}", client=Client(REMOTE_ADDR=source)) for n, source in enumerate(sources)]
    assert [answer.status_code for answer in answers] == [302, 429, 302]


def test_behind_a_trusted_proxy_failures_count_against_the_clients_own_address(settings, monkeypatch):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    tight = replace(rate_limits.FAILED_LOG_INS_BY_NETWORK, attempts=1)
    monkeypatch.setattr(rate_limits, "FAILED_LOG_INS_BY_NETWORK", tight)
    clients = [Client(headers={"X-Forwarded-For": f"192.0.2.{host}"}) for host in (1, 1, 2)]
    assert ["Too many" in log_in("nobody", client=client).text for client in clients] == [False, True, False]


def test_housekeeping_deletes_attempts_that_no_longer_count():
    with time_machine.travel(timezone.now() - timedelta(minutes=6)):
        rate_limits.count_attempt({rate_limits.LOG_INS_BY_NETWORK: "old"})
    [recent] = rate_limits.count_attempt({rate_limits.LOG_INS_BY_NETWORK: "new"}).values()
    scheduler.delete_expired_data()
    assert list(Attempt.objects.all()) == [recent]
