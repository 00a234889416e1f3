"""The CSV files of the four sets, and the task's own public files."""

from contextlib import ExitStack

from scoring.data.progress import Progress
from scoring.folder.writing.files import FolderWriter
from scoring.splits.labels import PROBE, TRAINING
from scoring.splits.public_rows import are_whole
from scoring.splits.published_columns import PublishedColumns
from scoring.tasks.split_task import PublicTables


def write_public_ratings(folder: FolderWriter, columns: PublishedColumns, progress: Progress) -> None:
    """Write training.csv and probe.csv."""
    folder.write_csv("public/training.csv", columns.public_rows(TRAINING, progress, "Writing training"))
    folder.write_csv("public/probe.csv", columns.public_rows(PROBE))


def write_public_tables(folder: FolderWriter, tables: PublicTables) -> None:
    """Append each piece to the public file that it names."""
    with ExitStack() as opened:
        appenders = {}
        for name, frame in tables:
            if name not in appenders:
                appenders[name] = opened.enter_context(folder.csv(f"public/{name}"))
            appenders[name](frame)


def write_answer_keys(folder: FolderWriter, columns: PublishedColumns) -> None:
    """Write quiz.csv and test.csv. Neither's spelling depends on the other's ratings."""
    ratings = columns.division.entries.rating
    for name, marked in columns.division.quiz_and_test():
        whole = ratings is None or (columns.whole_ratings and are_whole(ratings[marked]))
        answers = (columns.answers(rows, whole=whole) for rows in columns.marked_rows(marked))
        folder.write_csv(f"secret/{name}.csv", answers)
