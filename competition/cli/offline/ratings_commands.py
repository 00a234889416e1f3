"""The commands that take a file of ratings: inspect, split and crossval."""

from argparse import Namespace

from competition.cli import flags
from competition.cli.spelling import for_terminal, print_json, print_table, remark
from holdout_client.progress_bars import progress_bar
from scoring.data.messages import Message
from scoring.data.progress import part
from scoring.tasks import find_task


def inspect(options: Namespace) -> None:
    from scoring.readers.inspection import inspect_ratings

    with progress_bar() as progress:
        facts = inspect_ratings(options.ratings, flags.read_settings(vars(options)), progress=progress)
    remark("warning", facts["warnings"])
    if options.json:
        print_json(facts)
        return
    rows = {"Format": facts["format"]}
    rows |= {name.capitalize(): f"{facts[name]:,}" for name in ("rows", "users", "items", "duplicates")}
    if facts["skipped_rows"]:
        rows["Skipped rows"] = f"{facts['skipped_rows']:,}"
    rows["Ratings"] = rows["Times"] = "none"
    if facts["rating_min"] is not None:
        rows["Ratings"] = f"{facts['rating_min']:g} to {facts['rating_max']:g}"
    if facts["time_min"]:
        rows["Times"] = f"{facts['time_min']} to {facts['time_max']}"
    if facts.get("time_is_order"):
        rows["Times"] = "the order of the rows"
    if "events" in facts:
        rows["Events"] = ", ".join(facts["events"])
    print_table([*rows.items(), *(("Assumed", assumption) for assumption in facts["assumptions"])])


def split(options: Namespace) -> None:
    from scoring.folder.making import make_split
    from scoring.folder.writing.further_files import by_name
    from scoring.splits.draws import new_seed
    from scoring.splits.report_words import report_text

    given = vars(options)
    seed = new_seed() if options.seed is None else options.seed
    with progress_bar() as progress:
        result = make_split(
            options.ratings,
            options.out,
            seed=seed,
            settings=flags.split_settings(given),
            metric_settings=flags.metric_settings(given),
            read=flags.read_settings(given),
            items=options.items,
            weights=options.weights,
            catalogue=options.catalogue,
            public=by_name(options.public),
            progress=progress,
        )
    if options.json:
        folders = [str(folder) for folder in result.folders]
        remarks = {"notes": result.notes, "warnings": result.warnings}
        print_json({"folders": folders, **result.manifest.to_json(), "report": result.report, **remarks})
    else:
        print(for_terminal(report_text(result.report, warnings=False)).rstrip())
        if len(result.folders) > 1:
            print(f"\nWrote {len(result.folders)} folds into {options.out}. The report is that of the first.")
        else:
            print(f"\nWrote {options.out}. Share what is under public/, and keep secret/ to yourself.")
    remark("note", result.notes)
    remark("warning", result.warnings)


def crossval(options: Namespace) -> None:
    from scoring.evaluation import cross_validation
    from scoring.readers.items import read_items
    from scoring.readers.ratings_file import read_ratings

    fit = cross_validation.reference_fit(options.model, dict(options.model_settings))
    item_notes: list[str] = []
    with progress_bar() as progress:
        settings = flags.read_settings(vars(options))
        ratings, reading = read_ratings(options.ratings, settings, progress=part(progress, 0, 0.1))
        task = options.task or cross_validation.natural_task(ratings, options.model, options.metric)
        result = cross_validation.cross_validate_ratings(
            ratings,
            fit,
            task=find_task(task),
            folds=options.folds,
            seed=options.seed,
            metrics=options.metric,
            settings=flags.metric_settings(vars(options)),
            scale=options.scale,
            items=options.items and read_items(options.items, note=item_notes.append),
            graded=options.graded,
            progress=part(progress, 0.1, 1),
        )
    item_notes = [Message("the items: ", note) for note in item_notes]
    remark("note", [*reading.assumptions, *item_notes, *result["notes"]])
    remark("warning", reading.warnings)
    if not options.task:
        remark("warning", cross_validation.task_warnings(ratings, options.model, options.metric))
    if options.json:
        print_json({"model": options.model, **result})
        return
    rows = result["metrics"] | {"fit (s)": result["fit_seconds"], "predict (s)": result["predict_seconds"]}
    print(f"{options.model} on the {result['task']} task, {options.folds} folds\n")
    header = ("", "mean", "std", *(f"fold {number + 1}" for number in range(options.folds)))
    print_table(((name, row["mean"], row["std"], *row["folds"]) for name, row in rows.items()), header)
    if result["peak_memory_mib"]:
        print(f"\nPeak memory: {result['peak_memory_mib']:,.0f} MiB")
