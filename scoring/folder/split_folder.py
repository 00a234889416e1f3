"""A split folder, as validation and scoring see it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from scoring.data.errors import InputError, require_choice
from scoring.folder.manifest import Manifest
from scoring.folder.side_tables import blaming
from scoring.metrics import Evaluation
from scoring.metrics.fitting import check_metric_settings
from scoring.readers.published import DamagedSplitError, PublicFiles, PublishedFile
from scoring.tasks.base import Judge, Key, Task
from scoring.tasks.predictions import Predictions

__all__ = ["ANSWERS", "DamagedSplitError", "Predictions", "SplitFolder", "public_files", "submission_limit"]

# The files with each set's answers.
ANSWERS = {
    "probe": ["public/probe.csv"],
    "quiz": ["secret/quiz.csv"],
    "test": ["secret/test.csv"],
    "all": ["secret/quiz.csv", "secret/test.csv"],
}


def submission_limit(manifest: Manifest) -> int:
    """Return the most bytes that a submission may take, both as uploaded and once unpacked."""
    return manifest.posed_task.byte_limit(manifest.counts["qualifying"])


def public_files(manifest: Manifest, locate: Callable[[str], Path]) -> PublicFiles:
    return PublicFiles(
        locate=lambda name: locate(f"public/{name}"),
        names=manifest.checksums,
        counts=manifest.counts,
        scale=manifest.scale,
        clip=manifest.metric_settings.clip,
        mapped_ids=not manifest.settings.keep_ids,
        training_roles=manifest.schema.training if manifest.schema else None,
    )


class SplitFolder:
    """Validates and scores submissions. Keep one for many submissions: it remembers what it has parsed.

    `root` is the folder, or a function from a name such as "public/qualifying.csv" to a local path. A file is
    asked for only when it is needed, so secret/test.csv is touched by nothing but "test" and "all".
    """

    def __init__(self, root: str | Path | Callable[[str], Path]) -> None:
        self._locate = root if callable(root) else _locator(Path(root))
        self._judges: dict[str, Judge] = {}
        self._keys: dict[str, Key] = {}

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

    @property
    def task(self) -> Task:
        return self.manifest.posed_task

    @cached_property
    def public(self) -> PublicFiles:
        return public_files(self.manifest, self.path)

    @property
    def list_length(self) -> int | None:
        """The longest list that a query can have, if public files tell."""
        return self.judge("qualifying").longest_list

    def judge(self, on: str) -> Judge:
        """Return the judge of submissions for "qualifying" or "probe"."""
        require_choice("set to predict", on, ("qualifying", "probe"))
        if on not in self._judges:
            judge = self.task.judge(self.public, on)
            if on == "qualifying" and len(judge) != self.manifest.counts[on]:
                raise self.public.file(judge.name).damaged()
            self._judges[on] = judge
        return self._judges[on]

    def read_submission(
        self, path: str | Path, on: str = "qualifying", *, accepted: bool = False, metrics: Iterable[str] = ()
    ) -> Predictions:
        """Read and validate a file, from public files alone. A faulty one raises InputError.

        `accepted` is for a file that has been scored before, perhaps by an earlier release. It gives the same
        predictions as then, and is not refused for a doubt about its meaning. With `metrics`, a note says if
        lists are too short for them.
        """
        judge = self.judge(on)
        limit = max(submission_limit(self.manifest), self.task.byte_limit(len(judge)))
        return judge.read(Path(path), max_bytes=limit, accepted=accepted, metrics=metrics)

    def evaluation(self, predictions: Predictions, on: str) -> Evaluation:
        """Set predictions against "probe", "quiz", "test" or "all" of the last two, ready for any metric."""
        require_choice("set to score", on, ANSWERS)
        if (predictions.on == "probe") != (on == "probe"):
            raise InputError(
                f"these predictions were read for {predictions.on}, and cannot be scored on {on}"
            )
        if on not in self._keys:
            files = list(map(self._answer_file, ANSWERS[on]))
            self._keys[on] = self.judge(predictions.on).key(files, self.manifest.metric_settings)
        return self._keys[on](predictions)

    def score(self, predictions: Predictions, on: str, metrics: Iterable[str] = ()) -> dict[str, float]:
        """Return values by the metrics' canonical names; the task's default metric if none is named."""
        names = self.task.metrics.chosen(metrics)
        return self.evaluation(predictions, on).measure(names)[0]

    def try_metrics(
        self, metrics: Sequence[str], *, ladder: bool = False, with_test: bool = False
    ) -> Predictions:
        """Refuse a headline and extra columns that this split cannot be judged by. Return the sample, parsed.

        `with_test` is for answers that someone brought: the test key is read and checked too, but nothing is scored.
        """
        manifest = self.manifest
        self.task.metrics.check(
            metrics[0],
            metrics[1:],
            list_length=self.list_length,
            ladder=ladder,
            settings=manifest.metric_settings,
            scale=manifest.scale,
        )
        with blaming("the sample submission"):
            sample = self.read_submission(self.path("public/sample_submission.csv"))
        for on in ("quiz", "test") if with_test else ():
            evaluation = self.evaluation(sample, on)
            for name in metrics:
                evaluation.require_answers_for(name, on)
        self._keys.pop("test", None)
        # A metric that lacks what it needs, such as genres, should fail now and not on the first upload.
        self.score(sample, "quiz", metrics)
        return sample

    def _answer_file(self, path: str) -> PublishedFile:
        return PublishedFile(
            path.partition("/")[2], lambda _: self.path(path), mapped_ids=self.public.mapped_ids
        )


def _is_sound(manifest: Manifest) -> bool:
    """Check the values of a manifest, which may come from a stranger's bundle."""
    try:
        check_metric_settings(manifest.metric_settings)
    except (InputError, OverflowError, TypeError):
        return False
    least = {"qualifying": 1} | dict.fromkeys(("training", "probe"), 0 if manifest.schema else 1)
    return all(manifest.counts.get(name, -1) >= count for name, count in least.items())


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
