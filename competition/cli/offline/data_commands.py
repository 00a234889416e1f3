"""The commands that describe ratings and make files from them: inspect, split and baseline."""

from argparse import Namespace

from competition.cli import flags
from competition.cli.offline.printing import print_json, print_table, remark
from competition.cli.offline.split_folders import open_folder
from competition.cli.spelling import for_terminal
from holdout_client.progress_bars import progress_bar
from scoring.data.errors import InputError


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
    print_table([*rows.items(), *(("Assumed", assumption) for assumption in facts["assumptions"])])


def split(options: Namespace) -> None:
    from scoring.folder.making import make_split
    from scoring.splits.draws import new_seed
    from scoring.splits.report import report_text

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


def baseline(options: Namespace) -> None:
    from scoring.baselines import write_baseline

    folder = open_folder(options.folder)
    published = ("manifest.json", *folder.manifest.checksums)
    own = [*(folder.path(f"public/{name}") for name in published), *options.folder.glob("secret/*")]
    if options.out.resolve() in {path.resolve() for path in own}:
        raise InputError(f"{options.out} is one of the split's own files. Give --out another name")
    with progress_bar() as progress:
        write_baseline(folder, options.model, options.out, on=options.on, progress=progress)
    if options.json:
        print_json({"model": options.model, "on": options.on, "file": str(options.out)})
    elif options.out.is_file():
        print(f"Wrote {options.out}: what {options.model} predicts for {options.on}.")
