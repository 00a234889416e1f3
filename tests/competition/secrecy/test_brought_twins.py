"""Twins that an organiser imports or splits from a log, each from its own files, look the same to everyone."""

import random
from unittest.mock import patch

import pytest
import time_machine

from competition import storage
from competition.services.setup import drafts
from tests import brought, cast
from tests.competition.secrecy.opened_files import watch
from tests.competition.secrecy.play import START, Play
from tests.competition.secrecy.test_secrecy import everything_on  # noqa: F401
from tests.routes import routes, undone

pytestmark = pytest.mark.django_db


class BroughtPlay(Play):
    """Gets each route of the competition. The other twins visit the rest of the site too, and post every form."""

    roles = ("player", "organiser")
    posts_forms = False

    def __init__(self, files, predictions, caplog, route_names=None):
        self.brought, self.predictions = files, predictions
        own = [route.name for route in routes() if {"slug", "submission_id"} & set(route.parameters)]
        super().__init__(None, None, caplog, route_names=route_names or [*own, "home"])

    def make_draft(self, task, leaderboard):
        return self.brought.draft(self.people["organiser"])


def seen_of(*arguments):
    """Set a twin up, play it, and undo both. Return what was seen, and the rows of its two keys."""
    with (
        undone(),
        time_machine.travel(START, tick=False),
        patch("secrets.token_bytes", random.Random(0).randbytes),
    ):
        play = BroughtPlay(*arguments)
        keys = [cast.rows(play.contest, f"secret/{name}.csv") for name in ("quiz", "test")]
        opened = watch(cast.split_file(play.contest, "secret/test.csv"))
        seen = play.run()
        assert not opened
        assert seen["table Submission"].count(b"'status': 'scored'") >= 8
        storage.discard(play.contest.folder)
    return seen, *keys


def differences(first, second):
    return {at: (first.get(at), second.get(at)) for at in first | second if first.get(at) != second.get(at)}


def users_without_an_answer(rows):
    return {row["user"] for row in rows} - {
        row["user"] for row in rows if row.get("items") or row.get("grade", "0") != "0"
    }


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("rating", {}),
        ("probability", {"leaderboard": "ladder"}),
        ("rerank", {}),
        ("topn", {"training": brought.TRAINING, "empty": "zero", "leaderboard": "ladder"}),
    ],
)
def test_imported_twins_differ_in_answers_usage_and_empty_queries_and_look_the_same(task, options, caplog):
    (first, quiz, test), (second, other_quiz, other_test) = (
        seen_of(
            brought.imported(task, twin, **options), lambda noise: brought.predictions(task, noise), caplog
        )
        for twin in (0, 1)
    )
    assert not {row["user"] for row in quiz} & {row["user"] for row in other_quiz}
    assert len(test) != len(other_test)
    if task in ("rerank", "topn"):
        assert 0 < len(users_without_an_answer(test)) != len(users_without_an_answer(other_test))
    assert differences(first, second) == {}


def test_twins_of_a_log_differ_in_what_the_test_users_did_and_look_the_same(caplog):
    first, quiz, test = seen_of(brought.from_log(), brought.log_predictions, caplog)
    changed = brought.from_log({row["user"] for row in test})
    second, other_quiz, other_test = seen_of(changed, brought.log_predictions, caplog)
    assert quiz == other_quiz
    assert {row["user"] for row in test if not row["item"]} != {
        row["user"] for row in other_test if not row["item"]
    }
    assert differences(first, second) == {}


def test_these_twins_catch_a_size_that_is_kept_from_the_import(caplog, monkeypatch):
    attach = drafts.splitting.attach

    def leaky(competition, built):
        competition.description = dict(built.made.summary)["Queries"]
        attach(competition, built)

    monkeypatch.setattr(drafts.splitting, "attach", leaky)
    first, second = (
        seen_of(
            brought.imported("rating", twin),
            lambda noise: brought.predictions("rating", noise),
            caplog,
            ["overview"],
        )[0]
        for twin in (0, 1)
    )
    assert any("player get /c/prize/" in where for where in differences(first, second))
