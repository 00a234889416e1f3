"""Every route, for every role, in every state. Whole sets are compared, so an extra grant fails too."""

from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from competition.http.client_wheel import wheel_name
from competition.models import Competition, JoinRequest
from competition.services.accounts import tokens
from competition.services.entrants import teams
from competition.services.files import uploads
from competition.services.queue import news
from competition.services.results import bundles, prizes
from competition.services.setup import announcements, lifecycle
from competition.services.setup.plans import Plan
from tests import cast, course
from tests.routes import routes, undone

pytestmark = pytest.mark.django_db

NOBODY = set()
ADMINISTRATOR = {"administrator"}
ORGANISERS = {"organiser"} | ADMINISTRATOR
CREATORS = ORGANISERS | {"other organiser"}
TEAM = {"participant", "mate"}
ENTRANTS = TEAM | {"rival"}
INSIDERS = ENTRANTS | ORGANISERS
SIGNED_IN = INSIDERS | {"outsider", "other organiser"}
ANYONE = SIGNED_IN | {"visitor"}

# "link-only" and "by approval" are open competitions with those kinds of entry.
OPEN = {"open", "link-only", "by approval"}
STARTED = OPEN | {"closed", "revealed"}
PUBLISHED = STARTED | {"upcoming"}
STATES = PUBLISHED | {"draft"}
UNDECIDED = STATES - {"revealed"}
LATER = "2099-01-01T00:00Z"


@dataclass(frozen=True)
class Rule:
    who: set
    when: set = field(default_factory=lambda: STATES)  # in other states they are told "not now"
    data: dict = field(default_factory=dict)
    results: bool = False  # only insiders may, unless entry is public
    exists: set = field(default_factory=lambda: STATES)  # in other states there is no such thing


BOARD = Rule(ANYONE, results=True)
BUNDLE = Rule(ANYONE, results=True, exists={"revealed"})
FILE = {"file": "predictions"}
FINAL = Rule(TEAM, UNDECIDED, {"chosen": "true"})


def each(methods, rule, *names):
    return {(name, method): rule for name in names for method in methods.split()}


def manage(methods, *names, **rule):
    return each(methods, Rule(ORGANISERS, **rule), *(f"organiser:{name}" for name in names))


def by_token(method, *names, **rule):
    return each(method, Rule(ORGANISERS, **rule), *(f"api:{name}" for name in names))


