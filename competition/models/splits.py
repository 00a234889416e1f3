"""A competition's data: what the organiser brought, and the split made from it."""

from django.db import models
from django.utils import timezone

from competition.models.competitions import Competition


class Draft(models.Model):
    """The source files and all that shows their rows. As secret as the test key, so it is deleted on opening."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="draft")
    source = models.CharField(max_length=200)
    source_name = models.CharField(max_length=200)
    items = models.CharField(max_length=200, blank=True)
    weights = models.CharField(max_length=200, blank=True)
    catalogue = models.CharField(max_length=200, blank=True, default="")
    training = models.CharField(max_length=200, blank=True, default="")
    probe = models.CharField(max_length=200, blank=True, default="")
    sample = models.CharField(max_length=200, blank=True, default="")
    # The fields of ImportSettings, if the source holds the answers of the organiser's own split.
    import_settings = models.JSONField(null=True)
    # The fields of ReadSettings, SplitSettings and MetricSettings.
    read_settings = models.JSONField(default=dict)
    split_settings = models.JSONField(default=dict)
    metric_settings = models.JSONField(default=dict)
    references = models.JSONField(default=list)
    # `preview_ratings`, then `inspect_ratings`, of the source; or `preview_answers` alone.
    preview = models.JSONField(null=True)
    inspection = models.JSONField(null=True)
    warnings = models.JSONField(default=list)
    # Of an import: `import_summary`, and what the leak audit found.
    summary = models.JSONField(default=list)
    findings = models.JSONField(default=list)
    # The names of the competition's settings that an organiser has changed by hand. No preset overwrites them.
    typed_rules = models.JSONField(default=list)

    # The fields that hold a stored file.
    FILES = ("source", "items", "weights", "catalogue", "training", "probe", "sample")

    @property
    def is_import(self) -> bool:
        return self.import_settings is not None


class FurtherFile(models.Model):
    """A public file of any kind. A draft's go into its split, so any that is left was added after the opening."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="further_files")
    name = models.CharField(max_length=100)
    file = models.CharField(max_length=200)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["competition", "name"], name="one_further_file_a_name"),
        )


class Split(models.Model):
    """A split folder in storage."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="split")
    folder = models.CharField(max_length=200)
    manifest = models.JSONField()
    report = models.JSONField()  # empty for an import
    # Of every file, the answer keys included. Unsalted, so never shown before the reveal.
    checksums = models.JSONField()
    # Bytes of each downloadable file, compressed copies included.
    sizes = models.JSONField()
    submission_limit = models.BigIntegerField()
    sample_digest = models.CharField(max_length=64)
    sample_sketch = models.TextField(blank=True, default="")
    # The smallest difference in the headline metric that the test set can tell apart, estimated on probe
    # while it is a draft.
    resolution = models.FloatField(null=True)
