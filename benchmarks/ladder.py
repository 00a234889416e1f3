"""Two attacks on the quiz set, against the plain board and the Ladder.

Each attacker starts from the `bias` reference, sends 500 probes of random signs, and blends what the board
told them. The gain is how far the blend's quiz RMSE falls below the reference's. Every answer comes from
`judging.shown`, the function that a worker calls; the first seed is also played through real uploads.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from benchmarks.bench import Bench
from harness.isolation import EMBEDDED

Floats = NDArray[np.float64]
Board = Callable[[Floats], float | None]
Attack = Callable[[Board, Floats, Floats], Floats]

QUIZ_ROWS = 2000
_NOISE = 0.05
_STEP = 0.003


def plain_attack(board: Board, start: Floats, signs: Floats) -> Floats:
    """Blend the probes by the slope of the error that each shown score gives. A hidden score gives nothing."""
    first = board(start)
    assert first is not None
    shown = [board(start + _NOISE * probe) for probe in signs]
    slopes = np.array([0 if s is None else (first**2 + _NOISE**2 - s**2) / (2 * _NOISE) for s in shown])
    return start + slopes @ signs * QUIZ_ROWS / (QUIZ_ROWS + np.count_nonzero(slopes))


def adapted_attack(board: Board, start: Floats, signs: Floats) -> Floats:
    """Step a little from the last entry that passed. A pass says that the slope is above one standard error."""
    first = board(start)
    assert first is not None
    current, passed = start, []
    for probe in signs:
        passed.append(board(current + _STEP * probe) is not None)
        current = current + _STEP * probe * passed[-1]
    normal = NormalDist()
    expected = np.where(passed, normal.pdf(1) / (1 - normal.cdf(1)), -normal.pdf(1) / normal.cdf(1))
    return start + 0.9 * first / np.sqrt(QUIZ_ROWS) * expected @ signs


def run(bench: Bench) -> None:
    seeds, probes = bench.size((20, 500), (2, 30))
    source = bench.ratings(users=1000, items=600, rows=60_000)
    results = bench.measure("All attacks", _attack_all, source, bench.scratch, seeds, probes).result
    bench.check("Real uploads get the same answers", results.pop("agrees"))
    for label, gains in results.items():
        quiz, test = np.mean(gains, axis=0)
        bench.note(label, f"gains {quiz:.4f} on quiz (sd {np.std(gains, axis=0)[0]:.4f}), {test:.4f} on test")
    plain, held, adapted = (float(np.mean(gains, axis=0)[0]) for gains in results.values())
    bench.target("Share of the gain left to the plain attack", held / plain, at_most=0.1)
    bench.target("Share of the gain left to the adapted attack", adapted / plain, at_most=0.6)


class _Contest:
    """A real competition with 2,000 quiz rows, and its rows as arrays in the order of qualifying.csv."""

    def __init__(self, source: Path, leaderboard: str, seed: int) -> None:
        from competition import storage
        from competition.services.files import stored_splits
        from competition.services.setup import lifecycle, plans, sources
        from competition.services.workers import job_runner
        from scoring.data.settings import SplitSettings
        from scoring.tasks.predictions import PairPredictions

        plan = plans.Plan(split=SplitSettings(protocol="random", share=0.1), leaderboard=leaderboard)
        self.competition, _ = lifecycle.create_and_open(
            f"{leaderboard}-{seed}", sources.Sources(source), plan, seed=f"ladder {seed}", daily_limit=0
        )
        job_runner.finish_scoring(self.competition)
        self.folder = stored_splits.open_folder(self.competition.split.folder)
        assert self.folder.manifest.counts["quiz"] == QUIZ_ROWS
        reference = storage.local_path(self.competition.submissions.get(team__model="bias").file)
        predictions = self.folder.read_submission(reference)
        assert isinstance(predictions, PairPredictions)
        self.rows, self.reference = pl.read_csv(reference), predictions
        self.start = np.asarray(self.reference.scores.score, dtype=np.float64)

    def evaluation(self, values: Floats, on: str) -> Any:
        scores = replace(self.reference.scores, score=values)
        return self.folder.evaluation(replace(self.reference, scores=scores), on)

    def board(self) -> Board:
        """Return a board that answers as a worker would, with no upload."""
        from competition.services.submissions import judging

        step = None

        def send(values: Floats) -> Any:
            nonlocal step
            quiz = self.evaluation(values, "quiz")
            score = judging.board_fields(self.competition, quiz, step).get("quiz_score")
            if score is not None:
                step = quiz
            return score

        return send

    def uploads(self, name: str, scratch: Path) -> Board:
        """Return a board that is reached by the real uploads of a new entrant."""
        from competition.models import Submission, User
        from competition.services.entrants import admission
        from competition.services.files import uploads
        from competition.services.guards import access
        from competition.services.submissions import accepting, judging

        user = User.objects.create_user(name)
        admission.join(access.visit(self.competition.slug, user))

        def send(values: Floats) -> float | None:
            self.rows.with_columns(prediction=values).write_csv(scratch / "probe.csv")
            sent = accepting.accept(
                self.competition, user, uploads.Upload(scratch / "probe.csv", "probe.csv")
            )
            judging.score_next()
            return Submission.objects.get(pk=sent.submission.pk).quiz_score

        return send

    def gains(self, blend: Floats) -> list[float]:
        return [
            self.evaluation(self.start, on).value("rmse") - self.evaluation(blend, on).value("rmse")
            for on in ("quiz", "test")
        ]


def _attack_all(source: Path, scratch: Path, seeds: int, probes: int) -> dict[str, Any]:
    import django

    os.environ.update(DJANGO_SETTINGS_MODULE="competition.settings", HOLDOUT_DATA_DIR=str(scratch / "data"))
    os.environ.update(EMBEDDED)
    django.setup()
    from competition.runtime import bootstrap

    bootstrap.migrate()
    trials: dict[str, tuple[str, Attack]] = {
        "Plain attack, plain board": ("plain", plain_attack),
        "Plain attack, Ladder": ("ladder", plain_attack),
        "Adapted attack, Ladder": ("ladder", adapted_attack),
    }
    results: dict[str, Any] = {"agrees": True} | {label: [] for label in trials}
    for seed in range(seeds):
        contests = {board: _Contest(source, board, seed) for board in ("plain", "ladder")}
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], (probes, len(contests["plain"].start)))
        for number, (label, (board, attack)) in enumerate(trials.items()):
            contest = contests[board]
            blend = attack(contest.board(), contest.start, signs)
            results[label].append(contest.gains(blend))
            if seed == 0:
                uploaded = attack(contest.uploads(f"attacker{number}", scratch), contest.start, signs)
                results["agrees"] &= np.allclose(blend, uploaded, rtol=0, atol=1e-12)
    return results
