"""The form for a plan. It holds only the settings that apply to its task and protocol."""

from dataclasses import asdict, fields
from typing import Any

from django import forms
from django.http import QueryDict

from competition.models import Leaderboard
from competition.services.setup.plans import Plan
from competition.web.organiser import presets
from scoring.baselines import MODELS, models_for
from scoring.data.settings import MetricSettings, ReadSettings, SplitSettings
from scoring.metrics import parse_metric
from scoring.splits import PROTOCOLS
from scoring.tasks import TASKS
from scoring.tasks.split_settings import resolve

_UNSET: tuple[Any, ...] = (None, "", (), [])
_OF_PROTOCOLS = {name for protocol in PROTOCOLS.values() for name in protocol.defaults}
_FORMATS = {"parquet": "Parquet", "netflix": "The Netflix Prize's own"}
_GROUPS = {
    "Hold-out": ("last", "share", "per_user", "cuts", "power", "negatives", "negative_sampling", "warm"),
    "Publishing": ("publish_times", "keep_ids", "also", "scale"),
    "Reference models": ("references",),
    "Metrics": ("cutoff", "extra_metrics", "relevant", "neutral", "half_life", "gain", "diversity", "clip"),
}


class _ListField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> tuple[str, ...]:
        return tuple(word for part in super().clean(value).split(",") if (word := part.strip()))


def _choice(label: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=list(choices.items()), required=False)


def _ticks(label: str, help_text: str = "") -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label, help_text=help_text, required=False, widget=forms.CheckboxSelectMultiple
    )


