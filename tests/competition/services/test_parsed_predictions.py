"""An upload is parsed once. Whatever reads it again reads what was stored then."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest
import time_machine

from competition import storage
from competition.models import Job, Submission
from competition.services.files import parsed_predictions, stored_splits
from competition.services.queue import jobs, leases
from competition.services.setup import splitting
from competition.services.submissions import judging, rescoring
from scoring.folder.split_folder import SplitFolder
from tests import cast

pytestmark = pytest.mark.django_db


def stored_beside(submission):
    return set(storage.sizes(f"{submission.competition.folder}/submissions")) - {submission.file}


def forget_the_parsed_files(contest):
    """Leave the rows as version 0.2.0 did."""
    for row in contest.submissions.all():
        storage.discard(row.predictions_file)
    contest.submissions.update(parsed_in_claim=0, predictions_sha256="")


def play(contest, after_two_entries):
    """Climb a Ladder, replay it and reveal. Return all that the server says of the entries."""
    player = cast.join(contest, f"player of {contest.slug}")
    files = [cast.predictions(contest, noise, seed=1) for noise in (1.5, 0.7, 0.2, 0.9)]
    first, _ = (cast.submit(contest, player, content=content) for content in files[:2])
    after_two_entries(contest)
    rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=first.pk))
    for content in files[2:]:
        cast.submit(contest, player, content=content)
    assert cast.close_and_reveal(contest).state == "revealed"
    columns = ("status", "held_back", "quiz_score", "test_score", "notes", "result__report")
    return list(contest.submissions.order_by("pk").values_list(*columns))


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
def test_a_reader_that_changes_after_scoring_changes_no_ladder_reveal_or_report(task, monkeypatch):
    read = SplitFolder.read_submission

    def misread_what_is_scored(contest):
        def changed(folder, path, *arguments, **options):
            if contest.submissions.filter(file__endswith=path.name).exclude(digest="").exists():
                path = cast.split_file(contest, "public/sample_submission.csv")
            return read(folder, path, *arguments, **options)

        monkeypatch.setattr(SplitFolder, "read_submission", changed)

    undisturbed, disturbed = (cast.competition(slug, task=task, leaderboard="ladder") for slug in "ab")
    expected = play(undisturbed, lambda _: None)
    assert [held_back for _, held_back, *_ in expected[-2:]] == [False, True]
    assert play(disturbed, misread_what_is_scored) == expected


def test_what_an_earlier_release_scored_gives_the_same_results_from_its_raw_files():
    new, old = (cast.competition(slug, leaderboard="ladder") for slug in "ab")
    assert play(old, forget_the_parsed_files) == play(new, lambda _: None)
    assert old.submissions.filter(parsed_in_claim=0).count() == 2  # the references were not scored again


def test_the_stored_predictions_are_those_of_the_upload_and_of_every_row_alike():
    contest = cast.competition()
    pairs = cast.rows(contest, "public/qualifying.csv")
    values = [1 + number / 1000 for number in range(len(pairs))]
    lines = [f"{pair['user']},{pair['item']},{value}\n" for pair, value in zip(pairs, values, strict=True)]
    row = cast.submit(
        contest, cast.join(contest, "ann"), content="user,item,prediction\n" + "".join(lines[::-1])
    )
    loaded = parsed_predictions.load(stored_splits.open_folder(contest.split.folder), row)
    assert (loaded.scores.score.tolist(), loaded.digest) == (values, row.digest)


def test_an_invalid_upload_leaves_nothing_and_scoring_again_nothing_new(django_capture_on_commit_callbacks):
    contest = cast.competition()
    ann = cast.join(contest, "ann")
    with django_capture_on_commit_callbacks(execute=True):
        invalid = cast.submit(contest, ann, content="not predictions")
    assert (invalid.predictions_file, stored_beside(invalid)) == ("", set())
    scored = cast.submit(contest, ann)
    rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=scored.pk))
    cast.work()
    assert stored_beside(scored) == {scored.predictions_file}
    assert cast.fresh(scored).predictions_file == scored.predictions_file


@pytest.mark.parametrize("failure", [SystemExit, OSError])
def test_a_worker_that_dies_or_cannot_store_after_the_score_loses_nothing(failure, monkeypatch):
    contest = cast.competition()
    sent = cast.send(contest, cast.join(contest, "ann"), cast.predictions(contest, 0.3, test_noise=0.8))
    with monkeypatch.context() as patched, suppress(SystemExit):
        patched.setattr(storage, "store", Mock(side_effect=failure))
        cast.work()
    assert (cast.fresh(sent).status, cast.fresh(sent).predictions_file) == ("scored", "")
    cast.close_and_reveal(contest)
    assert cast.fresh(sent).test_score == pytest.approx(0.8, abs=0.1)


def test_of_two_workers_that_both_store_one_file_stays(monkeypatch):
    contest = cast.competition()
    sent, store = cast.send(contest, cast.join(contest, "ann")), parsed_predictions.store

    def overtaken(*arguments):
        monkeypatch.setattr(parsed_predictions, "store", store)
        rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=sent.pk))
        cast.work()
        store(*arguments)

    monkeypatch.setattr(parsed_predictions, "store", overtaken)
    cast.work()
    assert stored_beside(sent) == {cast.fresh(sent).predictions_file}


def test_a_worker_that_has_lost_its_lease_stores_nothing():
    contest = cast.competition()
    sent = cast.send(contest, cast.join(contest, "ann"))
    stale = leases.claim_first(judging.waiting())
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=1)):
        leases.recover(Submission)
        cast.work()
    with pytest.raises(leases.LeaseLost):
        judging.score(stale)
    assert stored_beside(sent) == {cast.fresh(sent).predictions_file}


def swap_in_the_references(contest, submission):
    """Put other sound predictions in place of a submission's. Return the path, and what it held."""
    path = storage.local_path(submission.predictions_file)
    original = path.read_bytes()
    path.write_bytes(storage.local_path(contest.submissions.first().predictions_file).read_bytes())
    return path, original


def test_altered_predictions_stop_the_reveal_until_they_are_put_back():
    contest = cast.competition()
    final = cast.submit(contest, cast.join(contest, "ann"))
    path, original = swap_in_the_references(contest, final)
    assert cast.close_and_reveal(contest).state == "closed"
    assert f"submission {final.pk} had. Restore it" in jobs.latest(contest, Job.Kind.REVEAL).error
    path.write_bytes(original)
    assert cast.close_and_reveal(contest).state == "revealed"


@pytest.mark.parametrize("scored_again", [False, True])
def test_altered_predictions_are_blamed_neither_on_their_upload_nor_on_the_next_step(scored_again):
    contest = cast.competition(leaderboard="ladder")
    ann = cast.join(contest, "ann")
    row = cast.submit(contest, ann)
    swap_in_the_references(contest, row)
    if scored_again:
        rescoring.score_again(contest, "organiser", Submission.objects.filter(pk=row.pk))
    else:
        row = cast.send(contest, ann)
    cast.work()
    assert (cast.fresh(row).status, cast.fresh(row).faults) == ("queued", 1)


def test_a_dropped_split_takes_the_predictions_of_its_references_along(django_capture_on_commit_callbacks):
    contest = cast.competition()
    assert {row.predictions_file for row in contest.submissions.all()} < set(storage.sizes(contest.folder))
    with django_capture_on_commit_callbacks(execute=True):
        splitting.detach(contest)
    assert storage.sizes(contest.folder) == {}
