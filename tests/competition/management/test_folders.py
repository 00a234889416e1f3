"""`create_competition` on a split folder that is already made."""

import pytest
from django.core.management import CommandError

from competition import storage
from competition.models import Competition
from competition.services.results import bundles
from competition.services.submissions import boards
from tests import brought, cast
from tests.competition.cli.running import holdout
from tests.competition.management.test_management_commands import manage
from tests.own_splits import install_example_package

pytestmark = pytest.mark.django_db


def create(desk, *flags):
    said = manage("create_competition", "prize", desk.out, *flags)
    return Competition.objects.get(), said


def test_a_made_folder_opens_with_the_same_files(desk):
    desk.split(cast.ratings_file().read_text(), "--public", desk.file("notes.txt", "Notes"))
    contest, _ = create(desk)
    assert {
        name: cast.split_file(contest, f"public/{name}").read_bytes() for name in desk.public_bytes()
    } == desk.public_bytes()
    assert [row.team for row in boards.page(contest).rows] == ["bias", "mean"]


@pytest.mark.parametrize(("flags", "metrics"), [([], ["mae", "mse"]), (["--metric", "RMSE"], ["rmse"])])
def test_an_imported_folder_brings_its_metrics_unless_others_are_given(desk, flags, metrics):
    desk.imported(brought.answers("rating"), "rating", "--metric", "mae", "--metric", "mse")
    contest, _ = create(desk, *flags)
    assert [contest.metric, *contest.extra_metrics] == metrics
    assert [row.team for row in boards.page(contest).rows] == ["sample"]


def test_the_audit_is_repeated_before_the_opening(desk):
    answers = brought.answers("rating")
    desk.imported(answers, "rating", "--public", desk.file("all.csv", answers))
    assert create(desk)[1].startswith("Possible leak: all.csv holds")


@pytest.mark.parametrize(
    ("split_flags", "flags", "spoil", "words"),
    [
        ("--protocol kfold --folds 2", "", None, "cannot use the kfold protocol"),
        ("--seed short", "", None, "can be guessed"),
        ("", "--protocol random", None, "is split already, so --protocol does not apply"),
        ("", "--metric logloss", None, "does not fit"),
        ("", "", lambda out: (out / "public/probe.csv").write_text("user\n"), "probe.csv has changed"),
        ("", "", lambda out: (out / "public/notes.txt").touch(), "notes.txt is not in the manifest"),
        ("", "", lambda out: (out / "secret/test.csv").unlink(), "is not a whole split folder"),
        ("", "", lambda out: (out / "secret/test.csv").write_text("user\n"), "test.csv is damaged"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_and_nothing_is_made(desk, split_flags, flags, spoil, words):
    desk.split(cast.ratings_file().read_text(), *split_flags.split())
    if spoil:
        spoil(desk.out)
    with pytest.raises(CommandError, match=words):
        create(desk, *flags.split())
    assert not Competition.objects.exists()


def test_a_metric_that_the_test_set_cannot_give_is_refused(desk):
    desk.imported("id,label,Usage\n1,0,Public\n2,1,Public\n3,1,Private\n", "probability")
    with pytest.raises(CommandError, match="the test set has only the label 1"):
        create(desk, "--metric", "nce")


def test_the_commitment_names_a_metrics_package_and_verify_says_what_to_install(desk, monkeypatch):
    record = install_example_package(desk.path, monkeypatch)
    desk.imported(brought.answers("topn"), "topn", "--metric", "purchase_score")
    contest, _ = create(desk, "--leaderboard", "ladder")
    cast.submit(contest, cast.join(contest, "ann"), content=brought.predictions("topn", 0.3))
    bundles.publish(cast.close_and_reveal(contest), "organiser")
    cast.work()
    command = ("verify", storage.local_path(cast.fresh(contest).bundle), "--commitment", contest.commitment)
    assert "purchase-metric==1.0" in holdout(*command, "--json").json["rules"]["metric"]
    (record / "entry_points.txt").unlink()
    assert "pip install purchase-metric==1.0" in holdout(*command, status=1).err
