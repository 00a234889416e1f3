"""Entries that an organiser should look at. A flag is a reason to ask, not a proof."""

from dataclasses import dataclass
from itertools import groupby

from django.db.models import Count

from competition.models import Competition, Split, Submission, Team
from competition.services.submissions import boards
from scoring.metrics import Metric
from scoring.tasks.imported.base import SAMPLE

# Three years of the Netflix Prize gained 10% in RMSE.
_IMPLAUSIBLE_ERROR_CUT = 0.3
_IMPLAUSIBLE_SHARE_OF_GAP = 0.75
_IMPLAUSIBLE_MULTIPLE = 10


@dataclass(frozen=True)
class Flag:
    kind: str  # "identical" or "implausible"
    message: str
    submissions: list[Submission]


def find_flags(competition: Competition) -> list[Flag]:
    return _identical(competition) + _implausible(competition)


def _identical(competition: Competition) -> list[Flag]:
    """Flag predictions that several teams sent, except the sample's and the references', as the starter's are."""
    scored = competition.submissions.filter(late=False).exclude(digest="")
    excused = [
        *scored.filter(team__standing=Team.Standing.REFERENCE).values_list("digest", flat=True),
        *Split.objects.filter(competition=competition).values_list("sample_digest", flat=True),
    ]
    scored = scored.exclude(digest__in=excused)
    shared = scored.values("digest").annotate(teams=Count("team", distinct=True)).filter(teams__gt=1)
    rows = scored.filter(digest__in=shared.values("digest")).select_related("team").order_by("digest", "pk")
    groups = [list(group) for _, group in groupby(rows, key=lambda row: row.digest)]
    message = "Different teams sent the same predictions, as copies of one file or one stock model do."
    return [Flag("identical", message, group) for group in sorted(groups, key=lambda group: group[0].pk)]


def _too_good(metric: Metric, reference: float) -> float:
    """Return the score beyond which a leak is likelier than a good model."""
    if not metric.higher_is_better:
        power = 2 if metric.name == "mse" else 1
        return reference * (1 - _IMPLAUSIBLE_ERROR_CUT) ** power
    if metric.perfect is None:
        return abs(reference) * _IMPLAUSIBLE_MULTIPLE
    return reference + (metric.perfect - reference) * _IMPLAUSIBLE_SHARE_OF_GAP


def _implausible(competition: Competition) -> list[Flag]:
    if competition.posed_task.reference == SAMPLE:  # which any real model is far beyond
        return []
    teams = boards.quiz_order(competition).select_related("best__team")
    reference = teams.filter(standing=Team.Standing.REFERENCE).first()
    if reference is None or reference.best is None or reference.best.quiz_score is None:
        return []
    score = reference.best.quiz_score
    beyond = teams.filter(best_loss__lt=competition.loss(_too_good(competition.headline, score)), model="")
    message = f"This quiz score is implausibly far beyond the best reference ({reference.name}, {score:.4f})."
    return [Flag("implausible", message, [team.best]) for team in beyond if team.best]
