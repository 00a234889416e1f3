"""Publishing the bundle with which anyone can check a revealed competition."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from competition import storage
from competition.models import Competition, Job, Submission
from competition.services.files import stored_splits, uploads
from competition.services.guards import audit
from competition.services.guards.errors import NotFound, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import jobs, leases
from competition.services.results import milestone_results
from competition.services.setup import lifecycle
from scoring.data.progress import Progress
from scoring.results.bundle.write import write_bundle


def publish(competition: Competition, actor: audit.Actor) -> None:
    """Queue the bundle. It gives the answers and the finals, for good, to all who can see the board."""
    with locked(competition.pk) as competition:
        if not competition.revealed_at:
            raise WrongState("The bundle holds the answers, so it can be published only after the reveal.")
        if competition.bundle:
            return
        if not jobs.latest(competition, Job.Kind.BUNDLE):
            audit.record(
                competition, actor, "published the bundle", "The answers and the finals can be downloaded."
            )
        jobs.request(competition, Job.Kind.BUNDLE)


def download(competition: Competition) -> stored_splits.Download:
    if not competition.bundle:
        raise NotFound("There is no bundle yet. The organisers can publish it after the reveal.")
    return stored_splits.Download(
        f"{competition.slug}-bundle.zip", competition.bundle, competition.bundle_size
    )


def _receipt(row: Submission) -> dict[str, Any]:
    test_score = row.test_score if row.is_final else None
    return {
        "submission": row.pk,
        "team": row.team_id,
        "sha256": row.sha256,
        "size": row.size,
        "received_at": row.created_at.isoformat(),
        "status": row.status,
        "quiz_score": row.quiz_score,
        "chosen": row.chosen,
        "final": row.is_final,
        "test_score": test_score,
    }


def _receipts(competition: Competition, rows: list[Submission]) -> Iterator[dict[str, Any]]:
    firsts: dict[tuple[int, str], int] = {}
    for row in rows:
        receipt = _receipt(row)
        if competition.signing_key:
            first = firsts.setdefault((row.team_id, row.digest), row.pk) if row.digest else row.pk
            receipt["same_as"] = None if first == row.pk else first
        yield receipt


def _description(competition: Competition) -> dict[str, Any]:
    texts = ("slug", "title", "task", "commitment", "rules", "time_zone")
    limits = ("daily_limit", "total_limit", "max_team_size")
    prize = ("target_improvement", "last_call_days", "winner_needs_target")
    dates = ("published_at", "opens_at", "closes_at", "merger_deadline", "last_call_at", "revealed_at")
    values = {name: getattr(competition, name) for name in (*texts, *limits, *prize, *dates)}
    return values | {name: values[name].isoformat() for name in dates if values[name]}


def run(job: Job, progress: Progress) -> None:
    """Write and store the bundle. It holds the finals as they were uploaded."""
    competition = job.competition
    rows = list(competition.submissions.filter(late=False).order_by("pk"))
    board = competition.standings.order_by("position").values("rank", "team", "submission", "score")
    log = audit.events(competition, for_organiser=False).reverse()
    of_milestones = milestone_results.final_ids(competition)
    with storage.scratch() as scratch:
        write_bundle(
            scratch / "bundle.zip",
            locate=stored_splits.locator(competition.split.folder),
            checksums=competition.split.checksums,
            salt=competition.salt,
            rules=lifecycle.judging_rules(competition),
            competition=_description(competition),
            teams=[dict(team) for team in competition.teams.order_by("pk").values("id", "name", "standing")],
            receipts=list(_receipts(competition, rows)),
            finals={
                row.pk: partial(storage.local_path, row.file)
                for row in rows
                if row.is_final or row.pk in of_milestones
            },
            milestones=list(milestone_results.records(competition)),
            board=[dict(row) for row in board],
            events=[
                {"at": e.at.isoformat(), "actor": e.actor, "action": e.action, "detail": e.detail}
                for e in log
            ],
            chain=[link.to_json() for link in competition.links.order_by("number")],
            progress=progress,
        )
        file = uploads.store_with_checksum(competition.new_file_name("bundles"), scratch / "bundle.zip")
    with uploads.discarded_if_refused(file.name), leases.finishing(job, Job.Status.DONE) as competition:
        competition.bundle, competition.bundle_size = file.name, file.size
        competition.save(update_fields=["bundle", "bundle_size"])
