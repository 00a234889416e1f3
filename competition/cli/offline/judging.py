"""The offline commands that judge predictions: check, score, compare, evaluate, crossval and verify."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from competition.cli import flags
from competition.cli.offline.printing import print_json, print_table, remark
from competition.cli.offline.split_folders import open_folder
from holdout_client.output import cell
from holdout_client.progress_bars import progress_bar
from scoring.data.errors import InputError

if TYPE_CHECKING:
    from scoring.folder.split_folder import SplitFolder
    from scoring.metrics import UserTotals


def check(options: Namespace) -> None:
    notes = open_folder(options.folder).read_submission(options.submission, options.on).notes
    remark("note", notes)
    if options.json:
        print_json({"valid": True, "on": options.on, "notes": notes})
    else:
        print(f"{options.submission} is a valid submission for {options.on}.")


def score(options: Namespace) -> None:
    folder = open_folder(options.folder)
    if options.on != "probe" and not folder.path(f"secret/{options.on}.csv").exists():
        raise InputError(
            f"{options.folder} has no secret/{options.on}.csv. Public files can score --on probe"
        )
    names = folder.task.metrics.chosen(options.metric)
    predictions = folder.read_submission(
        options.submission, "probe" if options.on == "probe" else "qualifying", metrics=names
    )
    evaluation = folder.evaluation(predictions, options.on)
    metrics, left_out = evaluation.measure(names)
    _print_metrics(
        options, metrics, left_out, predictions.notes, evaluation.curves() if options.curves else {}
    )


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
    )
    _print_metrics(options, result.metrics, result.left_out, result.notes, result.curves)


def _print_metrics(
    options: Namespace,
    metrics: dict[str, float],
    left_out: dict[str, int],
    notes: list[str],
    curves: dict[str, dict[str, list[float]]],
) -> None:
    if options.curves and "roc" not in curves:
        notes = [*notes, "there is no ROC curve: no user has both a relevant and an irrelevant candidate"]
    remark("note", notes)
    if options.json:
        asked = {"curves": curves} if options.curves else {}
        print_json({"metrics": metrics, "left_out": left_out, "notes": notes, **asked})
        return
    print_table(
        (name, value, f"users left out: {left_out[name]:,}" if left_out.get(name) else "")
        for name, value in metrics.items()
    )
    for name, points in curves.items():
        print(f"\n{name}")
        print_table(zip(*points.values(), strict=True), header=list(points))


def compare(options: Namespace) -> None:
    from scoring.results import intervals

    folder = open_folder(options.folder)
    if options.metric and (options.metric.lower() == "all" or "," in options.metric):
        raise InputError("compare tests one metric. Run it once for each, or see them all with `score`")
    metric = folder.task.metrics.find(options.metric or folder.task.default_metric)
    a, b = (_probe_totals(folder, path, metric.name) for path in (options.a, options.b))
    test = intervals.compare(a, b, metric.higher_is_better, seed="compare")
    if options.json:
        print_json({"metric": metric.name, **asdict(test), "significant": test.significant})
        return
    interval = f"95% interval {cell(test.low)} to {cell(test.high)}, p = {test.p_value:.3f}"
    rows = [
        ("A", test.a, str(options.a)),
        ("B", test.b, str(options.b)),
        ("A - B", test.difference, interval),
    ]
    print_table(rows, header=("", metric.name, ""))
    if test.better:
        print(f"\n{test.better.upper()} is better on probe, by more than the choice of users explains.")
    else:
        print("\nProbe cannot tell them apart: other users could put them in either order.")


def _probe_totals(folder: "SplitFolder", path: Path, metric: str) -> "UserTotals":
    try:
        predictions = folder.read_submission(path, "probe", metrics=[metric])
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from error
    remark(f"note on {path}", predictions.notes)
    return folder.evaluation(predictions, "probe").by_user(metric)


def crossval(options: Namespace) -> None:
    from scoring.data.progress import part
    from scoring.evaluation.cross_validation import (
        cross_validate_ratings,
        natural_task,
        reference_fit,
        task_warnings,
    )
    from scoring.readers.items import read_items
    from scoring.readers.ratings_file import read_ratings

    fit = reference_fit(options.model)
    item_notes: list[str] = []
    with progress_bar() as progress:
        settings = flags.read_settings(vars(options))
        ratings, reading = read_ratings(options.ratings, settings, progress=part(progress, 0, 0.1))
        result = cross_validate_ratings(
            ratings,
            fit,
            task=options.task or natural_task(ratings, options.model, options.metric),
            folds=options.folds,
            seed=options.seed,
            metrics=options.metric,
            settings=flags.metric_settings(vars(options)),
            scale=options.scale,
            items=options.items and read_items(options.items, note=item_notes.append),
            progress=part(progress, 0.1, 1),
        )
    remark("note", [*reading.assumptions, *(f"the items: {note}" for note in item_notes), *result["notes"]])
    remark("warning", reading.warnings)
    if not options.task:
        remark("warning", task_warnings(ratings, options.model, options.metric))
    if options.json:
        print_json({"model": options.model, **result})
        return
    rows = result["metrics"] | {"fit (s)": result["fit_seconds"], "predict (s)": result["predict_seconds"]}
    print(f"{options.model} on the {result['task']} task, {options.folds} folds\n")
    print_table(
        ((name, row["mean"], row["std"], *row["folds"]) for name, row in rows.items()),
        header=("", "mean", "std", *(f"fold {number + 1}" for number in range(options.folds))),
    )
    if result["peak_memory_mib"]:
        print(f"\nPeak memory: {result['peak_memory_mib']:,.0f} MiB")


def verify(options: Namespace) -> None:
    from scoring.results.bundle import verify_bundle

    with progress_bar() as progress:
        found = verify_bundle(options.bundle, commitment=options.commitment, progress=progress)
    if options.json:
        print_json(found)
    else:
        columns = ("rank", "team", "submission", "score")
        print_table(([row[name] for name in columns] for row in found["board"]), header=columns)
        print(
            f"\nVerified: the files and rules match the commitment {found['commitment']}, and every final "
            f"{cell(found['rules']['metric'])} score ({found['finals']:,}) and rank was recomputed."
        )
    if not found["commitment_given"]:
        advice = "Give --commitment as it was published at the opening, to show that nothing changed since"
        remark("warning", [f"this shows only that the bundle agrees with itself. {advice}"])
