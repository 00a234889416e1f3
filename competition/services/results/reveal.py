"""The reveal: the first time that anything is scored on the test set."""

from collections import defaultdict
from dataclasses import dataclass
from typing import cast

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from competition import storage
from competition.models import Competition, Job, Standing, State, Submission, Team, User
from competition.services.entrants import grading
from competition.services.files import folders, uploads
from competition.services.guards import audit, awards, failures, notices
from competition.services.guards.errors import WrongState
from competition.services.guards.locking import locked
from competition.services.queue import jobs, leases, mail
from competition.services.submissions import boards, finals, judging
from scoring.data.errors import InputError
from scoring.data.progress import Progress
from scoring.results import ranking
from scoring.results.intervals import UserTotals, bootstrap

_WAITS = "the reveal is waiting"


def start(competition: Competition, actor: audit.Actor) -> Competition:
    """Freeze the finals, forbid reopening, and queue the reveal. Repeating it retries whatever failed."""
    with locked(competition.pk) as competition:
        if competition.state == State.REVEALED:
            if competition.jobs.filter(kind=Job.Kind.REPORTS).exclude(error="").exists():
                jobs.request(competition, Job.Kind.REPORTS)
            return competition
        if competition.state != State.CLOSED:
            raise WrongState("Close the competition first: no test score is computed before the close.")
        if not competition.reveal_started_at:
            competition.reveal_started_at = timezone.now()
            competition.save(update_fields=["reveal_started_at"])
            audit.record(
                competition, actor, "reveal", "The finals are fixed, and the test set will be scored."
            )
        jobs.request(competition, Job.Kind.REVEAL)
        return competition


def start_if_due(competition: Competition) -> None:
    """Start an automatic reveal once every entry is scored. If some have failed, tell the organisers once."""
    with locked(competition.pk) as competition:
        if not competition.auto_reveal or competition.state != State.CLOSED or competition.reveal_started_at:
            return
        if competition.submissions.filter(status__in=Submission.PENDING).exists():
            return
        failed = failures.owed(competition).count()
        if not failed:
            start(competition, audit.AUTOMATIC)
        elif not competition.events.filter(action=_WAITS, at__gte=competition.closes_at).exists():
            detail = f"Entries that failed on the server have not been scored: {failed}."
            audit.record(competition, audit.AUTOMATIC, _WAITS, detail)
            _mail_organisers(competition, detail)


def _mail_organisers(competition: Competition, detail: str) -> None:
    organisers = competition.organisers.all() or User.objects.filter(is_superuser=True)
    dashboard = settings.PUBLIC_URL + reverse("organiser:dashboard", args=[competition.slug])
    body = f"{detail}\n\nScore them again, or reveal without them:\n{dashboard}\n"
    addresses = [organiser.email for organiser in organisers]
    mail.send(addresses, f"The reveal of {competition.slug} is waiting for you", body)


@dataclass(frozen=True)
class _Judged:
    """A team's better final."""

    team: Team
    entry: ranking.Entry
    extras: dict[str, float | None]
    totals: UserTotals


def run(job: Job, progress: Progress) -> None:
    """Everything is computed first and written in one transaction, so a reveal that dies has published nothing."""
    competition = job.competition
    if competition.submissions.filter(status__in=Submission.PENDING).exists():
        progress("Waiting for the queue", 0)
        raise leases.Later
    _check_no_new_failure(job)
    _check_test_key(competition)
    by_team = _finals(competition)
    scores: dict[int, float | None] = {}
    judged = {}
    for done, (team, rows) in enumerate(by_team.items()):
        progress("Scoring the finals on the test set", 0.9 * done / len(by_team))
        if best := _judge(competition, team, rows, scores):
            judged[best.entry] = best
    progress("Estimating intervals", 0.9)
    order = ranking.standings(judged, competition.headline.higher_is_better)
    standings = _standings(competition, [judged[entry] for entry in order])
    with leases.finishing(job, Job.Status.DONE) as competition:
        Standing.objects.bulk_create(standings, batch_size=500)
        for pk, score in scores.items():
            Submission.objects.filter(pk=pk).update(is_final=True, test_score=score)
        for prize in competition.progress_prizes.filter(decided_at=None).order_by("at"):
            awards.decide(competition, prize)
        for row in competition.submissions.filter(
            chosen=True, is_final=False, status=Submission.Status.FAILED
        ):
            notices.tell(
                row.team, f"Submission {row.pk} failed on the server, so it did not count as a final."
            )
        competition.revealed_at = timezone.now()
        competition.save(update_fields=["revealed_at"])
        grading.store(competition)
        audit.record(competition, audit.AUTOMATIC, "published the final board")
        jobs.request(competition, Job.Kind.REPORTS)


