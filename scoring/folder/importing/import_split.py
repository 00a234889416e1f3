"""From an answer file, and whatever comes with it, to a split folder that appears whole or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.errors import InputError, as_typed, require_choice
from scoring.data.id_lookup import Ids
from scoring.data.messages import Message, Setting
from scoring.data.progress import Progress, part, silent
from scoring.data.schema import Schema
from scoring.data.settings import ImportSettings, MetricSettings, SplitSettings
from scoring.folder.importing.answer_files import asked_rows, key_rows
from scoring.folder.importing.audit import audit
from scoring.folder.importing.audit_findings import Finding, Hidden
from scoring.folder.importing.cautions import cautions
from scoring.folder.importing.public_tables import named_items
from scoring.folder.importing.sample import SAMPLE_FILE, write_given_sample
from scoring.folder.importing.sides import IGNORED, SIDES, find_sides
from scoring.folder.importing.training import Training, query_user, write_training
from scoring.folder.making import seed_cautions
from scoring.folder.manifest import IMPORTED, Manifest
from scoring.folder.side_tables import blaming, in_file
from scoring.folder.split_folder import SplitFolder, public_files
from scoring.folder.writing import further_files
from scoring.folder.writing.files import FolderWriter
from scoring.folder.writing.staging import staged_folder
from scoring.metrics.fitting import check_metric_settings
from scoring.metrics.unavailable import UnavailableError
from scoring.readers.named.answer_columns import AnswerColumns, find_answer_columns, same_columns
from scoring.readers.named.answers import Answers, read_answers
from scoring.readers.named.table import open_named
from scoring.readers.published import PublicFiles
from scoring.splits.draws import check_seed
from scoring.tables.names import plain_name
from scoring.tasks import find_imported_task
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.imported.list_judges import KNOWN_ITEMS, known_items
from scoring.tasks.predictions import ListPredictions
from scoring.tasks.split_settings import EMPTY_RULES, resolve_scale

AUDIT_FILE = "secret/audit.json"
_USUAL_QUIZ_SHARE = 0.5


@dataclass(frozen=True)
class ImportFiles:
    answers: Path
    training: Path | None = None
    probe: Path | None = None
    sample: Path | None = None
    public: Mapping[str, Path] = field(default_factory=dict)  # by the name to publish under


@dataclass(frozen=True)
class ImportResult:
    """What was written. All but the manifest is for the organiser alone."""

    manifest: Manifest
    columns: AnswerColumns
    sizes: dict[str, int]  # the queries of quiz, test and ignored
    findings: list[Finding]
    notes: list[str]
    warnings: list[str]
    checksums: dict[str, str]  # of every file, by its path in the folder


def import_split(
    files: ImportFiles,
    out: Path,
    *,
    seed: str,
    settings: ImportSettings,
    metrics: Sequence[str] = (),
    metric_settings: MetricSettings = MetricSettings(),
    progress: Progress = silent,
) -> ImportResult:
    """Write a split folder with the organiser's ids, and audit it for leaks. The first metric is the headline."""
    kind = find_imported_task(settings.task)
    check_settings(kind, settings, metric_settings)
    check_seed(seed)
    further_files.check_files(files.public)
    columns = read_columns(files.answers, settings)
    metrics = fitting_metrics(kind, columns, metrics)
    with staged_folder(out) as draft:
        answers = _read(files.answers, kind, columns, part(progress, 0, 0.3))
        sides = find_sides(answers, seed, settings.quiz_share or _USUAL_QUIZ_SHARE)
        folder = FolderWriter(draft, time_format="%Y-%m-%dT%H:%M:%S%.f")
        manifest, notes = _publish(
            folder, files, answers, settings, metrics, metric_settings, part(progress, 0.3, 0.7)
        )
        progress("Writing the answer keys", 0.7)
        task = manifest.posed_task
        assert isinstance(task, ImportedTask)
        for name, side in SIDES.items():
            folder.write_csv(f"secret/{name}.csv", key_rows(answers, task.schema, sides == side))
        if not columns.usage:
            folder.write_seed(seed)
        progress("Trying the metrics", 0.75)
        opened = SplitFolder(draft)
        _try_metrics(opened, metrics)
        progress("Looking for leaks", 0.85)
        searched = [
            name for name in ("training.csv", "probe.csv", *files.public) if name in manifest.checksums
        ]
        hidden = Hidden(task, answers, sides)
        doubts = cautions(hidden, opened.public)
        findings = audit(
            hidden,
            opened,
            {name: draft / "public" / name for name in searched},
            given_sample=files.sample is not None,
            given_group=bool(settings.group),
        )
        folder.write_json(AUDIT_FILE, [finding._asdict() for finding in findings])
    progress("Done", 1)
    sizes = {
        name: int(np.count_nonzero(sides == side)) for name, side in (SIDES | {"ignored": IGNORED}).items()
    }
    origin = answers.table.origin
    warnings = [*origin.warnings, *doubts, *([] if columns.usage else seed_cautions(seed))]
    checksums = dict(sorted(folder.checksums.items()))
    return ImportResult(manifest, columns, sizes, findings, [*origin.notes, *notes], warnings, checksums)


