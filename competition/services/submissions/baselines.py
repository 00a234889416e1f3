"""Named baselines: predictions that an organiser uploads for the teams to beat."""

from django.db.models import QuerySet

from competition import celery, storage
from competition.models import Competition, Submission, Team
from competition.models.folding import fold
from competition.services.files import uploads
from competition.services.files.uploads import Upload
from competition.services.guards import audit, chain, consequences, due_milestones, names
from competition.services.guards.errors import AlreadyDone, Gone, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.submissions import accepting, last_call

MOST = 50


def listed(competition: Competition) -> QuerySet[Submission]:
    """Return each baseline's one submission, in the order in which they were added."""
    rows = competition.submissions.filter(team__model=Team.NAMED_BASELINE)
    return rows.select_related("team", "competition").order_by("pk")


def _require_changeable(competition: Competition) -> None:
    if competition.reveal_started_at:
        raise WrongState("The reveal has started, so the baselines are fixed.")


def add(competition: Competition, actor: audit.Actor, name: str, upload: Upload) -> Submission:
    """Queue a file as a baseline. It replaces one of that name only if that one was invalid."""
    name = names.clean(name, "A baseline's name")
    _require_changeable(competition)
    accepting.require_size(competition, upload)
    file = uploads.store_with_checksum(competition.new_file_name("submissions"), upload.path)
    with uploads.discarded_if_refused(file.name), locked(competition.pk) as competition:
        _require_changeable(competition)
        accepting.size_limit(competition)  # which refuses a draft whose split has just gone
        earlier = listed(competition).filter(team__name=name).first()
        if earlier and earlier.status == Submission.Status.INVALID:
            _delete(competition, earlier.team)
        elif earlier and earlier.sha256 == file.sha256:
            storage.discard_on_commit(file.name)
            return earlier
        awaited = map(fold, competition.roster.values_list("team", flat=True))
        if names.is_taken(competition, name) or fold(name) in awaited:
            raise Refusal(f"There is already a team or a baseline called {name}.", field="name")
        if listed(competition).count() >= MOST:
            raise Refusal(f"A competition has at most {MOST} baselines.")
        team = competition.teams.create(
            name=name, model=Team.NAMED_BASELINE, standing=Team.Standing.REFERENCE
        )
        audit.record(competition, actor, "added a baseline", name)
        celery.wake_on_commit(celery.SCORES)
        row = competition.submissions.create(
            team=team,
            message="Baseline",
            file=file.name,
            file_name=upload.name[:200],
            size=file.size,
            sha256=file.sha256,
        )
        chain.sign_receipt(competition, row)
        return row


def _delete(competition: Competition, team: Team) -> None:
    chain.sign(competition, "removal", team=team.pk)
    for row in team.submissions.all():
        storage.discard_on_commit(row.file)
        storage.discard_on_commit(row.predictions_file)
    team.frozen.all().delete()
    team.delete()


def _read_again(competition: Competition, team: Team) -> Submission:
    _require_changeable(competition)
    if row := listed(competition).filter(team=team.pk).first():
        return row
    raise Gone("That baseline has been removed.")


def remove(team: Team, actor: audit.Actor) -> None:
    """Take a baseline off every board, unless it is the reference."""
    with locked(team.competition_id) as competition:
        row = _read_again(competition, team)
        if competition.reference_baseline_id == team.pk:
            raise WrongState(f"{team.name} is the reference. Choose another reference first.")
        if row.status == Submission.Status.SCORED:
            consequences.warn(f"{team.name} leaves the board, and its file is deleted.")
            for name in team.frozen.values_list("milestone__name", flat=True):
                consequences.warn(
                    f"It no longer counts at {name} either, and one that you add later will not."
                )
        due_milestones.unsettle(competition)
        audit.record(competition, actor, "removed a baseline", team.name)
        _delete(competition, row.team)


def set_reference(competition: Competition, actor: audit.Actor, team: Team | None) -> None:
    """Measure improvements and the target against a baseline, or with None against the task's own model."""
    with locked(competition.pk) as competition:
        _require_changeable(competition)
        if team and _read_again(competition, team).quiz_score is None:
            raise WrongState(f"{team.name} has no score, so it cannot be the reference.")
        if competition.reference_baseline == team:
            raise AlreadyDone(f"{competition.reference_name} is the reference already.")
        if competition.last_call_at:
            raise WrongState("The reference can no longer change: the last call has begun.")
        before, competition.reference_baseline = competition.reference_name, team
        competition.save(update_fields=["reference_baseline"])
        audit.record(
            competition, actor, "changed reference", f"From {before} to {competition.reference_name}."
        )
        last_call.begin(competition)
