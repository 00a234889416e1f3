"""The outbox, against a real SMTP server."""

import zipfile
from datetime import timedelta

import pytest
import time_machine
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from competition import backups
from competition.models import OutgoingMail
from competition.services.queue import mail, mail_delivery
from harness.backing import free_port
from tests import cast
from tests.competition.web.visits import ask_for_reset, sign_up
from tests.mailing import SITE, SmtpServer, deliver, with_mail  # noqa: F401

pytestmark = [pytest.mark.django_db, pytest.mark.services]
ANN = "ann@example.org"
LINK = f"{SITE}/accounts/password/reset/key/1-opensesame/"


@pytest.fixture
def smtp(settings, with_mail):  # noqa: F811
    with SmtpServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = "127.0.0.1", server.port, 30
        yield server


@pytest.fixture
def wakes(monkeypatch):
    queues = []
    monkeypatch.setattr("competition.celery.wake", queues.append)
    return queues


def later(**duration):
    return time_machine.travel(timezone.now() + timedelta(**duration))


def go_wrong(smtp, settings, behaviour):
    smtp.behaviour = behaviour
    if behaviour == "hangs":
        settings.EMAIL_TIMEOUT = 0.2
    if behaviour == "is down":
        settings.EMAIL_PORT = free_port()


def test_each_address_gets_a_message_of_its_own_and_nothing_stays_behind(smtp):
    mail.send([ANN, "", "bob@example.org", ANN], "Prix à l'œil\nBcc: eve@example.org", "Voilà & <b>")
    deliver()
    assert [message["To"] for message in smtp.received] == [ANN, "bob@example.org"]
    assert smtp.received[0]["Subject"].strip() == "[Holdout] Prix à l'œil Bcc: eve@example.org"
    assert smtp.received[0].get_content().startswith("Voilà & <b>")
    assert not OutgoingMail.objects.exists()


def test_without_mail_settings_nothing_is_queued():
    mail.send([ANN], "Subject", "Body")
    assert not OutgoingMail.objects.exists()


def test_mail_goes_only_if_its_transaction_commits(smtp, wakes, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        for subject in ("undone", "kept"):
            with transaction.atomic():
                mail.send([ANN], subject, "Body")
                transaction.set_rollback(subject == "undone")
        assert wakes == []
    deliver()
    assert (wakes, [message["Subject"] for message in smtp.received]) == (["mail"], ["[Holdout] kept"])


@pytest.mark.parametrize("behaviour", ["is down", "defers", "refuses", "drops", "hangs"])
def test_a_failing_server_shows_in_no_answer_and_the_mail_goes_once_it_is_mended(smtp, settings, behaviour):
    cast.user("ann", email=ANN)
    go_wrong(smtp, settings, behaviour)
    answers = [ask_for_reset(address) for address in (ANN, "unknown@example.org")]
    assert [answer.redirect_chain for answer in answers] == [
        [(reverse("account_reset_password_done"), 302)]
    ] * 2
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    assert sign_up("bob", email="bob@example.org").status_code == 302
    deliver()
    assert (smtp.received, mail_delivery.failed_or_overdue().count()) == ([], 2)

    smtp.behaviour, settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = "delivers", smtp.port, 30
    with later(minutes=1):
        deliver()
    assert [message["To"] for message in smtp.received] == [ANN, "bob@example.org"]


def test_the_pause_between_tries_doubles_up_to_ten_minutes(smtp):
    smtp.behaviour, pauses = "defers", []
    with time_machine.travel(timezone.now(), tick=False) as clock:
        mail.send([ANN], "Subject", "Body")
        for _ in range(9):
            deliver()
            pauses.append((OutgoingMail.objects.get().next_attempt_at - timezone.now()).seconds)
            clock.shift(pauses[-1])
    assert pauses == [5, 10, 20, 40, 80, 160, 320, 600, 600]


def test_new_mail_goes_before_retries(smtp):
    smtp.behaviour = "defers"
    mail.send(["bob@example.org"], "Old", "Body")
    deliver()
    smtp.behaviour = "delivers"
    with later(minutes=1):
        mail.send([ANN], "New", "Body")
        deliver()
    assert [message["To"] for message in smtp.received] == [ANN, "bob@example.org"]


def test_an_address_that_does_not_exist_is_given_up_at_once_and_holds_up_no_other(smtp):
    mail.send(["nobody@example.org", ANN], "Subject", LINK)
    deliver()
    failed = OutgoingMail.objects.get()
    assert (failed.error, failed.body, failed.next_attempt_at) == ("550 5.1.1 No such mailbox", "", None)
    assert [message["To"] for message in smtp.received] == [ANN]


def test_after_a_day_the_body_is_erased_and_after_a_week_the_rest(smtp, wakes):
    mail.send([ANN], "Subject", LINK)
    with later(hours=23):
        mail_delivery.sweep()
    assert wakes == ["mail"]
    with later(hours=25):
        deliver()
        mail_delivery.sweep()
    assert (wakes, smtp.received, OutgoingMail.objects.get().body) == (["mail"], [], "")
    with later(days=7):
        mail_delivery.sweep()
    assert not OutgoingMail.objects.exists()


def test_a_message_that_a_dead_worker_held_is_left_alone_for_a_while_and_then_sent(smtp, monkeypatch):
    def die():
        raise SystemExit

    mail.send([ANN], "Subject", "Body")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(mail_delivery, "get_connection", die)
        deliver()
    with later(seconds=mail_delivery.TIME_LIMIT):
        assert not mail_delivery.deliver_next()
    with later(minutes=4):
        deliver()
    assert len(smtp.received) == 1


@pytest.mark.parametrize(
    ("behaviour", "copies"), [("spoils the goodbye", 1), ("drops before saying that it has it", 2)]
)
def test_a_message_goes_twice_only_when_in_doubt_and_then_under_one_id(smtp, behaviour, copies):
    smtp.behaviour = behaviour
    mail.send([ANN], "Subject", "Body")
    deliver()
    smtp.behaviour = "delivers"
    with later(minutes=1):
        deliver()
    assert [message["Message-ID"] for message in smtp.received] == [smtp.received[0]["Message-ID"]] * copies


def test_the_operator_sees_failing_mail_but_never_its_link(smtp, settings, caplog):
    settings.METRICS_TOKEN = "right"
    smtp.behaviour = "refuses"
    mail.send([ANN, "nobody@example.org"], "Subject", LINK)
    deliver()
    client = cast.browser(cast.user("administrator", is_superuser=True))
    page = client.get(reverse("people")).text
    metrics = client.get("/metrics", headers={"Authorization": "Bearer right"}).text
    assert "2 e-mails could not be sent" in page
    for seen in (page, caplog.text):
        assert ("554 5.7.1 Spam" in seen, "opensesame" in seen) == (True, False)
    for name, value in (("depth", 1), ("failed", 1), ("active", 0)):
        assert f'holdout_queue_{name}{{queue="mail"}} {value}.0' in metrics


def test_the_operator_sees_mail_that_no_worker_takes(smtp):
    client = cast.browser(cast.user("administrator", is_superuser=True))
    mail.send([ANN], "Subject", "Body")
    assert "could not be sent" not in client.get(reverse("people")).text
    with later(minutes=4):
        assert "No worker has sent it" in client.get(reverse("people")).text


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_no_unsent_mail(smtp, wakes, tmp_path):
    mail.send([ANN], "Subject", LINK)
    backups.back_up(tmp_path / "backup.zip", "test")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert [name for name in archive.namelist() if b"opensesame" in archive.read(name)] == []
