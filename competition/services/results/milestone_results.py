"""The milestones' part in the reveal and in the bundle."""

from collections.abc import Iterator
from typing import Any

from competition.models import Competition, FrozenTeam, Submission
from competition.services.guards import due_milestones
from scoring.results import ranking


def final_ids(competition: Competition) -> set[int]:
    """Return the submissions that are a final of any milestone."""
    return FrozenTeam.objects.of(competition).final_ids()


def publish(competition: Competition, test_scores: dict[int, float | None]) -> None:
    """Store each milestone's board, from its finals' test scores. Call this as the final board is stored."""
    for milestone in competition.milestones.all():
        teams = {team.pk: team for team in milestone.teams.all()}
        entries = [
            ranking.Entry(pk, team.pk, test_scores[pk]) for team in teams.values() for pk in team.finals
        ]
        for entry in entries:
            Submission.objects.filter(pk=entry.submission).update(test_score=entry.score)
        rows = due_milestones.in_order(teams, entries, competition.headline.higher_is_better)
        for position, (team, best, rank) in enumerate(rows):
            team.position, team.rank, team.best_final_id, team.test_score = (
                position,
                rank,
                best.submission,
                best.score,
            )
        columns = ["position", "rank", "best_final", "test_score"]
        FrozenTeam.objects.bulk_update(teams.values(), columns, batch_size=100)


def records(competition: Competition) -> Iterator[dict[str, Any]]:
    """Yield each milestone as a bundle holds it."""
    scores = dict(competition.submissions.values_list("pk", "test_score"))
    for milestone in competition.milestones.order_by("at", "pk"):
        teams = list(milestone.teams.order_by("position", "pk"))
        yield {
            "name": milestone.name,
            "at": milestone.at.isoformat(),
            "teams": [
                {
                    "id": team.pk,
                    "name": team.name,
                    "standing": team.standing,
                    "deadline": team.deadline.isoformat(),
                    "quiz_rank": team.quiz_rank,
                    "sent": team.sent,
                    "chosen": team.chosen,
                    "finals": [{"submission": pk, "test_score": scores[pk]} for pk in team.finals],
                }
                for team in sorted(teams, key=lambda team: team.pk)
            ],
            "board": [
                {
                    "rank": team.rank,
                    "team": team.pk,
                    "submission": team.best_final_id,
                    "score": team.test_score,
                }
                for team in teams
                if team.position is not None
            ],
        }
