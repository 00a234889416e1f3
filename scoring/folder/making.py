"""From a ratings file to a split folder."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting, as_sentence, spell
from scoring.data.progress import Progress, part, silent
from scoring.data.settings import MetricSettings, ReadSettings, SplitSettings
from scoring.data.yes_or_no import label_notes
from scoring.folder.manifest import Manifest
from scoring.folder.side_tables import in_file, read_side_table
from scoring.folder.writing import further_files, log_sets, mapped_files, metadata, sets
from scoring.folder.writing.files import FolderWriter
from scoring.folder.writing.parquet import write_parquet_copies
from scoring.folder.writing.prize import check_prize_ids, write_prize_files
from scoring.folder.writing.staging import staged_folder
from scoring.metrics.fitting import check_metric_settings
from scoring.readers.items import read_items
from scoring.readers.ratings_file import Reading, read_ratings
from scoring.readers.weights import read_weights
from scoring.splits import event_logs
from scoring.splits.division import Division, arrange, divisions
from scoring.splits.draws import MIN_SEED_LENGTH, check_seed
from scoring.splits.entries import Entries
from scoring.splits.public_rows import PublicRatings, public_ratings
from scoring.splits.published_columns import PublishedColumns
from scoring.splits.report import Report, split_report
from scoring.tasks import TASKS, USUAL_FOR_RANKING
from scoring.tasks.split_settings import check_columns, check_log_settings, resolve
from scoring.tasks.split_task import SplitTask

_FURTHER_WRITERS = {"netflix": write_prize_files, "parquet": write_parquet_copies}


@dataclass(frozen=True)
class SplitResult:
    """What was written. Under kfold, the manifest and the report are those of the first fold."""

    manifest: Manifest
    report: Report  # as in report.json
    # For the organiser: those of the report, which are public, and others that are not.
    warnings: list[str]
    # The SHA-256 of every file, by its path in the output folder, such as "secret/test.csv".
    checksums: dict[str, str]
    # The split folders: the output folder itself, or one inside it for each fold.
    folders: list[Path]
    # What was assumed in reading the ratings.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Extras:
    """What goes into a folder besides the ratings."""

    seed: str
    metric_settings: MetricSettings
    items: pl.DataFrame | None
    weights: pl.DataFrame | None
    catalogue: pl.DataFrame | None
    public: Mapping[str, Path]


def make_split(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    seed: str,
    settings: SplitSettings = SplitSettings(),
    metric_settings: MetricSettings = MetricSettings(),
    read: ReadSettings = ReadSettings(),
    items: Path | None = None,
    weights: Path | None = None,
    catalogue: Path | None = None,
    public: Mapping[str, Path] = {},
    progress: Progress = silent,
) -> SplitResult:
    """Split a ratings file into the new or empty folder `out`, which appears whole or not at all."""
    settings, out = resolve(settings), Path(out)
    check_seed(seed)
    check_metric_settings(metric_settings)
    check_log_settings(settings, has_catalogue=catalogue is not None)
    further_files.check_files(public, mapped_files.OPTIONAL_TABLES)
    file_notes: list[str] = []
    extras = _Extras(
        seed,
        metric_settings,
        read_side_table(read_items, items, in_file("items"), file_notes.append),
        read_side_table(read_weights, weights, in_file("weights"), file_notes.append),
        read_side_table(read_items, catalogue, in_file("catalogue"), file_notes.append),
        public,
    )
    _check_genres(extras)
    with staged_folder(out) as draft:
        entries, reading = _read(Path(source), read, settings, extras, part(progress, 0, 0.35))
        _check_ids(entries, settings, extras)
        progress("Sorting", 0.35)
        arrange(entries, settings, keep_ids=settings.keep_ids, is_log=extras.catalogue is not None)
        progress("Choosing the hold-out", 0.45)
        names = _folder_names(settings)
        results = []
        for number, (name, division) in enumerate(
            zip(names, _divide(entries, settings, extras), strict=True)
        ):
            stretch = part(part(progress, 0.55, 1), number / len(names), (number + 1) / len(names))
            results.append(_publish(draft / name, division, extras, stretch))
    progress("Done", 1)
    checksums = {
        name + file: digest
        for name, result in zip(names, results, strict=True)
        for file, digest in result.checksums.items()
    }
    warnings = [*reading.warnings, *file_notes, *results[0].warnings, *_cautions(settings, extras, entries)]
    folders = [out / name for name in names]
    return replace(
        results[0], warnings=warnings, checksums=checksums, folders=folders, notes=reading.assumptions
    )


def _read(
    source: Path, read: ReadSettings, settings: SplitSettings, extras: _Extras, progress: Progress
) -> tuple[Entries, Reading]:
    ratings, reading = read_ratings(source, read, events=settings.takes_events, progress=progress)
    check_columns(ratings, settings, from_file=True)
    ratings = event_logs.before_end(ratings, settings.until)
    if extras.catalogue is not None:
        metadata.check_overlap(extras.catalogue, ratings.item_ids, Setting("catalogue"))
        ratings = event_logs.with_items(ratings, extras.catalogue["item"])
    return Entries(ratings, extras.seed), reading


def _divide(entries: Entries, settings: SplitSettings, extras: _Extras) -> Iterator[Division]:
    if entries.are_events:
        catalogue = None if extras.catalogue is None else extras.catalogue["item"]
        yield event_logs.divide_log(entries, settings, catalogue, extras.metric_settings.relevant)
    else:
        yield from divisions(entries, settings, by_user=TASKS[settings.task].by_user)


def _check_genres(extras: _Extras) -> None:
    has_genres = extras.items is not None and "genres" in extras.items
    if extras.metric_settings.diversity == "genres" and not has_genres:
        problem = Message(Setting("diversity", "genres"), " needs an ", Setting("items"), " file with genres")
        raise InputError(problem, ". Give one, or use ", Setting("diversity", "users"))


def _check_ids(entries: Entries, settings: SplitSettings, extras: _Extras) -> None:
    for table, setting in ((extras.items, "items"), (extras.weights, "weights")):
        if table is not None:
            ids = entries.user_ids if table.columns[0] == "user" else entries.item_ids
            metadata.check_overlap(table, ids, Setting(setting))
    if settings.keep_ids and "netflix" in settings.also:
        check_prize_ids(entries.user_ids)
        check_prize_ids(entries.item_ids)


def _folder_names(settings: SplitSettings) -> list[str]:
    if settings.folds is None:
        return [""]
    return [f"fold-{number:0{len(str(settings.folds))}}/" for number in range(1, settings.folds + 1)]


def _publish(root: Path, division: Division, extras: _Extras, progress: Progress) -> SplitResult:
    settings, ratings = division.settings, public_ratings(division)
    scale = _scale(settings, ratings)
    columns = PublishedColumns(division, whole_ratings=ratings.whole)
    folder = FolderWriter(root, time_format=columns.time_format)
    catalogue = columns.items.of(np.flatnonzero(division.catalogue)) if division.by_user else None
    warnings = list(metadata.write_items(folder, columns, extras.items, catalogue))
    if extras.weights is not None:
        warnings += metadata.write_weights(folder, columns, extras.weights)
    warnings += _rating_warnings(TASKS[settings.task], ratings, scale, extras.metric_settings.relevant)
    _write_sets(folder, columns, ratings.training_mean, progress)
    warnings += mapped_files.write_further_files(folder, columns, extras.public)
    if not settings.keep_ids:
        metadata.write_id_maps(folder, columns)
    folder.write_seed(extras.seed)
    report = split_report(division, ratings)
    warnings, report = [*report["warnings"], *warnings], _as_stored(report)
    folder.write_json("public/report.json", report)
    manifest = Manifest(
        task=settings.task,
        protocol=str(settings.protocol),
        settings=settings,
        metric_settings=extras.metric_settings,
        scale=scale,
        counts=division.sizes,
        checksums=folder.public_checksums(),
    )
    if isinstance(division, event_logs.LogDivision):
        manifest = replace(manifest, format_version=2, schema=log_sets.log_schema(settings))
    folder.write_json("public/manifest.json", manifest.to_json())
    return SplitResult(manifest, report, warnings, dict(sorted(folder.checksums.items())), [root])


def _write_sets(
    folder: FolderWriter, columns: PublishedColumns, mean_rating: float, progress: Progress
) -> None:
    sizes, settings = columns.division.sizes, columns.division.settings
    further = [write for form, write in _FURTHER_WRITERS.items() if form in settings.also]
    # The bar gives each step a stretch in proportion to the rows that it writes.
    rows = [sizes["training"], 3 * sizes["qualifying"], *[sizes["training"]] * len(further)]
    ends = (np.cumsum([0, *rows]) / sum(rows)).tolist()
    for_ratings, for_task, *for_further = (part(progress, start, end) for start, end in pairwise(ends))
    sets.write_public_ratings(folder, columns, for_ratings)
    if isinstance(columns.division, event_logs.LogDivision):
        log_sets.write_log_sets(folder, columns, columns.division)
    else:
        sets.write_public_tables(folder, TASKS[settings.task].public_tables(columns, mean_rating, for_task))
        sets.write_answer_keys(folder, columns)
    for write, stretch in zip(further, for_further, strict=True):
        write(folder, columns, stretch)


def _rating_warnings(
    task: SplitTask, ratings: PublicRatings, scale: tuple[float, float], relevant: float | None
) -> list[str]:
    """Warn of ratings that suit another task, or that need a threshold."""
    if task.predicts_values and scale[0] == scale[1]:
        doubt = f"Every public rating is {scale[0]:g}. If these are interactions, use "
        return [Message(doubt, Setting("task", USUAL_FOR_RANKING), ".")]
    if task.predicts_values or relevant is not None:
        return []
    values = np.array([value for value, _ in ratings.histogram])
    return list(map(as_sentence, label_notes(values, "held-out row")))


def _as_stored(report: Report) -> Report:
    """Spell a report's warnings as version 1 of report.json does, since a seed must give the same bytes."""
    warnings = [spell(text, lambda setting: f"--{setting.name}") for text in report["warnings"]]
    return report | {"warnings": warnings}


