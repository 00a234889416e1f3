"""Before the reveal nothing depends on the test answers, and only quiz scores on which rows are quiz."""

import hashlib
import logging
import random
from collections import defaultdict

import pytest

from competition.models import Standing, Submission
from competition.services.files import stored_splits
from competition.services.submissions import judging
from tests import cast
from tests.competition.secrecy.opened_files import watch
from tests.competition.secrecy.play import METRICS_TOKEN, Play
from tests.routes import undone

pytestmark = pytest.mark.django_db
BOARDS = [("rating", "plain"), ("sampled", "ladder"), ("topn", "plain")]
A_FEW_ROUTES = ("leaderboard", "submission", "api:get_submission", "organiser:dashboard")


@pytest.fixture(autouse=True)
def everything_on(settings, caplog):
    settings.HAS_MAIL = True
    settings.METRICS_TOKEN = METRICS_TOKEN
    for logger in ("competition", "scoring", "django.request"):
        caplog.set_level(logging.DEBUG, logger)


def change_the_test_key(contest):
    """Other ratings, another candidate as the positive, or other held-out items and more of them."""
    rng = random.Random(0)
    rows = cast.rows(contest, "secret/test.csv")
    if contest.task == "rating":
        rows = [row | {"rating": int(row["rating"]) % 5 + 1} for row in rows]
    else:
        options = defaultdict(set)
        if contest.task == "sampled":
            for row in cast.rows(contest, "public/qualifying.csv"):
                options[row["user"]].add(row["item"])
        else:
            catalogue = {row["item"] for row in cast.rows(contest, "public/items.csv")}
            options = {row["user"]: set(catalogue) for row in rows}
        for row in (
            *rows,
            *cast.rows(contest, "public/training.csv"),
            *cast.rows(contest, "public/probe.csv"),
        ):
            options.get(row["user"], set()).discard(row["item"])
        count = 1 if contest.task == "sampled" else 9
        one_a_user = {row["user"]: row for row in rows}.values()
        rows = [
            row | {"item": item}
            for row in one_a_user
            for item in rng.sample(sorted(options[row["user"]]), count)
        ]
    text = "".join(",".join(map(str, line)) + "\n" for line in (rows[0], *(row.values() for row in rows)))
    cast.split_file(contest, "secret/test.csv").write_text(text)
    contest.split.checksums["secret/test.csv"] = hashlib.sha256(text.encode()).hexdigest()
    contest.split.save()


def differences_between_twins(play, key_opened=()):
    first = play.run()
    assert not key_opened
    change_the_test_key(play.contest)
    second = play.run()
    assert len(first) > len(play.routes)
    return {
        where: (first.get(where), second.get(where))
        for where in first | second
        if first.get(where) != second.get(where)
    }


def score_on_test(contest, content):
    stored_splits.open_folder.cache_clear()
    folder = stored_splits.open_folder(contest.split.folder)
    return folder.score(folder.read_submission(cast.upload(content).path), "test")


@pytest.mark.parametrize(("task", "leaderboard"), BOARDS)
def test_twins_that_differ_only_in_the_test_key_look_the_same_to_everyone(task, leaderboard, caplog):
    play = Play(task, leaderboard, caplog)
    before = score_on_test(play.contest, play.files[3])
    opened = watch(cast.split_file(play.contest, "secret/test.csv"))
    assert differences_between_twins(play, opened) == {}
    assert score_on_test(play.contest, play.files[3]) != before


@pytest.mark.parametrize("leak", ["note", "log", "order"])
def test_the_twins_catch_a_planted_leak(leak, caplog, monkeypatch):
    honest = judging.score

    def leaky(submission):
        honest(submission)
        if submission.status != "scored":
            return
        [secret] = score_on_test(
            submission.competition, judging.storage.local_path(submission.file).read_text()
        ).values()
        if leak == "note":
            Submission.objects.filter(pk=submission.pk).update(notes=[f"debug: {secret:.1f}"])
        elif leak == "log":
            judging.log.debug("private score %s", secret)
        else:
            type(submission.team).objects.filter(pk=submission.team_id).update(best_loss=secret)

    monkeypatch.setattr(judging, "score", leaky)
    found = differences_between_twins(Play("rating", "plain", caplog, route_names=A_FEW_ROUTES))
    where = {
        "note": "player get /api/v1/submissions/",
        "log": "log",
        "order": "visitor get /c/prize/leaderboard",
    }
    assert any(where[leak] in place for place in found)


@pytest.mark.parametrize(
    ("task", "leaderboard"), [("rating", "ladder"), ("sampled", "plain"), ("topn", "ladder")]
)
def test_everything_up_to_the_reveal_works_without_the_test_key_and_nothing_asks_for_it(
    task, leaderboard, caplog
):
    play = Play(task, leaderboard, caplog, route_names=A_FEW_ROUTES)
    key = cast.split_file(play.contest, "secret/test.csv")
    key.unlink()  # permissions would not stop a test that runs as root
    asked = watch(key)
    seen = play.run()
    assert (asked, b"'status': 'failed'" in seen["table Submission"]) == ([], False)
    assert seen["table Submission"].count(b"'status': 'scored'") == 11
    with pytest.raises(OSError, match=r"test\.csv"):
        cast.split_file(play.contest, "secret/test.csv")
    assert asked


def test_no_test_score_exists_until_the_reveal_and_then_it_does():
    contest = cast.competition()
    scored = cast.submit(contest, cast.join(contest, "player"), 0.3, test_noise=0.8)
    cast.close(contest)
    cast.work()
    assert (cast.fresh(scored).test_score, Standing.objects.exists()) == (None, False)
    cast.close_and_reveal(contest)
    assert cast.fresh(scored).test_score == pytest.approx(0.8, abs=0.1)


def faults(lines, at):
    user, item, _ = lines[at].split(",")
    others = [line for line in lines if not line.startswith(f"{user},")]
    yield others
    for bad in (
        f"{user},{item},nan",
        f"{user},{item},four",
        f"{user},{item},",
        f"{user},999999,3",
        f"{user},{item}",
    ):
        yield [*lines[:at], bad, *lines[at + 1 :]]
    yield [*lines, lines[at]]


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
def test_a_validation_error_is_the_same_whether_the_faulty_row_is_quiz_or_test(task):
    contest = cast.competition(task=task)
    player = cast.join(contest, "player")
    lines = cast.predictions(contest).splitlines()
    row = cast.rows(contest, "secret/quiz.csv")[0]
    at = next(n for n, line in enumerate(lines) if line.startswith(f"{row['user']},{row['item']},"))

    def errors():
        stored_splits.open_folder.cache_clear()
        with undone():
            sent = [
                cast.submit(contest, player, content="\n".join(file) + "\n") for file in faults(lines, at)
            ]
            return [(submission.status, submission.error, submission.notes) for submission in sent]

    as_quiz = errors()
    quiz, test = (cast.split_file(contest, f"secret/{name}.csv") for name in ("quiz", "test"))
    quiz_rows, test_rows = quiz.read_bytes(), test.read_bytes()
    quiz.write_bytes(test_rows)
    test.write_bytes(quiz_rows)
    assert errors() == as_quiz
    assert {status for status, *_ in as_quiz} == {"invalid"}
