from datetime import UTC, datetime

import pytest

from competition import storage
from competition.models import Competition, Draft, Job, Split
from competition.services.guards.errors import Forbidden, Refusal, WrongState
from competition.services.queue import jobs, leases
from competition.services.setup import drafts, lifecycle, rules
from competition.services.setup.plans import Plan
from competition.services.submissions import boards
from competition.services.workers import job_runner
from scoring.data.errors import InputError
from scoring.data.settings import SplitSettings
from tests import cast

pytestmark = pytest.mark.django_db


def draft(content=None):
    content = cast.ratings_file().read_bytes() if content is None else content
    made = drafts.create(cast.user("organiser", may_create=True), "prize", "Prize", cast.upload(content))
    cast.work()
    return made


def split(contest, plan=None):
    drafts.request_split(contest, "organiser", plan or Plan())
    cast.work()
    return cast.fresh(contest)


def test_only_those_named_can_create_a_competition():
    with pytest.raises(Forbidden):
        drafts.create(cast.user("anyone"), "prize", "Prize", cast.upload("1,2,3\n"))


def test_opening_commits_to_the_split_and_deletes_the_source(django_capture_on_commit_callbacks):
    contest = draft()
    assert Draft.objects.get().inspection["rows"] == 3600
    source = storage.local_path(Draft.objects.get().source)
    with pytest.raises(WrongState, match="not been split"):
        lifecycle.open_competition(contest, "organiser")
    split(contest)
    with django_capture_on_commit_callbacks(execute=True):
        contest = lifecycle.open_competition(contest, "organiser")
    assert (contest.state, len(contest.commitment)) == ("open", 64)
    assert (source.exists(), Draft.objects.exists()) == (False, False)
    assert [row.team for row in boards.page(contest).rows] == ["bias", "mean"]
    with pytest.raises(WrongState):
        split(contest)
    with pytest.raises(WrongState, match="commitment"):
        rules.change(contest, "organiser", max_finals=3)


def test_a_draft_can_be_split_again_with_a_new_secret():
    contest = draft()
    first = split(contest).split.checksums["secret/test.csv"]
    assert split(contest).split.checksums["secret/test.csv"] != first
    contest = split(contest, Plan(split=SplitSettings(task="topn")))
    assert (contest.metric, [row.team for row in boards.page(contest).rows]) == (
        "ndcg@10",
        ["popular", "random"],
    )


def test_a_split_that_was_overtaken_drops_its_result():
    contest = draft()
    drafts.request_split(contest, "organiser", Plan())
    overtaken = leases.claim_first(job_runner.waiting())
    contest = split(contest, Plan(split=SplitSettings(task="sampled")))
    with pytest.raises(leases.LeaseLost):
        drafts.run_split(overtaken, lambda stage, share: None)
    assert Split.objects.get().manifest["task"] == "sampled"


def test_a_bad_ratings_file_is_explained_and_can_be_replaced():
    contest = split(draft(cast.ratings_file().read_text() + "1,2,three,4\n"))
    error = jobs.latest(contest, Job.Kind.SPLIT).error
    assert "Line 3602" in error
    assert "“Skip bad rows”" in error
    assert (contest.state, Split.objects.exists()) == ("draft", False)
    drafts.replace_file(contest, "source", cast.upload(cast.ratings_file().read_bytes()))
    assert lifecycle.open_competition(split(contest), "organiser").state == "open"


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (Plan(metric="accuracy"), "rmse"),
        (Plan(metric="rmse", split=SplitSettings(task="topn")), "ndcg"),
        (Plan(metric="hr@10"), "hr@10"),
        (Plan(split=SplitSettings(protocol="kfold")), "netflix"),
        (Plan(references=("oracle",)), "bias"),
        (Plan(leaderboard="secret"), "ladder"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_and_leaves_no_competition(plan, message):
    with pytest.raises(InputError, match=message):
        cast.competition(plan=plan)
    assert not Competition.objects.exists()


@pytest.mark.parametrize(
    "bad",
    [
        {"daily_limit": -1},
        {"max_finals": 0},
        {"max_team_size": 99_999},
        {"time_zone": "Mars/Olympus"},
        {"closes_at": datetime(2001, 1, 1, tzinfo=UTC)},
        {"closes_at": datetime(9999, 12, 31, 23, 59, tzinfo=UTC)},
        {"last_call_days": 30},
        {"target_improvement": float("nan")},
        {"entry": "secret"},
        {"title": ""},
    ],
)
def test_a_bad_setting_is_refused_by_name(bad):
    with pytest.raises(Refusal) as refusal:
        cast.competition(**bad)
    assert [refusal.value.field] == list(bad)
