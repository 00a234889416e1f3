"""Every form can be sent twice: the second time does nothing, and is no error."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
import time_machine
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from competition.models import Announcement, Competition, Draft, SentForm, Submission, Team, Token, User
from competition.services.accounts import users
from competition.services.entrants import eligibility
from competition.services.queue import news as mailed_news
from competition.services.setup import rules
from competition.services.workers import sweep
from scoring.folder.importing.preview import preview_answers
from tests import cast, course
from tests.competition.test_access import TABLE, World
from tests.competition.web.organiser.paper import fields, words
from tests.mailing import with_mail  # noqa: F401
from tests.routes import routes, undone

pytestmark = pytest.mark.django_db
NEW_PASSWORD = {"password1": "another long password", "password2": "another long password"}


@dataclass(frozen=True)
class Form:
    role: str
    data: dict = field(default_factory=dict)
    prepare: object = lambda contest, values: None  # may return other values for the address, and `data`
    state: str = "open"
    start_from: str = ""  # a field of the page's own form, whose other fields are sent as they are


def close(contest, values):
    cast.close(contest)


def reveal(contest, values):
    cast.close_and_reveal(contest)
    User.objects.update(student_id="007")


def call(contest, values):
    cast.submit(contest, User.objects.get(username="rival"), 0.1)
    rules.change(contest, "organiser", target_improvement=0.1, last_call_days=30)


def fail(contest, values):
    Submission.objects.filter(pk=values["submission_id"]).update(status="failed")


def disqualify(contest, values):
    eligibility.disqualify(Team.objects.get(pk=values["team_id"]), "organiser", "A slip")


def unrank(contest, values):
    Team.objects.filter(pk=values["team_id"]).update(standing="unranked")


def prize_is_due(contest, values):
    contest.progress_prizes.update(at=timezone.now(), decided_at=timezone.now())


def rival(contest, values):
    return {"user_id": User.objects.get(username="rival").pk}


def no_administrator(contest, values):
    User.objects.update(is_superuser=False)
    return {"code": users.setup_path().split("/")[2]}


def no_password(contest, values):
    User.objects.filter(username="outsider").update(password="!")


def reset_key(contest, values):
    number, _, key = users.reset_path(User.objects.get(username="rival")).split("/")[-2].partition("-")
    return {"uidb36": number, "key": key}


def address_key(contest, values):
    address = EmailAddress.objects.create(user=User.objects.get(username="rival"), email="rival@example.org")
    return {"key": EmailConfirmationHMAC(address).key}


def with_address(contest, values):
    User.objects.filter(username="rival").update(email="rival@example.org")


def as_import(contest, values):
    Draft.objects.filter(competition=contest).update(
        import_settings={}, preview=preview_answers(cast.ratings_file())
    )


def news_key(contest, values):
    return {"key": mailed_news.opt_out_path(values["user_id"]).split("/")[-2]}


def preview(contest, values):
    site, file = (
        cast.browser(User.objects.get(username="organiser")),
        SimpleUploadedFile("a", course.ROSTER.encode()),
    )
    form = fields(site.post("/c/prize/manage/roster/", {"file": file}), "students")
    return {"data": {name: form[name] for name in ("students", "shown")}}


def manage(name, data=None, **options):
    return {f"organiser:{name}": Form("organiser", data or {}, **options)}


FORMS = {
    "setup": Form("visitor", {"username": "root", **NEW_PASSWORD}, no_administrator),
    "account_signup": Form("visitor", {"username": "newcomer", **NEW_PASSWORD}),
    "account_login": Form("visitor", {"login": "rival", "password": cast.PASSWORD}),
    "account_logout": Form("rival"),
    "account_reset_password": Form("visitor", {"email": "rival@example.org"}, with_address),
    "account_reset_password_from_key": Form("visitor", NEW_PASSWORD, reset_key),
    "account_confirm_email": Form("rival", prepare=address_key),
    "account_email": Form("rival", {"email": "new@example.org", "password": cast.PASSWORD}),
    "account_change_password": Form("rival", {"oldpassword": cast.PASSWORD, **NEW_PASSWORD}),
    "account_set_password": Form("outsider", NEW_PASSWORD, no_password),
    "profile": Form("rival", {"full_name": "A name"}),
    "tokens": Form("rival", {"name": "My laptop"}),
    "revoke_token": Form("participant"),
    "delete_account": Form("rival", {"confirm": "rival", "password": cast.PASSWORD}),
    "person": Form("administrator", {"role": "administrator"}, rival),
    "reset_link": Form("administrator"),
    "revoke_tokens_of_person": Form("administrator", {"token": "all"}, rival),
    "delete_person": Form("administrator", {"confirm": "deputy", "password": cast.PASSWORD}),
    "invitation": Form("outsider"),
    "join": Form("outsider"),
    "submit": Form("rival", {"file": None}),
    "final": Form("participant", {"chosen": "true"}),
    "team": Form("mate", {"action": "leave"}),
    "team_invitation": Form("rival", {"action": "accept"}),
    "dismiss_notices": Form("mate", {"up_to": 10**9}),
    **manage("new", {"title": "Another", "file": None}),
    **manage("new_import", {"title": "Another", "file": None}),
    **manage("columns", prepare=as_import, state="draft", start_from="task"),
    **manage("further_files", {"file": None}),
    **manage("remove_further_file"),
    **manage("ratings", {"skip_bad_rows": "on"}, state="draft", start_from="decimal"),
    **manage("split", state="draft", start_from="task"),
    **manage("replace_file", {"file": None}, state="draft"),
    **manage("switch_kind", {"kind": "import"}, state="draft"),
    **manage("remove_file", state="draft"),
    **manage("settings", {"open": ""}, state="draft", start_from="title"),
    **manage("prizes", {"name": "Half-way", "at": "2041-07-01T12:00"}),
    **manage("remove_prize"),
    **manage("decide_prize", prepare=prize_is_due),
    **manage("withdraw_last_call", prepare=call),
    **manage("renew_link"),
    **manage("people", {"username": "mate"}),
    **manage("answer_request", {"answer": "approve"}),
    **manage("remove_organiser"),
    **manage("remove_participant", prepare=rival),
    **manage("score_again"),
    **manage("score_failed_again", prepare=fail),
    **manage("disqualify", {"reason": "Two accounts"}),
    **manage("reinstate", prepare=disqualify),
    **manage("rank_again", prepare=unrank),
    **manage("announcements", {"body": "News"}),
    **manage("edit_announcement", {"body": "News"}),
    **manage("delete_announcement"),
    **manage("extend", {"closes_at": "2041-07-01T12:00"}, start_from="closes_at"),
    **manage("close"),
    **manage("reveal", prepare=close),
    **manage("bundle", prepare=reveal),
    **manage("update_grade_details", prepare=reveal),
    "stop_news": Form("visitor", prepare=news_key),
    "personal_link": Form("visitor", {"username": "student", **NEW_PASSWORD}),
    "hand_ins": Form("rival", {"file": None}),
    "remove_hand_in": Form("mate"),
    **manage("apply_roster", prepare=preview),
    **manage("mail_links"),
    **manage("renew_personal_link"),
    **manage("baselines", {"name": "New", "file": None}),
    **manage("remove_baseline"),
    **manage("reference"),
    **manage("milestones", {"name": "New", "at": "2041-07-01T12:00"}),
    **manage("move_milestone", {"at": "2041-07-01T12:00"}),
    **manage("remove_milestone"),
    **manage("more_time", {"deadline": "Later", "at": "2041-07-01T12:00"}),
    **manage("end_extension"),
    **manage("next_year", {"slug": "next"}),
    **manage("archive", prepare=reveal),
    **manage("delete", {"slug": "prize"}),
}
# Previews change nothing. The last has a form only for a log-in that waits for its address.
WITHOUT_EFFECT = {"markdown_preview", "organiser:roster", "account_email_verification_sent"}


def browser(person=None):
    """A client that is held to the CSRF check, as a browser is."""
    client = Client(enforce_csrf_checks=True)
    if person:
        client.force_login(person)
    return client


def token(client):
    page = client.get("/accounts/password/reset/")  # a small page that is open to everyone
    return {"csrfmiddlewaretoken": fields(page, "csrfmiddlewaretoken")["csrfmiddlewaretoken"]}


def send(client, address, data, content):
    """Return the answer, and the statements that changed anything but the record of forms."""
    data = data | {"file": SimpleUploadedFile("file.csv", content)} if "file" in data else data
    with CaptureQueriesContext(connection) as queries:
        answer = client.post(address, data)
    writes = [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    return answer, [sql for sql in writes if "competition_sentform" not in sql]


def faults_of_sending_twice(world, route, form):
    values = world.values | {"name": "items"}
    values |= form.prepare(Competition.objects.get(slug="prize"), values) or {}
    address = reverse(route.name, kwargs={name: values[name] for name in route.parameters})
    client = browser(User.objects.filter(username=form.role).first())
    if route.name == "account_reset_password_from_key":
        address = client.get(address).url  # the key moves into the session
    data = (fields(client.get(address), form.start_from) if form.start_from else token(client)) | form.data
    data |= values.get("data", {})
    while True:
        before = copy.deepcopy(client.cookies)
        first, done = send(client, address, data, world.predictions)
        if "Before you go on" not in first.text:
            break
        data = fields(first, "confirmed")
    if not done or first.status_code >= 400:
        yield f"the form was not taken: {first.status_code} {words(first)[:600]}"
    after, client.cookies = client.cookies, before  # a browser drops the answer to the first click
    second, redone = send(client, address, data, world.predictions)
    if redone or second.status_code != 302 or second.url != first.get("Location", second.url):
        yield f"a double click got {second.status_code} {second.get('Location')} and wrote {redone}"
    session = settings.SESSION_COOKIE_NAME
    if session in after and client.cookies[session].value != after[session].value:
        yield "a double click lost the session"
    client.cookies = after
    with time_machine.travel(timezone.now() + timedelta(minutes=30)):
        third, redone = send(client, address, data, world.predictions)
    if redone or third.status_code != 302:
        yield f"a reload got {third.status_code} and wrote {redone}"


def test_the_table_has_every_route_that_takes_a_form():
    posted = {name for name, method in TABLE if method == "POST" and not name.startswith("api:")}
    assert posted - WITHOUT_EFFECT == set(FORMS)


@pytest.mark.usefixtures("with_mail")
@pytest.mark.parametrize("state", ["draft", "open"])
def test_each_form_is_acted_on_once(state):
    world, faults = World(state), []
    for route in routes():
        if route.name in FORMS and FORMS[route.name].state == state:
            with undone():
                faults += [
                    f"{route.name}: {fault}"
                    for fault in faults_of_sending_twice(world, route, FORMS[route.name])
                ]
    assert not faults, "\n".join(faults)


@pytest.fixture
def olga():
    olga = cast.user("olga")
    Competition.objects.create(slug="prize", title="Prize", published_at=timezone.now()).organisers.add(olga)
    return browser(olga)


def test_a_reloaded_token_page_says_so_and_the_secret_is_stored_nowhere(olga):
    data = token(olga) | {"name": "My laptop"}
    secret = olga.post("/accounts/tokens/", data).context["secret"]
    assert "nothing was done a second time" in words(olga.post("/accounts/tokens/", data, follow=True))
    assert (Token.objects.count(), secret in repr(list(SentForm.objects.values()))) == (1, False)
    olga.post("/accounts/tokens/", token(olga) | {"name": "My laptop"})
    assert Token.objects.count() == 2


def test_an_older_form_that_is_sent_again_after_another_claims_no_success(olga):
    page = token(olga)
    for name in ("First", "Second"):
        olga.post("/accounts/", page | {"full_name": name}, follow=True)
    again = words(olga.post("/accounts/", page | {"full_name": "First"}, follow=True))
    assert ("nothing was done a second time" in again, "are saved" in again) == (True, False)
    assert User.objects.get().full_name == "Second"


def test_a_role_that_was_refused_can_be_asked_for_again():
    root = cast.user("root", is_superuser=True)
    site = browser(root)
    data = token(site) | {"role": "participant"}
    assert "the only administrator" in words(site.post(f"/people/{root.pk}/", data, follow=True))
    cast.user("heir", is_superuser=True)
    site.post(f"/people/{root.pk}/", data)
    assert not cast.fresh(root).is_superuser


def test_a_form_that_was_refused_can_be_sent_again_as_it_is(olga):
    data, address = token(olga) | {"username": "ann"}, "/c/prize/manage/people/"
    assert "Nobody has the username" in words(olga.post(address, data))
    cast.user("ann")
    olga.post(address, data)
    assert Competition.objects.get().organisers.count() == 2


def test_the_sweep_wipes_the_cookies_soon_and_the_form_after_a_day(olga):
    olga.post("/accounts/", token(olga) | {"full_name": "A name"})
    for later, left in ((timedelta(), [True]), (timedelta(seconds=11), [False]), (timedelta(hours=25), [])):
        with time_machine.travel(timezone.now() + later):
            sweep.sweep()
        assert [bool(form.cookies) for form in SentForm.objects.all()] == left


@pytest.mark.services
@pytest.mark.django_db(transaction=True)
def test_clicks_that_arrive_together_are_acted_on_once(olga):
    data = token(olga)

    def click(_):
        twin = browser()
        twin.cookies = copy.deepcopy(olga.cookies)
        try:
            return twin.post("/c/prize/manage/invite/renew/", data).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(click, range(6))) == [302] * 6
    assert Competition.objects.get().events.count() == 1


def test_what_a_colleague_has_just_done_is_news_and_no_error():
    organiser = cast.user("olga")
    contest = cast.competition(organiser=organiser)
    team, site = cast.team_of(contest, cast.join(contest, "ann")), cast.browser(organiser)
    for address, data, news in (
        (f"teams/{team.pk}/disqualify/", {"reason": "Two accounts"}, "ann is disqualified already"),
        (f"teams/{team.pk}/reinstate/", {}, "ann is not disqualified"),
        ("announcements/", {"body": "News"}, "That is the latest announcement already"),
        ("prizes/", {"name": "Half-way", "at": "2041-07-01T12:00"}, "Half-way has been added already"),
    ):
        site.post(f"/c/prize/manage/{address}", data)
        again = site.post(f"/c/prize/manage/{address}", data, follow=True)
        assert (again.status_code, news in words(again)) == (200, True)
    assert (Announcement.objects.count(), contest.progress_prizes.count()) == (1, 1)
