"""The flags that several commands share, and the settings that they make.

Values are checked by the code that uses them, which can say what would work. A flag that is not given is
None, and leaves the setting at its default.
"""

import argparse
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from scoring.data.settings import ImportSettings, MetricSettings, ReadSettings, SplitSettings
from scoring.tasks import IMPORTED_TASKS, TASKS

_Settings = TypeVar("_Settings", ReadSettings, SplitSettings, MetricSettings, ImportSettings)


def add_read_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading, for what cannot be guessed").add_argument
    add("--columns", metavar="ROLES", help="such as user,item,rating,time,event; _ skips a column")
    add("--skip-bad-rows", action="store_true", help="drop and count rows that cannot be read")
    add("--date-order", metavar="dmy|mdy", help="how to read a date such as 01/02/2024")
    add("--decimal", metavar="MARK", help="the decimal mark, '.' or ',', in a number such as 1,234")
    add("--encoding", metavar="NAME", help="such as cp1252")
    add("--member", metavar="NAME", help="the file in an archive, or the sheet in a workbook")
    add("--layout", metavar="lists", help="each line is a user and then their items")


def add_order_flag(parser: argparse.ArgumentParser) -> None:
    help = "a later line, or a later place in a user's list, is a later time"
    parser.add_argument("--time-from-order", action="store_true", help=help)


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
    add("--until", metavar="DATE", help="end the hidden period: rows from then on are left out")

    add = parser.add_argument_group("event logs, for topn").add_argument
    add("--keep-repeats", action="store_true", help="every row is an event, and a seen item can be right")
    add(
        "--target",
        type=comma_list,
        action="extend",
        metavar="VALUE[,VALUE]",
        help="the events that are answers",
    )
    add(
        "--catalogue",
        type=Path,
        metavar="FILE",
        help="the items that may be listed and be right, new ones too",
    )
    _add_empty_flag(add)

    add = parser.add_argument_group("publishing").add_argument
    add("--keep-ids", action="store_true", help="publish the original ids")
    add("--publish-times", metavar="day|exact|none", help="how much of each time is public (default day)")
    add("--also", type=comma_list, action="extend", metavar="parquet,netflix", help="further file formats")
    add("--items", type=Path, metavar="FILE", help="item titles and genres, to publish with the split")
    add("--weights", type=Path, metavar="FILE", help="item,weight or user,weight, for item_rmse and its kin")
    _add_public_flag(add)
    add_order_flag(parser)
    add_read_flags(parser)
    add_metric_flags(parser)


def add_import_flags(parser: argparse.ArgumentParser) -> None:
    """Add every flag that says what an organiser's own files hold."""
    add = parser.add_argument
    add("--task", required=True, metavar="|".join(IMPORTED_TASKS), help="what is predicted")
    help = (
        "such as map@12, nce[PART] or 'score = 0.3*A + 0.7*B'. The first is the headline; repeat it for more"
    )
    add("--metric", type=metric_list, action="extend", default=[], metavar="M", help=help)

    add = parser.add_argument_group("columns of the answers (default: told from the header)").add_argument
    add("--query", type=comma_list, metavar="COL[,COL]", help="what one prediction is for")
    add("--item", metavar="COL", help="the candidate, the right item, or a list of right items")
    add("--value", type=comma_list, metavar="COL[,COL]", help="the rating, label or grade; several are parts")
    add("--usage", metavar="COL", help="Public (quiz), Private (test) or Ignored")
    add("--group", metavar="COL", help="what stays on one side, and is resampled (default: the user)")
    add("--part", metavar="COL", help="slices of the queries that a metric can name; never published")

    add = parser.add_argument_group("rules").add_argument
    add("--seed", metavar="TEXT", help="without a usage, the secret of the draw (default: 256 random bits)")
    add("--quiz-share", type=float, metavar="S", help="without a usage, the share of groups (default 0.5)")
    _add_empty_flag(add)
    add("--drop-seen", action="store_true", help="topn: take a user's training items out of their list")
    add(
        "--scale",
        type=_scale,
        metavar="MIN,MAX",
        help="rating: the scale (default: that of training and probe)",
    )

    add = parser.add_argument_group("public files").add_argument
    add("--training", type=Path, metavar="FILE", help="interactions, for reference models and popularity")
    add("--training-columns", metavar="ROLES", help="such as user,item,_,rating, if its header does not say")
    add("--probe", type=Path, metavar="FILE", help="answers that are public, with the same columns")
    add("--sample", type=Path, metavar="FILE", help="the sample submission (default: one is made)")
    _add_public_flag(add)
    add_metric_flags(parser)


def _add_empty_flag(add: Callable[..., object]) -> None:
    add("--empty", metavar="skip|zero", help="a query with no right item is left out (default), or counts 0")


def _add_public_flag(add: Callable[..., object]) -> None:
    help = "any further file to publish, such as features or a notebook; repeat it for more"
    add("--public", type=Path, action="append", default=[], metavar="FILE", help=help)


def _settings(kind: type[_Settings], options: Mapping[str, Any]) -> _Settings:
    given = {field.name: options[field.name] for field in fields(kind) if options.get(field.name) is not None}
    tuples: dict[str, Any] = {name: tuple(v) for name, v in given.items() if isinstance(v, list)}
    return kind(**given | tuples)


read_settings = partial(_settings, ReadSettings)
split_settings = partial(_settings, SplitSettings)
metric_settings = partial(_settings, MetricSettings)
import_settings = partial(_settings, ImportSettings)


def comma_list(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def metric_list(text: str) -> list[str]:
    """Divide at the commas that are not inside the brackets of a part."""
    return [name.strip() for name in re.split(r",(?![^\[]*\])", text)]


def _scale(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, comma_list(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not two numbers such as 1,5") from None
    return low, high
