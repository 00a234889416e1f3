"""A split folder, as validation and scoring see it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from scoring.data.errors import InputError, require_choice
from scoring.folder.manifest import Manifest
from scoring.metrics import Evaluation, Scores, Truth
from scoring.metrics.context import Context
from scoring.metrics.fitting import check_metric_settings
from scoring.readers.published import DamagedSplitError, PublicFiles, PublishedFile
from scoring.readers.submissions import Rows, read_rows
from scoring.tables.literal import LiteralReading
from scoring.tasks import find_task
from scoring.tasks.base import Answered, Task
from scoring.tasks.predictions import Predictions
from scoring.tasks.questions.question import Question

__all__ = ["DamagedSplitError", "Predictions", "SplitFolder", "submission_limit"]

_OTHER_SET = {"qualifying": "probe", "probe": "qualifying"}
_ANSWERS = {"probe": "public", "quiz": "secret", "test": "secret"}  # the folder of each set's answers


def submission_limit(manifest: Manifest) -> int:
    """Return the most bytes that a submission may take, both as uploaded and once unpacked."""
    return find_task(manifest.task).byte_limit(manifest.counts["qualifying"])


class SplitFolder:
    """Validates and scores submissions. Keep one for many submissions: it remembers what it has parsed.

    `root` is the folder, or a function from a name such as "public/qualifying.csv" to a local path. A file is
    asked for only when it is needed, so secret/test.csv is touched by nothing but `on="test"`.
    """

    def __init__(self, root: str | Path | Callable[[str], Path]) -> None:
        self._locate = root if callable(root) else _locator(Path(root))
        self._questions: dict[str, Question] = {}
        self._keys: dict[str, tuple[Truth, Callable[[Scores], Scores]]] = {}
        self._contexts: dict[str, Context] = {}

    def path(self, name: str) -> Path:
        """Return where a file such as "public/training.csv" can be read."""
        return self._locate(name)

    @cached_property
    def manifest(self) -> Manifest:
        try:
            manifest = Manifest.load(self.path("public/manifest.json"))
        except InputError as error:
            raise DamagedSplitError(error.message) from None
        if not _is_sound(manifest):
            raise DamagedSplitError("manifest.json is damaged: a count or a setting is wrong. Fetch it again")
        return manifest

    @cached_property
    def task(self) -> Task:
        return find_task(self.manifest.task)

    @cached_property
    def public(self) -> PublicFiles:
        manifest = self.manifest
        return PublicFiles(
            locate=lambda name: self.path(f"public/{name}"),
            names=manifest.checksums,
            counts=manifest.counts,
            scale=manifest.scale,
            clip=manifest.metric_settings.clip,
            mapped_ids=not manifest.settings.keep_ids,
        )

    @property
    def list_length(self) -> int:
        """The longest list that a user can have, as far as public files tell."""
        return self.question("qualifying").longest_list

    def question(self, on: str) -> Question:
        """Return what a submission for "qualifying" or "probe" must answer."""
        require_choice("set to predict", on, _OTHER_SET)
        if on not in self._questions:
            question = self.task.question(self.public, on, lambda: self._other_question(on))
            if on == "qualifying" and len(question) != self.manifest.counts[on]:
                raise self.public.file(question.name).damaged()
            self._questions[on] = question
        return self._questions[on]

    def read_submission(
        self, path: str | Path, on: str = "qualifying", *, accepted: bool = False, metrics: Iterable[str] = ()
    ) -> Predictions:
        """Read and validate a file, from public files alone. A faulty one raises InputError.

        `accepted` is for a file that has been scored before, perhaps by an earlier release. It gives the same
        predictions as then, and is not refused for a doubt about its meaning. With `metrics`, a note says if
        lists are too short for them.
        """
        question = self.question(on)
        limit = max(submission_limit(self.manifest), self.task.byte_limit(len(question)))
        rows, scores = _answer(question, Path(path), limit, accepted=accepted)
        self.task.check(Answered(rows, scores, question, self.public, metrics))
        return Predictions(on, rows.table.notes, scores, self.task.free_lists)

    def evaluation(self, predictions: Predictions, on: str) -> Evaluation:
        """Set predictions against "probe", "quiz" or "test", ready for any metric."""
        require_choice("set to score", on, _ANSWERS)
        if (predictions.on == "probe") != (on == "probe"):
            raise InputError(
                f"these predictions were read for {predictions.on}, and cannot be scored on {on}"
            )
        if on not in self._keys:
            self._keys[on] = self._read_key(on, self.question(predictions.on))
        truth, pick = self._keys[on]
        context = self._context(predictions.on)
        return self.task.evaluation(truth, pick(predictions.scores), context, self.manifest.metric_settings)

    def score(self, predictions: Predictions, on: str, metrics: Iterable[str] = ()) -> dict[str, float]:
        """Return values by the metrics' canonical names; the task's default metric if none is named."""
        names = self.task.metrics.chosen(metrics)
        return self.evaluation(predictions, on).measure(names)[0]

    def _other_question(self, on: str) -> Question | None:
        """Read the other set's question for a better message. Its file may never have been downloaded."""
        try:
            return self.question(_OTHER_SET[on])
        except InputError:
            return None

    def _read_key(self, on: str, question: Question) -> tuple[Truth, Callable[[Scores], Scores]]:
        """Return a set's answers, and the function that picks the predictions which they judge."""
        file = PublishedFile(
            f"{on}.csv", lambda name: self.path(f"{_ANSWERS[on]}/{name}"), mapped_ids=self.public.mapped_ids
        )
        user, item, rating = file.columns("user", "item", "rating")
        truth = Truth(question.users.find(user), question.items.find(item), rating.to_numpy())
        if min(truth.user.min(), truth.item.min()) < 0:
            raise file.damaged()
        try:
            return truth, question.picker(truth)
        except KeyError:
            raise file.damaged() from None

    def _context(self, on: str) -> Context:
        if on not in self._contexts:
            question, public = self.question(on), self.public
            self._contexts[on] = Context(
                scale=public.scale,
                user_ids=question.users.text,
                item_ids=question.items.text,
                training=lambda: public.ratings("training"),
                also_public=lambda: None if on == "probe" else public.ratings("probe"),
                items=lambda: public.optional_table("items.csv"),
                user_weights=lambda: public.optional_table("user_weights.csv"),
                item_weights=lambda: public.optional_table("item_weights.csv"),
                is_fixed=True,
            )
        return self._contexts[on]


def _answer(question: Question, path: Path, max_bytes: int, *, accepted: bool) -> tuple[Rows, Scores]:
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
    """Check the values of a manifest, which may come from a stranger's bundle."""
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
        if name.startswith("public/"):
            return root / name.removeprefix("public/")
        return root / ".." / name

    return locate
