import io
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from competition.models import Competition, Submission, User
from competition.services.accounts import tokens
from competition.services.setup import demo
from competition.services.submissions import boards
from scoring.data.progress import silent
from scoring.data.settings import ReadSettings
from tests import cast

pytestmark = pytest.mark.django_db


def manage(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=out)
    return out.getvalue()


def create(*flags):
    manage("create_competition", "prize", cast.ratings_file(), *flags)
    return Competition.objects.get()


def test_a_competition_runs_from_the_command_line_with_no_user_and_no_worker(tmp_path):
    contest = create()
    assert (contest.state, contest.entry, contest.closes_at, contest.daily_limit) == (
        "open",
        "public",
        None,
        5,
    )
    assert [row.team for row in boards.page(contest).rows] == ["bias", "mean"]
    player = tokens.find_owner(manage("issue_token", "player", "--create").splitlines()[-1])
    cast.send(contest, cast.join(contest, player))
    manage("export_split", "prize", "--out", tmp_path / "split")
    assert (tmp_path / "split/secret/test.csv").read_bytes() == cast.split_file(
        contest, "secret/test.csv"
    ).read_bytes()
    with pytest.raises(CommandError, match="Close the competition first"):
        manage("reveal_competition", "prize")
    manage("close_competition", "prize")
    for _ in range(2):
        assert "The winner is player" in manage("reveal_competition", "prize", "--publish-bundle")
    assert cast.fresh(contest).bundle
    assert contest.events.filter(action="reveal").count() == 1


def test_a_deadline_without_an_offset_is_in_the_named_zone():
    contest = create(
        "--closes", "2031-07-01T17:00", "--time-zone", "Europe/Berlin", "--metric", "MAE", "--metric", "rmse"
    )
    assert (contest.closes_at, contest.metric, contest.extra_metrics) == (
        datetime(2031, 7, 1, 15, tzinfo=UTC),
        "mae",
        ["rmse"],
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--seed", "short"], "--insecure-seed"),
        (["--closes", "next week"], "not an ISO time"),
        (["--closes", "2031-10-26T02:30", "--time-zone", "Europe/Berlin"], "clocks change"),
        (["--closes", "2001-01-01"], "in the past"),
        (["--organiser", "nobody"], "Nobody has the username"),
        (["--metric", "accuracy"], "rmse"),
    ],
)
def test_a_refused_command_says_why_and_makes_nothing(flags, message):
    with pytest.raises(CommandError, match=message):
        create(*flags)
    assert not Competition.objects.exists()


def test_a_name_cannot_be_used_twice():
    create("--seed", "short", "--insecure-seed")
    with pytest.raises(CommandError, match="already a competition named prize"):
        create()


def test_an_export_never_overwrites(tmp_path):
    create()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CommandError, match="not an empty folder"):
        manage("export_split", "prize", "--out", tmp_path)


def test_a_fault_in_the_ratings_names_the_flag_that_settles_it(tmp_path):
    (tmp_path / "bad.csv").write_text(cast.ratings_file().read_text() + "1,2,five,2020-01-01\n")
    with pytest.raises(CommandError, match=r"line 3602.* --skip-bad-rows"):
        manage("create_competition", "prize", tmp_path / "bad.csv")


def test_a_token_is_not_issued_to_an_unknown_user_unless_asked():
    with pytest.raises(CommandError, match=r"Nobody has the username.*HOLDOUT_DATA_DIR"):
        manage("issue_token", "nobody")


def test_the_demo_is_labelled_synthetic_leaves_its_references_to_the_queue_and_is_found_again():
    stranger = cast.user("organiser")
    first = demo.prepare(None, silent, ReadSettings())
    assert demo.prepare(None, silent, ReadSettings()) == first
    assert "synthetic" in Competition.objects.get().title
    assert list(Submission.objects.values_list("status", flat=True)) == ["queued"] * 4
    assert User.objects.get(username=first.username, is_superuser=True).check_password(first.password)
    assert not cast.fresh(stranger).can_create


@pytest.mark.parametrize(("columns", "task"), [(3, "rating"), (2, "topn")])
def test_the_demo_suits_itself_to_a_file_without_times_or_ratings(tmp_path, columns, task):
    lines = [",".join(line.split(",")[:columns]) for line in cast.ratings_file().read_text().splitlines()]
    (tmp_path / "own.csv").write_text("\n".join(lines) + "\n")
    demo.prepare(tmp_path / "own.csv", silent, ReadSettings())
    manifest = Competition.objects.get().split.manifest
    assert (manifest["task"], manifest["protocol"]) == (task, "random")
