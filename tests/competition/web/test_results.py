import io
import zipfile

import pytest

from competition.models import Standing
from competition.services.results import bundles
from scoring.metrics import parse_metric
from scoring.tasks import TASKS
from tests import cast
from tests.competition.web.pages import rows, words

pytestmark = pytest.mark.django_db


def report_path(contest, person):
    return f"/c/prize/leaderboard/{cast.team_of(contest, person).pk}/"


def test_the_final_board_shows_movement_and_keeps_the_quiz_board_at_hand(client):
    contest = cast.competition()
    cast.submit(contest, cast.join(contest, "ann"), noise=0.1, test_noise=0.5)
    cast.submit(contest, cast.join(contest, "bob"), noise=0.3, test_noise=0.1)
    cast.close_and_reveal(contest)
    page, first = client.get("/c/prize/leaderboard/"), Standing.objects.get(rank=1)
    assert rows(page)[0].startswith(
        f"1 ▲ up 1 bob winner 1 {first.score:.4f} {first.low:.4f} – {first.high:.4f}"
    )
    assert "100.0%" in rows(page)[0]
    assert rows(page)[1].startswith("2 ▼ down 1 ann 2 0.")
    assert "Quiz against test" in words(page)
    assert rows(client.get("/c/prize/leaderboard/", {"board": "quiz"}))[0].startswith("1 ann")


def test_an_equal_team_is_marked_as_tied(client):
    contest = cast.competition()
    for name in ("ann", "bob"):
        cast.submit(contest, cast.join(contest, name), content=cast.predictions(contest, 0.2, seed=1))
    cast.close_and_reveal(contest)
    assert rows(client.get("/c/prize/leaderboard/"))[1].startswith("2 bob could be first 1–2")
    assert "1 other team is statistically tied" in words(client.get("/c/prize/"))


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
def test_a_report_has_every_metric_and_the_curves_but_only_after_the_reveal(client, task):
    contest = cast.competition(task=task)
    ann = cast.join(contest, "ann")
    cast.submit(contest, ann)
    assert client.get(report_path(contest, ann)).status_code == 409
    cast.close_and_reveal(contest)
    page = words(client.get(report_path(contest, ann)))
    assert [name for name in TASKS[task].metrics.names() if parse_metric(name).label not in page] == []
    assert "ROC curve" in page
    assert "Precision against recall" in page
    assert "Head against tail" in page


def test_the_bundle_is_offered_once_it_is_published(client):
    contest = cast.close_and_reveal(cast.competition())
    assert "not published it yet" in words(client.get("/c/prize/verify/"))
    assert client.get("/c/prize/bundle.zip").status_code == 404
    bundles.publish(contest, "organiser")
    cast.work()
    page = client.get("/c/prize/verify/")
    assert f"holdout verify prize-bundle.zip --commitment {contest.commitment}" in words(page)
    assert 'href="/c/prize/bundle.zip"' in page.text
    names = zipfile.ZipFile(io.BytesIO(client.get("/c/prize/bundle.zip").getvalue())).namelist()
    assert any(name.endswith("test.csv") for name in names)