def _scale(settings: SplitSettings, ratings: PublicRatings) -> tuple[float, float]:
    low, high = settings.scale or (ratings.lowest, ratings.highest)
    if ratings.lowest < low or ratings.highest > high:
        raise InputError(
            f"the ratings run from {ratings.lowest:g} to {ratings.highest:g}, outside ",
            Setting("scale", (low, high)),
            ". Widen it, or leave it out",
        )
    return low, high


def seed_cautions(seed: str) -> Iterator[str]:
    if len(seed) < MIN_SEED_LENGTH:
        yield Message(
            f"The seed is short, under {MIN_SEED_LENGTH} characters. Anyone who guesses it can check the "
            "guess against probe and learn which rows are quiz. For a competition, leave ",
            Setting("seed"),
            " out.",
        )


def _cautions(settings: SplitSettings, extras: _Extras, entries: Entries) -> Iterator[str]:
    """Yield what the organiser's choices mean for secrecy."""
    yield from seed_cautions(extras.seed)
    if settings.keep_ids:
        yield "The ids are published as they are: anyone who has the source data can look the answers up."
    else:
        yield "Mapped ids are not anonymisation. They only slow a match with a public copy of the data."
    if extras.items is not None and not settings.keep_ids:
        yield "The item details say which item is behind each mapped id, which makes such a match easy."
    if settings.publish_times == "exact" and entries.time is not None and not entries.time_is_order:
        yield "Exact times are published: one is often enough to find a row in a public copy of the data."
    if caveat := TASKS[settings.task].caveat:
        yield caveat
