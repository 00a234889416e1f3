"""Metrics that an installed package offers under the entry point `holdout.metrics`.

The canonical name, such as `bonus{my-metrics==1.0 higher}`, holds the package, its version and which way is
better. So a commitment fixes all three, and a board can be shown where the package is not installed.
"""

import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from scoring.data.arrays import Integers
from scoring.data.errors import InputError
from scoring.metrics.case import Case
from scoring.metrics.registry import Metric
from scoring.metrics.terms import Terms
from scoring.metrics.unavailable import UnavailableError

if TYPE_CHECKING:
    import polars as pl

GROUP = "holdout.metrics"
_PIN = re.compile(r"([A-Za-z0-9][\w.-]*==[\w.!+-]+) (higher|lower)", re.ASCII)


def installed(name: str) -> Metric | None:
    """Return the metric that an installed package offers under a name, if one does."""
    offers = _offers(name)
    if len(offers) > 1:
        raise InputError(f"the packages {' and '.join(offers)} both offer the metric {name}. Remove one")
    for requirement, load in offers.items():
        direction = "higher" if getattr(load(), "higher_is_better", True) else "lower"
        return pinned(name, f"{requirement} {direction}")
    return None


def pinned(name: str, pin: str) -> Metric:
    """Return a package's metric, which needs the package only when it is computed."""
    if not re.fullmatch(r"\w+", name) or not (match := _PIN.fullmatch(pin)):
        raise InputError(
            f"cannot read the metric {name + '{' + pin + '}'!r}. Give a package's metric by its name alone"
        )
    load = _offers(name).get(match[1])
    return Metric(
        f"{name}{{{pin}}}",
        name,
        partial(_compute, name, match[1]),
        higher_is_better=match[2] == "higher",
        perfect=None,
        sees="values",
        uses_threshold=False,
        cutoff="none",
        about=f"From the package {match[1]}. {inspect.getdoc(load()) or '' if load else ''}",
    )


def _offers(name: str) -> dict[str, Callable[[], Any]]:
    """Return the function that loads a metric, by the `package==version` of each package that offers it."""
    from importlib.metadata import entry_points

    points = [point for point in entry_points(group=GROUP) if point.name.lower() == name]
    return {f"{point.dist.name}=={point.dist.version}": point.load for point in points if point.dist}


def _compute(name: str, requirement: str, case: Case) -> Terms:
    if not (load := _offers(name).get(requirement)):
        raise UnavailableError(
            "comes from a package that is not installed in that version", f"Run: pip install {requirement}"
        )
    queries = _queries(case)
    values = np.asarray(load()(queries), dtype=np.float64)
    if values.shape != (len(queries),) or not np.isfinite(values).all():
        raise UnavailableError(
            "did not give one finite number for each query", f"Mend the package {requirement}"
        )
    return Terms(values, case.truth.owner if case.graded else np.arange(case.users))


def _queries(case: Case) -> "pl.DataFrame":
    """Return what a package's function is given: a row for each query that is scored."""
    import polars as pl

    if case.graded:
        return pl.DataFrame({"predicted": case.predicted, "answer": case.truth.values})
    truth, right = case.truth, case.relevant

    def lists(owner: Integers, values: pl.Series) -> pl.Series:
        found = pl.DataFrame({"owner": owner.astype(np.int64), "values": values}).group_by("owner").all()
        everyone = pl.DataFrame({"owner": np.arange(case.users)})
        return everyone.join(found, on="owner", how="left", maintain_order="left")["values"].fill_null([])

    return pl.DataFrame(
        {
            "listed": lists(*case.listed_ids()),
            "right": lists(truth.owner[right], case.context.item_ids.gather(truth.item[right])),
            "grades": lists(truth.owner[right], pl.Series(case.grades[right])),
        }
    )
