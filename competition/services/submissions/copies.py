"""Noticing that an entry is the same as another team's, or nearly. It costs the same however many there are.

Whatever is near the sample or a baseline is left out: anyone can make it.
"""

from collections import Counter

from django.db.models import QuerySet

from competition.models import Band, Competition, Copy, Sketch, Submission
from scoring.folder.split_folder import Predictions
from scoring.results import likeness

_MOST_HITS, _MOST_COMPARED = 1000, 30


def sketch_of(competition: Competition, predictions: Predictions) -> likeness.Sketch | None:
    """Sketch an entry. Not so in an earlier version's split, where what is near a baseline cannot be told."""
    split = competition.split
    return likeness.sketch(predictions, split.folder) if split.sample_sketch else None


def notice(competition: Competition, row: Submission, sketch: likeness.Sketch | None) -> None:
    """Record what a newly scored entry is like. Call this under the lock."""
    if sketch:
        Sketch.objects.create(submission=row, text=sketch.to_text())
    if row.team.model:
        _excuse_copies_of(competition, row, sketch)
        return
    # Sorted here, not in SQL, where SQLite would choose to scan the whole competition's submissions.
    same = competition.submissions.filter(digest=row.digest, late=False).values_list("pk", flat=True)
    alike = dict.fromkeys(sorted(same[:_MOST_HITS])[:_MOST_COMPARED], 1.0)
    alike = (_near(competition, row, sketch) if sketch else {}) | alike
    if alike.keys() <= {row.pk} or _is_anyones(competition, row, sketch):
        return
    # Workers need not score entries in the order in which they came.
    teams = dict(Submission.objects.filter(pk__in={*alike, row.pk}).values_list("pk", "team"))
    first = min(teams)
    for later in teams if first == row.pk else [row.pk]:
        if teams[later] != teams[first]:
            found = {
                "competition": competition,
                "first_id": first,
                "likeness": alike[first if later == row.pk else later],
            }
            if not Copy.objects.filter(later=later, first__lt=first).exists():
                Copy.objects.update_or_create(later_id=later, defaults=found)


def _near(competition: Competition, row: Submission, sketch: likeness.Sketch) -> dict[int, float]:
    """Index a sketch, and return the likeness of each entry that is near it."""
    keys = [key ^ competition.pk for key in sketch.bands()]
    hits = Counter(Band.objects.filter(key__in=keys).values_list("submission", flat=True)[:_MOST_HITS])
    bands = (Band(key=key, team=row.team_id, submission_id=row.pk) for key in keys)
    Band.objects.bulk_create(bands, ignore_conflicts=True)
    likeliest = sorted(hits, key=lambda pk: (-hits[pk], pk))[:_MOST_COMPARED]
    if not likeliest:
        return {}
    return _likenesses(sketch, Sketch.objects.filter(pk__in=likeliest, submission__competition=competition))


def _likenesses(sketch: likeness.Sketch, others: QuerySet[Sketch]) -> dict[int, float]:
    texts = others.values_list("pk", "text")
    found = {pk: sketch.likeness(likeness.Sketch.from_text(text)) for pk, text in texts.iterator()}
    return {pk: share for pk, share in found.items() if share}


def _is_anyones(competition: Competition, row: Submission, sketch: likeness.Sketch | None) -> bool:
    teams = competition.teams.filter(model__gt="")
    baselines = dict(Submission.objects.filter(team__in=teams).values_list("pk", "digest"))
    if row.digest in (competition.split.sample_digest, *baselines.values()):
        return True
    if sketch is None:
        return False
    if sketch.likeness(likeness.Sketch.from_text(competition.split.sample_sketch)):
        return True
    return bool(_likenesses(sketch, Sketch.objects.filter(pk__in=baselines)))


def _excuse_copies_of(competition: Competition, baseline: Submission, sketch: likeness.Sketch | None) -> None:
    competition.copies.filter(later__digest=baseline.digest).delete()
    if sketch:
        flagged = Sketch.objects.filter(pk__in=competition.copies.values("later"))
        competition.copies.filter(later__in=list(_likenesses(sketch, flagged))).delete()
