"""What a team can be asked to predict. Only this package knows one task from another by its name.

A task is loaded when it is first used, so that listing the names loads no array library.
"""

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from scoring.data.errors import require_choice

if TYPE_CHECKING:
    from scoring.tasks.base import Task

REGISTRY = {
    "rating": "scoring.tasks.rating:TASK",
    "sampled": "scoring.tasks.sampled:TASK",
    "topn": "scoring.tasks.topn:TASK",
}
# The tasks to use, or to suggest, when nobody has chosen one.
USUAL_FOR_VALUES, USUAL_FOR_RANKING = "rating", "topn"


class _Tasks(Mapping[str, "Task"]):
    def __getitem__(self, name: str) -> "Task":
        return resolve_name(REGISTRY[name])

    def __iter__(self) -> Iterator[str]:
        return iter(REGISTRY)

    def __len__(self) -> int:
        return len(REGISTRY)


TASKS = _Tasks()


def find_task(name: str | None) -> "Task":
    """Return the named task, or the usual one for None. Refuse a name that no task has."""
    name = USUAL_FOR_VALUES if name is None else name
    require_choice("task", name, TASKS)
    return TASKS[name]
