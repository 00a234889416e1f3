"""From its source to a stored split with its reference models.

`build` does the file work and touches no row; `attach` writes the rows in one transaction. So the
competition is unchanged if the work stops part-way.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isal import igzip

from competition import celery, storage
from competition.models import Competition, Split, Submission, Team
from competition.services.files import uploads
from competition.services.guards.storable import storable
from competition.services.setup import plans
from competition.services.setup.plans import Plan
from competition.services.setup.sources import Made, Source
from competition.storage.disk import CHUNK
from scoring.baselines import models_for, write_baseline
from scoring.data.progress import Progress, part
from scoring.folder.side_tables import blaming
from scoring.folder.split_folder import SplitFolder, submission_limit
from scoring.results import likeness
from scoring.results.intervals import resolution

_COMPRESSIBLE = (".csv", ".txt")
_QUICK_TO_FIT = 500_000  # training rows
_QUICK_TO_TABULATE = 400_000_000  # cells: `knn` sets each item beside every other, and beside every user


@dataclass(frozen=True)
class Built:
    """A stored split whose row is not saved yet, and the stored predictions of each reference model."""

    split: Split
    references: dict[str, uploads.Stored]
    made: Made
    plan: Plan  # with the metrics and the references that the split was built for


@contextmanager
def build(
    competition: Competition, plan: Plan, sources: Source, seed: str, progress: Progress, *, is_draft: bool
) -> Iterator[Built]:
    """Split and store. If the block that attaches the result raises, the files are removed again."""
    name = competition.new_file_name("splits")
    try:
        with storage.scratch() as scratch:
            built = _build(name, plan, sources, seed, scratch, progress, is_draft=is_draft)
    except BaseException:
        storage.discard(name)
        raise
    with uploads.discarded_if_refused(name):
        yield built


def _build(
    name: str, plan: Plan, sources: Source, seed: str, scratch: Path, progress: Progress, *, is_draft: bool
) -> Built:
    root = scratch / "split"
    made, folder = sources.make(root, plan, seed, part(progress, 0, 0.4)), SplitFolder(root)
    plan = plans.for_task(plan, folder.task, folder.manifest.metrics)
    sample = folder.try_metrics(
        plan.metrics, ladder=plan.uses_ladder, with_test=sources.has_unchecked_test_key
    )
    split = Split(
        folder=name,
        manifest=storable(folder.manifest.to_json()),
        report=storable(made.report),
        checksums=made.checksums,
        submission_limit=submission_limit(folder.manifest),
        sample_digest=sample.digest,
    )
    if sketch := likeness.sketch(sample, name):
        split.sample_sketch = sketch.to_text()
    del sample
    if is_draft and made.report:  # only a draft's report is looked at before it opens
        split.resolution = _resolution(folder, made.report, plan, scratch, part(progress, 0.4, 0.6))
    references = {}
    for index, model in enumerate(plan.references):
        progress(f"Fitting the {model} reference", 0.6 + 0.2 * index / len(plan.references))
        write_baseline(folder, model, scratch / f"{model}.csv")
        references[model] = uploads.store_with_checksum(
            f"{name}/references/{model}.csv", scratch / f"{model}.csv"
        )
    split.sizes = _compress(root / "public", part(progress, 0.8, 0.97))
    progress("Storing the files", 0.97)
    for path in sorted(root.glob("*/*")):
        storage.store(f"{name}/{path.relative_to(root).as_posix()}", path)
    return Built(split, references, made, plan)


def _resolution(
    folder: SplitFolder, report: dict[str, Any], plan: Plan, scratch: Path, progress: Progress
) -> float | None:
    """Compare two models on probe, and scale the noise of their difference to the test set."""
    counts, totals = folder.manifest.counts, []
    # The floor model differs from the reference far more than entries do from each other, and so overstates it.
    rival = plan.references[-1]
    fitting, sizes = models_for(folder.task), report["sizes"]
    is_narrow = sizes["items"] * max(sizes["items"], sizes["users"]) <= _QUICK_TO_TABULATE
    if counts["training"] <= _QUICK_TO_FIT and ("mf" in fitting or is_narrow):
        rival = next(name for name in ("mf", "knn") if name in fitting)
    for index, model in enumerate((plan.references[0], rival)):
        progress(f"Trying the {model} model on probe", index / 2)
        write_baseline(folder, model, scratch / "probe.csv", on="probe")
        with blaming(f"the {model} model's entry"):
            predictions = folder.read_submission(scratch / "probe.csv", on="probe")
        totals.append(folder.evaluation(predictions, "probe").by_user(plan.metric))
        if not totals[-1].weight.any():  # as when no event of probe is a target
            return None
    probe_size = report["sizes"]["probe_users"] if report["sizes"]["unit"] == "users" else counts["probe"]
    found = resolution(totals[0], totals[1], size_ratio=counts["test"] / max(probe_size, 1))
    return found if math.isfinite(found) else None


def _compress(public: Path, progress: Progress) -> dict[str, int]:
    """Write a gzip copy beside each text file. Returns the size of every file in the folder."""
    texts = [path for path in sorted(public.iterdir()) if path.suffix in _COMPRESSIBLE]
    total, done = sum(path.stat().st_size for path in texts), 0
    for path in texts:
        # The standard library's gzip would take longer than the split itself.
        with path.open("rb") as plain, igzip.IGzipFile(f"{path}.gz", "wb", mtime=0) as packed:
            while chunk := plain.read(8 * CHUNK):
                packed.write(chunk)
                done += len(chunk)
                progress("Compressing the public files", done / total)
    return {path.name: path.stat().st_size for path in public.iterdir()}


def set_metrics(competition: Competition, plan: Plan) -> None:
    competition.metric = plan.metric
    competition.extra_metrics = list(plan.extra_metrics)
    competition.leaderboard = plan.leaderboard


def attach(competition: Competition, built: Built) -> None:
    """Give a saved competition its split, and queue its reference models like any other submission."""
    competition.task, competition.schema = built.split.manifest["task"], built.split.manifest.get("schema")
    set_metrics(competition, built.plan)
    competition.save()
    built.split.competition = competition
    built.split.save()
    for model, file in built.references.items():
        team = Team.objects.create(
            competition=competition, name=model, model=model, standing=Team.Standing.REFERENCE
        )
        Submission.objects.create(
            competition=competition,
            team=team,
            message="Reference model",
            file=file.name,
            file_name=f"{model}.csv",
            size=file.size,
            sha256=file.sha256,
        )
    celery.wake_on_commit(celery.SCORES)


def detach(competition: Competition) -> None:
    """Drop a draft's split, and the reference scores that belong to it."""
    storage.discard_on_commit(f"{competition.folder}/submissions")  # a draft has only its named baselines'
    competition.teams.all().delete()
    competition.reference_baseline = None
    for split in Split.objects.filter(competition=competition):
        storage.discard_on_commit(split.folder)
        split.delete()
