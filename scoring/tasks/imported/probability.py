"""The probability of a click, a purchase or any other yes."""

import numpy as np

from scoring.data.arrays import Flags, Floats
from scoring.metrics.case import LabelsCase
from scoring.readers.published import PublicFiles
from scoring.readers.submissions import Rows
from scoring.tasks.imported.shapes import ImportedValues


class Probability(ImportedValues):
    name = "probability"
    title = "Probability"
    summary = "Say for each query how likely it is that the answer is yes, as for a click or a purchase."
    submission_help = (
        "One row for every query in qualifying.csv, in any order, with a probability from 0 to 1."
    )
    default_metric = "logloss"
    only_metrics = (
        *("logloss", "nce", "rce", "global_auc", "average_precision", "error_rate"),
        *("rmse", "mse", "mae", "auc"),
    )
    case = LabelsCase
    value_word = "label"
    answer_rule = "A label is 0 or 1"
    fixed_scale = (0.0, 1.0)

    @staticmethod
    def is_answer(values: Floats) -> Flags:
        return (values == 0) | (values == 1)

    def check(self, rows: Rows, public: PublicFiles) -> None:
        if not len(outside := np.flatnonzero((rows.value < 0) | (rows.value > 1))):
            return
        if not public.clip:
            problem = f"the prediction {rows.value[outside[0]]:g} is no probability"
            raise rows.fault(outside, problem, "Give a number from 0 to 1: a logit needs the sigmoid")
        rows.note(
            f"{len(outside):,} prediction(s) outside 0 to 1 (first on {rows.where(outside[0])}): clipped"
        )
