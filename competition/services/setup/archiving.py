"""Putting a finished competition away: its boards stay, and what only takes room, or names people, goes."""

from django.db.models import Q
from django.utils import timezone

from competition import storage
from competition.models import Competition, FrozenTeam, HandIn, Job, Submission, Team, User
from competition.services.entrants import grading, hand_ins, team_names
from competition.services.guards import audit, consequences
from competition.services.guards.errors import AlreadyDone, WrongState
from competition.services.guards.locking import locked
from competition.services.setup.deletion import ERASED_WINNER

_ERASED_PEOPLE = "erased people's details"


def has_erased_people(competition: Competition) -> bool:
    return competition.events.filter(action=_ERASED_PEOPLE).exists()


def archive(competition: Competition, actor: audit.Actor, *, erase_people: bool) -> None:
    """Drop the uploads that are no final of the close or of a milestone. People can be erased now or later."""
    with locked(competition.pk) as competition:
        if not competition.revealed_at:
            raise WrongState("A competition can be archived after its reveal.")
        if competition.jobs.pending(Job.Kind.REPORTS).exists() or competition.submissions.pending().exists():
            raise WrongState(
                "Reports or late submissions are still being scored. Try again when they are done."
            )
        erase_people = erase_people and not has_erased_people(competition)
        if competition.archived_at and not erase_people:
            raise AlreadyDone(f"{competition.title} is archived already.")
        if not competition.archived_at:
            _drop_uploads(competition, actor)
        if erase_people:
            _erase_people(competition)
            audit.record(competition, actor, _ERASED_PEOPLE, "The boards stay.")


def _drop_uploads(competition: Competition, actor: audit.Actor) -> None:
    kept = FrozenTeam.objects.of(competition).final_ids()
    others = competition.submissions.filter(is_final=False, team__model="")
    dropped = [row for row in others.only("competition", "file", "parsed_in_claim") if row.pk not in kept]
    for row in dropped:
        storage.discard_on_commit(row.file)
        storage.discard_on_commit(row.predictions_file)
        Submission.objects.filter(pk=row.pk).update(file="", parsed_in_claim=0)
    competition.archived_at = timezone.now()
    competition.save(update_fields=["archived_at"])
    detail = f"Uploads that were not finals are deleted: {len(dropped):,}. Their receipts and scores stay."
    consequences.warn(f"{detail} Nobody can then join, submit or hand in. This cannot be undone.")
    audit.record(competition, actor, "archived", detail)


def _erase_people(competition: Competition) -> None:
    consequences.warn(
        "The roster, the hand-ins, every name, id and address on the grade sheet, and who was in which team are "
        "erased for good, so download the grades and the hand-ins first. A team that is named after a person gets a "
        "number. Unless entry is public, only organisers can then see the boards. "
        "Accounts stay, with their details. The audit log and a published bundle keep the usernames and team "
        "names in them."
    )
    frozen = FrozenTeam.objects.of(competition)
    _number_the_teams(competition)
    erased = dict.fromkeys(("username", "full_name", "student_id", "email"), grading.ERASED)
    competition.grades.update(user=None, **erased)
    competition.submissions.filter(team__model="").update(user=None, message="", file_name="")
    Submission.charged.through.objects.filter(submission__competition=competition).delete()
    FrozenTeam.members.through.objects.filter(frozenteam__in=frozen).delete()
    hand_ins.delete(HandIn.objects.filter(team__competition=competition))
    for rows in (competition.roster, competition.memberships, competition.join_requests, competition.notices):
        rows.all().delete()


def _number_the_teams(competition: Competition) -> None:
    """Rename whatever has an entrant's username for its name."""
    entered = Q(pk__in=competition.memberships.values("user")) | Q(
        pk__in=competition.join_requests.values("user")
    )
    usernames = set(User.objects.filter(entered).values_list("folded_username", flat=True))

    def is_personal(name: str) -> bool:
        return not usernames.isdisjoint(team_names.possible_founders(name))

    for team in competition.teams.filter(model=""):
        if is_personal(team.name):
            before = team.name
            team_names.set_name(team, team_names.numbered(competition, f"Team {team.pk}"))
            competition.grades.filter(team=before).update(team=team.name)
    frozen = FrozenTeam.objects.of(competition)
    for record in frozen.exclude(standing=Team.Standing.REFERENCE):
        if is_personal(record.name):
            frozen.filter(pk=record.pk).update(name=f"Team {record.pk} of {record.milestone.name}")
    for prize in competition.progress_prizes.all():
        if is_personal(prize.winner):
            competition.progress_prizes.filter(pk=prize.pk).update(winner=ERASED_WINNER)