def _try_metrics(folder: SplitFolder, metrics: Sequence[str]) -> None:
    """Refuse a metric that lacks something, and name the setting for it, which is not fixed yet."""
    try:
        folder.try_metrics(metrics, with_test=True)
    except UnavailableError as error:
        first = error.__cause__ if isinstance(error.__cause__, UnavailableError) else error
        raise InputError(error.cause, ". ", first.remedy) from None


def check_settings(
    kind: type[ImportedTask], settings: ImportSettings, metric_settings: MetricSettings
) -> None:
    """Refuse what can be refused without reading a file. A setting that would be ignored is most likely a mistake."""
    check_metric_settings(metric_settings)
    for name in sorted({"empty", "drop_seen", "scale"} - kind.own_settings):
        if getattr(settings, name):
            raise InputError(Setting(name), f" does not apply to the {kind.name} task. Leave it out")
    require_choice(Message(Setting("empty"), " value"), settings.empty or "skip", EMPTY_RULES)
    resolve_scale(settings.scale)
    if settings.quiz_share is not None and not 0 < settings.quiz_share < 1:
        wanted = f" must be a number between 0 and 1, such as 0.3, not {as_typed(settings.quiz_share)}"
        raise InputError(Setting("quiz_share"), wanted)


def read_columns(path: Path, settings: ImportSettings) -> AnswerColumns:
    """Tell from its first rows which column of an answer file holds what."""
    case = find_imported_task(settings.task).case
    with open_named(path) as table:
        columns = find_answer_columns(table, settings, lists=not case.graded, graded=not case.free_lists)
    if columns.usage and settings.quiz_share is not None:
        raise InputError(
            Setting("quiz_share"), f" does not apply, since the column {columns.usage} gives the sides"
        )
    return columns


def fitting_metrics(kind: type[ImportedTask], columns: AnswerColumns, asked: Sequence[str]) -> list[str]:
    """Return the canonical names of a headline and its extra columns, or refuse one that does not fit."""
    task = kind(Schema(query=columns.query, item=columns.item, values=columns.values))
    names = list(dict.fromkeys(task.metrics.find(name).name for name in asked)) or [task.default_metric]
    task.metrics.check(names[0], names[1:])
    return names


def _read(path: Path, kind: type[ImportedTask], columns: AnswerColumns, progress: Progress) -> Answers:
    case = kind.case
    answers = read_answers(
        path,
        columns,
        lists=not case.graded,
        free_lists=case.free_lists,
        what=kind.value_word,
        progress=progress,
    )
    faulty = ~kind.is_answer(answers.values)
    if len(entries := np.flatnonzero(faulty.any(axis=1))):
        entries = entries[np.argsort(answers.row[entries])]
        value = answers.values[entries[0]][faulty[entries[0]]][0]
        raise answers.table.fault(
            answers.row[entries], f"the {kind.value_word} is {value:g}", kind.answer_rule
        )
    return answers


