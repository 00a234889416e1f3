"""The offline commands that read ratings and write files: inspect, split and baseline."""

from argparse import Namespace
from typing import Any

from competition.cli import flags
from competition.cli.offline.local import open_folder
from holdout_client.output import print_json, print_table, remark
from holdout_client.progress_bars import progress_bar
from scoring.data.errors import InputError


def inspect(options: Namespace) -> None:
    from scoring.readers.inspection import inspect_ratings

    with progress_bar() as progress:
        found = inspect_ratings(options.ratings, flags.read_settings(vars(options)), progress=progress)
    remark("warning", found["warnings"])
    if options.json:
        print_json(found)
    else:
        print_table(_described(found))


def _described(found: dict[str, Any]) -> list[tuple[str, str]]:
    low, high = found["rating_min"], found["rating_max"]
    return [
        ("Format", found["format"]),
        *((name.capitalize(), f"{found[name]:,}") for name in ("rows", "users", "items", "duplicates")),
        *([("Skipped rows", f"{found['skipped_rows']:,}")] if found["skipped_rows"] else []),
        ("Ratings", "none" if low is None else f"{low:g} to {high:g}"),
        ("Times", f"{found['time_min']} to {found['time_max']}" if found["time_min"] else "none"),
        *(("Assumed", assumption) for assumption in found["assumptions"]),
    ]


def split(options: Namespace) -> None:
    from scoring.folder.making import make_split
    from scoring.splits.keys import new_seed
    from scoring.splits.report import report_text

    given = vars(options)
    with progress_bar() as progress:
        result = make_split(
            options.ratings,
            options.out,
            seed=new_seed() if options.seed is None else options.seed,
            settings=flags.split_settings(given),
            metric_settings=flags.metric_settings(given),
            read=flags.read_settings(given),
            items=options.items,
            weights=options.weights,
            progress=progress,
        )
    if options.json:
        folders = [str(folder) for folder in result.folders]
        print_json(
            {
                "folders": folders,
                **result.manifest.to_json(),
                "report": result.report,
                "notes": result.notes,
                "warnings": result.warnings,
            }
        )
    else:
        print(report_text(result.report, warnings=False).rstrip())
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
