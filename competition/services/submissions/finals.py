"""Which of a team's submissions will be scored on test."""

from collections import defaultdict
from collections.abc import Iterable

from competition.models import Competition, Submission
from scoring.results import ranking


def final_ids(competition: Competition, submissions: list[Submission]) -> list[int]:
    """Return the ids of those, among all of one team's submissions, that the reveal would score now."""
    scored = [row for row in submissions if row.status == Submission.Status.SCORED and not row.late]
    return ranking.select_finals(
        [
            ranking.Entry(row.pk, row.team_id, row.quiz_score, competition.distinct_by(row.digest))
            for row in scored
        ],
        [row.pk for row in scored if row.chosen],
        competition.max_finals,
        competition.headline.higher_is_better,
        competition.uses_ladder,
    )


def repeat_warning(finals: Iterable[Submission]) -> str:
    """Warn of finals that hold the same predictions, which waste a place; empty if they all differ."""
    by_digest = defaultdict(list)
    for row in finals:
        by_digest[row.digest].append(row.pk)
    groups = [sorted(group) for digest, group in by_digest.items() if digest and len(group) > 1]
    if not groups:
        return ""
    named = "; ".join(" and ".join(map(str, group)) for group in groups)
    return f"Some finals are the same predictions (submissions {named}). Choose a different one to use every place."