def _publish(
    folder: FolderWriter,
    files: ImportFiles,
    answers: Answers,
    settings: ImportSettings,
    metrics: Sequence[str],
    metric_settings: MetricSettings,
    progress: Progress,
) -> tuple[Manifest, list[str]]:
    """Write all of public/. Of the answers this uses only the queries and their candidates, and it has no sides."""
    kind, columns = find_imported_task(settings.task), answers.columns
    training, probe = Training(), None
    if files.training:
        with blaming(in_file("training")):
            training = write_training(
                folder,
                files.training,
                columns,
                settings.training_columns,
                part(progress, 0, 0.6),
                lists=not kind.case.graded,
            )
        if kind.fixed_scale and (
            training.lowest < kind.fixed_scale[0] or training.highest > kind.fixed_scale[1]
        ):
            del training.roles["rating"]  # such as stars, in a contest about clicks
    schema = _schema(columns, settings, training, lists=not kind.case.graded)
    if files.probe:
        with blaming(in_file("probe")):
            with open_named(files.probe) as table:
                own_columns = same_columns(table, columns)
            probe = _read(files.probe, kind, own_columns, silent)
        folder.write_csv("public/probe.csv", key_rows(probe, schema, np.ones(len(probe.queries), bool)))
    progress("Writing qualifying", 0.6)
    with_items = not kind.case.graded and not kind.case.free_lists
    folder.write_csv("public/qualifying.csv", asked_rows(answers, with_items=with_items))
    for name, path in files.public.items():
        folder.copy(f"public/{name}", path)
    manifest = Manifest(
        format_version=2,
        task=kind.name,
        protocol=IMPORTED,
        settings=SplitSettings(task=kind.name, keep_ids=True),
        metric_settings=metric_settings,
        scale=_scale(kind, settings, training, probe),
        counts={
            "training": training.rows,
            "probe": len(probe.row if with_items else probe.queries) if probe else 0,
            "qualifying": len(answers.row if with_items else answers.queries),
        },
        checksums={},
        schema=schema,
        metrics=tuple(metrics),
    )
    progress("Writing the sample", 0.8)
    _write_sample_and_items(folder, files.sample, manifest, answers)
    manifest = replace(manifest, checksums=folder.public_checksums())
    folder.write_json("public/manifest.json", manifest.to_json())
    notes: list[str] = [Message(in_file("training"), ": ", note) for note in training.remarks()]
    return manifest, notes + [
        Message(in_file("probe"), ": ", note) for note in (probe.table.notes if probe else ())
    ]


def _schema(columns: AnswerColumns, settings: ImportSettings, training: Training, *, lists: bool) -> Schema:
    user = query_user(columns, lists=lists)
    # An impression is the whole of its query too, but training's users are not impressions.
    if user != columns.user and plain_name(user or "") != plain_name(training.roles.get("user", "")):
        user = None
    if settings.drop_seen and not (user and {"user", "item"} <= training.roles.keys()):
        raise InputError(
            Setting("drop_seen", True),
            " needs a ",
            Setting("training"),
            " file with a user and an item, and that user among the columns of the query",
        )
    return Schema(
        query=columns.query,
        user=user,
        item=columns.item,
        values=columns.values,
        empty=settings.empty or "skip",
        drop_seen=settings.drop_seen,
        training=training.roles,
    )


def _scale(
    kind: type[ImportedTask], settings: ImportSettings, training: Training, probe: Answers | None
) -> tuple[float, float] | None:
    """Return the scale that was given, or else the range of the public values. No hidden one has a say."""
    if "scale" not in kind.own_settings:
        return kind.fixed_scale
    low, high = training.lowest, training.highest
    if probe:
        low, high = min(low, float(probe.values.min())), max(high, float(probe.values.max()))
    given = resolve_scale(settings.scale)
    if given and (low < given[0] or high > given[1]):
        problem = f"the public ratings run from {low:g} to {high:g}, outside "
        raise InputError(problem, Setting("scale", given), ". Widen it, or leave it out")
    return given or ((low, high) if low < high else None)


def _write_sample_and_items(
    folder: FolderWriter, given: Path | None, manifest: Manifest, answers: Answers
) -> None:
    """Write the sample, and the items that public files name, which a given sample adds to and ours draws on."""
    task = manifest.posed_task
    assert isinstance(task, ImportedTask)

    def so_far() -> PublicFiles:
        return public_files(replace(manifest, checksums=folder.public_checksums()), folder.root.joinpath)

    def write_items(items: pl.Series) -> None:
        if len(items):
            (folder.root / "public" / KNOWN_ITEMS).unlink(missing_ok=True)
            folder.write_csv(f"public/{KNOWN_ITEMS}", [items.to_frame("item")])

    if task.free_lists:
        tables = (folder.root / "public" / name for name in so_far().names if name != "qualifying.csv")
        write_items(named_items(tables, task.schema))
    if given:
        with blaming(in_file("sample")):
            sent = write_given_sample(folder, given, task, so_far())
        if task.free_lists and isinstance(sent, ListPredictions):
            write_items(Ids(pl.concat([known_items(so_far(), task.schema), sent.lists.ids])).text)
    else:
        sample = task.sample(so_far())
        with_items = len(task.asked_columns) > len(task.query)
        folder.write_csv(
            SAMPLE_FILE, (rows.with_columns(**sample) for rows in asked_rows(answers, with_items=with_items))
        )
