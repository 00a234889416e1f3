"""The flags that several commands share, and the settings that they make.

Values are checked by the code that uses them, which can say what would work. A flag that is not given is
None, and leaves the setting at its default.
"""

import argparse
from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from scoring.data.settings import MetricSettings, ReadSettings, SplitSettings
from scoring.tasks import TASKS

_Settings = TypeVar("_Settings", ReadSettings, SplitSettings, MetricSettings)


def add_read_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading, for what cannot be guessed").add_argument
    add("--columns", metavar="ROLES", help="such as user,item,rating,time; _ skips a column")
    add("--skip-bad-rows", action="store_true", help="drop and count rows that cannot be read")
    add("--date-order", metavar="dmy|mdy", help="how to read a date such as 01/02/2024")
    add("--decimal", metavar="MARK", help="the decimal mark, '.' or ',', in a number such as 1,234")
    add("--encoding", metavar="NAME", help="such as cp1252")
    add("--member", metavar="NAME", help="the file in an archive, or the sheet in a workbook")


def add_metric_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("metric settings").add_argument
    add("--relevant", type=float, metavar="R", help="the lowest rating that counts as relevant")
    add("--neutral", type=float, metavar="R", help="rscore: the rating that earns nothing")
    add("--half-life", type=float, metavar="RANKS", help="rscore: how soon attention halves (default 5)")
    add("--gain", metavar="exponential|linear", help="dcg and ndcg: the gain (default exponential)")
    add("--clip", action="store_true", help="clip predictions to the rating scale")
    add("--diversity", metavar="users|genres", help="diversity: what items are compared by (default users)")


def add_task_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", metavar="|".join(TASKS), help="what is predicted (default rating)")
    add("--scale", type=_scale, metavar="MIN,MAX", help="such as 1,5 or --scale=-10,10 (default: the data's)")


def add_split_flags(parser: argparse.ArgumentParser) -> None:
    """Add every flag that decides a split: reading, protocol, publishing and metric settings."""
    add_task_flags(parser)
    add = parser.add_argument_group("protocol").add_argument
    add("--protocol", metavar="P", help="netflix, random, temporal, leave-one-out, debiased or kfold")
    add("--seed", metavar="TEXT", help="the split's secret (default: 256 random bits)")
    add("--warm", action="store_true", help="hold out no row whose user or item is missing from training")
    add("--last", type=int, metavar="N", help="netflix: most ratings held out for a user (default 9)")
    add("--share", type=float, metavar="S", help="random, debiased: the share held out (default 0.3, 0.1)")
    add("--per-user", action="store_true", help="random: take the share from each user")
    add("--cuts", type=comma_list, metavar="A,B", help="temporal: two shares or ISO dates (default 0.8,0.9)")
    add("--power", type=float, metavar="P", help="debiased: the power of an item's count (default -0.5)")
    add("--folds", type=int, metavar="N", help="kfold: the number of folds (default 10)")
    add("--validation", type=float, metavar="S", help="kfold: the share of training that becomes probe")
    add("--negatives", type=int, metavar="N", help="sampled: negatives for each user (default 99)")
    add("--negative-sampling", metavar="uniform|popularity", help="sampled: how they are drawn")

    add = parser.add_argument_group("publishing").add_argument
    add("--keep-ids", action="store_true", help="publish the original ids")
    add("--publish-times", metavar="day|exact|none", help="how much of each time is public (default day)")
    add("--also", type=comma_list, action="extend", metavar="parquet,netflix", help="further file formats")
    add("--items", type=Path, metavar="FILE", help="item titles and genres, to publish with the split")
    add("--weights", type=Path, metavar="FILE", help="item,weight or user,weight, for item_rmse and its kin")
    add_read_flags(parser)
    add_metric_flags(parser)


def _settings(kind: type[_Settings], options: Mapping[str, Any]) -> _Settings:
    given = {field.name: options[field.name] for field in fields(kind) if options.get(field.name) is not None}
    tuples: dict[str, Any] = {name: tuple(v) for name, v in given.items() if isinstance(v, list)}
    return kind(**given | tuples)


read_settings = partial(_settings, ReadSettings)
split_settings = partial(_settings, SplitSettings)
metric_settings = partial(_settings, MetricSettings)


def comma_list(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def _scale(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, comma_list(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not two numbers such as 1,5") from None
    return low, high
