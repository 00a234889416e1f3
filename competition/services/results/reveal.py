"""The reveal: the first time that anything is scored on the test set."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import cast

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from competition.models import Competition, Job, Standing, State, Submission, Team, User
from competition.services.entrants import grading
from competition.services.files import parsed_predictions, stored_splits, uploads
from competition.services.guards import audit, chain, deadlines, due_milestones, due_prizes, failures, notices
from competition.services.guards.errors import WrongState
from competition.services.guards.locking import locked
from competition.services.queue import jobs, leases, mail, news
from competition.services.results import milestone_results
from competition.services.submissions import boards, finals, judging
from scoring.data.errors import InputError
from scoring.data.progress import Progress
from scoring.metrics import Evaluation
from scoring.results import ranking
from scoring.results.intervals import UserTotals, bootstrap

_WAITS = "the reveal is waiting"


@dataclass(frozen=True)
class _BestFinal:
    """What the final board needs of a team's better final, besides its score."""

    team: Team
    extras: dict[str, float | None]
    totals: UserTotals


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
            _require_no_extension(competition)
            competition.reveal_started_at = timezone.now()
            competition.save(update_fields=["reveal_started_at"])
            due_milestones.end_all(competition)
            chain.sign(competition, "reveal")
            audit.record(
                competition, actor, "reveal", "The finals are fixed, and the test set will be scored."
            )
        jobs.request(competition, Job.Kind.REVEAL)
        return competition


def _require_no_extension(competition: Competition) -> None:
    if last := deadlines.past_the_close(competition).order_by("until").last():
        until = audit.named_moment(competition, last.until)
        raise WrongState(
            f"{last.team.name} can still submit, until {until}. Wait, or end its extension under Milestones.",
            moment=until,
        )


def start_if_due(competition: Competition) -> None:
    """Start an automatic reveal once every entry is scored. If some have failed, tell the organisers once."""
    if not _has_a_step_due(competition):  # asked first without the lock, as the wait may last for days
        return
    with locked(competition.pk) as competition:
        if not _has_a_step_due(competition):
            return
        if failed := failures.awaited_failures(competition).count():
            _tell_organisers(
                competition, f"Entries that failed on the server have not been scored: {failed}."
            )
        else:
            start(competition, audit.AUTOMATIC)


def _has_a_step_due(competition: Competition) -> bool:
    if not competition.auto_reveal or competition.state != State.CLOSED or competition.reveal_started_at:
        return False
    if competition.submissions.pending().exists() or deadlines.past_the_close(competition).exists():
        return False
    told = competition.events.filter(action=_WAITS, at__gte=competition.closes_at)
    return not (failures.awaited_failures(competition).exists() and told.exists())


def _tell_organisers(competition: Competition, detail: str) -> None:
    audit.record(competition, audit.AUTOMATIC, _WAITS, detail)
    organisers = competition.organisers.all() or User.objects.filter(is_superuser=True)
    dashboard = settings.PUBLIC_URL + reverse("organiser:dashboard", args=[competition.slug])
    body = f"{detail}\n\nScore them again, or reveal without them:\n{dashboard}\n"
    addresses = [organiser.email for organiser in organisers]
    mail.send(addresses, f"The reveal of {competition.slug} is waiting for you", body)


def run(job: Job, progress: Progress) -> None:
    """Compute the final board, then write it in one transaction, so a reveal that dies has published nothing."""
    competition = job.competition
    if competition.submissions.pending().exists():
        progress("Waiting for the queue", 0)
        raise leases.NotYet
    _check_no_new_failure(job)
    _check_test_key(competition)
    with locked(competition.pk):  # which settles any milestone that was waiting for the queue
        of_milestones = milestone_results.final_ids(competition)
    entries: list[ranking.Entry] = []
    best_finals = {}
    by_team = _finals(competition)
    rows = Submission.objects.in_bulk([pk for ids in by_team.values() for pk in ids])
    for done, (team, ids) in enumerate(by_team.items()):
        progress("Scoring the finals on the test set", 0.9 * done / len(by_team))
        tests = dict(_evaluate(competition, team, rows[pk]) for pk in sorted(ids))
        entries += tests
        for entry in ranking.standings(tests, competition.headline.higher_is_better)[:1]:
            extras = judging.extras(competition, tests[entry])
            best_finals[entry] = _BestFinal(team, extras, tests[entry].by_user(competition.metric))
    test_scores = {entry.submission: entry.score for entry in entries}
    for pk in sorted(of_milestones - test_scores.keys()):
        progress("Scoring the milestones' finals on the test set", 0.9)
        row = competition.submissions.select_related("team").get(pk=pk)
        test_scores[pk] = _evaluate(competition, row.team, row)[0].score
    progress("Estimating intervals", 0.9)
    standings = _standings(competition, best_finals)
    with leases.finishing(job, Job.Status.DONE) as competition:
        milestone_results.publish(competition, test_scores)
        _publish(competition, standings, entries)