def _flag(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def _number(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, required=False)


class PlanForm(forms.Form):
    preset = forms.ChoiceField(
        choices=[(name, name) for name in presets.PRESETS], required=False, widget=forms.HiddenInput
    )
    task = forms.ChoiceField()
    protocol = forms.ChoiceField()
    metric = forms.ChoiceField(label="Headline metric", help_text="It orders the leaderboard.")
    leaderboard = forms.ChoiceField(
        choices=[(name, name.capitalize()) for name in Leaderboard.values],
        help_text="The Ladder shows only significant improvements, which makes quiz harder to overfit.",
    )

    last = forms.IntegerField(label="Latest entries of each user", required=False)
    share = _number("Share held out", "Between 0 and 1.")
    per_user = _flag("Take the share from each user")
    cuts = _ListField(label="Cuts", required=False, help_text="Two shares, or two dates such as 2024-01-31.")
    power = _number("Power of an item's count", "The lower, the more that rare items are favoured.")
    negatives = forms.IntegerField(label="Negatives for each user", required=False)
    negative_sampling = _choice(
        "Negatives are drawn", {"uniform": "Uniformly", "popularity": "By popularity"}
    )
    warm = _flag("Warm rows only", "Hold out no row whose user or item is missing from training.")

    publish_times = _choice(
        "Times published",
        {"day": "To the day", "none": "None", "exact": "Exactly (this can give hidden ratings away)"},
    )
    keep_ids = _flag("Keep the original ids", "Entrants could then look the answers up in a public source.")
    also = _ticks("Further file formats")
    scale = _ListField(label="Rating scale", required=False, help_text="Such as 1, 5. Empty: from the data.")

    references = _ticks(
        "Further models on the leaderboard", "Each is fitted now, and makes the split longer."
    )

    cutoff = forms.IntegerField(
        label="K",
        min_value=1,
        required=False,
        help_text="The length of list, for every metric that ends in @K.",
    )
    extra_metrics = _ticks("Extra columns", "Under the Ladder they appear on the final board only.")
    relevant = _number("Relevant from", "The lowest rating that counts as a hit.")
    neutral = _number("Neutral rating", "For R-score. Empty: each user's mean.")
    half_life = _number("Half-life", "For R-score, in ranks.")
    gain = _choice("Gain in DCG", {"exponential": "Exponential", "linear": "Linear"})
    diversity = _choice("Diversity compares items by", {"users": "Their users", "genres": "Their genres"})
    clip = _flag("Clip predictions to the scale")

    def __init__(
        self, inspection: presets.Inspection, initial: dict[str, Any], data: QueryDict | None = None
    ) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        asked = initial if data is None else data
        tasks = [name for name in TASKS if not presets.obstacle(name, inspection)]
        self.chosen_task = task = TASKS[_among(tasks, asked.get("task"))]
        protocols = presets.usable_protocols(task.name, inspection)
        protocol = PROTOCOLS[_among(protocols, asked.get("protocol"), task.default_protocol)]
        self._offer("task", {name: TASKS[name].title for name in tasks}, task.summary)
        self._offer("protocol", {name: name.capitalize() for name in protocols}, protocol.summary)
        self._offer_for_task()
        applying = {*protocol.defaults, *task.own_settings}
        for name in _OF_PROTOCOLS.union(*(other.own_settings for other in TASKS.values())) - applying:
            self.fields.pop(name, None)
        if not presets.has_times(inspection):
            # Kept, unseen, in case a column is marked as the time later.
            self.fields["publish_times"].widget = forms.HiddenInput()
        self.initial.update(task=task.name, protocol=protocol.name)
        for name, default in asdict(resolve(SplitSettings(task=task.name, protocol=protocol.name))).items():
            if self.initial.get(name) in _UNSET:
                self.initial[name] = default

    def _offer(self, name: str, choices: dict[str, str], help_text: str = "") -> None:
        self.fields[name].choices = list(choices.items())  # type: ignore[attr-defined]
        self.fields[name].help_text = help_text or self.fields[name].help_text

    def _offer_for_task(self) -> None:
        task = self.chosen_task
        for name, headline_only in (("metric", True), ("extra_metrics", False)):
            metrics = map(parse_metric, task.metrics.names(headline_only=headline_only))
            self._offer(name, {m.family: m.label.replace(f"@{m.k}", "@K") for m in metrics})
        self.initial.setdefault("metric", parse_metric(task.default_metric).family)
        self.initial["cutoff"] = self.initial.get("cutoff") or task.metrics.usual_cutoff
        models = {
            name: f"{name}: {MODELS[name].summary}"
            for name in models_for(task)
            if name not in (task.reference, "mean", "random")
        }
        self._offer("references", models, f"Improvements are measured against {task.reference}.")
        self._offer("also", {name: _FORMATS[name] for name in task.formats})

    def groups(self) -> dict[str, list[forms.BoundField]]:
        """The advanced settings, by heading."""
        shown = {field.name: field for field in self.visible_fields()}
        return {title: [shown[n] for n in names if n in shown] for title, names in _GROUPS.items()}

    def has_advanced_errors(self) -> bool:
        return any(name in self.errors for names in _GROUPS.values() for name in names)

    def plan(self, read: ReadSettings) -> Plan:
        given = {name: value for name, value in self.cleaned_data.items() if value not in _UNSET}
        cutoff = given.get("cutoff") or self.chosen_task.metrics.usual_cutoff
        with_cutoff = {name.partition("@")[0] for name in self.chosen_task.metrics.names() if "@" in name}

        def named(family: str) -> str:
            return f"{family}@{cutoff}" if family in with_cutoff else family

        def own(kind: Any) -> Any:
            return kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})

        return Plan(
            read=read,
            split=own(SplitSettings),
            metric_settings=own(MetricSettings),
            metric=named(given["metric"]),
            extra_metrics=tuple(map(named, given.get("extra_metrics", ()))),
            leaderboard=given["leaderboard"],
            references=tuple(given.get("references", ())),
        )


def _among(choices: list[str], *wanted: Any) -> str:
    return next((name for name in wanted if name in choices), choices[0])


def values_of(plan: Plan) -> dict[str, Any]:
    """What the form shows for a plan."""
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
    """What the form shows once its task or protocol has changed: what was typed, less what no longer fits."""
    stale = set(_OF_PROTOCOLS)
    if changed == "task":
        stale |= {"protocol", "metric", "extra_metrics", "cutoff", "references"}
    return {
        name: typed.getlist(name) if isinstance(field, forms.MultipleChoiceField) else typed[name]
        for name, field in PlanForm.base_fields.items()
        if name in typed and name not in stale
    }
