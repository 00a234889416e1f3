"""What pages call each setting, and the library's messages spelt with those labels.

The database keeps only a message's text, so whatever is stored for a page is spelt first.
"""

import re
from typing import Any

from scoring.data.messages import Setting, spell, value_text
from scoring.tasks import TASKS

LABELS = {
    "columns": "Columns",
    "date_order": "Date order",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "member": "File or sheet",
    "skip_bad_rows": "Skip bad rows",
    "layout": "Layout",
    "time_from_order": "The order of the rows is time",
    "catalogue": "Catalogue",
    "public": "Further public files",
    "training": "Training",
    "training_columns": "Columns of training",
    "probe": "Probe",
    "sample": "Sample submission",
    "query": "Query",
    "item": "Item",
    "value": "Value",
    "usage": "Usage",
    "group": "Group",
    "part": "Part",
    "quiz_share": "Share of quiz",
    "empty": "A query with no right item",
    "drop_seen": "Drop seen items",
    "until": "Until",
    "keep_repeats": "Keep repeats",
    "target": "Target events",
    "items": "Item metadata",
    "weights": "Weights",
    "task": "Task",
    "protocol": "Protocol",
    "metric": "Headline metric",
    "leaderboard": "Leaderboard",
    "last": "Latest entries of each user",
    "share": "Share held out",
    "per_user": "Take the share from each user",
    "cuts": "Cuts",
    "power": "Power of an item's count",
    "negatives": "Negatives for each user",
    "negative_sampling": "Negatives are drawn",
    "warm": "Warm rows only",
    "publish_times": "Times published",
    "keep_ids": "Keep the original ids",
    "also": "Further file formats",
    "scale": "Rating scale",
    "references": "Further models on the leaderboard",
    "cutoff": "K",
    "extra_metrics": "Extra columns",
    "relevant": "Relevant from",
    "neutral": "Neutral rating",
    "half_life": "Half-life",
    "gain": "Gain in DCG",
    "diversity": "Diversity compares items by",
    "clip": "Clip predictions to the scale",
}


def as_label(setting: Setting) -> str:
    """Spell a setting for a page: “Columns”, or “Gain in DCG: linear”."""
    label = LABELS.get(setting.name, setting.name.replace("_", " ").capitalize())
    if setting.value is None or setting.value is True:
        return f"“{label}”"
    value = value_text(setting.value)
    if setting.name == "task" and value in TASKS:
        value = TASKS[value].title
    return f"“{label}: {value}”"


def for_page(message: str) -> str:
    """Write a message as a sentence that names fields by their labels. Doing so twice changes nothing."""
    text = spell(message, as_label, examples=False)
    if text and not text.endswith((".", "?")):
        text += "."
    starts_with_a_name = re.match(r"[\w-]+[.\[]\w", text)  # such as notes.txt
    return text if starts_with_a_name else text[:1].upper() + text[1:]


def findings_for_page(findings: dict[str, Any]) -> dict[str, Any]:
    """Spell the messages in a file's preview or inspection, and leave what it quotes from the file."""
    spelt = dict(findings)
    for key in findings.keys() & {"assumptions", "warnings"}:
        spelt[key] = [for_page(text) for text in findings[key]]
    if findings.get("problem"):
        spelt["problem"] = for_page(findings["problem"])
    return spelt
