"""The command that makes a split folder from an organiser's own answers."""

from argparse import Namespace
from dataclasses import asdict

from competition.cli import flags
from competition.cli.spelling import print_json, print_table, remark
from holdout_client.progress_bars import progress_bar


def import_answers(options: Namespace) -> None:
    from scoring.folder.importing.import_split import ImportFiles, import_split
    from scoring.folder.importing.summary import import_summary
    from scoring.folder.writing.further_files import by_name
    from scoring.splits.draws import new_seed

    given = vars(options)
    files = ImportFiles(
        options.answers, options.training, options.probe, options.sample, by_name(options.public)
    )
    with progress_bar() as progress:
        result = import_split(
            files,
            options.out,
            seed=new_seed() if options.seed is None else options.seed,
            settings=flags.import_settings(given),
            metrics=options.metric,
            metric_settings=flags.metric_settings(given),
            progress=progress,
        )
    if options.json:
        found = {"columns": asdict(result.columns), "sizes": result.sizes}
        remarks = {
            "notes": result.notes,
            "warnings": result.warnings,
            "audit": [f._asdict() for f in result.findings],
        }
        print_json({"folders": [str(options.out)], **result.manifest.to_json(), **found, **remarks})
    else:
        print_table(import_summary(result))
        print(f"\nWrote {options.out}. Share what is under public/, and keep secret/ to yourself.")
    remark("note", result.notes)
    remark("warning", result.warnings)
    remark("possible leak", [finding.message for finding in result.findings])
