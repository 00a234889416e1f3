"""The CSV files of the four sets, and the sample submission."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.data.progress import Progress, silent
from scoring.folder.writing.columns import Columns
from scoring.folder.writing.files import FolderWriter
from scoring.splits import ordering
from scoring.splits.division import Division
from scoring.splits.labels import PROBE, QUALIFYING, TRAINING
from scoring.splits.negatives import candidates
from scoring.splits.ordering import chunks
from scoring.splits.public_rows import are_whole
from scoring.splits.sampler import Unseen

_SAMPLE_LIST_LENGTH = 10


def marked_rows(
    marked: NDArray[np.bool_], progress: Progress = silent, stage: str = ""
) -> Iterator[NDArray[np.int64]]:
    """The numbers of the marked rows, in pieces of a size that is good to write."""
    for chunk in chunks(len(marked), 8 * ordering.CHUNK_ROWS):
        progress(stage, chunk.start / len(marked))
        yield chunk.start + np.flatnonzero(marked[chunk])


def write_public_ratings(
    folder: FolderWriter, division: Division, columns: Columns, progress: Progress
) -> None:
    """training.csv and probe.csv."""
    training = marked_rows(division.labels == TRAINING, progress, "Writing training")
    folder.write_csv("public/training.csv", map(columns.answers, training))
    folder.write_csv("public/probe.csv", map(columns.answers, marked_rows(division.labels == PROBE)))


def write_answer_keys(folder: FolderWriter, division: Division, columns: Columns) -> None:
    """quiz.csv and test.csv. Neither's spelling depends on the other's ratings."""
    quiz, ratings = division.quiz(), division.entries.rating
    for name, marked in (("quiz", quiz), ("test", (division.labels == QUALIFYING) & ~quiz)):
        whole = ratings is None or (columns.whole_ratings and are_whole(ratings[marked]))
        folder.write_csv(
            f"secret/{name}.csv", (columns.answers(rows, whole=whole) for rows in marked_rows(marked))
        )


def write_qualifying(
    folder: FolderWriter, division: Division, columns: Columns, mean_rating: float, progress: Progress
) -> None:
    """What a team is asked, and a valid answer to it that knows nothing."""
    stage = "Writing qualifying"
    with folder.csv("public/qualifying.csv") as ask, folder.csv("public/sample_submission.csv") as answer:
        if division.settings.task == "rating":
            for rows in marked_rows(division.labels == QUALIFYING, progress, stage):
                ask(frame := columns.questions(rows))
                answer(frame.select("user", "item", prediction=round(mean_rating, 4)))
        elif division.settings.task == "sampled":
            for users, items in candidates(division, QUALIFYING):
                progress(stage, 0.5 * int(users[0]) / division.entries.n_users)
                ask(frame := columns.pairs(users, items))
                answer(frame.with_columns(prediction=0))
            with folder.csv("public/probe_candidates.csv") as append:
                for users, items in candidates(division, PROBE):
                    progress(stage, 0.5 + 0.5 * int(users[0]) / division.entries.n_users)
                    append(columns.pairs(users, items))
        else:
            ask(columns.users.of(division.users_in(QUALIFYING)).to_frame())
            for frame in _first_unseen_items(division, columns):
                answer(frame)


def _first_unseen_items(division: Division, columns: Columns) -> Iterator[pl.DataFrame]:
    """For each qualifying user, the first items of the catalogue that are not among their public ones."""
    entries, in_catalogue = division.entries, division.item_counts[TRAINING] > 0
    catalogue, place = np.flatnonzero(in_catalogue), np.cumsum(in_catalogue) - 1
    everyone = division.users_in(QUALIFYING)
    for chunk in chunks(len(everyone), max(1, ordering.CHUNK_ROWS // 64)):
        users = everyone[chunk]
        rows, owner = entries.rows_of(users)
        public = division.labels[rows] <= PROBE
        unseen = Unseen(owner[public], place[entries.item[rows[public]]], len(users), len(catalogue))
        owner, nth = np.nonzero(np.arange(_SAMPLE_LIST_LENGTH) < unseen.counts[:, None])
        yield columns.pairs(users[owner], catalogue[unseen.nth(owner, nth)]).with_columns(
            rank=pl.Series(nth + 1)
        )