TABLE = {
    # The site.
    **each("GET", Rule(ANYONE), "home", "healthz", "api:openapi-json", "api:list_competitions"),
    **each("GET", Rule(ANYONE), "api:get_client", "client_wheel"),
    **each("GET", Rule(NOBODY), "metrics"),
    **each("GET POST PUT DELETE", Rule(NOBODY), "api:api-root"),
    **each("POST", Rule(SIGNED_IN), "markdown_preview"),
    **each("GET POST", Rule(CREATORS), "organiser:new", "organiser:new_import"),
    # Accounts.
    **each("GET POST", Rule(NOBODY), "setup"),
    **each("GET POST", Rule(ANYONE), "account_login", "account_logout", "account_signup"),
    **each("GET POST", Rule(ANYONE), "account_reset_password", "account_reset_password_from_key"),
    **each("GET", Rule(ANYONE), "account_reset_password_done", "account_reset_password_from_key_done"),
    **each(
        "GET", Rule(ANYONE), "account_inactive", "account_email_verification_sent", "account_confirm_email"
    ),
    **each("POST", Rule(NOBODY), "account_confirm_email"),
    **each("GET POST", Rule(SIGNED_IN), "profile", "tokens", "delete_account", "account_email"),
    **each("GET POST", Rule(SIGNED_IN), "account_change_password", "account_set_password"),
    **each("POST", Rule({"participant"}), "revoke_token"),
    **each("GET", Rule(SIGNED_IN), "api:me"),
    **each("GET", Rule(ADMINISTRATOR), "people"),
    **each("GET POST", Rule(ADMINISTRATOR), "person", "delete_person"),
    **each("POST", Rule(ADMINISTRATOR), "reset_link"),
    **each("POST", Rule(ADMINISTRATOR, data={"token": "all"}), "revoke_tokens_of_person"),
    # Taking part.
    **each("GET", Rule(ANYONE), "overview", "data", "verify", "api:get_competition"),
    **each("GET", Rule(ANYONE, exists=PUBLISHED), "invitation"),
    **each("POST", Rule(SIGNED_IN, exists=PUBLISHED), "invitation"),
    **each("POST", Rule(SIGNED_IN, PUBLISHED), "join", "api:join"),
    **each(
        "GET", Rule(INSIDERS), "download", "starter", "starter_notebook", "api:list_files", "api:get_file"
    ),
    **each("GET", Rule(INSIDERS), "api:list_added_files"),
    **each("GET", Rule(INSIDERS, exists=PUBLISHED), "download_added", "api:get_added_file"),
    **each("GET", BOARD, "leaderboard", "api:get_leaderboard", "api:list_events"),
    **each("GET", BOARD, "api:get_statements"),
    **each("GET", Rule(ANYONE, exists=PUBLISHED, results=True), "receipts_file"),
    **each("GET", Rule(TEAM | ORGANISERS, exists=PUBLISHED), "receipt_file"),
    **each("GET", Rule(ANYONE, {"revealed"}, results=True), "report"),
    **each("GET", BUNDLE, "bundle", "api:get_bundle"),
    **each("GET", Rule(ENTRANTS), "submit", "submissions", "team", "api:get_team", "api:list_submissions"),
    **each("POST", Rule(ENTRANTS, OPEN, FILE), "submit", "api:submit"),
    **each("GET", Rule(TEAM | ORGANISERS), "submission", "api:get_submission"),
    **each("POST", FINAL, "final"),
    **each("PUT", FINAL, "api:choose_final"),
    **each("DELETE", FINAL, "api:drop_final"),
    **each("POST", Rule(ENTRANTS, data={"action": "rename", "name": "New name"}), "team"),
    **each("POST", Rule({"rival"}, OPEN | {"upcoming"}, {"action": "accept"}), "team_invitation"),
    **each("POST", Rule(ENTRANTS), "dismiss_notices"),
    # Organising.
    **manage("GET", "dashboard", "report", "invite", "submissions", "teams", "results", "log"),
    **manage("GET", "ratings", "split", "answers", "columns", "further_files"),
    **manage("POST", "further_files", "remove_further_file", data=FILE),
    **manage("POST", "ratings", "split", "columns", "switch_kind", when={"draft"}),
    **manage("GET POST", "settings", "prizes", "people", "announcements"),
    **manage("GET POST", "extend", "delete", "disqualify"),
    **manage("GET", "reveal"),
    **manage("POST", "renew_link", "score_failed_again", "remove_organiser"),
    **manage("POST", "remove_prize", when=UNDECIDED),
    **manage("POST", "replace_file", "remove_file", when={"draft"}, data=FILE),
    **manage("POST", "answer_request", data={"answer": "approve"}),
    **manage("POST", "score_again", when=UNDECIDED),
    **manage("POST", "reinstate", when=UNDECIDED),
    **manage("POST", "rank_again", when=UNDECIDED - {"draft"}),
    **manage("POST", "remove_participant", "delete_announcement", "withdraw_last_call"),
    **manage("GET POST", "edit_announcement"),
    **manage("POST", "decide_prize", "update_grade_details", when={"revealed"}),
    **manage("POST", "close", when=STARTED),
    **manage("POST", "reveal", when={"closed", "revealed"}),
    **manage("POST", "bundle", when={"revealed"}),
    # Courses.
    **each("GET", Rule(NOBODY), "openid_connect_login", "openid_connect_callback"),
    **each("GET POST", Rule(ANYONE), "stop_news"),
    **each("GET POST", Rule(ANYONE - ORGANISERS, exists=PUBLISHED), "personal_link"),
    **each("GET", BOARD, "milestone", "api:list_milestones", "api:get_milestone_board"),
    **each("GET", Rule(ENTRANTS), "hand_ins"),
    **each("POST", Rule(ENTRANTS, OPEN, FILE), "hand_ins", "api:hand_in"),
    **each("GET", Rule(INSIDERS), "api:list_hand_ins"),
    **each("GET", Rule(TEAM | ORGANISERS), "hand_in", "api:get_hand_in"),
    **each("POST", Rule(TEAM, OPEN), "remove_hand_in"),
    **each("DELETE", Rule(TEAM, OPEN), "api:remove_hand_in"),
    **manage("GET", "roster", "links", "baselines", "hand_ins", "all_hand_ins", "grades", "results_workbook"),
    **manage("GET POST", "milestones", "move_milestone", "more_time", "next_year"),
    **manage("POST", "roster", "baselines", data=FILE),
    **manage("POST", "apply_roster", "mail_links", "renew_personal_link", "end_extension"),
    **manage("POST", "remove_baseline", "reference", "remove_milestone", when=UNDECIDED),
    **manage("POST", "archive", when={"revealed"}),
    **by_token("GET", "list_teams", "get_roster", "get_links", "list_baselines", "list_extensions"),
    **by_token("GET", "get_results", "get_results_workbook", "get_all_hand_ins"),
    **by_token("PATCH", "change_settings", data={"title": "New"}),
    **by_token("POST", "announce", data={"body": "News"}),
    **by_token("POST", "close", when=STARTED),
    **by_token("POST", "start_reveal", when={"closed", "revealed"}),
    **by_token("POST", "publish_bundle", "archive", when={"revealed"}),
    **by_token("POST", "copy", data={"slug": "next"}),
    **by_token("POST", "import_roster", data=FILE),
    **by_token("POST", "mail_links", "renew_personal_link"),
    **by_token("POST", "add_baseline", when=UNDECIDED, data=FILE | {"name": "New"}),
    **by_token("DELETE", "remove_baseline", "remove_milestone", when=UNDECIDED),
    **by_token("PUT", "set_reference", when=set(), data={"baseline_id": None}),
    **by_token("POST", "add_milestone", when=UNDECIDED, data={"name": "New", "at": LATER}),
    **by_token("PATCH", "move_milestone", when=UNDECIDED, data={"at": LATER}),
    **by_token(
        "POST", "grant_extension", when=UNDECIDED - {"draft"}, data={"deadline": "close", "until": LATER}
    ),
    **by_token("DELETE", "end_extension"),
}
_WRITES = ('INSERT INTO "competition_', 'UPDATE "competition_', 'DELETE FROM "competition_')
_DATA_ROUTES = (
    "download",
    "starter",
    "starter_notebook",
    "api:list_files",
    "api:get_file",
    "download_added",
    "api:list_added_files",
    "api:get_added_file",
)


