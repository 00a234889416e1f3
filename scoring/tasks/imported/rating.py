"""Rating prediction, for any kind of query."""

import numpy as np

from scoring.data.arrays import Flags, Floats
from scoring.readers.published import PublicFiles
from scoring.readers.submissions import Rows
from scoring.tasks.imported.shapes import ImportedValues
from scoring.tasks.questions.faults import check_scale

# The squares of errors are squared again for the Ladder, and must stay finite.
_LARGEST = 1e50


class Rating(ImportedValues):
    name = "rating"
    title = "Rating prediction"
    summary = "Predict a number, such as a rating, for each query."
    submission_help = "One row for every query in qualifying.csv, in any order, with the predicted number."
    default_metric = "rmse"
    value_word = "rating"
    answer_rule = f"A rating is at most {_LARGEST:g} in size"
    own_settings = frozenset({"scale"})

    @staticmethod
    def is_answer(values: Floats) -> Flags:
        return np.abs(values) <= _LARGEST

    def check(self, rows: Rows, public: PublicFiles) -> None:
        if public.scale is not None:
            check_scale(rows, public.scale, clip=public.clip)
        elif len(huge := np.flatnonzero(~self.is_answer(rows.value))):
            problem = f"the prediction {rows.value[huge[0]]:g} is past the limit of {_LARGEST:g}"
            raise rows.fault(huge, problem, "Did the model diverge?")
