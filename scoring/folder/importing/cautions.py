"""Signs that an answer file was not read as its organiser meant. They tell of the answers, so they are secret."""

from scoring.data.id_lookup import Ids
from scoring.data.messages import Message, Setting
from scoring.data.phrases import shown, shown_names
from scoring.folder.importing.audit_findings import Hidden
from scoring.readers.published import PublicFiles
from scoring.tasks.imported.list_judges import HARDLY_ANY, known_items


def cautions(hidden: Hidden, public: PublicFiles) -> list[str]:
    """Warn of unused columns, of answers off the scale, and of right items that the public files do not know."""
    answers, found = hidden.answers, list[str]()
    if unused := [name for name in answers.table.header or () if name and name not in answers.columns.used]:
        found.append(
            Message(
                f"the answers' column(s) {shown_names(unused)} are not used. If one holds a label or a grade, "
                "name it with ",
                *(Setting("value"), "; the sides, with ", Setting("usage")),
                *("; what tells queries apart, with ", Setting("query")),
            )
        )
    values = answers.values[hidden.is_scored[answers.query]]
    if public.scale and (values.min() < public.scale[0] or values.max() > public.scale[1]):
        found.append(
            Message(
                f"the answers run from {values.min():g} to {values.max():g}, and the scale from "
                f"{public.scale[0]:g} to {public.scale[1]:g}. Check them, or give a wider ",
                Setting("scale"),
            )
        )
    if hidden.task.free_lists and answers.item and len(known := Ids(known_items(public, hidden.task.schema))):
        unknown = answers.item.among(known)[0] < 0
        if unknown.mean() > 1 - HARDLY_ANY:
            found.append(
                f"hardly any right item is in the public files: the answers have ids such as "
                f"{shown(answers.item.ids.filter(unknown)[0])}, and the files have {shown(known.text[0])}"
            )
    return found