def expected(route, rule, role, state):
    who = rule.who if state in rule.exists else NOBODY
    if {"slug", "submission_id"} & set(route.parameters):
        who = who & {"draft": ORGANISERS, "link-only": INSIDERS}.get(state, ANYONE)
    if rule.results and state == "by approval":
        who = who & INSIDERS
    if role not in who:
        return "no"
    waits_for_data = route.name in _DATA_ROUTES and state == "upcoming" and role not in ORGANISERS
    return "yes" if state in rule.when and not waits_for_data else "not now"


def outcome(response):
    assert response.status_code < 500
    if response.status_code in (401, 403, 404) or response.get("Location", "").startswith(
        "/accounts/login/?next="
    ):
        return "no"
    return "not now" if response.status_code == 409 else "yes"


class World:
    """One competition in a given state, with someone in each role and something for each parameter."""

    def __init__(self, state):
        people = {
            role: cast.user(
                role.replace(" ", "-"), may_create=role in CREATORS, is_superuser=role in ADMINISTRATOR
            )
            for role in sorted(SIGNED_IN)
        }
        cast.competition("other", organiser=people["other organiser"])
        contest = cast.draft(people["organiser"], Plan())
        cast.work()
        contest.organisers.add(deputy := cast.user("deputy"))
        prizes.add_progress_prize(contest, "organiser", "First year", timezone.now() + timedelta(days=365))
        self.secrets = {role: tokens.issue(person, "tests") for role, person in people.items()}
        self.clients = {role: cast.browser(people.get(role)) for role in ANYONE}
        self.predictions = cast.predictions(contest).encode()
        reference = contest.submissions.first()
        self.values = {
            "slug": contest.slug,
            "code": contest.invite_code,
            "submission_id": reference.pk,
            "team_id": reference.team_id,
            "prize_id": contest.progress_prizes.get().pk,
            "announcement_id": announcements.announce(contest, "organiser", "Welcome").pk,
            "token_id": people["participant"].tokens.get().pk,
            "user_id": deputy.pk,
            **dict.fromkeys(("invitation_id", "request_id", "uidb36", "key"), 0),
        }
        if state != "draft":
            self._advance(lifecycle.open_competition(contest, "organiser"), people, state)
        # As a row alone, since the service would drop a draft's split.
        file = uploads.store_with_checksum(contest.new_file_name("further"), cast.upload("notes").path)
        self.values["file_id"] = contest.further_files.create(
            name="notes.txt", file=file.name, size=file.size
        ).pk
        self.values |= course.furnish(contest, contest.teams.get(pk=self.values["team_id"]), file)
        self.stop_news = {"key": news.opt_out_path(deputy.pk).split("/")[-2]}

    def _advance(self, contest, people, state):
        participant, mate, _ = (cast.join(contest, people[role]) for role in ("participant", "mate", "rival"))
        self.values["team_id"] = cast.merge(contest, participant, mate).pk
        self.values["submission_id"] = cast.submit(contest, participant).pk
        self.values["invitation_id"] = teams.invite(contest, participant, "rival").pk
        self.values["request_id"] = JoinRequest.objects.create(
            competition=contest, user=cast.user("asker")
        ).pk
        fields = {
            "upcoming": {"opens_at": timezone.now() + timedelta(days=1)},
            "link-only": {"entry": "link"},
            "by approval": {"entry": "approval"},
        }
        Competition.objects.filter(pk=contest.pk).update(**fields.get(state, {}))
        if state == "closed":
            cast.close(contest)
        if state == "revealed":
            bundles.publish(cast.close_and_reveal(contest), "organiser")
            cast.work()

    def ask(self, role, route, method, data):
        """Return the response, and the statements that changed any of Holdout's rows. All is then undone."""
        values = self.values | {"name": "items" if route.name.startswith("organiser:") else "probe.csv"}
        values |= {"name": wheel_name()} if route.name == "client_wheel" else {}
        values |= {"name": "notes.txt"} if "added" in route.name else {}
        values |= self.stop_news if route.name == "stop_news" else {}
        data = data | {"team_id": values["team_id"]} if "until" in data else data
        address = reverse(route.name, kwargs={name: values[name] for name in route.parameters})
        client, headers = self.clients[role], {}
        if route.name.startswith("api:") and role in self.secrets:
            headers["Authorization"] = f"Bearer {self.secrets[role]}"
        data = data | {"file": SimpleUploadedFile("file.csv", self.predictions)} if "file" in data else data
        cookies = {name: morsel.value for name, morsel in client.cookies.items()}
        writes = []

        def note_writes(execute, sql, *arguments):
            if sql.startswith(_WRITES):
                writes.append(sql)
            return execute(sql, *arguments)

        with undone(), connection.execute_wrapper(note_writes):
            send = getattr(client, method.lower())
            if route.name.startswith("api:") and method != "GET" and "file" not in data:
                response = send(address, data, "application/json", headers=headers)
            else:
                response = send(address, data if method == "POST" else None, headers=headers)
        client.cookies = type(client.cookies)(cookies)
        return response, writes


