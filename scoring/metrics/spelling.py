"""From what is typed to a metric: `ndcg@10`, `nce[installs]`, or `score = 0.3*map@5[a] + 0.7*map@5[b]`."""

import difflib
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from scoring.data.errors import InputError
from scoring.data.phrases import shown
from scoring.metrics import packages
from scoring.metrics.registry import ALL, METRICS, Metric, spelled

_LARGEST_K = 1_000_000
_LONGEST_NAME = 4000
_SUM_EXAMPLE = "score = 0.3*recall@20[clicks] + 0.7*recall@20[orders]"
_PART = r"\[([^\[\]]*)\]"
_SIMPLE = re.compile(rf"([^\[\]{{}}]*)(?:\{{([^{{}}]*)\}})?((?:\s*{_PART})*)")
_NAMED = re.compile(r"([^\[{=]*)=(.*)", re.DOTALL)
_WEIGHT = r"[-.\d]+(?:[eE][+-]?\d+)?"
_SUMMAND = re.compile(rf"\s*(?:({_WEIGHT})\s*\*)?((?:[^\[{{+*]|\{{[^{{}}]*\}}|{_PART})+)(?:\+(?!\s*$)|$)")


@lru_cache(maxsize=1024)
def parse_metric(name: str) -> Metric:
    """Return the metric that a name such as "RMSE" or "ndcg@10" stands for."""
    if len(name) > _LONGEST_NAME:
        raise InputError(f"the metric {shown(name)} is longer than the limit of {_LONGEST_NAME:,} characters")
    if named := _NAMED.fullmatch(name):
        return _weighted_sum(named[1].strip(), named[2])
    if re.search(r"[*+]", re.sub(rf"{_PART}|\{{.*?\}}", "", name)):
        raise InputError(f"a weighted sum needs a name, as in {_SUM_EXAMPLE!r}")
    return _with_parts(name.strip())


def asked_names(names: Iterable[str]) -> list[str]:
    """Return the canonical names of some metrics, among which `all` may be."""
    return [ALL if name.strip().lower() == ALL else parse_metric(name).name for name in names]


def _with_parts(name: str) -> Metric:
    match = _SIMPLE.fullmatch(name)
    parts = tuple(part.strip() for part in re.findall(_PART, match[3])) if match else ()
    if not match or not all(parts):
        raise InputError(
            f"cannot read the metric {name!r}. Write a part in brackets, as in recall@20[clicks]"
        )
    metric = _with_cutoff(match[1]) if match[2] is None else packages.pinned(match[1].strip(), match[2])
    if not parts:
        return metric
    return replace(
        metric,
        name=metric.name + "".join(f"[{part}]" for part in parts),
        label=f"{metric.label} ({', '.join(parts)})",
        parts=parts,
    )


def _with_cutoff(name: str) -> Metric:
    family, at, cutoff = (part.strip() for part in name.lower().partition("@"))
    metric = METRICS.get(family) or packages.installed(family)
    if metric is None:
        close = difflib.get_close_matches(family, METRICS, n=1)
        hint = f"Did you mean {spelled([METRICS[close[0]]])}? " if close else ""
        raise InputError(f"unknown metric {name!r}. {hint}Choose from: {spelled(METRICS.values())}")
    if not at and metric.cutoff != "required":
        return metric
    if metric.cutoff == "none":
        raise InputError(f"metric {name!r} takes no cut-off. Write {family}")
    if not (cutoff.isascii() and cutoff.isdigit() and len(cutoff) < 10 and 1 <= int(cutoff) <= _LARGEST_K):
        raise InputError(f"metric {name!r} needs a cut-off from 1 to {_LARGEST_K:,}, as in {family}@10")
    k = int(cutoff)
    return replace(metric, name=f"{family}@{k}", label=f"{metric.label}@{k}", k=k)


def _weighted_sum(name: str, formula: str) -> Metric:
    if not re.fullmatch(r"[^\W\d]\w{0,39}", name) or name.lower() in (*METRICS, ALL):
        raise InputError(
            f"a weighted sum cannot be named {name!r}. Give it one word that is no metric's name, such as score"
        )
    summands = _summands(formula)
    metrics = [metric for _, metric in summands]
    if other := next((m for m in metrics if m.higher_is_better != metrics[0].higher_is_better), None):
        raise InputError(
            f"{name} cannot add {metrics[0].short_name} and {other.short_name}: "
            "higher is better for one, and lower for the other"
        )
    if extra := next((metric for metric in metrics if not metric.can_be_headline), None):
        raise InputError(f"{name} cannot add {extra.short_name}, which can only be an extra column")
    perfect = [weight * metric.perfect for weight, metric in summands if metric.perfect is not None]
    in_words = " + ".join(f"{weight:g} × {metric.label}" for weight, metric in summands)
    helps = {metric.family: f"{metric.label.partition(' (')[0]}: {metric.help}" for metric in metrics}
    return Metric(
        f"{name} = " + " + ".join(f"{weight!r}*{metric.name}" for weight, metric in summands),
        name,
        metrics[0].function,
        higher_is_better=metrics[0].higher_is_better,
        perfect=sum(perfect) if len(perfect) == len(metrics) else None,
        is_mean=all(metric.is_mean for metric in metrics),
        cutoff="none",
        k=max((metric.k for metric in metrics if metric.k), default=None),
        summands=tuple(summands),
        about=" ".join([f"{in_words}.", *helps.values()]),
    )


def _summands(formula: str) -> list[tuple[float, Metric]]:
    summands: list[tuple[float, Metric]] = []
    done = 0
    while done < len(formula) or not summands:
        if not (match := _SUMMAND.match(formula, done)) or not match[2].strip():
            raise InputError(
                f"cannot read the sum from {shown(formula[done:].strip())} on. Write it as {_SUM_EXAMPLE!r}"
            )
        summands.append((_weight(match[1] or "1"), _with_parts(match[2].strip())))
        done = match.end()
    return summands


def _weight(text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 < weight <= 1e9:
        raise InputError(f"the weight {text} must be a number above 0, and at most 1e9")
    return weight
