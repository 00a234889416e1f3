"""Fill in the defaults of a split's settings, and refuse bad ones before any data is read."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from scoring.data.errors import InputError, as_typed, require_choice
from scoring.data.settings import SplitSettings
from scoring.splits.protocols.registry import PROTOCOLS
from scoring.splits.protocols.temporal import parse_cuts
from scoring.tasks import TASKS

PUBLISH_TIMES = ("day", "exact", "none")
FURTHER_FORMS = ("parquet", "netflix")
NEGATIVE_SAMPLING = ("uniform", "popularity")

_SAMPLED_DEFAULTS = {"negatives": 99, "negative_sampling": "uniform"}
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
    """The same settings with every default that applies written out. Resolving twice changes nothing."""
    require_choice("task", settings.task, TASKS)
    require_choice("--publish-times value", settings.publish_times, PUBLISH_TIMES)
    settings = replace(
        settings,
        protocol=_protocol(settings),
        also=_further_forms(settings),
        scale=_scale(settings.scale),
        cuts=_listed(settings.cuts),
    )
    defaults = dict(PROTOCOLS[str(settings.protocol)].defaults)
    if settings.task == "sampled":
        defaults |= _SAMPLED_DEFAULTS
    _refuse_strays(settings, defaults)
    settings = replace(settings, **{name: v for name, v in defaults.items() if not _given(settings, name)})
    if settings.cuts:
        parse_cuts(settings.cuts)
    if settings.negative_sampling is not None:
        require_choice("--negative-sampling value", settings.negative_sampling, NEGATIVE_SAMPLING)
    return replace(settings, **{name: _number(name, getattr(settings, name)) for name in _NUMBERS})


def _protocol(settings: SplitSettings) -> str:
    task = TASKS[settings.task]
    protocol = settings.protocol or task.default_protocol
    require_choice("protocol", protocol, PROTOCOLS)
    # No competition uses folds, but they suit any task that can take a random hold-out.
    fitting = [*task.protocols, *(["kfold"] if "random" in task.protocols else [])]
    if protocol not in fitting:
        raise InputError(
            f"the {task.name} task cannot use the {protocol} protocol. Choose from: {', '.join(fitting)}"
        )
    return protocol


def _listed(values: Any) -> tuple[str, ...]:
    parts = values.split(",") if isinstance(values, str) else values or ()
    return tuple(text for part in parts if (text := str(part).strip()))


def _further_forms(settings: SplitSettings) -> tuple[str, ...]:
    asked = _listed(settings.also)
    for form in asked:
        require_choice("--also value", form, FURTHER_FORMS)
    if "netflix" in asked and settings.task != "rating":
        raise InputError(
            f"the Netflix Prize's formats cannot hold the {settings.task} task. "
            "Use --also parquet, or --task rating"
        )
    return tuple(form for form in FURTHER_FORMS if form in asked)


def _scale(scale: Any) -> tuple[float, float] | None:
    if scale is None:
        return None
    try:
        low, high = map(float, _listed(scale))
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(
            f"--scale must be the lowest rating and then the highest, such as 1,5, not {as_typed(scale)}"
        )
    return low, high


def _given(settings: SplitSettings, name: str) -> bool:
    return getattr(settings, name) != getattr(SplitSettings, name)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _refuse_strays(settings: SplitSettings, applying: Mapping[str, Any]) -> None:
    """A setting that would be ignored is most likely a mistake."""
    homes: dict[str, list[str]] = {name: ["--task sampled"] for name in _SAMPLED_DEFAULTS}
    for protocol in PROTOCOLS.values():
        for name in protocol.defaults:
            homes.setdefault(name, []).append(f"--protocol {protocol.name}")
    for name, places in homes.items():
        if name not in applying and _given(settings, name):
            raise InputError(
                f"{_flag(name)} does not apply to the {settings.task} task under the {settings.protocol} "
                f"protocol. Leave it out, or use {' or '.join(places)}"
            )


def _number(name: str, value: Any) -> Any:
    if value is None:
        return None
    kind, allowed, wanted = _NUMBERS[name]
    is_number = isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    if not (is_number and allowed(value)):
        raise InputError(f"{_flag(name)} must be {wanted}, not {as_typed(value)}")
    return kind(value)
