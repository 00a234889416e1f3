"""Record the identical entries that the dashboard used to look for each time."""

from typing import Any

from django.db import migrations
from django.db.models import Q


def record_copies(apps: Any, schema_editor: Any) -> None:
    Copy, Split, Submission = (
        apps.get_model("competition", name) for name in ("Copy", "Split", "Submission")
    )
    for split in Split.objects.only("competition", "sample_digest"):
        scored = Submission.objects.filter(competition=split.competition_id, late=False).exclude(digest="")
        anyones = scored.filter(team__standing="reference").values("digest")
        scored = scored.exclude(Q(digest__in=anyones) | Q(digest=split.sample_digest))
        firsts: dict[str, tuple[int, int]] = {}
        copies = []
        for pk, team, digest in scored.order_by("pk").values_list("pk", "team", "digest"):
            first, first_team = firsts.setdefault(digest, (pk, team))
            if team != first_team:
                copies.append(
                    Copy(competition_id=split.competition_id, first_id=first, later_id=pk, likeness=1)
                )
        Copy.objects.bulk_create(copies, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("competition", "0011_evidence")]
    operations = [migrations.RunPython(record_copies, migrations.RunPython.noop)]
