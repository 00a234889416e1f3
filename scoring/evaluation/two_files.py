"""Scoring any predictions against any held-out ratings, without a split folder."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from scoring.data.errors import InputError
from scoring.data.messages import Message, Setting, renamed
from scoring.data.phrases import counted
from scoring.data.ratings import Ratings
from scoring.data.settings import MetricSettings, ReadSettings
from scoring.data.yes_or_no import label_notes, zero_notes
from scoring.evaluation.side_files import fitted_table, fitted_training, overlap_notes, reading_of_each
from scoring.folder.side_tables import blaming, read_side_table
from scoring.metrics import Evaluation, Truth, parse_metric
from scoring.metrics.context import Context
from scoring.metrics.registry import ALL
from scoring.readers.items import read_items
from scoring.readers.ratings_file import read_ratings
from scoring.readers.submissions import Expected, Rows, read_rows
from scoring.readers.weights import read_weights
from scoring.splits.duplicates import drop_repeats
from scoring.tables import limits
from scoring.tasks import USUAL_FOR_RANKING, USUAL_FOR_VALUES, find_task
from scoring.tasks.questions.held_out import HeldOut
from scoring.tasks.split_settings import ranking_tasks, resolve_scale


@dataclass(frozen=True)
class Result:
    metrics: dict[str, float]  # NaN where no user qualifies
    left_out: dict[str, int]  # users that a metric is not defined for
    notes: list[str]
    curves: dict[str, dict[str, list[float]]]  # empty unless asked for
    evaluation: Evaluation = field(compare=False)
    users: pl.Series = field(compare=False)  # the id of each of the evaluation's users


@dataclass(frozen=True)
class SideTables:
    """What some metrics need besides the truth."""

    training: Ratings | None = None
    items: pl.DataFrame | None = None
    weights: pl.DataFrame | None = None

    def fitted(self, truth: Ratings, note: Callable[[str], None]) -> "SideTables":
        """Spell each table's ids as the truth does."""
        training, items, weights = self.training, self.items, self.weights
        if training is not None:
            training = fitted_training(drop_repeats(training)[0], truth, note)
        if items is not None:
            items = fitted_table(items, truth, "the items", note)
        if weights is not None:
            weights = fitted_table(weights, truth, "the weights", note)
        return SideTables(training, items, weights)

    @property
    def weighted_side(self) -> str | None:
        return None if self.weights is None else self.weights.columns[0]

    def context(self, user_ids: pl.Series, item_ids: pl.Series, scale: tuple[float, float]) -> Context:
        return Context(
            scale=scale,
            user_ids=user_ids,
            item_ids=item_ids,
            training=lambda: self.training,
            items=lambda: self.items,
            user_weights=lambda: self.weights if self.weighted_side == "user" else None,
            item_weights=lambda: self.weights if self.weighted_side == "item" else None,
        )


def evaluate_files(
    truth: str | Path,
    predictions: str | Path,
    *,
    training: str | Path | None = None,
    task: str | None = None,
    metrics: Iterable[str] = (),
    settings: MetricSettings = MetricSettings(),
    read: ReadSettings = ReadSettings(),
    training_columns: str | None = None,
    scale: tuple[float, float] | None = None,
    items: str | Path | None = None,
    weights: str | Path | None = None,
    curves: bool = False,
    graded: bool = False,
) -> Result:
    """Score a file in any form of a submission against a file in any form of ratings.

    `read` applies to the truth and the training ratings, though its columns give way to a header of their
    own, or to `training_columns`.
    """
    names = find_task(task).metrics.chosen(metrics)
    notes: list[str] = []

    def ratings(file: str, path: str | Path, how: ReadSettings, columns: str) -> Ratings:
        try:
            found, reading = read_ratings(Path(path), how)
        except InputError as error:
            raise InputError(file, ": ", renamed(error.message, "columns", columns)) from None
        for note in (*reading.assumptions, *reading.warnings):
            notes.append(Message(file, ": ", renamed(note, "columns", columns)))
        return found

    if training is None and training_columns:
        problem = Message(Setting("training_columns"), " describes the training ratings")
        raise InputError(problem, ". Give them with ", Setting("training"))
    for_truth, for_training = read, replace(read, columns=training_columns)
    if training is not None and not training_columns:
        for_truth, for_training = reading_of_each(Path(truth), Path(training), read, notes.append)
    held_out, known = ratings("the truth", truth, for_truth, "columns"), None
    if training is not None:
        known = ratings("the training ratings", training, for_training, "training_columns")
    result = evaluate_ratings(
        held_out,
        lambda expected: read_rows(Path(predictions), expected, max_bytes=limits.MAX_BYTES),
        SideTables(
            known,
            read_side_table(read_items, items, "the items", notes.append),
            read_side_table(read_weights, weights, "the weights", notes.append),
        ),
        task=task,
        metrics=names,
        settings=settings,
        scale=scale,
        curves=curves,
        graded=graded,
    )
    return replace(result, notes=notes + result.notes)


