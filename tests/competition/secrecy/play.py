"""One script, from the opening to the start of the reveal, that notes everything anyone can see."""

import io
import re
from datetime import UTC, datetime, timedelta
from zipfile import ZipFile

import time_machine
from django.apps import apps
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from competition.models import Invitation, JoinRequest, Submission, User
from competition.services.accounts import tokens
from competition.services.entrants import eligibility, teams
from competition.services.files import stored_splits, uploads
from competition.services.results import prizes, reveal
from competition.services.setup import announcements, lifecycle, rules
from competition.services.setup.plans import Plan
from competition.services.submissions import baselines, extensions, judging, milestones, rescoring
from competition.services.workers import job_runner, sweep
from scoring.data.settings import SplitSettings
from tests import cast, course
from tests.mailing import deliver
from tests.routes import routes, undone

START = datetime(2031, 1, 1, 12, tzinfo=UTC)
# For the metrics route. The administrator's client sends it, and so is refused by the API alone.
METRICS_TOKEN = "metrics token"
_EXTRAS = {"rating": ("mae", "tail_rmse"), "sampled": ("hr@5", "auc"), "topn": ("recall@5", "coverage@10")}
# Random by design, and unrelated to the answers.
_NOISE = re.compile(rb'(?<=name="csrfmiddlewaretoken" value=")\w+|holdout_[\w-]{43}|(?<=/reset/key/)[\w-]+')
# Like the commitment, these follow from a random salt or key.
_SIGNED = re.compile(rb"""(signature|previous|sealed|public_key)['"]: ?['"][0-9a-f]{64,128}""")
_PRIVATE_COLUMNS = {"salt", "signing_key", "board_mark", "checksums", "file", "password", "last_login"}


