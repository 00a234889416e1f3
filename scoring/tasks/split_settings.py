"""A split's settings under its task: their defaults, and the refusal of those that do not fit."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from scoring.data.errors import InputError, as_typed, require_choice
from scoring.data.messages import Example, Message, Setting, joined, value_text
from scoring.data.ratings import Ratings
from scoring.data.settings import SplitSettings
from scoring.splits.protocols.registry import PROTOCOLS
from scoring.splits.protocols.temporal import parse_cuts, parse_end
from scoring.tasks import TASKS, USUAL_FOR_RANKING, find_task
from scoring.tasks.split_task import SplitTask

PUBLISH_TIMES = ("day", "exact", "none")
FURTHER_FORMS = ("parquet", "netflix")
EMPTY_RULES = ("skip", "zero")
NEGATIVE_SAMPLING = ("uniform", "popularity")

_BY_ORDER = Setting("time_from_order", True)
_SHARE = (float, lambda value: 0 < value < 1, "a number between 0 and 1, such as 0.2")
_NUMBERS: dict[str, tuple[type, Callable[[float], bool], str]] = {
    "last": (int, lambda value: 1 <= value <= 10**9, "a whole number from 1 to 1,000,000,000"),
    "share": _SHARE,
    "validation": _SHARE,
    "power": (float, lambda value: -10 <= value <= 0, "a number from -10 to 0, such as -0.5"),
    "folds": (int, lambda value: 2 <= value <= 1000, "a whole number from 2 to 1,000"),
    "negatives": (int, lambda value: 1 <= value <= 10_000, "a whole number from 1 to 10,000"),
}


def resolve(settings: SplitSettings) -> SplitSettings:
    """Write out every default that applies, and refuse bad settings. Resolving twice changes nothing."""
    task = find_task(settings.task)
    require_choice(Message(Setting("publish_times"), " value"), settings.publish_times, PUBLISH_TIMES)
    settings = replace(
        settings,
        protocol=_protocol(task, settings.protocol),
        also=_further_forms(task, settings.also),
        scale=resolve_scale(settings.scale),
        cuts=_listed(settings.cuts),
        target=_listed(settings.target),
    )
    defaults = {**PROTOCOLS[str(settings.protocol)].defaults, **task.split_defaults}
    _refuse_strays(settings, defaults)
    settings = replace(settings, **{name: v for name, v in defaults.items() if not _given(settings, name)})
    if settings.cuts:
        parse_cuts(settings.cuts)
    if settings.until is not None:
        parse_end(settings.until)
    if settings.empty is not None:
        require_choice(Message(Setting("empty"), " value"), settings.empty, EMPTY_RULES)
    if settings.negative_sampling is not None:
        require_choice(
            Message(Setting("negative_sampling"), " value"), settings.negative_sampling, NEGATIVE_SAMPLING
        )
    return replace(settings, **{name: _number(name, getattr(settings, name)) for name in _NUMBERS})


def check_log_settings(settings: SplitSettings, *, has_catalogue: bool) -> None:
    """Refuse resolved settings that do not go with a catalogue or with events, or that need one of those."""
    if has_catalogue and not TASKS[settings.task].free_lists:
        ways = [Setting("task", name) for name, task in TASKS.items() if task.free_lists]
        problem = Message(Setting("catalogue"), f" does not apply to the {settings.task} task")
        raise InputError(problem, ". Leave it out, or use ", joined(" or ", ways))
    ways = [Setting("keep_repeats", True), Setting("target"), Setting("catalogue")]
    is_log = has_catalogue or settings.takes_events
    if is_log and settings.folds is not None:
        raise InputError(
            "folds cannot be made with ", joined(" or ", ways), ". Choose another ", Setting("protocol")
        )
    if settings.empty and not is_log:
        raise InputError(
            "every user has a right item, so ", Setting("empty"), " applies only with ", joined(" or ", ways)
        )


def check_columns(ratings: Ratings, settings: SplitSettings, *, from_file: bool) -> None:
    """Refuse ratings that lack a column which resolved settings need. A file's columns can be named anew."""

    def naming(role: str) -> str:
        if from_file:
            return Message(f"name the {role} column with ", Setting("columns"))
        return f"name a column {role!r}"

    task = TASKS[settings.task]
    if not len(ratings):
        raise InputError("there are no ratings to split")
    if ratings.rating is None and task.predicts_values:
        problem = f"the {task.name} task needs ratings, and these rows have none"
        raise InputError(problem, ". Use ", ranking_tasks(), ", or ", naming("rating"))
    if ratings.time is None and PROTOCOLS[str(settings.protocol)].needs_times:
        way_out = [Setting("protocol", "random")]
        if "random" not in task.protocols:
            way_out.insert(0, Setting("task", USUAL_FOR_RANKING))
        raise InputError(
            f"the {settings.protocol} protocol needs times, and these rows have none. Use ",
            joined(" with ", way_out),
            ", or ",
            naming("time"),
            ". The order of the rows is not taken as time: if it is the order of events, ",
            Message("say so with ", _BY_ORDER) if from_file else "add a column named time that numbers them",
        )
    if settings.target and ratings.event is None:
        raise InputError(
            Setting("target"),
            " needs a column of events, and these rows have none. Leave it out, or ",
            naming("event"),
        )
    if ratings.time is None or ratings.time_is_order:
        _refuse_dates(settings, in_order=ratings.time_is_order)


