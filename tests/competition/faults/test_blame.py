"""The server's faults are not charged to a team, nor one team's to the others."""

import pytest

from competition import storage
from competition.models import Job, Submission
from competition.services.guards.errors import OverLimit
from competition.services.results import reveal
from competition.services.submissions import judging
from competition.services.workers import job_runner
from scoring.folder.split_folder import SplitFolder
from tests import cast

pytestmark = pytest.mark.django_db


def test_failures_do_not_count_as_invalid_uploads(settings):
    settings.INVALID_UPLOAD_LIMIT = 2
    contest = cast.competition()
    ann = cast.join(contest, "ann")
    rows = Submission.objects.filter(pk__in=[cast.send(contest, ann, text).pk for text in "ab"])
    rows.update(status="failed")
    assert cast.send(contest, ann, "c").status == "queued"
    rows.update(status="invalid")
    with pytest.raises(OverLimit, match="2 invalid files"):
        cast.send(contest, ann, "d")


def test_one_unreadable_file_costs_only_its_own_report():
    contest = cast.competition()
    first, second = (cast.submit(contest, cast.join(contest, name), 0.1 + n) for n, name in enumerate("ab"))
    reveal.start(cast.close(contest), "organiser")
    assert not judging.score_next()
    job_runner.run_next()
    storage.local_path(first.predictions_file).write_bytes(b"damaged")
    cast.work()
    assert [cast.fresh(row).result.report is not None for row in (first, second)] == [False, True]
    assert Job.objects.get(kind="reports").error.endswith(f"could not be read: {first.pk}.")


def test_a_file_that_an_earlier_release_scored_still_counts_although_it_would_now_be_refused():
    contest = cast.competition(task="sampled", leaderboard="ladder")
    ann = cast.join(contest, "ann")
    doubtful = cast.predictions(contest, 0.3).replace("prediction", "distance", 1)
    old = cast.send(contest, ann, doubtful)
    Submission.objects.filter(pk=old.pk).update(digest="left by an earlier scoring")
    assert cast.submit(contest, cast.join(contest, "bob"), content=doubtful).status == "invalid"
    assert cast.submit(contest, ann, 3).held_back
    cast.close_and_reveal(contest)
    assert cast.fresh(old).result.report is not None


def test_a_decoder_that_is_stopped_leaves_the_upload_in_the_queue(monkeypatch):
    def stopped(*arguments, **options):
        raise ChildProcessError("the decoder was stopped")

    contest = cast.competition()
    sent = cast.send(contest, cast.join(contest, "ann"))
    monkeypatch.setattr(SplitFolder, "read_submission", stopped)
    cast.work()
    assert (cast.fresh(sent).status, cast.fresh(sent).faults) == ("queued", 1)


def test_a_file_that_is_away_for_a_moment_is_not_called_invalid(monkeypatch):
    def read_while_away(folder, path, **options):
        away = path.rename(path.with_name("away"))
        try:
            return read(folder, path, **options)
        finally:
            away.rename(path)

    contest, read = cast.competition(), SplitFolder.read_submission
    sent = cast.send(contest, cast.join(contest, "ann"))
    with monkeypatch.context() as patch:
        patch.setattr(SplitFolder, "read_submission", read_while_away)
        cast.work()
    assert (cast.fresh(sent).status, cast.fresh(sent).faults) == ("queued", 1)
    Submission.objects.update(not_before=None)
    cast.work()
    assert cast.fresh(sent).status == "scored"


def test_a_file_that_the_disk_has_damaged_is_not_called_invalid():
    contest = cast.competition()
    sent = cast.send(contest, cast.join(contest, "ann"))
    storage.local_path(sent.file).write_bytes(b"damaged")
    cast.work()
    assert (cast.fresh(sent).status, cast.fresh(sent).file) == ("queued", sent.file)


def test_a_reveal_that_loses_the_storage_while_it_reads_waits_for_it(monkeypatch, settings):
    def read_while_away(folder, *_):
        path = folder.path("public/sample_submission.csv")
        settings.FILES_DIR.rename(away)
        folder.read_submission(path)

    contest, away = cast.competition(), settings.DATA_DIR / "away"
    cast.submit(contest, cast.join(contest, "ann"))
    reveal.start(cast.close(contest), "organiser")
    with monkeypatch.context() as patch:
        patch.setattr(SplitFolder, "evaluation", read_while_away)
        job_runner.run_next()
    away.rename(settings.FILES_DIR)
    assert Job.objects.get(kind="reveal").status == "queued"
    Job.objects.update(not_before=None)
    cast.work()
    assert cast.fresh(contest).revealed_at
