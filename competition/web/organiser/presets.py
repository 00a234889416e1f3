"""Ready-made competitions: a plan, and the rules that go with it."""

from dataclasses import dataclass, field
from typing import Any

from competition.models import Entry, Leaderboard
from competition.services.setup.plans import Plan
from scoring.data.settings import SplitSettings
from scoring.splits import PROTOCOLS
from scoring.tasks import TASKS
from scoring.tasks.split_task import SplitTask

Inspection = dict[str, Any]

# No entry here: a preset may close a competition to strangers, but never opens it to them.
_USUAL_RULES = {
    "daily_limit": 5,
    "target_improvement": None,
    "last_call_days": None,
    "winner_needs_target": False,
}


def has_times(inspection: Inspection) -> bool:
    return inspection["time_min"] is not None or "time_is_order" in inspection


def usable_protocols(task: SplitTask, inspection: Inspection) -> list[str]:
    return [name for name in task.protocols if has_times(inspection) or not PROTOCOLS[name].needs_times]


def obstacle(task: SplitTask, inspection: Inspection) -> str:
    """Say why the file cannot make this task; empty if it can."""
    if task.predicts_values and inspection["rating_min"] is None:
        return "Needs a column of ratings."
    return "" if usable_protocols(task, inspection) else "Needs a column of times."


@dataclass(frozen=True)
class Preset:
    title: str
    summary: str
    plan: Plan
    own_rules: dict[str, Any] = field(default_factory=dict)

    @property
    def rules(self) -> dict[str, Any]:
        return _USUAL_RULES | self.own_rules

    def obstacle(self, inspection: Inspection) -> str:
        return obstacle(TASKS[self.plan.split.task], inspection)


PRESETS = {
    "classroom": Preset(
        "Classroom",
        "Predict ratings. Entry by link, no times published, and a Ladder that shows only real improvements.",
        Plan(
            split=SplitSettings(publish_times="none"),
            metric="rmse",
            extra_metrics=("mae",),
            leaderboard=Leaderboard.LADDER,
        ),
        {"entry": Entry.LINK},
    ),
    "netflix": Preset(
        "Netflix Prize",
        "Predict ratings. One submission a day, a 10% target, a 30-day last call, and no winner unless "
        "the test score meets the target too.",
        Plan(metric="rmse"),
        {"daily_limit": 1, "target_improvement": 0.1, "last_call_days": 30, "winner_needs_target": True},
    ),
    "ncf": Preset(
        "NCF",
        "Find each user's latest item among 99 negatives, as in Neural Collaborative Filtering.",
        Plan(split=SplitSettings(task="sampled"), metric="ndcg@10", extra_metrics=("hr@10",)),
    ),
    "topn": Preset(
        "Top-N",
        "Recommend ten items to each user, from the whole catalogue.",
        Plan(split=SplitSettings(task="topn"), metric="ndcg@10", extra_metrics=("recall@10", "coverage@10")),
    ),
}
