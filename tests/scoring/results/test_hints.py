"""Each hint appears for its planted mistake, and none for a reference model that beats the floor."""

from functools import cache

import polars as pl
import pytest

from harness import ROOT
from scoring.baselines import models_for, write_baseline
from scoring.data.settings import SplitSettings
from scoring.folder.making import make_split
from scoring.folder.split_folder import SplitFolder
from scoring.results import hints, ranking
from scoring.tasks import TASKS

SOURCES = {
    "synthetic": ROOT / "fixtures/synthetic-ratings.csv",
    "MovieLens": ROOT.parent / "shared/data/ml-latest-small/ratings.csv",
}
VALUE, RANK = pl.col("prediction"), pl.col("rank")


class Contest:
    def __init__(self, source, task, root):
        make_split(source, root / "split", seed="hints", settings=SplitSettings(task=task))
        self.folder, self.root = SplitFolder(root / "split"), root
        self.metric = self.folder.task.metrics.find(self.folder.task.default_metric)
        self.entry = cache(self.entry)
        models = self.folder.task.reference, "mean" if task == "rating" else "random"
        self.reference, self.floor = (self.scored(self.entry(model))[1] for model in models)

    def entry(self, model):
        write_baseline(self.folder, model, self.root / "entry.csv")
        return pl.read_csv(self.root / "entry.csv")

    def scored(self, frame):
        frame.write_csv(self.root / "entry.csv")
        predictions = self.folder.read_submission(self.root / "entry.csv")
        return predictions, ranking.published_score(self.folder.score(predictions, "quiz")[self.metric.name])

    def hints(self, frame):
        """Return the hints when the score is shown, and when the Ladder holds it back."""
        predictions, score = self.scored(frame)
        boards = (hints.Shown(shown, self.reference, self.floor) for shown in (score, None))
        return [hints.hints(self.folder, predictions, self.metric, board) for board in boards]


@pytest.fixture(scope="module", params=SOURCES)
def contest_of(request, tmp_path_factory):
    if not SOURCES[request.param].exists():
        pytest.skip("the shared ratings are absent")
    return cache(lambda task: Contest(SOURCES[request.param], task, tmp_path_factory.mktemp(task)))


def one_list_for_all(lists):
    return (
        lists.select("user")
        .unique()
        .join(lists.filter(pl.col("user") == lists["user"][0]).drop("user"), how="cross")
    )


MISTAKES = {
    "shuffled": ("rating", lambda f: f.with_columns(VALUE.shuffle(0)), "unrelated to what training suggests"),
    "mirrored": ("rating", lambda f: f.with_columns(prediction=7 - VALUE), "upside down"),
    "constant": ("rating", lambda f: f.with_columns(prediction=2), "all alike"),
    "shuffled scores": ("sampled", lambda f: f.with_columns(VALUE.shuffle(0)), "unrelated to what training"),
    "negated scores": ("sampled", lambda f: f.with_columns(-VALUE), "upside down"),
    "a score a user": ("sampled", lambda f: f.with_columns(prediction=pl.col("user")), "all alike"),
    "ranks as scores": ("topn", lambda f: f.rename({"rank": "score"}), "upside down"),
    "one item": ("topn", lambda f: f.filter(RANK == 1), "too short: a typical one has 1 of the 10"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_gets_its_hint_and_no_other(contest_of, mistake):
    task, spoil, words = MISTAKES[mistake]
    contest = contest_of(task)
    shown, held_back = contest.hints(spoil(contest.entry(TASKS[task].reference if task != "topn" else "knn")))
    assert [words in hint for hint in held_back] == [True]
    assert [hint for hint in shown if "worse than" not in hint] == held_back


def test_only_a_shown_score_is_called_worse_than_the_mean(contest_of):
    contest = contest_of("rating")
    too_low = contest.entry("bias").with_columns(VALUE - 1)
    worse = (
        f"this is worse than predicting the mean of training for everything, which scores {contest.floor:.4f}"
    )
    assert contest.hints(too_low) == [[worse], []]


def test_random_lists_are_unrelated_and_one_list_for_all_is_alike(contest_of):
    contest = contest_of("topn")
    assert contest.hints(contest.entry("random")) == [[hints.UNRELATED_ORDER]] * 2
    assert [found[-1] for found in contest.hints(one_list_for_all(contest.entry("random")))] == [
        hints.SAME_LISTS
    ] * 2


def test_the_rarest_items_are_upside_down(contest_of):
    contest = contest_of("topn")
    counts = (
        pl.read_csv(contest.folder.path("public/training.csv")).group_by("item").len().sort("len", "item")
    )
    rare = counts.head(len(counts) // 4)["item"]
    users = contest.entry("popular")["user"].unique(maintain_order=True)
    rows = [(user, item, rank) for user in users for rank, item in enumerate(rare.sample(10, seed=user), 1)]
    assert contest.hints(pl.DataFrame(rows, ["user", "item", "rank"], orient="row"))[1] == [
        hints.UPSIDE_DOWN_ORDER
    ]


@pytest.mark.parametrize("task", TASKS)
def test_the_reference_models_get_none(contest_of, task):
    contest = contest_of(task)
    for model in set(models_for(TASKS[task])) - {"mean", "random"}:
        assert contest.hints(contest.entry(model)) == [[], []], model
