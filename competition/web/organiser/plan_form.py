"""The form for a plan. It holds only the settings that apply to its task and protocol."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import QueryDict

from competition.services.setup.plans import FLOORS, Plan
from competition.services.setup.setting_labels import LABELS
from competition.web.organiser import presets
from competition.web.organiser.fields import UNSET, JudgingForm, ListField, TicksField, first_offered
from scoring.baselines import MODELS, models_for
from scoring.data.phrases import shown_names
from scoring.data.settings import MetricSettings, ReadSettings, SplitSettings
from scoring.metrics import parse_metric
from scoring.metrics.registry import METRICS
from scoring.splits import PROTOCOLS
from scoring.tasks import TASKS
from scoring.tasks.split_settings import resolve
from scoring.tasks.split_task import SplitTask

_REQUIRED = {"task", "protocol", "metric", "leaderboard"}
_OF_PROTOCOLS = {name for protocol in PROTOCOLS.values() for name in protocol.defaults}
_FORMATS = {"parquet": "Parquet", "netflix": "The Netflix Prize's own"}


class PlanForm(JudgingForm):
    preset = forms.ChoiceField(choices={name: name for name in presets.PRESETS}, widget=forms.HiddenInput)
    protocol = forms.ChoiceField()

    last = forms.IntegerField()
    share = forms.FloatField(help_text="Between 0 and 1.")
    per_user = forms.BooleanField()
    cuts = ListField(help_text="Two shares, or two dates such as 2024-01-31.")
    power = forms.FloatField(help_text="The lower, the more that rare items are favoured.")
    negatives = forms.IntegerField()
    negative_sampling = forms.ChoiceField(choices={"uniform": "Uniformly", "popularity": "By popularity"})
    warm = forms.BooleanField(help_text="Hold out no row whose user or item is missing from training.")
    until = forms.CharField(
        max_length=40, help_text="A date such as 2024-03-01. Rows from then on are left out."
    )
    keep_repeats = forms.BooleanField(
        help_text="Every row is an event, and an item that a user has had can be right."
    )
    target = ListField(help_text="Only these events are answers. It needs a column of events.")

    publish_times = forms.ChoiceField(
        choices={"day": "To the day", "none": "None", "exact": "Exactly (this can give hidden ratings away)"}
    )
    keep_ids = forms.BooleanField(help_text="Entrants could then look the answers up in a public source.")
    also = TicksField()
    scale = ListField(help_text="Such as 1, 5. Empty: from the data.")

    references = TicksField()

    cutoff = forms.IntegerField(
        min_value=1, help_text="The length of list, for every metric that ends in @K."
    )
    extra_metrics = TicksField(help_text="Under the Ladder they appear on the final board only.")
    neutral = forms.FloatField(help_text="For R-score. Empty: each user's mean.")
    half_life = forms.FloatField(help_text="For R-score, in ranks.")
    diversity = forms.ChoiceField(choices={"users": "Their users", "genres": "Their genres"})

    def __init__(
        self, inspection: presets.Inspection, initial: dict[str, Any], data: QueryDict | None
    ) -> None:
        super().__init__(data, initial=initial)
        for name, field in self.fields.items():
            field.label, field.required = LABELS.get(name), name in _REQUIRED
        asked = initial if data is None else data
        tasks = {name: task.title for name, task in TASKS.items() if not presets.obstacle(task, inspection)}
        self.chosen_task = task = TASKS[first_offered(list(tasks), asked.get("task"))]
        protocols = presets.usable_protocols(task, inspection)
        protocol = PROTOCOLS[first_offered(protocols, asked.get("protocol"), task.default_protocol)]
        self.offer("task", tasks, task.summary)
        self.offer("protocol", {name: name.capitalize() for name in protocols}, protocol.summary)
        self._offer_for(task)
        of_tasks = (other.own_settings for other in TASKS.values())
        for name in _OF_PROTOCOLS.union(*of_tasks) - {*protocol.defaults, *task.own_settings}:
            self.fields.pop(name, None)
        if not presets.has_times(inspection):
            # Kept, unseen, in case a column is marked as the time later.
            self.fields["publish_times"].widget = forms.HiddenInput()
        if inspection["time_min"] is None:
            del self.fields["until"]
        if "target" in self.fields and (events := inspection.get("events")):
            self.fields[
                "target"
            ].help_text = f"Only these events are answers. The file has {shown_names(events)}."
        self.initial.update(task=task.name, protocol=protocol.name)
        defaults = asdict(resolve(SplitSettings(task=task.name, protocol=protocol.name)))
        defaults.update(metric=parse_metric(task.default_metric).family, cutoff=task.metrics.usual_cutoff)
        self.initial.update({name: defaults[name] for name in defaults if self.initial.get(name) in UNSET})

    def _offer_for(self, task: SplitTask) -> None:
        for name, headline_only in (("metric", True), ("extra_metrics", False)):
            metrics = map(parse_metric, task.metrics.names(headline_only=headline_only))
            self.offer(name, {m.family: m.label.replace(f"@{m.k}", "@K") for m in metrics})
        further = [name for name in models_for(task) if name not in (task.reference, *FLOORS)]
        models = {name: f"{name}: {MODELS[name].summary}" for name in further}
        self.offer("references", models, f"Improvements are measured against {task.reference}.")
        self.offer("also", {name: _FORMATS[name] for name in task.formats})

    def shows_advanced(self) -> bool:
        """Say whether to unfold the advanced settings: an error is at one of them, or at no field."""
        return bool(self.errors.keys() - _REQUIRED)

    def plan(self, read: ReadSettings) -> Plan:
        """Return the plan that the valid form describes."""
        given = self.given()
        cutoff: Any = given.get("cutoff") or self.chosen_task.metrics.usual_cutoff
        metric, *extras = (
            METRICS[family].name_at(cutoff) for family in (given["metric"], *given.get("extra_metrics", ()))
        )

        return Plan(
            read=read,
            split=self.settings_of(SplitSettings),
            metric_settings=self.settings_of(MetricSettings),
            metric=metric,
            extra_metrics=tuple(extras),
            leaderboard=given["leaderboard"],
            references=tuple(given.get("references", ())),
        )


def values_of(plan: Plan) -> dict[str, Any]:
    """Return what the form shows for a plan."""
    metrics = [parse_metric(name) for name in (plan.metric, *plan.extra_metrics)]
    return {
        **asdict(plan.split),
        **asdict(plan.metric_settings),
        "metric": metrics[0].family,
        "extra_metrics": [metric.family for metric in metrics[1:]],
        "cutoff": next((metric.k for metric in metrics if metric.k), None),
        "leaderboard": plan.leaderboard,
        "references": list(plan.references),
    }


def values_typed(typed: QueryDict, changed: str) -> dict[str, Any]:
    """Return what was typed, less what no longer fits now that the task or the protocol has changed."""
    stale = set(_OF_PROTOCOLS)
    if changed == "task":
        stale |= {"protocol", "metric", "extra_metrics", "cutoff", "references"}
    values: dict[str, Any] = {}
    for name in (PlanForm.base_fields.keys() & typed.keys()) - stale:
        is_list = isinstance(PlanForm.base_fields[name], TicksField)
        values[name] = typed.getlist(name) if is_list else typed[name]
    return values