def evaluate_ratings(
    ratings: Ratings,
    read_predictions: Callable[[Expected], Rows],
    side: SideTables,
    *,
    task: str | None = None,
    metrics: Iterable[str] = (),
    settings: MetricSettings = MetricSettings(),
    scale: tuple[float, float] | None = None,
    curves: bool = False,
    graded: bool = False,
) -> Result:
    """Score predictions against held-out ratings in memory. The scale is their range, unless it is given."""
    chosen = find_task(task)
    names = chosen.metrics.chosen(metrics)
    if not len(ratings):
        raise InputError("the truth has no rows")
    if chosen.predicts_values and ratings.rating is None:
        raise InputError("the truth has no ratings. For a ranking, choose ", ranking_tasks())
    require_grades(ratings, graded=graded)
    if curves and chosen.free_lists and side.training is None:
        problem = f"curves for {chosen.name} need the catalogue"
        raise InputError(problem, ". Give the training ratings with ", Setting("training"))
    notes: list[str] = []
    ratings, repeats = drop_repeats(ratings)
    side = side.fitted(ratings, notes.append)
    if side.training is not None:
        notes += overlap_notes(ratings, side.training, free_lists=chosen.free_lists)
    if ratings.yes_or_no and not chosen.predicts_values and settings.relevant is None:
        settings = replace(settings, relevant=1)
        only_yes = "only the rows of the truth that say yes count as relevant"
        notes.append(Message(only_yes, " (", Setting("relevant", 0), " counts all)"))
    held_out = HeldOut(
        ratings=ratings,
        read_predictions=read_predictions,
        training=side.training,
        metrics=names,
        scale=resolve_scale(scale) or ratings_range(ratings),
        clip=settings.clip,
    )
    with blaming("the predictions"):
        question, rows, truth, scores = chosen.match(held_out)
    truth = replace(truth, graded=graded)
    context = side.context(question.users.text, question.items.text, held_out.scale)
    evaluation = chosen.evaluation(truth, scores, context, settings)
    values, left_out = evaluation.measure(names)
    if task is None:
        notes += held_out_ranking_notes(names)
    notes += rows.table.notes
    if repeats:
        notes.append(f"the truth repeats {counted(repeats, 'pair')}; the latest rating was kept")
    if not chosen.predicts_values or any(parse_metric(name).uses_threshold for name in values):
        all_count = not chosen.predicts_values and settings.relevant is None
        notes += _relevance_notes(evaluation, truth, all_count=all_count)
    if (weighted := side.weighted_side) and not any(name.startswith(f"{weighted}_") for name in values):
        notes.append(f"the weights were not used: they count only in {weighted}_rmse and {weighted}_mae")
    points = evaluation.curves() if curves else {}
    return Result(values, left_out, notes, points, evaluation, question.users.text.gather(truth.users))


def require_grades(ratings: Ratings, *, graded: bool) -> None:
    if graded and ratings.rating is None:
        raise InputError(
            Setting("graded", True), " takes each held-out rating as a grade, and there are none"
        )


def ratings_range(ratings: Ratings) -> tuple[float, float]:
    """Return the lowest and the highest rating. Where there are none, every row counts as a 1."""
    if ratings.rating is None:
        return 1.0, 1.0
    return float(ratings.rating.min()), float(ratings.rating.max())


def held_out_ranking_notes(names: Iterable[str]) -> list[str]:
    """Say what a ranking metric means for predicted ratings, to someone who did not choose a task."""
    ranking = [name for name in names if name != ALL and parse_metric(name).judges_rankings]
    if not ranking:
        return []
    values, lists = Setting("task", USUAL_FOR_VALUES), Setting("task", USUAL_FOR_RANKING)
    doubt = f"{ranking[0]} ranked only each user's held-out items, as the {USUAL_FOR_VALUES} task does"
    remedy = Message(lists, " ranks the whole catalogue, and ", values, " drops this note")
    return [Message(doubt, ", so even random predictions score high. ", remedy)]


def _relevance_notes(evaluation: Evaluation, truth: Truth, *, all_count: bool) -> list[str]:
    """Note a truth that cannot tell good lists from bad. `all_count` says that its every row is relevant."""
    notes = []
    if evaluation.lists_only_relevant():
        notes.append(
            "no user has an irrelevant item among their predictions, so even a constant can score perfectly. "
            "Score each user's negatives, or the whole catalogue, too"
        )
    if all_count:
        return label_notes(truth.values, "row of the truth") or [*zero_notes(truth.values), *notes]
    return notes
