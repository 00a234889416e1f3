"""What a team can be asked to predict. Importing this loads no array library."""

from dataclasses import dataclass

__all__ = ["TASKS", "Task"]


@dataclass(frozen=True)
class Task:
    """All that pages and commands need to know of a task, so that they never branch on its name."""

    name: str
    title: str
    summary: str
    default_protocol: str
    default_metric: str
    protocols: tuple[str, ...]  # those that a competition may use
    reference: str  # the model that improvements are measured against
    submission_columns: tuple[str, ...]
    submission_help: str
    unit: str  # what quiz and test are divided by: "ratings" or "users"
    caveat: str = ""


_HOLD_OUTS = ("netflix", "random", "temporal", "leave-one-out", "debiased")

_RATING = Task(
    name="rating",
    title="Rating prediction",
    summary="Predict the rating that a user gave an item, as in the Netflix Prize.",
    default_protocol="netflix",
    default_metric="rmse",
    protocols=_HOLD_OUTS,
    reference="bias",
    submission_columns=("user", "item", "prediction"),
    submission_help="One row for every pair in qualifying.csv, in any order, with the predicted rating.",
    unit="ratings",
)

_SAMPLED = Task(
    name="sampled",
    title="Ranking of sampled candidates",
    summary="Find each user's latest item among a sample of items that the user has never seen.",
    default_protocol="leave-one-out",
    default_metric="ndcg@10",
    protocols=("leave-one-out",),
    reference="popular",
    submission_columns=("user", "item", "prediction"),
    submission_help=(
        "One row for every candidate in qualifying.csv, in any order, with a score. "
        "A higher score ranks first, and only the order within a user counts."
    ),
    unit="users",
    caveat=(
        "Sampled metrics can order models differently from a ranking of the full catalogue: beating a few "
        "sampled negatives is an easier job. Choose the topn task to find the best full ranking."
    ),
)

_TOPN = Task(
    name="topn",
    title="Top-N recommendation",
    summary="Recommend a ranked list to each user, from the whole catalogue.",
    default_protocol="netflix",
    default_metric="ndcg@10",
    protocols=_HOLD_OUTS,
    reference="popular",
    submission_columns=("user", "item", "rank"),
    submission_help=(
        "A list for every user in qualifying.csv: one row for each recommended item of items.csv, rank 1 "
        "being the best. Items that the user has in training.csv or probe.csv are dropped, and places left "
        "empty count as wrong, so list at least as many items as the metric's K, such as 10 for nDCG@10. "
        "A list may hold 1,000 items, or as few as 100 when there are more than 50,000 users."
    ),
    unit="users",
)

TASKS: dict[str, Task] = {task.name: task for task in (_RATING, _SAMPLED, _TOPN)}
