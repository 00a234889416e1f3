"""The arguments of the commands that need no server."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path

from competition.cli import flags
from competition.cli.offline import (
    folder_commands,
    import_command,
    ratings_commands,
    score_commands,
    verify_command,
)
from holdout_client.arguments import Commands, add_command

_MODELS = "mean, random, popular, bias, knn, mf or implicit"
_SCORED_SETS = ("probe", "quiz", "test", "all")


class _OneValue(Action):
    """Refuses a second value, which would otherwise replace the first in silence."""

    def __call__(self, parser: ArgumentParser, into: Namespace, value: object, flag: object = None) -> None:
        if getattr(into, self.dest) not in (None, value):
            parser.error(f"this command takes one {flag}. Run it once for each")
        setattr(into, self.dest, value)


def add_commands(commands: Commands) -> None:
    add = partial(add_command, commands)
    parser = add("inspect", ratings_commands.inspect, "say what a ratings file holds")
    _add_ratings(parser)
    flags.add_order_flag(parser)
    flags.add_read_flags(parser)

    parser = add("split", ratings_commands.split, "make training, probe, quiz and test sets")
    _add_ratings(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to make")
    flags.add_split_flags(parser)

    parser = add("import", import_command.import_answers, "make a split folder from your own answer file")
    parser.add_argument("answers", type=Path, metavar="ANSWERS", help="such as a Kaggle solution file")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to make")
    flags.add_import_flags(parser)

    parser = add("baseline", folder_commands.baseline, "write a reference model's submission")
    _add_folder(parser)
    parser.add_argument("--model", action=_OneValue, required=True, metavar="M", help=f"{_MODELS}; or sample")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".csv, .csv.gz or .parquet")
    _add_public_set(parser)
    _add_model_settings(parser)

    parser = add("check", folder_commands.check, "validate a submission, as the server would")
    _add_folder(parser)
    parser.add_argument("submission", type=Path, metavar="SUBMISSION")
    _add_public_set(parser)

    parser = add("score", score_commands.score, "score a submission on probe, quiz or test")
    _add_folder(parser)
    parser.add_argument("submission", type=Path, metavar="SUBMISSION")
    parser.add_argument(
        "--on", required=True, choices=_SCORED_SETS, help="probe is public; all is quiz and test"
    )
    _add_metrics(parser)
    _add_curves(parser)

    parser = add("compare", score_commands.compare, "test which of some models really differ")
    _add_folder(parser)
    parser.add_argument("a", type=Path, metavar="A", help="predictions")
    parser.add_argument("b", type=Path, metavar="B", help="other predictions")
    parser.add_argument(
        "more", type=Path, nargs="*", metavar="MORE", help="with three or more, each gets ranks"
    )
    parser.add_argument("--on", choices=_SCORED_SETS, default="probe", help="the answers (%(default)s)")
    parser.add_argument("--metric", action=_OneValue, metavar="M", help="by default, the headline")

    parser = add("evaluate", score_commands.evaluate, "score any predictions against any answers")
    parser.add_argument("--truth", type=Path, required=True, metavar="FILE", help="the held-out ratings")
    parser.add_argument("--predictions", type=Path, required=True, metavar="FILE")
    parser.add_argument("--training", type=Path, metavar="FILE", help="for metrics that need popularity")
    parser.add_argument("--training-columns", metavar="ROLES", help="as --columns, for --training alone")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="item,weight or user,weight")
    _add_curves(parser)
    _add_experiment_flags(parser)

    parser = add("crossval", ratings_commands.crossval, "cross-validate a reference model")
    _add_ratings(parser)
    parser.add_argument("--model", action=_OneValue, required=True, metavar="M", help=_MODELS)
    parser.add_argument("--folds", type=int, default=10, metavar="N", help="default 10")
    parser.add_argument("--seed", default="0", metavar="TEXT", help="decides the folds (default 0)")
    _add_model_settings(parser)
    _add_experiment_flags(parser)

    parser = add("verify", verify_command.verify, "check a revealed competition's results")
    parser.add_argument("bundle", type=Path, metavar="BUNDLE", help="the results bundle, a zip")
    parser.add_argument("--commitment", metavar="HEX", help="as it was published at the opening")
    parser.add_argument(
        "--receipt",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a signed receipt or statement, or a folder of them, that must stand in the bundle. Repeat it. "
        "Those that the client has kept on this machine are checked anyway",
    )


def _add_ratings(parser: ArgumentParser) -> None:
    parser.add_argument("ratings", type=Path, metavar="RATINGS", help="a file, an archive or a folder")


def _add_folder(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="made by `split`, `import` or `download`")


def _add_public_set(parser: ArgumentParser) -> None:
    sets = ("probe", "qualifying")
    parser.add_argument("--on", choices=sets, default="qualifying", help="what is predicted (%(default)s)")


def _add_metrics(parser: ArgumentParser) -> None:
    help = "such as rmse or ndcg@10, or `all` that fit; repeat it for more (default: the headline)"
    parser.add_argument(
        "--metric", type=flags.metric_list, action="extend", default=[], metavar="M", help=help
    )


def _add_model_settings(parser: ArgumentParser) -> None:
    help = "a setting of the model, such as factors=20; repeat it for more"
    parser.add_argument(
        "--with",
        type=_setting,
        action="append",
        default=[],
        dest="model_settings",
        metavar="NAME=NUMBER",
        help=help,
    )


def _setting(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        return name.strip(), int(number) if number.strip().isdecimal() else float(number)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a name and a number, such as factors=20") from None


def _add_curves(parser: ArgumentParser) -> None:
    parser.add_argument("--curves", action="store_true", help="also give the ROC and precision-recall curves")


def _add_experiment_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--items", type=Path, metavar="FILE", help="item genres, for --diversity genres")
    parser.add_argument("--graded", action="store_true", help="ranking: gain an item's rating, not 1")
    _add_metrics(parser)
    flags.add_task_flags(parser)
    flags.add_metric_flags(parser)
    flags.add_read_flags(parser)
