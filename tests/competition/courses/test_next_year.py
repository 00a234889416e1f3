"""Copying a competition, and archiving one."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.core.management import CommandError
from django.utils import timezone

from competition import storage
from competition.backups.writing import _named_files
from competition.models import Competition
from competition.services.entrants import hand_ins
from competition.services.guards.errors import WrongState
from competition.services.setup import copying
from competition.services.setup.plans import Plan
from competition.services.submissions import boards
from scoring.data.settings import SplitSettings
from scoring.results.bundle.verify import verify_bundle
from tests import cast, course
from tests.competition.courses.test_milestones import bundle_of
from tests.competition.management.test_management_commands import manage
from tests.competition.web.organiser.paper import address, words
from tests.competition.web.organiser.steps import file, split
from tests.competition.web.organiser.test_import import choose

pytestmark = pytest.mark.django_db
RULES = {"title": "RS", "rules": "Be kind", "daily_limit": 3, "max_finals": 1, "time_zone": "Asia/Tokyo"}
JUDGING = ("task", "metric", "extra_metrics", "leaderboard")


def same(contest, names):
    return [getattr(cast.fresh(contest), name) for name in names]


@pytest.mark.parametrize("way", ["pages", "command"])
def test_a_copy_has_the_texts_rules_and_metrics_no_people_and_a_split_of_its_own(way):
    plan = Plan(
        split=SplitSettings(task="topn", protocol="random"),
        metric="map@5",
        extra_metrics=("hr@5",),
        leaderboard="ladder",
    )
    olga = cast.user("olga")
    old = cast.competition(plan=plan, organiser=olga, closes_at=timezone.now() + timedelta(days=1), **RULES)
    cast.join(old, "ann")
    course.load_roster(old)
    manage("copy_competition", "prize", "next")
    new, site = Competition.objects.get(slug="next"), cast.browser(olga)
    assert (new.state, new.closes_at, new.teams.count(), new.roster.count()) == ("draft", None, 0, 0)
    if way == "pages":
        assert "Give the copy its data" in words(site.get(address("dashboard", new), follow=True))
        site.post(address("replace_file", new, "source"), {"file": file(cast.ratings_file().read_text())})
        cast.work()
        split(site, new)
    else:
        manage("create_competition", "next", cast.ratings_file())
        with pytest.raises(CommandError, match="already a competition"):
            manage("create_competition", "next", cast.ratings_file())
    assert same(new, [*RULES, *JUDGING]) == same(old, [*RULES, *JUDGING])
    new = cast.fresh(new)
    assert new.split.manifest["settings"] == old.split.manifest["settings"]
    assert new.split.checksums["secret/test.csv"] != old.split.checksums["secret/test.csv"]
    assert new.invite_code != old.invite_code


def test_a_copy_of_an_import_asks_for_answers_and_finds_their_sides_again(contest):
    root = cast.user("root", is_superuser=True)
    new, site = copying.copy(contest, root, "next"), cast.browser(root)
    site.post(address("replace_file", new, "source"), {"file": file(course.ANSWERS)})
    cast.work()
    assert "by the column Usage" in words(choose(site, new))
    assert cast.fresh(new).metric == "mae"


@pytest.fixture
def ended(wait):
    contest = course.competition(max_finals=1, hand_in_megabytes=1)
    course.load_roster(contest)
    course.add_milestone(contest)
    ann = course.enrol(contest, "ann")
    contest.sent = [course.submit(contest, ann, error, error) for error in (0.9, 0.5)]
    hand_ins.add(contest, ann, cast.upload("By Ann", "ann.pdf"))
    wait(2)
    contest.sent += [course.submit(contest, ann, error, error) for error in (0.4, 0.1)]
    with pytest.raises(CommandError, match="after its reveal"):
        manage("archive_competition", "course")
    cast.close_and_reveal(contest)
    return contest


def test_archiving_keeps_the_finals_the_boards_and_a_bundle_that_verifies(
    ended, django_capture_on_commit_callbacks
):
    before = boards.page(cast.fresh(ended)), course.grades(ended, "name", "test_score", "mid_test_score")
    with django_capture_on_commit_callbacks(execute=True):
        manage("archive_competition", "course")
    stored = storage.sizes(ended.folder)
    assert [(row.file in stored, row.predictions_file in stored) for row in ended.sent] == [
        (False,) * 2,
        (True,) * 2,
    ] * 2
    assert _named_files() == set(stored)
    assert (
        boards.page(cast.fresh(ended)),
        course.grades(ended, "name", "test_score", "mid_test_score"),
    ) == before
    assert verify_bundle(bundle_of(ended))["verified"]
    with pytest.raises(WrongState, match="archived"):
        cast.send(ended, ended.sent[0].user, course.off_by(1, 1), late=True)


def test_erasing_people_leaves_the_scores_and_no_row_that_names_them(ended):
    manage("archive_competition", "course", "--erase-people")
    assert [(row.rank, row.score) for row in boards.page(cast.fresh(ended)).rows[:1]] == [(1, 0.1)]
    models = [model for model in apps.get_app_config("competition").get_models() if model.__name__ != "User"]
    everything = repr([list(model.objects.values()) for model in models])
    assert [word for word in ("'ann", "Åberg", "'007", "example.edu") if word in everything] == []