class Play:
    """A draft that is split but not yet scored or opened, with its people and the files that they will send."""

    roles = ("visitor", "player", "rival", "organiser", "administrator")
    posts_forms = True

    def __init__(self, task, leaderboard, caplog, *, route_names=None):
        self.caplog = caplog
        if task in ("sampled", "topn"):  # what the other two roles see differs by no task
            self.roles = ("visitor", "player", "organiser")
        self.routes = [route for route in routes() if route_names is None or route.name in route_names]
        self.people = {
            name: cast.user(name, email=f"{name}@example.org") for name in ("player", "mate", "rival")
        }
        self.people["organiser"] = cast.user("organiser", may_create=True)
        self.people["administrator"] = cast.user("administrator", is_superuser=True)
        with time_machine.travel(START - timedelta(hours=1), tick=False):
            draft = self.make_draft(task, leaderboard)
            rules.change(draft, "organiser", target_improvement=0.1, last_call_days=30, daily_limit=20)
            self.tokens = {name: tokens.issue(person, "tests") for name, person in self.people.items()}
        self.contest = cast.fresh(draft)
        self.files = [self.predictions(noise) for noise in (1.5, 0.6, 0.61, 0.1, 0.9)]
        self.notes = uploads.store_with_checksum(
            self.contest.new_file_name("further"), cast.upload("Notes").path
        )

    def make_draft(self, task, leaderboard):
        plan = Plan(split=SplitSettings(task=task), extra_metrics=_EXTRAS[task], leaderboard=leaderboard)
        return cast.draft(self.people["organiser"], plan)

    def predictions(self, noise):
        return cast.predictions(self.contest, noise)

    def run(self):
        """Play the script and undo it. Returns what was seen, by where it was seen."""
        self.seen = {}
        self.caplog.clear()
        mail.outbox.clear()
        stored_splits.open_folder.cache_clear()
        with undone(), time_machine.travel(START, tick=False) as self.clock:
            self._script()
            self._note(
                "log", [(record.name, record.getMessage(), record.exc_text) for record in self.caplog.records]
            )
            deliver()
            self._note("mail", [(message.to, message.subject, message.body) for message in mail.outbox])
            for model in apps.get_app_config("competition").get_models():
                columns = [
                    field.attname for field in model._meta.fields if field.name not in _PRIVATE_COLUMNS
                ]
                self._note(f"table {model.__name__}", list(model.objects.order_by("pk").values(*columns)))
        return self.seen

    def _note(self, where, what):
        text = what if isinstance(what, bytes) else repr(what).encode()
        text = _SIGNED.sub(rb"\1", text)
        self.seen[where] = _NOISE.sub(b"...", text.replace(self.commitment.encode(), b"COMMITMENT"))

    def _script(self):
        player, mate, rival, organiser, _ = self.people.values()
        contest = lifecycle.open_competition(self.contest, organiser)
        self.commitment = contest.commitment
        self.clients = {"visitor": cast.browser()} | {
            name: cast.browser(who) for name, who in self.people.items()
        }
        cast.work()
        prizes.add_progress_prize(contest, organiser, "First day", START + timedelta(hours=12))
        self.milestone = milestones.add(contest, organiser, "Midterm", START + timedelta(hours=13))
        baselines.add(contest, organiser, "To beat", cast.upload(self.files[2]))
        for person in (player, mate, rival, organiser):
            cast.join(contest, person)
        cast.merge(contest, player, mate)
        sent = [
            self._upload(name, self.files[n]) for n, name in enumerate(("player", "mate", "player", "rival"))
        ]
        self._upload("rival", self.files[1])
        self._upload("organiser", self.files[4])
        self._upload("player", self.files[0][:-40] + "x,y\n")
        cast.work()
        self._request("player", "put", f"/api/v1/submissions/{sent[0]}/final")
        self.clock.shift(timedelta(days=1))
        extensions.grant(
            cast.team_of(contest, organiser), organiser, "Midterm", START + timedelta(days=1, minutes=1)
        )
        self.clock.shift(timedelta(minutes=2))
        self.of_a_course = course.furnish(contest, cast.team_of(contest, player), self.notes)
        announcements.announce(contest, organiser, "Half way")
        contest.further_files.create(name="notes.txt", file=self.notes.name, size=self.notes.size)
        rescoring.score_again(contest, organiser, Submission.objects.filter(pk=sent[1]))
        cast.work()
        self._upload("mate", self.files[4])
        teams.invite(contest, player, "rival")
        JoinRequest.objects.create(competition=contest, user=User.objects.get(username="administrator"))
        self._request("visitor", "post", reverse("account_reset_password"), {"email": player.email})
        sweep.sweep()
        self._look_around("open", sent[1])
        out = io.StringIO()
        call_command("close_competition", "prize", stdout=out)
        self._note("close_competition", out.getvalue())
        eligibility.disqualify(cast.team_of(contest, rival), organiser, "Too good")
        reveal.start(contest, organiser)
        job_runner.run_next()  # which finds a submission in the queue, and waits
        judging.score_next()
        self._look_around("closed", sent[1])
        assert not Submission.objects.exclude(test_score=None).exists()

    def _upload(self, role, content):
        file = SimpleUploadedFile("predictions.csv", content.encode())
        return self._request(role, "post", "/api/v1/competitions/prize/submissions", {"file": file}).json()[
            "id"
        ]

    def _request(self, role, method, address, data=None):
        token = METRICS_TOKEN if address == "/metrics" and role == "administrator" else self.tokens.get(role)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = getattr(self.clients[role], method)(address, data, headers=headers)
        assert response.status_code < 500
        body = b"".join(response.streaming_content) if response.streaming else response.content
        if body.startswith(b"PK"):  # a workbook has the time of the real clock in it
            with ZipFile(io.BytesIO(body)) as archive:
                body = b"".join(archive.read(name) for name in archive.namelist() if "docProps" not in name)
            del response["Content-Length"]
        where = f"{len(self.seen)} {role} {method} {address}"
        self._note(where, repr((response.status_code, sorted(response.items()))).encode() + body)
        return response

    def _visit(self, route, values, few, *, posting):
        """Get a route as each role. One that takes only forms is posted to instead, and that is undone."""
        # That others are refused an organiser's page is the same in every task, so the fullest play alone shows it.
        is_closed_to_others = route.name.startswith("organiser:") and self.roles != Play.roles
        for role in ("organiser",) if is_closed_to_others else self.roles:
            for address in route.addresses(values if role == "player" else few):
                if self._request(role, "get", address).status_code == 405:
                    return self._post_to(route, few) if posting and self.posts_forms else None
        return None

    def _post_to(self, route, values):
        for role in ("player", "organiser"):
            for address in route.addresses(values):
                with undone():
                    self._request(role, "post", address)

    def _look_around(self, moment, submission_id):
        contest, player = cast.fresh(self.contest), self.people["player"]
        values = {
            "slug": [contest.slug],
            "code": [contest.invite_code],
            "name": [*contest.split.sizes, "test.csv", "notes.txt"],
            "submission_id": [submission_id],
            "team_id": [cast.team_of(contest, player).pk],
            "invitation_id": [Invitation.objects.get().pk],
            "request_id": [contest.join_requests.get().pk],
            "prize_id": [contest.progress_prizes.get().pk],
            "announcement_id": [contest.announcements.get().pk],
            "file_id": [contest.further_files.get().pk],
            "user_id": [player.pk],
            "token_id": [player.tokens.get().pk],
            **{name: [value] for name, value in self.of_a_course.items()},
            "milestone_id": [self.milestone.pk],
            "uidb36": ["0"],
            "key": ["unknown"],
        }
        few = values | {"name": ["manifest.json"]}
        for route in self.routes:
            if moment == "open" and not {"slug", "code", "link_code", "submission_id"} & set(
                route.parameters
            ):
                continue  # a route that names no competition is seen once, when most has happened
            self._visit(route, values, few, posting=moment == "open" or "slug" not in route.parameters)
        for role in ("visitor", "player", "organiser"):
            for address in (reverse("leaderboard", args=["prize"]), "/api/v1/competitions/prize/leaderboard"):
                for board in ("quiz", "test"):
                    self._request(role, "get", address, {"board": board})
