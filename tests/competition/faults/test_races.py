"""Requests at the same moment, each on a database connection of its own.

Every racer is held up between its checks and its first write, so a missing lock shows in every run. Each
race is also run with the lock taken out, to show that it would.
"""

import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from competition import storage
from competition.models import Job, Standing, Submission
from competition.services.entrants import teams
from competition.services.files import uploads
from competition.services.guards import audit, chain, locking
from competition.services.queue import leases
from competition.services.results import bundles, reveal
from competition.services.submissions import judging
from competition.services.workers import job_runner
from scoring.results.bundle.verify import verify_bundle
from tests import cast

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.services]

RACERS = 20
WRITES = ("INSERT", "UPDATE", "DELETE")


@pytest.fixture(params=["locked", "unlocked"])
def lock(request, monkeypatch):
    """`patience` is how long a racer waits for another. Under the lock none comes, so it is short."""
    if request.param == "locked":
        return SimpleNamespace(held=True, patience=0.3)
    if connection.vendor == "sqlite":  # where the transaction is the lock
        monkeypatch.setattr(locking, "transaction", SimpleNamespace(atomic=nullcontext))
        # A write may begin one of its own, inside which a racer would wait for another that cannot come.
        monkeypatch.setitem(globals(), "WRITES", (*WRITES, "BEGIN"))
    monkeypatch.setattr(type(connection.features), "has_select_for_update", False)
    monkeypatch.setattr(chain, "_append", lambda *_: None)  # or two racers might clash over a number
    return SimpleNamespace(held=False, patience=60)


def apart(action, before_writing=None):
    """Run an action on this thread's own connection, with a call before its first write."""
    pending = [before_writing] if before_writing else []

    def intercept(execute, sql, *arguments):
        if pending and sql.startswith(WRITES):
            pending.pop()()
        return execute(sql, *arguments)

    try:
        with connection.execute_wrapper(intercept):
            return action()
    finally:
        connection.close()


def race(actions, patience):
    """Start all at once. The first that is about to write waits for a second to get as far."""
    start, first, second = threading.Barrier(len(actions)), threading.Lock(), threading.Event()

    def meet():
        if first.acquire(blocking=False):
            second.wait(patience)
        second.set()

    def run(action):
        start.wait()
        return apart(action, meet)

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def uploading(contest, person, content=None):
    file = SimpleUploadedFile("predictions.csv", (content or cast.predictions(contest)).encode())
    return partial(cast.api(person).post, f"/api/v1/competitions/{contest.slug}/submissions", {"file": file})


def statuses(responses):
    return Counter(response.status_code for response in responses)


def stored_files(contest):
    return set(storage.sizes(f"{contest.folder}/submissions"))


def test_one_upload_gets_the_last_daily_slot(lock):
    contest = cast.competition(daily_limit=2)
    ann = cast.join(contest, "ann")
    cast.send(contest, ann)
    answers = statuses(race([uploading(contest, ann) for _ in range(RACERS)], lock.patience))
    assert (answers == {202: 1, 429: RACERS - 1}) is lock.held
    assert ann.submissions.count() == 1 + answers[202]
    assert stored_files(contest) == {row.file for row in ann.submissions.all()}