def test_the_table_names_every_route_and_no_other():
    assert {name for name, _ in TABLE} == {route.name for route in routes()}


@pytest.mark.parametrize("state", sorted(STATES))
def test_each_role_gets_what_the_table_says_and_a_refusal_or_a_get_changes_nothing(state):
    world, wrong = World(state), []
    # The API gives each method of an address its own name.
    listed = {(route.pattern, method) for route in routes() for name, method in TABLE if name == route.name}
    for route in routes():
        if not {"slug", "code", "link_code", "submission_id"} & set(route.parameters) and state != "open":
            continue  # a route that names no competition has no state
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            rule = TABLE.get((route.name, method))
            if rule is None:
                is_unlisted = state == "open" and (route.pattern, method) not in listed
                _, writes = world.ask("administrator", route, method, {}) if is_unlisted else (None, [])
                wrong += [(route.name, method, "is not in the table, but wrote", sql) for sql in writes]
                continue
            for role in sorted(ANYONE):
                response, writes = world.ask(role, route, method, rule.data)
                got, wanted = outcome(response), expected(route, rule, role, state)
                if got != wanted or (writes and (method == "GET" or got != "yes")):
                    wrong.append(
                        (route.name, method, role, f"{got}, not {wanted}", response.status_code, writes)
                    )
    assert not wrong, "\n".join(map(str, wrong))
