"""A split folder, as validation and scoring see it."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.errors import InputError, require_choice
from scoring.data.id_lookup import Ids
from scoring.folder.manifest import Manifest
from scoring.folder.stored_predictions import read_predictions, write_predictions
from scoring.metrics import Context, Evaluation, Scores, Truth, check_metric_settings, parse_metric
from scoring.readers.published import DamagedSplitError, PublishedFile, PublishedRatings
from scoring.readers.submissions import Rows, read_rows
from scoring.tables.literal import LiteralReading
from scoring.tasks import TASKS, Task, faults
from scoring.tasks.lengths import short_list_notes
from scoring.tasks.lists import Lists, list_limit
from scoring.tasks.pairs import Pairs
from scoring.tasks.predictions import Predictions

__all__ = ["DamagedSplitError", "Predictions", "SplitFolder", "submission_limit"]

_ANSWERS = {"probe": "public/probe.csv", "quiz": "secret/quiz.csv", "test": "secret/test.csv"}
# A plain row takes about 20 bytes; one with long ids, in UTF-16 or in a workbook's XML, about 200.
_BYTES_PER_PAIR = 300
_BYTES_PER_LISTED_ITEM = 100
_BYTES_TO_SPARE = 1 << 20


def submission_limit(manifest: Manifest) -> int:
    """The most bytes that a submission may take, both as uploaded and once unpacked."""
    return _byte_limit(manifest.task, manifest.counts["qualifying"])


def _byte_limit(task: str, rows: int) -> int:
    per_row = list_limit(rows) * _BYTES_PER_LISTED_ITEM if task == "topn" else _BYTES_PER_PAIR
    return _BYTES_TO_SPARE + rows * per_row


class SplitFolder:
    """Validates and scores submissions. Keep one for many submissions: it remembers what it has parsed.

    `root` is the folder, or a function from a name such as "public/qualifying.csv" to a local path. A file is
    asked for only when it is needed, so secret/test.csv is touched by nothing but `on="test"`.
    """

    def __init__(self, root: str | Path | Callable[[str], Path]) -> None:
        self._locate = root if callable(root) else _locator(Path(root))
        self._questions: dict[str, Pairs | Lists] = {}
        self._keys: dict[str, tuple[Truth, NDArray[Any] | None]] = {}
        self._contexts: dict[str, Context] = {}
        self._public: dict[str, PublishedRatings] = {}

    def path(self, name: str) -> Path:
        """Where a file such as "public/training.csv" can be read."""
        return self._locate(name)

    @cached_property
    def manifest(self) -> Manifest:
        try:
            manifest = Manifest.load(self.path("public/manifest.json"))
        except InputError as error:
            raise DamagedSplitError(str(error)) from None
        if not _is_sound(manifest):
            raise DamagedSplitError("manifest.json is damaged: a count or a setting is wrong. Fetch it again")
        return manifest

    @cached_property
    def task(self) -> Task:
        require_choice("task", self.manifest.task, TASKS)
        return TASKS[self.manifest.task]

    @property
    def list_length(self) -> int | None:
        """The longest list that a user can have, as far as public files tell."""
        return self._question("qualifying").longest_list

    def read_submission(
        self, path: str | Path, on: str = "qualifying", *, accepted: bool = False, metrics: Iterable[str] = ()
    ) -> Predictions:
        """Read and validate a file, from public files alone. A faulty one raises InputError.

        `accepted` is for a file that has been scored before, perhaps by an earlier release. It gives the same
        predictions as then, and is not refused for a doubt about its meaning. With `metrics`, a note says if
        lists are too short for them.
        """
        require_choice("set to predict", on, ("qualifying", "probe"))
        question = self._question(on)
        asked = len(question) if isinstance(question, Pairs) else len(question.users)
        limit = max(submission_limit(self.manifest), _byte_limit(self.task.name, asked) * (on == "probe"))
        rows, scores = _answer(question, Path(path), limit, accepted=accepted)
        if self.task.name == "rating" and self._training_mean is not None:
            faults.check_mean(rows, self.manifest.scale, self._training_mean)
        notes = rows.table.notes
        if isinstance(question, Lists):
            notes += short_list_notes(scores, np.arange(len(question.users)), metrics)
        return Predictions(on, notes, scores, isinstance(question, Lists))

    def save_predictions(self, predictions: Predictions, path: Path) -> None:
        """Write parsed predictions in the form that `load_predictions` reads in every later release."""
        write_predictions(predictions, path)

    def load_predictions(self, path: Path) -> Predictions:
        """Read what `save_predictions` wrote for this split. A damaged file raises DamagedSplitError."""
        on, columns = read_predictions(path)
        question = self._question(on)
        if isinstance(question, Lists):
            return Predictions(
                on, [], Scores(*(columns[n].to_numpy() for n in ("user", "item", "score"))), True
            )
        return Predictions(on, [], Scores(question.user, question.item, columns["score"].to_numpy()))

    def evaluation(self, predictions: Predictions, on: str) -> Evaluation:
        """The predictions set against "probe", "quiz" or "test", ready for any metric."""
        require_choice("set to score", on, _ANSWERS)
        if (predictions.on == "probe") != (on == "probe"):
            raise InputError(
                f"these predictions were read for {predictions.on}, and cannot be scored on {on}"
            )
        if on not in self._keys:
            self._keys[on] = self._read_key(on, self._question(predictions.on))
        truth, rows = self._keys[on]
        given = predictions.scores if rows is None else predictions.scores.score.take(rows)
        context = self._context(predictions.on)
        return Evaluation(self.task.name, truth, given, context, settings=self.manifest.metric_settings)

    def score(self, predictions: Predictions, on: str, metrics: Iterable[str] = ()) -> dict[str, float]:
        """Values by the metrics' canonical names; the task's default metric if none is named."""
        names = [parse_metric(name).name for name in metrics] or [self.task.default_metric]
        evaluation = self.evaluation(predictions, on)
        return {name: evaluation.value(name) for name in names}

    def report(self, predictions: Predictions, on: str) -> dict[str, Any]:
        """Every metric that fits, ready for JSON: `metrics`, `left_out` and `curves`."""
        return self.evaluation(predictions, on).report()

    @cached_property
    def _training_mean(self) -> float | None:
        if "report.json" not in self.manifest.checksums:
            return None
        try:
            report = json.loads(self.path("public/report.json").read_bytes())
            return float(report["drift"]["training_mean_rating"])
        except Exception:  # It serves only a note, and a locator may raise anything for a file that it lacks.
            return None

    def _file(self, name: str) -> PublishedFile:
        return PublishedFile(name, self.path, mapped_ids=not self.manifest.settings.keep_ids)

    def _question(self, on: str) -> Pairs | Lists:
        if on not in self._questions:
            self._questions[on] = self._read_lists(on) if self.task.name == "topn" else self._read_pairs(on)
        return self._questions[on]

    def _other_question(self, on: str) -> Any:
        """Only for a better message, so it does not matter if the file was never downloaded."""
        try:
            return self._question("probe" if on == "qualifying" else "qualifying")
        except InputError:
            return None

    def _read_pairs(self, on: str) -> Pairs:
        sampled = self.task.name == "sampled"
        file = self._file("public/probe_candidates.csv" if sampled and on == "probe" else f"public/{on}.csv")
        user, item = file.columns("user", "item")
        if on == "qualifying" and len(user) != self.manifest.counts["qualifying"]:
            raise file.damaged()
        return Pairs.of(
            user,
            item,
            name=file.name,
            scale=None if sampled else self.manifest.scale,
            clip=self.manifest.metric_settings.clip,
            other=lambda: self._other_question(on),
        )

    def _read_lists(self, on: str) -> Lists:
        file = self._file(f"public/{on}.csv")
        users = Ids(*file.columns("user"))
        if on == "qualifying" and len(users) != self.manifest.counts["qualifying"]:
            raise file.damaged()
        known = ["training"] if on == "probe" else ["training", "probe"]
        return Lists(
            name=file.name,
            users=users,
            items=Ids(*self._file("public/items.csv").columns("item")),
            max_length=list_limit(self.manifest.counts["qualifying"]),
            public=lambda: map(self._ratings, known),
            other=lambda: self._other_question(on),
        )

    def _read_key(self, on: str, question: Pairs | Lists) -> tuple[Truth, NDArray[Any] | None]:
        """The answers and, in the rating task, their rows among the published pairs."""
        file = self._file(_ANSWERS[on])
        user, item, rating = file.columns("user", "item", "rating")
        truth = Truth(question.users.find(user), question.items.find(item), rating.to_numpy())
        if min(truth.user.min(), truth.item.min()) < 0:
            raise file.damaged()
        if isinstance(question, Lists) or question.scale is None:
            return truth, None
        rows = question.find(np.asarray(truth.user, np.int32), np.asarray(truth.item, np.int32))
        if rows.min() < 0:
            raise file.damaged()
        return truth, rows.astype(np.int32)

    def _context(self, on: str) -> Context:
        if on not in self._contexts:
            question = self._question(on)
            self._contexts[on] = Context(
                scale=self.manifest.scale,
                user_ids=question.users.text,
                item_ids=question.items.text,
                training=lambda: self._ratings("training"),
                also_public=lambda: None if on == "probe" else self._ratings("probe"),
                items=lambda: self._optional("items.csv"),
                user_weights=lambda: self._optional("user_weights.csv"),
                item_weights=lambda: self._optional("item_weights.csv"),
            )
        return self._contexts[on]

    def _ratings(self, name: str) -> PublishedRatings:
        if name not in self._public:
            self._public[name] = PublishedRatings(
                self._file(f"public/{name}.csv"), self.manifest.counts[name]
            )
        return self._public[name]

    def _optional(self, name: str) -> pl.DataFrame | None:
        return self._file(f"public/{name}").text() if name in self.manifest.checksums else None


def _answer(question: Pairs | Lists, path: Path, max_bytes: int, *, accepted: bool) -> tuple[Rows, Scores]:
    """Read a file literally and, only if that fails, by the usual rules: no valid file ever changes its meaning."""
    literal = LiteralReading()
    try:
        rows = read_rows(path, question.expected, max_bytes=max_bytes, literal=literal)
        scores = question.answer(rows)
    except DamagedSplitError:
        raise
    except InputError:
        if not literal.differs or not path.is_file():  # A pipe cannot be read twice.
            raise
    else:
        if literal.objection and not accepted:
            raise InputError(literal.objection)
        return rows, scores
    rows = read_rows(path, question.expected, max_bytes=max_bytes)
    return rows, question.answer(rows)


def _is_sound(manifest: Manifest) -> bool:
    """A manifest may come from a stranger's bundle."""
    try:
        check_metric_settings(manifest.metric_settings)
    except (InputError, OverflowError, TypeError):
        return False
    return all(manifest.counts.get(name, 0) > 0 for name in ("training", "probe", "qualifying"))


def _locator(root: Path) -> Callable[[str], Path]:
    """Find files in a split folder, or in the flat folder that downloading the public files gives."""
    flat = (root / "manifest.json").is_file() and not (root / "public").is_dir()

    def locate(name: str) -> Path:
        if not flat:
            return root / name
        return root / name.removeprefix("public/") if name.startswith("public/") else root / ".." / name

    return locate
