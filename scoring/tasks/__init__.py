"""What a team can be asked to predict. Only this package knows one task from another by its name.

A task is loaded when it is first used, so that listing the names loads no array library.
"""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from scoring.data.errors import require_choice

if TYPE_CHECKING:
    from scoring.tasks.base import Task

# Each of these modules defines `TASK`.
_registered: dict[str, "Task | str"] = {
    "rating": "scoring.tasks.rating",
    "sampled": "scoring.tasks.sampled",
    "topn": "scoring.tasks.topn",
}


class _Tasks(Mapping[str, "Task"]):
    def __getitem__(self, name: str) -> "Task":
        task = _registered[name]
        return import_module(task).TASK if isinstance(task, str) else task

    def __iter__(self) -> Iterator[str]:
        return iter(_registered)

    def __len__(self) -> int:
        return len(_registered)


TASKS = _Tasks()


def register(task: "Task") -> None:
    """Offer a task that is defined outside this package, under its name."""
    if task.name in _registered:
        raise ValueError(f"there is a task named {task.name} already")
    _registered[task.name] = task


def find_task(name: str) -> "Task":
    """Return the named task, or refuse a name that no task has."""
    require_choice("task", name, TASKS)
    return TASKS[name]


def usual_task(*, predicts_values: bool) -> "Task":
    """Return the task to use when nobody has chosen one: for predicting values, or else for ranking."""
    return TASKS["rating" if predicts_values else "topn"]
