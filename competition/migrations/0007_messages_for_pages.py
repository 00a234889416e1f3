"""Versions up to 0.2.0 stored a draft's messages with the terminal's flags, and reworded them at every view."""

import re
from typing import Any

from django.db import migrations

_LABELS = {
    "also": "Further file formats",
    "cuts": "Cuts",
    "columns": "Columns",
    "date-order": "Date order",
    "decimal": "Decimal mark",
    "diversity": "Diversity compares items by",
    "encoding": "Encoding",
    "gain": "Gain in DCG",
    "items": "Item metadata",
    "keep-ids": "Keep the original ids",
    "last": "Latest entries of each user",
    "member": "File or sheet",
    "negatives": "Negatives for each user",
    "neutral": "Neutral rating",
    "protocol": "Protocol",
    "relevant": "Relevant from",
    "scale": "Rating scale",
    "share": "Share held out",
    "skip-bad-rows": "Skip bad rows",
    "task": "Task",
    "warm": "Warm rows only",
    "weights": "Weights",
}
_FLAG = re.compile(rf"(?<![\w'\"-])--({'|'.join(_LABELS)})(?![\w-])")
_TYPED_COLUMNS = re.compile(r", (such as|as in) --columns [\w,]+( \(_ skips one\))?")


def _as_shown(stored: str) -> str:
    text = _FLAG.sub(lambda flag: f"“{_LABELS[flag[1]]}”", _TYPED_COLUMNS.sub("", stored))
    if not text.endswith((".", "?")):
        text += "."
    return text[:1].upper() + text[1:]


def store_as_shown(apps: Any, schema_editor: Any) -> None:
    for job in (
        apps.get_model("competition", "Job").objects.filter(kind__in=("preview", "split")).exclude(error="")
    ):
        job.error = _as_shown(job.error)
        job.save(update_fields=["error"])
    for draft in apps.get_model("competition", "Draft").objects.all():
        draft.warnings = list(map(_as_shown, draft.warnings))
        for findings in filter(None, (draft.preview, draft.inspection)):
            for key in findings.keys() & {"assumptions", "warnings"}:
                findings[key] = list(map(_as_shown, findings[key]))
        draft.save()


class Migration(migrations.Migration):
    dependencies = [("competition", "0006_parsed_predictions")]

    operations = [migrations.RunPython(store_as_shown, migrations.RunPython.noop)]
