"""Messages of the scoring library name flags of the command line. Here they name the fields on the page."""

import re

from competition.web.organiser.plan_form import PlanForm
from competition.web.organiser.read_form import ReadForm

_LABELS = {
    name.replace("_", "-"): str(field.label or name.capitalize())
    for name, field in (PlanForm.base_fields | ReadForm.base_fields).items()
} | {"columns": "Columns", "items": "Item metadata", "weights": "Weights"}
_FLAG = re.compile(rf"(?<![\w'\"-])--({'|'.join(_LABELS)})(?![\w-])")
_TYPED_COLUMNS = re.compile(r", (such as|as in) --columns [\w,]+( \(_ skips one\))?")


def for_page(message: object) -> str:
    text = _FLAG.sub(lambda flag: f"“{_LABELS[flag[1]]}”", _TYPED_COLUMNS.sub("", str(message)))
    return text[:1].upper() + text[1:] + "." * (text[-1:] not in ".?")
