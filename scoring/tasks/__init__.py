"""What a team can be asked to predict. Only this package knows one task from another by its name.

A task is loaded when it is first used, so that listing the names loads no array library.
"""

from collections.abc import Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, TypeVar

from scoring.data.errors import InputError, require_choice

if TYPE_CHECKING:
    from scoring.data.schema import Schema
    from scoring.tasks.base import Task
    from scoring.tasks.imported.base import ImportedTask
    from scoring.tasks.split_task import SplitTask

_Found = TypeVar("_Found")

# Those that Holdout can split ratings for.
REGISTRY = {
    "rating": "scoring.tasks.rating:TASK",
    "sampled": "scoring.tasks.sampled:TASK",
    "topn": "scoring.tasks.topn:TASK",
}
# Those whose answers an organiser can bring. Each is a class, since a contest has columns of its own.
IMPORT_REGISTRY = {
    "rating": "scoring.tasks.imported.rating:Rating",
    "probability": "scoring.tasks.imported.probability:Probability",
    "rerank": "scoring.tasks.imported.rerank:Rerank",
    "topn": "scoring.tasks.imported.topn:TopN",
}
# The tasks to use, or to suggest, when nobody has chosen one.
USUAL_FOR_VALUES, USUAL_FOR_RANKING = "rating", "topn"


class _Tasks(Mapping[str, _Found]):
    def __init__(self, registry: Mapping[str, str]) -> None:
        self._registry = registry

    def __getitem__(self, name: str) -> _Found:
        return resolve_name(self._registry[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._registry)

    def __len__(self) -> int:
        return len(self._registry)


TASKS: Mapping[str, "SplitTask"] = _Tasks(REGISTRY)
IMPORTED_TASKS: Mapping[str, type["ImportedTask"]] = _Tasks(IMPORT_REGISTRY)


def find_task(name: str | None) -> "SplitTask":
    """Return the named task, or the usual one for None. Refuse a name that no task has."""
    name = USUAL_FOR_VALUES if name is None else name
    if name in IMPORT_REGISTRY and name not in REGISTRY:
        raise InputError(
            f"the {name} task is for answers that you import. Ratings can serve: {', '.join(TASKS)}"
        )
    require_choice("task", name, TASKS)
    return TASKS[name]


def find_imported_task(name: str) -> type["ImportedTask"]:
    """Return the class of a task whose answers an organiser can bring, or refuse its name."""
    require_choice("task", name, IMPORTED_TASKS)
    return IMPORTED_TASKS[name]


def task_of(name: str, schema: "Schema | None", metrics: Sequence[str] = ()) -> "Task":
    """Return a split's task. With a schema, that has the split's own columns and metrics."""
    return find_imported_task(name)(schema, metrics) if schema else find_task(name)
