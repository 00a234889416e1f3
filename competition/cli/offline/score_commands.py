"""The commands that score predictions: score, evaluate and compare."""

from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from competition.cli import flags
from competition.cli.offline.folder_commands import open_folder
from competition.cli.spelling import print_json, print_table, remark
from holdout_client.output import cell
from scoring.data.errors import InputError

if TYPE_CHECKING:
    from scoring.folder.split_folder import SplitFolder
    from scoring.metrics import Metric, UserTotals

_JUDGES = {"all": "Quiz and test together"}


def score(options: Namespace) -> None:
    folder = open_folder(options.folder)
    predicted = _predicted_set(folder, options)
    names = folder.task.metrics.chosen(options.metric)
    predictions = folder.read_submission(options.submission, predicted, metrics=names)
    evaluation = folder.evaluation(predictions, options.on)
    metrics, left_out = evaluation.measure(names)
    curves = evaluation.curves() if options.curves else {}
    _print_metrics(options, metrics, left_out, predictions.notes, curves, folder.task.owners)


def _predicted_set(folder: "SplitFolder", options: Namespace) -> str:
    """Return what predictions must answer to be scored on the chosen set, or refuse if its answers are not here."""
    from scoring.folder.split_folder import ANSWERS

    if options.on == "probe":
        if not folder.manifest.counts["probe"]:
            raise InputError(f"{options.folder} has no probe set. With its secret files, use --on quiz")
        return "probe"
    for answers in ANSWERS[options.on]:
        if not folder.path(answers).exists():
            raise InputError(f"{options.folder} has no {answers}. Public files can score --on probe")
    return "qualifying"


def evaluate(options: Namespace) -> None:
    from scoring.evaluation.two_files import evaluate_files

    result = evaluate_files(
        options.truth,
        options.predictions,
        training=options.training,
        task=options.task,
        training_columns=options.training_columns,
        metrics=options.metric,
        settings=flags.metric_settings(vars(options)),
        read=flags.read_settings(vars(options)),
        scale=options.scale,
        items=options.items,
        weights=options.weights,
        curves=options.curves,
        graded=options.graded,
    )
    _print_metrics(options, result.metrics, result.left_out, result.notes, result.curves)


def _print_metrics(
    options: Namespace,
    metrics: dict[str, float],
    left_out: dict[str, int],
    notes: list[str],
    curves: dict[str, dict[str, list[float]]],
    owners: str = "users",
) -> None:
    from scoring.metrics import parse_metric

    metrics = {parse_metric(name).short_name: value for name, value in metrics.items()}
    left_out = {parse_metric(name).short_name: count for name, count in left_out.items()}
    if options.curves and "roc" not in curves:
        notes = [*notes, "there is no ROC curve: no user has both a relevant and an irrelevant candidate"]
    remark("note", notes)
    if options.json:
        asked = {"curves": curves} if options.curves else {}
        print_json({"metrics": metrics, "left_out": left_out, "notes": notes, **asked})
        return
    asides = {name: f"{owners} left out: {count:,}" for name, count in left_out.items() if count}
    print_table((name, value, asides.get(name, "")) for name, value in metrics.items())
    for name, points in curves.items():
        print(f"\n{name}")
        print_table(zip(*points.values(), strict=True), header=list(points))


def compare(options: Namespace) -> None:
    folder = open_folder(options.folder)
    if options.metric and (options.metric.lower() == "all" or len(flags.metric_list(options.metric)) > 1):
        raise InputError("compare tests one metric. Run it once for each, or see them all with `score`")
    metric = folder.task.metrics.find(options.metric or folder.task.default_metric)
    predicted, totals = _predicted_set(folder, options), []
    paths = [options.a, options.b, *options.more]
    for path in paths:
        path.stat()  # a mistyped name needs no prefix
        try:
            predictions = folder.read_submission(path, predicted, metrics=[metric.name])
        except InputError as error:
            raise InputError(f"{path}: ", error.message) from error
        remark(f"note on {path}", predictions.notes)
        totals.append(folder.evaluation(predictions, options.on).by_user(metric.name))
    if options.more:
        _print_ranks(options, metric, list(map(str, paths)), totals)
    else:
        _print_difference(options, metric, totals[0], totals[1], owners=folder.task.owners)


def _print_ranks(options: Namespace, metric: "Metric", files: list[str], totals: list["UserTotals"]) -> None:
    from scoring.results.intervals import place

    placed = zip(files, place(totals, metric.higher_is_better, seed="compare"), strict=True)
    rows = sorted(placed, key=lambda row: row[1].score, reverse=metric.higher_is_better)
    if options.json:
        print_json(
            {"metric": metric.short_name, "models": [{"name": name, **asdict(row)} for name, row in rows]}
        )
        return
    lines = []
    for name, row in rows:
        ranks = " to ".join(map(str, dict.fromkeys((row.rank_low, row.rank_high))))
        lines.append((name, row.score, f"{cell(row.low)} to {cell(row.high)}", ranks))
    print_table(lines, header=("file", metric.short_name, "95% interval", "could rank"))
    print(f"\nThe ranks hold together with 95% confidence: {options.on} cannot rule out any within them.")


def _print_difference(
    options: Namespace, metric: "Metric", a: "UserTotals", b: "UserTotals", *, owners: str
) -> None:
    from scoring.results import intervals

    test = intervals.compare(a, b, metric.higher_is_better, seed="compare")
    if options.json:
        print_json({"metric": metric.short_name, **asdict(test), "significant": test.significant})
        return
    interval = f"95% interval {cell(test.low)} to {cell(test.high)}, p = {test.p_value:.3f}"
    rows = [("A", test.a, options.a), ("B", test.b, options.b), ("A - B", test.difference, interval)]
    print_table(rows, header=("", metric.short_name, ""))
    if test.better:
        print(
            f"\n{test.better.upper()} is better on {options.on}, by more than the choice of {owners} explains."
        )
    else:
        print(
            f"\n{_JUDGES.get(options.on, options.on.capitalize())} cannot tell them apart: "
            f"other {owners} could put them in either order."
        )
