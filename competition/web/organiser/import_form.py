"""The form that says what an answer file's columns hold, and how entries are judged."""

from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.http import QueryDict

from competition.services.setup.plans import Plan
from competition.services.setup.setting_labels import LABELS
from competition.web.organiser.fields import JudgingForm, ListField, TicksField, first_offered
from scoring.data.schema import Schema
from scoring.data.settings import ImportSettings, MetricSettings
from scoring.metrics import parse_metric
from scoring.metrics.registry import METRICS
from scoring.tasks import IMPORTED_TASKS
from scoring.tasks.imported.base import ImportedTask

_REQUIRED = {"task", "query", "metric", "leaderboard"}
_ONE_COLUMN = ("item", "usage", "group", "part")
_ADVANCED = {"quiz_share", "empty", "drop_seen", "scale", "training_columns", "relevant", "gain", "clip"}
_OF_TASKS = {name for kind in IMPORTED_TASKS.values() for name in kind.own_settings}
_WRITTEN = "written"
_MOST_EXTRAS = 20


class ImportForm(JudgingForm):
    query = TicksField(help_text="What one prediction is for. These columns are published.")
    item = forms.ChoiceField()
    value = TicksField()
    usage = forms.ChoiceField(help_text="Public is quiz, Private is test, and Ignored is never scored.")
    group = forms.ChoiceField(help_text="What stays on one side of a draw, and is resampled for intervals.")
    part = forms.ChoiceField(help_text="Slices of the queries that a metric can name. It is not published.")

    cutoff = forms.IntegerField(min_value=1, help_text="For a metric that ends in @K. Empty: the whole list.")
    formula = forms.CharField(
        label="Written metric",
        max_length=4000,
        help_text="Such as nce[installs], or score = 0.3*recall@20[clicks] + 0.7*recall@20[orders], or a package's.",
    )
    extra_metrics = forms.CharField(
        max_length=20_000,
        widget=forms.Textarea({"rows": 2}),
        help_text="One metric on each line, such as recall@20.",
    )

    quiz_share = forms.FloatField(help_text="Of the groups, when the sides are drawn. Empty: 0.5.")
    drop_seen = forms.BooleanField(help_text="Take a user's training items out of their list.")
    scale = ListField(help_text="Such as 1, 5. Empty: that of training and probe.")
    training_columns = forms.CharField(
        max_length=500, help_text="Such as user,item,_,rating. Empty: from its header."
    )

    def __init__(self, preview: dict[str, Any], initial: dict[str, Any], data: QueryDict | None) -> None:
        name = first_offered(
            list(IMPORTED_TASKS), (initial if data is None else data).get("task"), preview["task"]
        )
        self.chosen_task = kind = IMPORTED_TASKS[name]
        guess = preview["columns"].get(name) or {"query": preview["header"][:1]}
        usual = guess | {"value": guess.get("values")} | _metric_values(kind.default_metric)
        super().__init__(data, initial=usual | initial | {"task": name})
        for name, field in self.fields.items():
            field.label, field.required = LABELS.get(name, field.label), name in _REQUIRED
        self.offer("task", {name: each.title for name, each in IMPORTED_TASKS.items()}, kind.summary)
        self._offer_columns(kind, {name: name for name in preview["header"] if name})
        metrics = kind(Schema(query=("query",), item="item")).metrics
        offered = {
            m.family: m.label + "@K" * (m.cutoff != "none") for m in metrics.families if m.can_be_headline
        }
        self.offer("metric", offered | {_WRITTEN: "The one written below"})
        for name in _OF_TASKS - kind.own_settings:
            del self.fields[name]
        if metrics.usual_cutoff is None:
            for name in ("cutoff", "relevant", "gain"):
                del self.fields[name]
        if not kind.case.graded:
            del self.fields["clip"]

    def _offer_columns(self, kind: type[ImportedTask], columns: dict[str, str]) -> None:
        self.offer("query", columns)
        for name, none in (("usage", "None: draw the sides"), ("group", "The query"), ("part", "None")):
            self.offer(name, {"": none} | columns)
        if kind.case.graded:
            self.offer(
                "item", {"": "None"} | columns, "The one of the query's columns that is an item, if any."
            )
            self.offer("value", columns, f"The {kind.value_word}. Several columns are several parts.")
        elif kind.case.free_lists:
            self.offer(
                "item", {"": "Choose"} | columns, "A right item, or a list of them with spaces between."
            )
            self.offer("value", columns, "A grade for each right item, if they have any.")
        else:
            self.offer("item", {"": "Choose"} | columns, "The candidate.")
            self.offer("value", columns, "The grade: 0 for a wrong candidate, and above 0 for a right one.")
        self.fields["item"].required = not kind.case.graded
        self.fields["value"].required = not kind.case.free_lists

    def shows_advanced(self) -> bool:
        """Say whether to unfold the advanced settings: one has an error, or is not at its default."""
        return bool(self.errors.keys() & _ADVANCED) or any(
            self.initial.get(name) for name in _ADVANCED - {"gain"}
        )

    def clean(self) -> None:
        """Refuse a written metric that would be ignored, and the lack of one that is chosen."""
        given = self.given()
        if "formula" in given and given.get("metric") != _WRITTEN:
            self.add_error(
                "formula", "To use this, choose “The one written below” as the headline. Or else clear it."
            )
        if given.get("metric") == _WRITTEN and "formula" not in given and "formula" not in self.errors:
            self.add_error("formula", "Write the metric here, or choose another headline.")
        metric = METRICS.get(given.get("metric", ""))
        if metric and metric.cutoff == "required" and "cutoff" not in given and "cutoff" not in self.errors:
            self.add_error("cutoff", f"{metric.label} needs a K.")
        if len(_lines(given.get("extra_metrics", ""))) > _MOST_EXTRAS:
            self.add_error("extra_metrics", f"A board has at most {_MOST_EXTRAS} extra columns.")

    def plan(self) -> Plan:
        """Return the plan that the valid form describes."""
        given = self.given()
        metric = given.get("formula") or given["metric"]
        if "cutoff" in given and "formula" not in given:
            metric = METRICS[metric].name_at(given["cutoff"])
        settings = replace(
            self.settings_of(ImportSettings), **{name: given.get(name, "") for name in _ONE_COLUMN}
        )
        return Plan(
            imported=settings,
            metric_settings=self.settings_of(MetricSettings),
            metric=metric,
            extra_metrics=_lines(given.get("extra_metrics", "")),
            leaderboard=given["leaderboard"],
        )


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def _metric_values(name: str) -> dict[str, Any]:
    metric = parse_metric(name)
    if metric.parts or metric.family not in METRICS:
        return {"metric": _WRITTEN, "formula": name}
    return {"metric": metric.family, "cutoff": metric.k}


def values_of(plan: Plan, header: list[str]) -> dict[str, Any]:
    """Return what the form shows for a draft's last plan: nothing, if that was for a file with other columns."""
    settings = plan.imported
    if settings is None:
        return {}
    named = {*settings.query, *settings.value, *(getattr(settings, name) for name in _ONE_COLUMN)}
    if not named <= {*header, None, ""}:
        return {}
    return {
        **{name: value for name, value in asdict(settings).items() if value is not None},
        **asdict(plan.metric_settings),
        **_metric_values(plan.metric),
        "extra_metrics": "\n".join(plan.extra_metrics),
        "leaderboard": plan.leaderboard,
    }


def values_kept(typed: QueryDict) -> dict[str, Any]:
    """Return what stays on the form when the task changes. The tasks of lists share their metrics."""
    names = ["task", "leaderboard"]
    kinds = [IMPORTED_TASKS.get(typed.get(name, "")) for name in ("task", "shown_task")]
    if all(kind and not kind.case.graded for kind in kinds):
        names += ["metric", "cutoff", "formula", "extra_metrics"]
    return {name: typed.get(name) for name in names}
