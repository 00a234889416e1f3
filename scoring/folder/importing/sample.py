"""Publishing an organiser's own sample submission in the order of qualifying.csv."""

from pathlib import Path

import numpy as np
import polars as pl

from scoring.data.arrays import pack
from scoring.data.chunks import chunks
from scoring.data.id_lookup import Ids
from scoring.folder.writing.files import FolderWriter
from scoring.readers.named.columns import Coded
from scoring.readers.named.submission_form import lists_form, values_form
from scoring.readers.named.table import open_named
from scoring.readers.published import PublicFiles
from scoring.tables import limits
from scoring.tables.cells import join_pieces
from scoring.tasks.imported.base import ImportedTask
from scoring.tasks.imported.query_judge import QueryJudge
from scoring.tasks.predictions import Predictions

SAMPLE_FILE = "public/sample_submission.csv"


def write_given_sample(
    folder: FolderWriter, path: Path, task: ImportedTask, public: PublicFiles
) -> Predictions:
    """Check a sample as any submission is, write the columns that count in the form that it has, and return it."""
    judge = task.judge(public, "qualifying")
    assert isinstance(judge, QueryJudge)
    sample = judge.read(path, max_bytes=limits.MAX_BYTES, accepted=False, metrics=())
    with open_named(path) as source:
        form = (values_form if task.predicts_values else lists_form)(source, task.schema)
        table = join_pieces(list(source.pieces()))
    query = judge.queries.find([Coded.of(table.text(column)) for column in form.query])
    within = np.zeros_like(query)
    if not task.free_lists and len(query) > len(judge.queries):  # a row for each candidate
        items = table.text(form.items[0])
        within = Ids(items).find(items)
    order = np.argsort(pack(query, within), kind="stable")
    others = {
        table.name(column) or "prediction": table.columns[column] for column in (*form.items, *form.values)
    }
    frames = (
        judge.queries.frame(query[order[rows]]).hstack(pl.DataFrame(others)[order[rows]])
        for rows in chunks(len(order), times=8)
    )
    folder.write_csv(SAMPLE_FILE, frames)
    return sample
