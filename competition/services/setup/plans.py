"""What a competition will be: how its data is split and how entries are judged."""

from dataclasses import dataclass, field, replace

from competition.models import Leaderboard
from scoring.baselines import models_for
from scoring.data.errors import InputError, require_choice
from scoring.data.settings import MetricSettings, ReadSettings, SplitSettings
from scoring.metrics import parse_metric
from scoring.tasks import find_task
from scoring.tasks.split_settings import resolve

# The simplest model of each kind stands beside the task's reference, to give the board a floor.
_FLOORS = ("mean", "random")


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

    def check_metrics(self, list_length: int | None = None, scale: tuple[float, float] | None = None) -> None:
        """Refuse metrics that do not fit. Some can be refused only once the split shows how long a list is."""
        find_task(self.split.task).metrics.check(
            self.metric,
            self.extra_metrics,
            list_length=list_length,
            ladder=self.leaderboard == Leaderboard.LADDER,
            settings=self.metric_settings,
            scale=scale,
        )


def complete(plan: Plan) -> Plan:
    """Fill in the defaults, and refuse what can be refused without reading the data."""
    task = find_task(plan.split.task)
    require_choice("leaderboard", plan.leaderboard, Leaderboard.values)
    protocol = resolve(plan.split).protocol
    if protocol not in task.protocols:
        raise InputError(
            f"a {task.name} competition cannot use the {protocol} protocol. "
            f"Choose from: {', '.join(task.protocols)}"
        )
    fitting = models_for(task)
    for name in plan.references:
        require_choice(f"reference model for the {task.name} task", name, fitting)
    floor = next(name for name in _FLOORS if name in fitting and name != task.reference)
    references = dict.fromkeys([task.reference, floor, *plan.references])
    metric, *extras = dict.fromkeys(
        parse_metric(name).name for name in (plan.metric or task.default_metric, *plan.extra_metrics)
    )
    plan = replace(plan, metric=metric, extra_metrics=tuple(extras), references=tuple(references))
    plan.check_metrics()
    return plan
