"""What holds people to account: the host's signed statements, and the likeness of entries."""

from typing import Any

from django.db import models

from competition.models.competitions import Competition
from competition.models.leased import Submission


class Link(models.Model):
    """A signed statement in a competition's chain. docs/bundle.md has the kinds."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="links", db_index=False)
    statement = models.JSONField()
    signature = models.CharField(max_length=128)
    # Of the statement, for queries.
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10)
    at = models.DateTimeField()
    submission = models.OneToOneField(Submission, models.SET_NULL, null=True, related_name="link")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "number"], name="one_link_a_number")]
        indexes = [models.Index(fields=["competition", "kind"], name="links_by_kind")]

    def to_json(self) -> dict[str, Any]:
        return {"statement": self.statement, "signature": self.signature}


class Sketch(models.Model):
    """A scored entry's `scoring.results.likeness.Sketch`."""

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="sketch")
    text = models.TextField()


class Band(models.Model):
    """A key of a sketch, with the first entry of a team to have it. It tells which sketches to compare."""

    key = models.BigIntegerField()
    team = models.BigIntegerField()  # at the time: it only keeps one team from adding a key again and again
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "team"], name="one_band_a_team")]


class Copy(models.Model):
    """An entry that is the same as an earlier one of another team, or nearly."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="copies")
    first = models.ForeignKey(Submission, models.CASCADE, related_name="+")
    later = models.OneToOneField(Submission, models.CASCADE, related_name="+")
    likeness = models.FloatField()
