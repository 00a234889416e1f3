"""Entries that an organiser should look at. A flag is a reason to ask, not a proof."""

from dataclasses import dataclass, field
from itertools import groupby

from django.db.models import F

from competition.models import Competition, Copy, Submission, Team
from competition.services.submissions import boards
from scoring.metrics import Metric
from scoring.results.likeness import Sketch
from scoring.tasks.imported.base import SAMPLE

# Three years of the Netflix Prize gained 10% in RMSE.
_IMPLAUSIBLE_ERROR_CUT = 0.3
_IMPLAUSIBLE_SHARE_OF_GAP = 0.75
_IMPLAUSIBLE_MULTIPLE = 10
_MOST_COPIES = 1000


@dataclass(frozen=True)
class Flag:
    kind: str  # "identical", "near" or "implausible"
    message: str
    submissions: list[Submission]
    remarks: dict[int, str] = field(default_factory=dict)  # by submission


def find_flags(competition: Competition) -> list[Flag]:
    return _copies(competition) + _implausible(competition)


def _copies(competition: Competition) -> list[Flag]:
    """Flag each first entry with the later ones, of other teams, that are like it."""
    found = competition.copies.exclude(later__team=F("first__team")).select_related(
        "first__team", "later__team", "first__sketch", "later__sketch"
    )
    flags = []
    for first, group in groupby(found.order_by("first", "later")[:_MOST_COPIES], key=lambda copy: copy.first):
        copies = list(group)
        kind, message = (
            "identical",
            "Different teams sent the same predictions, as copies of one file or one stock model do.",
        )
        if any(copy.later.digest != first.digest for copy in copies):
            kind, message = (
                "near",
                "Different teams sent nearly the same predictions, as altered copies of one file do. "
                "So do two runs of one model, if it settles on the same fit from any start.",
            )
        remarks = {first.pk: "first"} | {copy.later_id: _how_alike(copy) for copy in copies}
        flags.append(Flag(kind, message, [first, *(copy.later for copy in copies)], remarks))
    return flags


def _how_alike(copy: Copy) -> str:
    if copy.later.digest == copy.first.digest:
        return "the same"
    texts = [row.sketch.text for row in (copy.later, copy.first) if hasattr(row, "sketch")]
    if len(texts) == 2 and Sketch.sameness(*map(Sketch.from_text, texts)):
        return f"the same in {copy.likeness:.0%} of the rows compared"
    return f"close in {copy.likeness:.0%} of the rows compared, but not the same"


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
