"""The split report in words."""

import math
from collections.abc import Iterator
from typing import Any

from scoring.data.messages import Message, Setting
from scoring.data.phrases import counted

_SMALL_QUALIFYING = {"ratings": 1000, "users": 200}
_MOSTLY = 0.5
# As a share of probe, which is a third of most hold-outs. Ranking tasks do not publish the size of the rest.
_MUCH_SET_ASIDE = 0.3
# In standard deviations of the ratings.
_RATING_DRIFT = 0.1
_POPULARITY_DRIFT = 1.5


def report_warnings(report: dict[str, Any]) -> Iterator[str]:
    """Yield what makes the split a poor judge of models."""
    sizes, cold = report["sizes"], report["cold"]["qualifying"]
    qualifying = sizes["quiz"] + sizes["test"]
    if qualifying < _SMALL_QUALIFYING[sizes["unit"]]:
        yield (
            f"The qualifying set is very small, with {qualifying:,} {sizes['unit']}: "
            "chance will decide between models of similar quality."
        )
    if cold["share"] > _MOSTLY:
        yield Message(
            f"The qualifying set is mostly cold: {cold['share']:.0%} of it has a new user or item, with no "
            "training row, so it says little about personalisation. ",
            Setting("warm", True),
            " leaves such rows out of it.",
        )
    elif cold["users"] > _MOSTLY * sizes["qualifying_users"]:
        yield Message(
            f"Most qualifying users are new: {cold['users']:,} of {sizes['qualifying_users']:,} are cold, "
            "with no training row. ",
            Setting("warm", True),
            " leaves them out.",
        )
    if sizes["set_aside"] > _MUCH_SET_ASIDE * sizes["probe"]:
        yield (
            f"{sizes['set_aside']:,} held-out entries were set aside for want of a training row. "
            "Scores speak only of the rest."
        )
    if sizes.get("later_repeats"):
        yield (
            f"{sizes['later_repeats']:,} rows were set aside because their user and item occur in an earlier "
            "period. Scores speak only of new pairs."
        )
    if sizes["users_without_negatives"]:
        yield Message(
            f"{sizes['users_without_negatives']:,} users have too few unseen items to draw negatives from, "
            "and stay in training. A lower ",
            Setting("negatives"),
            " would bring them in.",
        )
    yield from _drift_warnings(report)


def _drift_warnings(report: dict[str, Any]) -> Iterator[str]:
    drift = report["drift"]
    training, probe, spread = (
        drift[k] for k in ("training_mean_rating", "probe_mean_rating", "rating_deviation")
    )
    # Three standard errors, so that the noise of a small probe set is not called drift.
    noticeable = max(_RATING_DRIFT, 3 / math.sqrt(report["sizes"]["probe"]))
    if spread and abs(probe - training) > noticeable * spread:
        yield (
            f"The hold-out is unrepresentative in its ratings: probe averages {probe:.2f} and training "
            f"{training:.2f}. Models fitted on training alone will be off by about the difference."
        )
    training, probe = drift["training_mean_popularity"], drift["probe_mean_popularity"]
    if max(training, probe) > _POPULARITY_DRIFT * min(training, probe) + 1:
        intended = " That is what the debiased protocol is for." if report["protocol"] == "debiased" else ""
        yield (
            f"The hold-out is unrepresentative in popularity: the item of a probe row has {probe:,.1f} "
            f"training rows on average, against {training:,.1f} for a training row.{intended}"
        )


def report_text(report: dict[str, Any], *, warnings: bool = True) -> str:
    """Write the report for a terminal, with or without its warnings."""
    sections = {
        f"Split for the {report['task']} task, by the {report['protocol']} protocol": _size_lines(
            report["sizes"]
        ),
        "Cold (no training row)": _cold_lines(report["cold"]),
        "Long tail": _tail_lines(report["long_tail"]),
        "Training against probe": _drift_lines(report["drift"]),
    }
    if warnings:
        sections["Warnings"] = report["warnings"]
    bodies = {title: [f"  {line}" for line in lines] for title, lines in sections.items()}
    return "\n\n".join("\n".join([title, *lines]) for title, lines in bodies.items() if lines)


def _users_and_items(counts: dict[str, Any]) -> str:
    return f"{counted(counts['users'], 'user')} and {counted(counts['items'], 'item')}"


def _size_lines(sizes: dict[str, Any]) -> Iterator[str]:
    yield _users_and_items(sizes)
    rows = [
        ("training", sizes["training"], "ratings"),
        ("probe", sizes["probe"], "ratings"),
        ("quiz", sizes["quiz"], sizes["unit"]),
        ("test", sizes["test"], sizes["unit"]),
        ("set aside", sizes["set_aside"], "held-out entries that training knows nothing of"),
        ("set aside", sizes.get("later_repeats", 0), "repeats of a pair from an earlier period"),
        ("dropped", sizes["repeats"], "earlier rows of repeated pairs (duplicates)"),
        ("returned", sizes["returned_to_training"], "cold rows, to training"),
    ]
    width = len(f"{max(count for _, count, _ in rows):,}")
    yield from (f"{name:<10} {count:>{width},} {unit}" for name, count, unit in rows if count)


def _cold_lines(cold: dict[str, Any]) -> Iterator[str]:
    for name in ("probe", "qualifying"):
        part = cold[name]
        yield f"{name:<10} {_users_and_items(part)}, {part['share']:.1%} of it"


def _tail_lines(tail: dict[str, Any]) -> Iterator[str]:
    yield (
        f"The most rated {tail['head_items']:,} of {tail['items']:,} training items have "
        f"{tail['head_share']:.1%} of its rows"
    )
    yield f"The median item has {tail['median_count']:g} rows; {tail['items_rated_once']:,} items have one"


def _drift_lines(drift: dict[str, Any]) -> Iterator[str]:
    for name, digits in (("rating", 3), ("popularity", 1)):
        training, probe = drift[f"training_mean_{name}"], drift[f"probe_mean_{name}"]
        if training is not None and probe is not None:
            yield f"mean {name:<11} {training:,.{digits}f} against {probe:,.{digits}f}"
