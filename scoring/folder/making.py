"""From a ratings file to a split folder."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.errors import InputError
from scoring.data.progress import Progress, part, silent
from scoring.data.settings import MetricSettings, ReadSettings, SplitSettings
from scoring.folder.manifest import Manifest
from scoring.folder.writing import metadata, sets
from scoring.folder.writing.columns import Columns
from scoring.folder.writing.files import FolderWriter
from scoring.folder.writing.parquet import write_parquet_copies
from scoring.folder.writing.prize import check_prize_ids, write_prize_files
from scoring.folder.writing.staging import staged_folder
from scoring.metrics.checks import check_metric_settings
from scoring.readers.items import read_items
from scoring.readers.ratings_file import read_ratings
from scoring.splits.division import Division, arrange, check_columns, divisions
from scoring.splits.entries import Entries
from scoring.splits.keys import MIN_SEED_LENGTH, check_seed
from scoring.splits.labels import TRAINING
from scoring.splits.public_rows import PublicRatings, label_warnings, public_ratings
from scoring.splits.report import Report, split_report
from scoring.splits.settings import resolve
from scoring.tasks import TASKS

_READ, _SPLIT, _METRICS = ReadSettings(), SplitSettings(), MetricSettings()


@dataclass(frozen=True)
class SplitResult:
    """What was written. Under kfold, the manifest and the report are those of the first fold."""

    manifest: Manifest
    report: Report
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


def make_split(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    seed: str,
    settings: SplitSettings = _SPLIT,
    metric_settings: MetricSettings = _METRICS,
    read: ReadSettings = _READ,
    items: Path | None = None,
    weights: Path | None = None,
    progress: Progress = silent,
) -> SplitResult:
    """Split a ratings file into the new or empty folder `out`, which appears whole or not at all."""
    settings, out = resolve(settings), Path(out)
    check_seed(seed)
    check_metric_settings(metric_settings)
    file_notes: list[str] = []
    extras = _Extras(
        seed,
        metric_settings,
        _read(read_items, items, "--items", file_notes),
        _read(metadata.read_weights, weights, "--weights", file_notes),
    )
    _check_genres(extras)
    with staged_folder(out) as draft:
        ratings, reading = read_ratings(Path(source), read, progress=part(progress, 0, 0.35))
        check_columns(ratings, settings)
        entries = Entries(ratings, seed)
        del ratings
        _check_ids(entries, settings, extras)
        progress("Sorting", 0.35)
        arrange(entries, settings, keep_ids=settings.keep_ids)
        progress("Choosing the hold-out", 0.45)
        names = _folder_names(settings)
        results = []
        for number, (name, division) in enumerate(zip(names, divisions(entries, settings), strict=True)):
            stretch = part(part(progress, 0.55, 1), number / len(names), (number + 1) / len(names))
            results.append(_publish(draft / name, division, extras, stretch))
    progress("Done", 1)
    first = results[0]
    warnings = [
        *reading.warnings,
        *file_notes,
        *first.report["warnings"],
        *first.warnings,
        *_cautions(settings, extras, entries),
    ]
    checksums = {
        name + file: digest
        for name, result in zip(names, results, strict=True)
        for file, digest in result.checksums.items()
    }
    return SplitResult(
        first.manifest, first.report, warnings, checksums, [out / name for name in names], reading.assumptions
    )


def _read(
    reader: Callable[..., pl.DataFrame], path: Path | None, flag: str, notes: list[str]
) -> pl.DataFrame | None:
    if path is None:
        return None
    try:
        return reader(Path(path), note=lambda text: notes.append(f"in the {flag} file: {text}"))
    except InputError as error:
        raise InputError(f"in the {flag} file: {error}") from error


def _check_genres(extras: _Extras) -> None:
    if extras.metric_settings.diversity == "genres" and (
        extras.items is None or "genres" not in extras.items
    ):
        raise InputError(
            "--diversity genres needs an --items file with genres. Give one, or use --diversity users"
        )


def _check_ids(entries: Entries, settings: SplitSettings, extras: _Extras) -> None:
    for table, flag in ((extras.items, "--items"), (extras.weights, "--weights")):
        if table is not None:
            metadata.check_overlap(
                table, entries.user_ids if table.columns[0] == "user" else entries.item_ids, flag
            )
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
    columns = Columns(division, whole_ratings=ratings.whole)
    folder = FolderWriter(root, time_format=columns.time_format)
    catalogue = columns.items.of(np.flatnonzero(division.item_counts[TRAINING])) if division.by_user else None
    warnings = list(metadata.write_items(folder, columns, extras.items, catalogue))
    if extras.weights is not None:
        warnings += metadata.write_weights(folder, columns, extras.weights)
    if settings.task == "rating" and scale[0] == scale[1]:
        warnings.append(f"Every public rating is {scale[0]:g}. If these are interactions, use --task topn.")
    if division.by_user and extras.metric_settings.relevant is None:
        warnings += label_warnings(ratings)
    _write_sets(folder, division, columns, ratings, progress)
    if not settings.keep_ids:
        metadata.write_id_maps(folder, columns)
    folder.write("secret/seed.txt", [extras.seed.encode(errors="backslashreplace"), b"\n"])
    report = split_report(division, ratings)
    folder.write_json("public/report.json", report)
    manifest = Manifest(
        task=settings.task,
        protocol=str(settings.protocol),
        settings=settings,
        metric_settings=extras.metric_settings,
        scale=scale,
        counts=division.sizes,
        checksums={
            name.removeprefix("public/"): digest
            for name, digest in sorted(folder.checksums.items())
            if name.startswith("public/")
        },
    )
    folder.write_json("public/manifest.json", manifest.to_json())
    return SplitResult(manifest, report, warnings, dict(sorted(folder.checksums.items())), [root])


def _write_sets(
    folder: FolderWriter, division: Division, columns: Columns, ratings: PublicRatings, progress: Progress
) -> None:
    sizes, also = division.sizes, division.settings.also
    # The bar gives each step a stretch in proportion to the rows that it writes.
    rows = [
        sizes["training"],
        3 * sizes["qualifying"],
        *(sizes["training"] * (f in also) for f in ("netflix", "parquet")),
    ]
    ends = (np.cumsum([0, *rows]) / sum(rows)).tolist()
    sets.write_public_ratings(folder, division, columns, part(progress, *ends[0:2]))
    sets.write_qualifying(folder, division, columns, ratings.training_mean, part(progress, *ends[1:3]))
    sets.write_answer_keys(folder, division, columns)
    if "netflix" in also:
        write_prize_files(folder, division, columns, part(progress, *ends[2:4]))
    if "parquet" in also:
        write_parquet_copies(folder, columns, part(progress, *ends[3:5]))


def _scale(settings: SplitSettings, ratings: PublicRatings) -> tuple[float, float]:
    low, high = settings.scale or (ratings.lowest, ratings.highest)
    if ratings.lowest < low or ratings.highest > high:
        raise InputError(
            f"the ratings run from {ratings.lowest:g} to {ratings.highest:g}, outside "
            f"--scale {low:g},{high:g}. Widen it, or leave it out"
        )
    return low, high


def _cautions(settings: SplitSettings, extras: _Extras, entries: Entries) -> Iterator[str]:
    """What the organiser's choices mean for secrecy."""
    if len(extras.seed) < MIN_SEED_LENGTH:
        yield (
            f"The seed is short, under {MIN_SEED_LENGTH} characters. Anyone who guesses it can check the "
            "guess against probe and learn which rows are quiz. For a competition, leave --seed out."
        )
    if settings.keep_ids:
        yield "The ids are published as they are: anyone who has the source data can look the answers up."
    else:
        yield "Mapped ids are not anonymisation. They only slow a match with a public copy of the data."
    if extras.items is not None and not settings.keep_ids:
        yield "The item details say which item is behind each mapped id, which makes such a match easy."
    if settings.publish_times == "exact" and entries.time is not None:
        yield "Exact times are published: one is often enough to find a row in a public copy of the data."
    if caveat := TASKS[settings.task].caveat:
        yield caveat