def _check_no_new_failure(job: Job) -> None:
    """Stop for an entry that failed while the reveal waited for it: nobody has agreed to go on without it."""
    failed = job.competition.submissions.filter(
        status=Submission.Status.FAILED, finished_at__gt=job.created_at
    )
    if row := failed.order_by("pk").first():
        raise InputError(
            f"submission {row.pk} failed on the server after the reveal had begun. "
            "Score it again first, or try again now to reveal without it"
        )


def _check_test_key(competition: Competition) -> None:
    name = "secret/test.csv"
    if uploads.checksum(folders.locator(competition.split.folder)(name)) != competition.split.checksums[name]:
        raise InputError("the stored test key is not the one in the commitment. Restore it from a backup")


def _finals(competition: Competition) -> dict[Team, list[Submission]]:
    scored = competition.submissions.filter(status=Submission.Status.SCORED, late=False)
    by_team = defaultdict(list)
    for row in scored.only("team", "status", "late", "quiz_score", "chosen", "file", "sha256", "competition"):
        by_team[row.team_id].append(row)
    found = {}
    for team in competition.teams.exclude(standing=Team.Standing.DISQUALIFIED).order_by("pk"):
        if picked := finals.among(competition, by_team[team.pk]):
            found[team] = [row for row in by_team[team.pk] if row.pk in picked]
    return found


def _judge(
    competition: Competition, team: Team, rows: list[Submission], scores: dict[int, float | None]
) -> _Judged | None:
    """Score a team's finals into `scores`, and describe the better one."""
    folder = folders.open_folder(competition.split.folder)
    evaluations = {}
    for row in rows:
        path = storage.local_path(row.file)
        if uploads.checksum(path) != row.sha256:
            raise InputError(
                f"the stored file of submission {row.pk} ({team.name}) is not the one in its receipt. "
                "Restore it from a backup"
            )
        evaluations[row.pk] = folder.evaluation(folder.read_submission(path, accepted=True), "test")
        scores[row.pk] = ranking.published(evaluations[row.pk].value(competition.metric))
    entries = [ranking.Entry(row.pk, team.pk, scores[row.pk]) for row in rows]
    for entry in ranking.standings(entries, competition.headline.higher_is_better):
        test = evaluations[entry.submission]
        return _Judged(team, entry, judging.extras(competition, test), test.by_user(competition.metric))
    return None


def _standings(competition: Competition, order: list[_Judged]) -> list[Standing]:
    if not order:
        return []
    ranked = [judged.team.standing == Team.Standing.RANKED for judged in order]
    on_quiz = (
        boards.quiz_order(competition).filter(standing=Team.Standing.RANKED).values_list("pk", flat=True)
    )
    quiz_ranks = {team_id: rank for rank, team_id in enumerate(on_quiz, 1)}
    # Seeded by the commitment, which was fixed before anyone entered.
    spread = bootstrap(
        [judged.totals for judged in order],
        competition.headline.higher_is_better,
        seed=competition.commitment,
        ranked=ranked,
    )
    standings, rank = [], 0
    for position, (judged, counts, uncertainty) in enumerate(zip(order, ranked, spread, strict=True)):
        rank += counts
        standings.append(
            Standing(
                competition=competition,
                team=judged.team,
                submission_id=judged.entry.submission,
                position=position,
                rank=rank if counts else None,
                quiz_rank=quiz_ranks.get(judged.team.pk),
                score=cast(float, judged.entry.score),  # an entry without a score has no place
                extras=judged.extras,
                low=ranking.published(uncertainty.low),
                high=ranking.published(uncertainty.high),
                first_share=uncertainty.first_share if counts else None,
                tied_with_winner=counts and bool(uncertainty.tied_with_winner),
            )
        )
    return standings