def _refuse_dates(settings: SplitSettings, *, in_order: bool) -> None:
    """Refuse the settings that mean nothing to rows without dates."""
    lack = Message(_BY_ORDER, " gives only an order") if in_order else "these rows have no times"
    if settings.until:
        raise InputError(Setting("until"), " needs dates, and ", lack, ". Leave it out")
    if settings.cuts and not isinstance(parse_cuts(settings.cuts)[0], float):
        raise InputError(Setting("cuts"), " has dates, and ", lack, ". Give two shares, such as 0.8,0.9")
    if in_order and "netflix" in settings.also and settings.publish_times != "none":
        raise InputError(
            Setting("also", "netflix"),
            " writes dates, and ",
            lack,
            ". Add ",
            Setting("publish_times", "none"),
        )


def ranking_tasks() -> Message:
    """Name the tasks that need no ratings, for a message."""
    return joined(" or ", (Setting("task", name) for name, task in TASKS.items() if not task.predicts_values))


def _protocol(task: SplitTask, asked: str | None) -> str:
    protocol = asked or task.default_protocol
    require_choice("protocol", protocol, PROTOCOLS)
    if protocol not in task.offline_protocols:
        raise InputError(
            f"the {task.name} task cannot use the {protocol} protocol. "
            f"Choose from: {', '.join(task.offline_protocols)}"
        )
    return protocol


def _listed(values: Any) -> tuple[str, ...]:
    parts = values.split(",") if isinstance(values, str) else values or ()
    return tuple(text for part in parts if (text := str(part).strip()))


def _further_forms(task: SplitTask, also: Any) -> tuple[str, ...]:
    asked = _listed(also)
    for form in asked:
        require_choice(Message(Setting("also"), " value"), form, FURTHER_FORMS)
        if form not in task.formats:
            choices = [Setting("also", other) for other in task.formats]
            choices += [Setting("task", name) for name, other in TASKS.items() if form in other.formats]
            raise InputError(
                f"the {form} format cannot hold the {task.name} task. Use ", joined(", or ", choices)
            )
    return tuple(form for form in FURTHER_FORMS if form in asked)


def resolve_scale(scale: Any) -> tuple[float, float] | None:
    """Read a rating scale from two numbers or from their text."""
    if scale is None:
        return None
    try:
        low, high = map(float, _listed(scale))
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        wanted = f" must be the lowest rating and then the highest, not {value_text(scale)}"
        raise InputError(Setting("scale"), wanted, Example(". Try ", Setting("scale", (1, 5))))
    return low, high


def _given(settings: SplitSettings, name: str) -> bool:
    return getattr(settings, name) != getattr(SplitSettings, name)


def _refuse_strays(settings: SplitSettings, applying: Mapping[str, Any]) -> None:
    """Refuse a setting that would be ignored, which is most likely a mistake."""
    homes: dict[str, list[Setting]] = {}
    for task in TASKS.values():
        for name in task.split_defaults:
            homes.setdefault(name, []).append(Setting("task", task.name))
    for protocol in PROTOCOLS.values():
        for name in protocol.defaults:
            homes.setdefault(name, []).append(Setting("protocol", protocol.name))
    for name, places in homes.items():
        if name not in applying and _given(settings, name):
            raise InputError(
                Setting(name),
                f" does not apply to the {settings.task} task under the {settings.protocol} protocol. "
                "Leave it out, or use ",
                joined(" or ", places),
            )


def _number(name: str, value: Any) -> Any:
    if value is None:
        return None
    kind, allowed, wanted = _NUMBERS[name]
    family = Integral if kind is int else Real
    is_number = isinstance(value, family) and not isinstance(value, bool)
    if not (is_number and allowed(value)):
        raise InputError(Setting(name), f" must be {wanted}, not {as_typed(value)}")
    return kind(value)