def _publish(competition: Competition, standings: list[Standing], finals: list[ranking.Entry]) -> None:
    Standing.objects.bulk_create(standings, batch_size=500)
    for final in finals:
        Submission.objects.filter(pk=final.submission).update(is_final=True, test_score=final.score)
    for prize in competition.progress_prizes.filter(decided_at=None).order_by("at"):
        due_prizes.decide(prize)
    for row in competition.submissions.failed().filter(chosen=True):
        notices.tell(row.team, f"Submission {row.pk} failed on the server, so it did not count as a final.")
    competition.revealed_at = timezone.now()
    competition.save(update_fields=["revealed_at"])
    grading.store(competition)
    audit.record(competition, audit.AUTOMATIC, "published the final board")
    news.send(
        competition, "the results are out", "The test set has been scored, and the final board is published."
    )
    jobs.request(competition, Job.Kind.REPORTS)


def _check_no_new_failure(job: Job) -> None:
    """Stop for an entry that failed while the reveal waited for it: nobody has agreed to go on without it."""
    if (
        row := job.competition.submissions.failed()
        .filter(finished_at__gt=job.created_at)
        .order_by("pk")
        .first()
    ):
        raise InputError(
            f"submission {row.pk} failed on the server after the reveal had begun. "
            "Score it again first, or try again now to reveal without it"
        )


def _check_test_key(competition: Competition) -> None:
    split, name = competition.split, "secret/test.csv"
    complaint = "the stored test key is not the one in the commitment"
    uploads.verified_path(f"{split.folder}/{name}", split.checksums[name], complaint)


def _finals(competition: Competition) -> dict[Team, list[int]]:
    scored = competition.submissions.scored_in_time()
    by_team = defaultdict(list)
    for row in scored.only("competition", "team", "status", "late", "quiz_score", "chosen", "digest"):
        by_team[row.team_id].append(row)
    teams = competition.teams.exclude(standing=Team.Standing.DISQUALIFIED).order_by("pk")
    return {team: finals.final_ids(competition, by_team[team.pk]) for team in teams}


def _evaluate(competition: Competition, team: Team, row: Submission) -> tuple[ranking.Entry, Evaluation]:
    """Score a final on the test set, once its raw file, which the bundle will hold, is known to be whole."""
    complaint = f"the stored file of submission {row.pk} ({team.name}) is not the one in its receipt"
    uploads.verified_path(row.file, row.sha256, complaint)
    folder = stored_splits.open_folder(competition.split.folder)
    test = folder.evaluation(parsed_predictions.load(folder, row), "test")
    return ranking.Entry(row.pk, team.pk, ranking.published_score(test.value(competition.metric))), test


def _standings(competition: Competition, best_finals: dict[ranking.Entry, _BestFinal]) -> list[Standing]:
    higher = competition.headline.higher_is_better
    order = ranking.standings(best_finals, higher)
    if not order:
        return []
    quiz_ranks = boards.quiz_ranks(competition)
    totals = [best_finals[entry].totals for entry in order]
    ranked = [best_finals[entry].team.is_ranked for entry in order]
    # Seeded by the commitment, which was fixed before anyone entered.
    spread = bootstrap(totals, higher, seed=competition.commitment, ranked=ranked)
    standings, ranks = [], count(1)
    for position, (entry, uncertainty) in enumerate(zip(order, spread, strict=True)):
        standing = Standing(
            competition=competition,
            team=best_finals[entry].team,
            submission_id=entry.submission,
            position=position,
            quiz_rank=quiz_ranks.get(entry.team),
            score=cast(float, entry.score),  # an entry without a score has no place
            extras=best_finals[entry].extras,
            low=ranking.published_score(uncertainty.low),
            high=ranking.published_score(uncertainty.high),
        )
        if ranked[position]:
            standing.rank, standing.first_share = next(ranks), uncertainty.first_share
            standing.rank_low, standing.rank_high = uncertainty.rank_low, uncertainty.rank_high
            standing.tied_with_winner = uncertainty.tied_with_winner
        standings.append(standing)
    return standings
