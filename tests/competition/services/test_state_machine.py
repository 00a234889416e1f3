"""Random acts of entrants, organisers and the clock. Five promises must hold after each one."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from competition import storage
from competition.models import FrozenTeam, Invitation, Membership, Notice, Submission, User
from competition.services.accounts import users
from competition.services.entrants import admission, eligibility, grading, roster, teams
from competition.services.entrants.roster_file import Student
from competition.services.guards.errors import Refusal
from competition.services.results import bundles, prizes, reveal
from competition.services.setup import deletion, lifecycle, rules
from competition.services.submissions import (
    accepting,
    boards,
    extensions,
    judging,
    last_call,
    milestones,
    rescoring,
)
from competition.services.workers import sweep
from scoring.results.bundle.verify import verify_bundle
from tests import cast
from tests.routes import undone

pytestmark = [pytest.mark.django_db, pytest.mark.services]

START = datetime(2031, 1, 1, 12, tzinfo=UTC)
BEFORE_THE_END, AFTER_THE_END = 220, 40
# How often each act is tried.
ACTS = {
    "join": 8, "invite": 14, "accept": 7, "leave": 6, "rename": 1, "upload": 14, "choose": 12, "unchoose": 1,
    "score": 9, "fail": 1, "score_again": 2, "add_organiser": 1, "remove_organiser": 2, "set_role": 2,
    "rank_again": 3, "disqualify": 1, "reinstate": 2, "remove": 1, "approve": 2, "delete": 1, "edit_details": 2,
    "add_prize": 2, "decide_prize": 3, "withdraw_call": 1, "move_dates": 2, "update_grades": 1, "wait": 5, "sweep": 2,
    "add_milestone": 3, "more_time": 3, "move_milestone": 1, "set_teams": 1,
}  # fmt: skip
# The log lines that may go with a change to each kind of outcome.
EXCUSES = {
    "prize": {"progress prize", "erased a name"},
    "last call": {"withdrew the last call"},
    "milestone": {
        *("gave a team more time", "moved a milestone", "scoring again", "erased a name", "account deleted"),
        *("disqualification", "reinstatement", "unranked a team", "ranked a team again", "restored a team"),
    },
    "final board": {"erased a name"},
    "grade sheet": {"updated the grade sheet", "account deleted"},
}


@dataclass(frozen=True)
class Snapshot:
    outcomes: dict
    chosen: set
    team_of: dict
    last_event: int
    last_notice: int


class NothingToPick(Exception):
    pass


class Game:
    """A competition, the acts on it, and the test's own record of who was invited and who has organised."""

    def __init__(self, seed, clock):
        self.rng, self.clock, self.done = random.Random(seed), clock, Counter()
        cast.user("root", is_superuser=True)
        self.contest = cast.competition(
            organiser=cast.user("olga"),
            leaderboard=("plain", "ladder")[seed % 2],
            max_finals=1 + seed // 2 % 2,
            max_team_size=6,
            target_improvement=0.5,
            last_call_days=60,
        )
        self.people = [cast.user(f"person{n}") for n in range(9)]
        self.invited = {}  # for each invitation ever made, the people who were in the invited team
        self.named, self.mates_at_removal = {}, {}
        self.insiders, self.checked, self.history = set(), set(), []
        self.files = [cast.predictions(self.contest, 0.2 + n / 20, seed=n) for n in range(30)]
        self.seen = self.snapshot()

    def step(self, act):
        self.person = cast.fresh(self.rng.choice(self.people))
        self.admitted, self.let_go, self.by_hand = set(), set(), False
        self.clock.shift(1)
        try:
            getattr(self, act)()
        except (Refusal, NothingToPick):
            return  # whatever it changed all the same is held against the next act
        self.done[act] += 1
        self.contest.refresh_from_db()
        before, after = self.seen, self.snapshot()
        self.seen = after
        self.check_outcomes(before, after)
        self.check_finals(before, after)
        self.check_arrivals(before, after)
        self.check_ranks(before)
        self.check_frozen_teams()

    def snapshot(self):
        contest = self.contest
        outcomes = {
            ("prize", award.prize.pk): (award.prize.winner, award.prize.score, award.submission)
            for award in prizes.progress_awards(contest)
            if award.decided
        }
        for milestone in contest.milestones.filter(is_settled=True):
            columns = ("name", "sent", "finals", "quiz_rank", "quiz_score", "members")
            outcomes["milestone", milestone.pk] = list(
                milestone.teams.order_by("pk", "members").values_list(*columns)
            )
        if contest.last_call_at:
            outcomes["last call", 0] = contest.last_call_at
        if contest.revealed_at:
            outcomes["final board", 0] = (boards.page(contest).rows, prizes.winner(contest))
            outcomes["grade sheet", 0] = grading.results_csv(contest)
        counted = {"is_final": True} if contest.revealed_at else {}
        return Snapshot(
            outcomes=outcomes,
            chosen=set(contest.submissions.filter(chosen=True, **counted).values_list("pk", flat=True)),
            team_of=dict(contest.memberships.values_list("user", "team")),
            last_event=contest.events.latest("pk").pk,
            last_notice=max(Notice.objects.values_list("pk", flat=True), default=0),
        )

    # The promises.

    def check_outcomes(self, before, after):
        logged = set(self.contest.events.filter(pk__gt=before.last_event).values_list("action", flat=True))
        for (kind, number), outcome in before.outcomes.items():
            if after.outcomes.get((kind, number)) != outcome:
                assert logged & EXCUSES[kind], f"the {kind} changed, and the log has only {logged}"
                self.done[f"{kind} changed"] += 1
        # A prize is logged when it is stored, which is no excuse for its having changed.
        for number in {number for kind, number in before.outcomes if kind == "prize"}:
            was, now = before.outcomes["prize", number], after.outcomes["prize", number]
            assert was[1:] == now[1:] or self.by_hand

    def check_finals(self, before, after):
        for row in Submission.objects.filter(pk__in=before.chosen - after.chosen - self.let_go):
            if row.team.standing == "disqualified":
                continue
            told = Notice.objects.filter(pk__gt=before.last_notice, text__contains=f"Submission {row.pk} ")
            assert {notice.user_id for notice in told} == {
                each.user_id for each in row.team.memberships.all()
            }
            self.done["final lost"] += 1

    def check_arrivals(self, before, after):
        occupied = set(before.team_of.values())
        arrivals = {
            user
            for user, team in after.team_of.items()
            if team in occupied and before.team_of.get(user) != team
        }
        assert arrivals <= self.admitted

    def check_ranks(self, before):
        if ("final board", 0) in before.outcomes:
            return  # someone who organises from now on has gained nothing by it
        ranked = {row.team_id for row in boards.page(self.contest, limit=1000).rows if row.rank}
        ranked |= set(self.contest.teams.filter(standing="ranked").values_list("pk", flat=True))
        assert not Membership.objects.filter(team__in=ranked, user__in=self.insiders).exists()

    def check_frozen_teams(self):
        """Each team is frozen as the test last saw it before its deadline, and has no test score until the reveal."""
        now = timezone.now()
        for frozen in FrozenTeam.objects.exclude(pk__in=self.checked):
            self.checked.add(frozen.pk)
            # A reveal freezes a milestone that it overtakes at this very moment.
            state = next(state for at, state in reversed(self.history) if at < frozen.deadline)
            sent, chosen, members = state
            members_then = set(frozen.members.values_list("pk", flat=True))
            for team in {team for pk, team in sent.items() if pk in frozen.sent}:
                assert frozen.sent == sorted(pk for pk in sent if sent[pk] == team)
                assert set(frozen.chosen) == chosen & set(frozen.sent)
                assert members_then == {user for user in members if members[user] == team} & self.user_ids()
                self.done["frozen with entries"] += 1
        assert self.contest.revealed_at or not FrozenTeam.objects.exclude(test_score=None)
        sent = dict(self.contest.submissions.filter(late=False).values_list("pk", "team"))
        chosen = set(self.contest.submissions.filter(chosen=True).values_list("pk", flat=True))
        self.history.append((now, (sent, chosen, self.seen.team_of)))

    def user_ids(self):
        return set(User.objects.values_list("pk", flat=True))

    # The acts.

    def pick(self, rows):
        if not (found := list(rows.order_by("pk"))):
            raise NothingToPick
        return self.rng.choice(found)

    def ids_in(self, team):
        return set(team.memberships.values_list("user", flat=True))

    def member(self, **team):
        return self.pick(User.objects.filter(memberships__team__in=self.contest.teams.filter(**team)))

    def join(self):
        cast.join(self.contest, self.person)
        self.admit_among_old_mates(self.person)

    def invite(self):
        named = self.member()
        invitation = teams.invite(self.contest, self.member(), named.username)
        self.named[invitation.pk] = named.pk
        self.invited.setdefault(invitation.pk, self.ids_in(invitation.guest))

    def accept(self):
        invitations = Invitation.objects.all()
        # Any that would now admit someone else comes first.
        stale = [each.pk for each in invitations if self.ids_in(each.guest) != self.invited[each.pk]]
        invitation = self.pick(invitations.filter(pk__in=stale) or invitations)
        number, member = invitation.pk, self.member(pk=invitation.guest_id)
        guests = self.ids_in(invitation.guest)
        teams.accept(self.contest, member, number)
        # Team-mates come along only with the person who was named.
        self.admitted = self.invited[number] if self.named[number] in guests else set()

    def leave(self):
        teams.leave(self.contest, self.member())

    def rename(self):
        teams.rename(self.contest, self.person, f"Team {self.rng.randrange(5)}")

    def upload(self):
        cast.send(
            self.contest, self.member(), self.rng.choice(self.files), late=bool(self.contest.revealed_at)
        )

    def choose(self):
        row = self.pick(self.contest.submissions.filter(team__model="", status="scored", chosen=False))
        accepting.choose_final(row, self.member(pk=row.team_id), chosen=True)

    def unchoose(self):
        row = self.pick(self.contest.submissions.filter(chosen=True))
        accepting.choose_final(row, self.member(pk=row.team_id), chosen=False)
        self.let_go.add(row.pk)

    def score(self):
        while judging.score_next():
            pass

    def fail(self):
        self.upload()
        row = self.pick(self.contest.submissions.filter(status="queued", team__model=""))
        Submission.objects.filter(pk=row.pk).update(status="failed", finished_at=timezone.now())

    def score_again(self):
        row = self.pick(self.contest.submissions.filter(team__model=""))
        rescoring.score_again(self.contest, "olga", Submission.objects.filter(pk=row.pk))

    def add_organiser(self):
        admission.add_organiser(self.contest, "olga", self.person.username)
        self.insiders.add(self.person.pk)

    def remove_organiser(self):
        admission.remove_organiser(
            self.contest, "olga", self.pick(self.contest.organisers.exclude(username="olga"))
        )

    def set_role(self):
        if administrator := User.objects.filter(is_superuser=True).exclude(username="root").first():
            users.set_role(administrator, "participant")
        else:
            users.set_role(self.person, "administrator")
            self.insiders.add(self.person.pk)

    def rank_again(self):
        team = self.pick(self.contest.teams.filter(standing="unranked"))
        eligibility.rank_again(team, "olga")
        organisers = set(self.contest.organisers.all())
        members = User.objects.filter(memberships__team=team, is_superuser=False)
        self.insiders -= {member.pk for member in members if member not in organisers}

    def disqualify(self):
        eligibility.disqualify(self.pick(self.contest.teams.filter(standing="ranked")), "olga", "A reason")

    def reinstate(self):
        eligibility.reinstate(self.pick(self.contest.teams.filter(standing="disqualified")), "olga")

    def remove(self):
        mates = set(self.members_with(self.person))
        admission.remove_participant(self.contest, "olga", self.person)
        self.mates_at_removal[self.person] = mates

    def members_with(self, person):
        return User.objects.filter(
            memberships__team=cast.team_of(self.contest, person), memberships__isnull=False
        )

    def approve(self):
        request = self.pick(self.contest.join_requests.all())
        admission.answer_request(request, "olga", approve=True)
        self.admit_among_old_mates(request.user)

    def admit_among_old_mates(self, person):
        if set(self.members_with(person)) <= self.mates_at_removal.get(person, set()):
            self.admitted = {person.pk}

    def delete(self):
        place = self.people.index(self.person)
        deletion.delete_account(self.person)
        self.people[place] = cast.user(f"newcomer{self.done['delete']}")

    def edit_details(self):
        User.objects.filter(pk=self.person.pk).update(student_id=str(self.rng.random()))

    def add_prize(self):
        prizes.add_progress_prize(self.contest, "olga", f"Prize {self.done['add_prize']}", self.soon())

    def soon(self):
        return timezone.now() + timedelta(hours=self.rng.randint(1, 48))

    def add_milestone(self):
        milestones.add(self.contest, "olga", f"Milestone {self.done['add_milestone']}", self.soon())

    def move_milestone(self):
        milestones.move(self.pick(self.contest.milestones), "olga", self.soon())

    def more_time(self):
        team = self.pick(self.contest.teams.filter(model=""))
        extensions.grant(team, "olga", self.pick(self.contest.milestones).name, self.soon())

    def set_teams(self):
        """Put two entrants together by a roster, and then drop it."""
        pair = {self.member(), self.member()}
        rows = [Student("", f"{person}@example.edu", "", "", person.username, "Set") for person in pair]
        # Team-mates who have no row go along with them.
        own_teams = self.contest.memberships.filter(user__in=pair).values("team")
        moving = set(Membership.objects.filter(team__in=own_teams).values_list("user", flat=True))
        roster.import_roster(self.contest, "olga", rows)
        self.contest.roster.all().delete()
        rules.change(self.contest, "olga", entry="public")
        self.admitted = moving

    def decide_prize(self):
        prizes.decide_by_hand(self.pick(self.contest.progress_prizes.filter(at__lt=timezone.now())), "olga")
        self.by_hand = True

    def withdraw_call(self):
        last_call.withdraw(self.contest, "olga")

    def move_dates(self):
        later = timezone.now() + timedelta(days=self.rng.randint(10, 90))
        changes = {
            "closes_at": later,
            "merger_deadline": later,
            "last_call_days": 60,
            "target_improvement": 0.4,
        }
        name = self.rng.choice(sorted(changes))
        rules.change(self.contest, "olga", **{name: changes[name]})

    def update_grades(self):
        grading.update_details(self.contest, "olga")

    def wait(self):
        self.clock.shift(timedelta(hours=self.rng.randint(1, 30)))

    def sweep(self):
        sweep.sweep()

    def close(self):
        lifecycle.close(self.contest, "olga")

    def reveal(self):
        reveal.start(self.contest, "olga")

    def finish(self):
        cast.work()

    def play(self):
        def some(count):
            return self.rng.choices(list(ACTS), list(ACTS.values()), k=count)

        script = [
            *["join"] * 12,
            *some(BEFORE_THE_END),
            "close",
            *some(8),
            "close",
            "reveal",
            *some(4),
            "finish",
            "reveal",
            "finish",
        ]
        for number, act in enumerate(
            [*script, *some(AFTER_THE_END), "delete", "edit_details", "update_grades"]
        ):
            try:
                self.step(act)
            except AssertionError as error:
                error.add_note(f"at step {number}, {act}")
                raise


def test_no_run_of_acts_breaks_a_promise():
    # A run takes three times as long on PostgreSQL, where one shows that the same queries work.
    done, is_thorough = Counter(), connection.vendor == "sqlite"
    for seed in range(4 if is_thorough else 1):
        with undone(), time_machine.travel(START, tick=False) as clock:
            game = Game(seed, clock)
            game.play()
            bundles.publish(game.contest, "olga")
            cast.work()
            assert verify_bundle(storage.local_path(cast.fresh(game.contest).bundle))["milestones"]
        done += game.done
    rare = {"final lost", "frozen with entries", *(f"{kind} changed" for kind in EXCUSES)}
    assert not is_thorough or {*ACTS, *rare} <= set(done), "the runs never got to test these"
