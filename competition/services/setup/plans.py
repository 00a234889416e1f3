"""What a competition will be: how its data is split and how entries are judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from competition.models import Leaderboard
from scoring.baselines import models_for
from scoring.data.errors import InputError, require_choice
from scoring.data.schema import Schema
from scoring.data.settings import ImportSettings, MetricSettings, ReadSettings, SplitSettings
from scoring.folder.importing.import_split import check_settings
from scoring.tasks import find_imported_task, find_task
from scoring.tasks.base import Task
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.split_settings import resolve

# The simplest model of each kind stands beside the task's reference, to give the board a floor.
FLOORS = ("mean", "random")


@dataclass(frozen=True)
class Plan:
    """The settings that a split is made with, and that are fixed on opening."""

    read: ReadSettings = field(default_factory=ReadSettings)
    split: SplitSettings = field(default_factory=SplitSettings)
    metric_settings: MetricSettings = field(default_factory=MetricSettings)
    metric: str = ""  # by default, the task's
    extra_metrics: tuple[str, ...] = ()
    leaderboard: str = Leaderboard.PLAIN
    references: tuple[str, ...] = ()  # the task's own reference is always added
    imported: ImportSettings | None = None  # in place of `read` and `split`, for the organiser's own answers

    @property
    def metrics(self) -> list[str]:
        """The headline, if one is chosen, and the extra columns."""
        return [name for name in (self.metric, *self.extra_metrics) if name]

    @property
    def uses_ladder(self) -> bool:
        return self.leaderboard == Leaderboard.LADDER


def complete(plan: Plan) -> Plan:
    """Fill in the defaults for a split of ratings, and refuse what can be refused without reading the data."""
    task = find_task(plan.split.task)
    protocol = resolve(plan.split).protocol
    if protocol not in task.protocols:
        raise InputError(
            f"a {task.name} competition cannot use the {protocol} protocol. "
            f"Choose from: {', '.join(task.protocols)}"
        )
    return for_task(plan, task)


def import_task(plan: Plan) -> ImportedTask:
    """Return the task of an import as far as its settings tell it, or refuse those."""
    settings = plan.imported
    assert settings is not None
    kind = find_imported_task(settings.task)
    check_settings(kind, settings, plan.metric_settings)
    return kind(
        Schema(
            query=tuple(settings.query) or ("query",),
            item=settings.item or None,
            values=tuple(settings.value),
        )
    )


def for_task(plan: Plan, task: Task, own_metrics: Sequence[str] = ()) -> Plan:
    """Fill in the metrics and the references, or refuse those that do not fit. Doing so twice changes nothing."""
    require_choice("leaderboard", plan.leaderboard, Leaderboard.values)
    fitting = models_for(task) or [task.reference]
    for name in plan.references:
        require_choice(f"reference model for the {task.name} task", name, fitting)
    floor = [name for name in FLOORS if name in fitting and name != task.reference][:1]
    references = dict.fromkeys([task.reference, *floor, *plan.references])
    first = [plan.metric] if plan.metric else own_metrics or [task.default_metric]
    metric, *extras = dict.fromkeys(task.metrics.find(name).name for name in (*first, *plan.extra_metrics))
    task.metrics.check(metric, extras, ladder=plan.uses_ladder, settings=plan.metric_settings)
    return replace(plan, metric=metric, extra_metrics=tuple(extras), references=tuple(references))