def test_racing_uploads_and_the_close_make_one_unbroken_chain(tmp_path):
    contest = cast.competition()
    actions = [uploading(contest, cast.join(contest, f"team{number}")) for number in range(RACERS)]
    actions.insert(RACERS // 2, partial(cast.close, contest))
    first = uploading(contest, cast.join(contest, "first"))()
    answers = [first, *(answer for answer in race(actions, 0.3) if hasattr(answer, "json"))]
    receipts = [answer.json() for answer in answers if answer.status_code == 202]
    (tmp_path / "receipts.json").write_text(json.dumps(receipts))
    bundles.publish(cast.close_and_reveal(contest), "organiser")
    cast.work()
    result = verify_bundle(
        storage.local_path(cast.fresh(contest).bundle), receipts=[tmp_path / "receipts.json"]
    )
    assert result["own_receipts"] == len(receipts) == RACERS + 1 - statuses(answers)[409]


def test_one_submission_gets_the_last_final_slot(lock):
    contest = cast.competition()
    ann = cast.join(contest, "ann")
    first, *others = (
        partial(cast.api(ann).put, f"/api/v1/submissions/{cast.submit(contest, ann).pk}/final")
        for _ in range(1 + RACERS)
    )
    assert first().status_code == 200
    answers = statuses(race(others, lock.patience))
    assert (answers == {200: 1, 409: RACERS - 1}) is lock.held
    assert ann.submissions.filter(chosen=True).count() == 1 + answers[200]


def test_one_guest_gets_the_last_seat_in_a_team(lock):
    contest = cast.competition(max_team_size=2)
    host, accepting = cast.join(contest, "host"), []
    for number in range(RACERS):
        guest = cast.join(contest, f"guest{number}")
        path = f"/c/{contest.slug}/team/invitations/{teams.invite(contest, host, guest.username).pk}/"
        accepting.append(partial(cast.browser(guest).post, path, {"action": "accept"}))
    assert max(statuses(race(accepting, lock.patience))) < 500
    assert (cast.team_of(contest, host).memberships.count() == 2) is lock.held


def test_the_same_file_many_times_at_once_makes_one_submission(lock):
    contest = cast.competition()
    ann, content = cast.join(contest, "ann"), cast.predictions(contest)
    responses = race([uploading(contest, ann, content) for _ in range(RACERS)], lock.patience)
    assert statuses(responses) == {202: RACERS}
    assert {response.json()["id"] for response in responses} == {row.pk for row in ann.submissions.all()}
    assert stored_files(contest) == {row.file for row in ann.submissions.all()}
    assert (ann.submissions.count() == 1) is lock.held


def close_and_reveal(contest):
    reveal.start(cast.close(contest), "organiser")
    job_runner.finish_scoring(contest)
    job_runner.finish_job(contest, Job.Kind.REVEAL)


def test_an_upload_that_passed_its_checks_before_the_close_is_counted_in_the_reveal(lock):
    contest = cast.competition()
    with ThreadPoolExecutor(1) as organiser:
        ending = []

        def let_the_organiser_overtake():
            ending.append(organiser.submit(apart, partial(close_and_reveal, contest)))
            with suppress(TimeoutError):
                ending[0].result(lock.patience)

        response = apart(uploading(contest, cast.join(contest, "ann")), let_the_organiser_overtake)
        ending[0].result()
    assert response.status_code == 202
    assert Standing.objects.filter(submission=response.json()["id"]).exists() is lock.held


def test_an_upload_that_is_still_being_stored_at_the_close_is_refused(monkeypatch):
    contest = cast.competition()
    ann, keep = cast.join(contest, "ann"), uploads.store_with_checksum

    def keep_slowly(*arguments, **options):
        close_and_reveal(contest)
        return keep(*arguments, **options)

    monkeypatch.setattr(uploads, "store_with_checksum", keep_slowly)
    assert uploading(contest, ann)().status_code == 409
    assert (ann.submissions.count(), stored_files(contest)) == (0, set())


def test_of_many_uploads_racing_the_close_each_is_refused_or_counted():
    contest = cast.competition()
    sending = [uploading(contest, cast.join(contest, f"player{number}")) for number in range(RACERS)]
    *responses, _ = race([*sending, partial(close_and_reveal, contest)], patience=0)
    assert set(statuses(responses)) <= {202, 409}
    accepted = {response.json()["id"] for response in responses if response.status_code == 202}
    assert accepted == {row.submission_id for row in contest.standings.filter(team__model="")}


def test_two_reveals_at_once_give_one_result(lock):
    contest = cast.competition()
    best = cast.submit(contest, cast.join(contest, "ann"), noise=0.1)
    cast.close(contest)

    def reveal_and_wait():
        reveal.start(contest, "organiser")
        job_runner.finish_job(contest, Job.Kind.REVEAL)

    race([reveal_and_wait] * 2, lock.patience)
    assert [row.submission for row in contest.standings.filter(rank__isnull=False)] == [best]
    lines = Counter(event.action for event in audit.events(contest, for_organiser=True))
    assert ((lines["reveal"], lines["published the final board"]) == (1, 1)) is lock.held


def test_of_two_workers_that_both_finish_a_reveal_one_publishes():
    contest = cast.competition()
    cast.submit(contest, cast.join(contest, "ann"))
    reveal.start(cast.close(contest), "organiser")
    presumed_dead = leases.claim_first(job_runner.waiting())
    Job.objects.update(lease_until=presumed_dead.started_at)
    leases.recover(Job)
    successor = leases.claim_first(job_runner.waiting())

    def finish(job):
        with suppress(leases.LeaseLost):
            reveal.run(job, lambda *_: None)
            return job.claims

    assert race([partial(finish, presumed_dead), partial(finish, successor)], patience=0.3) == [None, 2]
    assert contest.standings.count() == contest.teams.count()


def test_one_of_many_workers_claims_a_submission():
    contest = cast.competition()
    sent = cast.send(contest, cast.join(contest, "ann"))
    claims = race([lambda: leases.claim_first(judging.waiting())] * RACERS, patience=60)
    assert Counter(claims) == {sent: 1, None: RACERS - 1}
    assert Submission.objects.get(pk=sent.pk).claims == 1
