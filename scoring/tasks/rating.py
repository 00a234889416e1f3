"""Rating prediction."""

from scoring.tasks.ratings_judge import Answered
from scoring.tasks.shapes.values import ValueTask


class Rating(ValueTask):
    name = "rating"
    title = "Rating prediction"
    summary = "Predict the rating that a user gave an item, as in the Netflix Prize."
    submission_help = "One row for every pair in qualifying.csv, in any order, with the predicted rating."
    default_metric = "rmse"
    formats = ("parquet", "netflix")

    def check(self, submission: Answered) -> None:
        """Note predictions that seem to be on another scale, though they may all lie inside this one."""
        rows, public = submission.rows, submission.public
        assert public.scale is not None
        (low, high), mean = public.scale, rows.value.mean()
        if public.training_mean is not None and abs(mean - public.training_mean) > (high - low) / 4 > 0:
            rows.note(
                f"the predictions average {mean:.3g}, but the training ratings {public.training_mean:.3g}. "
                f"Are they on the rating scale of {low:g} to {high:g}?"
            )


TASK = Rating()
