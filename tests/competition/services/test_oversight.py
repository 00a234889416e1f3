import csv
import io
from datetime import UTC, datetime

import pytest

from competition import storage
from competition.models import Competition, Event, Submission, User
from competition.services.accounts import users
from competition.services.entrants import eligibility, grading, teams
from competition.services.files import stored_splits
from competition.services.guards import audit
from competition.services.guards.errors import WrongState
from competition.services.results import flagging
from competition.services.setup import deletion, rules
from competition.services.submissions import boards, rescoring
from tests import cast

pytestmark = pytest.mark.django_db


def test_organisers_acts_are_logged_for_entrants_in_order(tmp_path):
    contest = cast.competition()
    player = cast.join(contest, "player")
    cast.submit(contest, player)
    rules.change(contest, "organiser", closes_at=datetime(2031, 5, 1, 17, tzinfo=UTC), daily_limit=0)
    rescoring.score_again(contest, "organiser", Submission.objects.filter(user=player))
    cast.work()
    eligibility.disqualify(cast.team_of(contest, player), "organiser", "Two accounts")
    stored_splits.export_split(contest, "organiser", tmp_path / "out")
    cast.close_and_reveal(contest)
    lines = list(audit.events(contest, for_organiser=False).reverse())
    assert [line.action for line in lines] == [
        "split",
        "open",
        "changed deadline",
        "scoring again",
        "disqualification",
        "export of secrets",
        "close",
        "reveal",
        "published the final board",
    ]
    assert lines[2].detail == "From none to 2031-05-01 17:00 UTC."


def test_the_log_can_only_be_added_to():
    line = cast.competition().events.first()
    for change in (
        line.save,
        line.delete,
        Event.objects.all().delete,
        lambda: Event.objects.update(actor="x"),
    ):
        with pytest.raises(TypeError, match="append-only"):
            change()


def test_the_same_predictions_from_two_teams_are_flagged_in_any_row_order():
    contest = cast.competition()
    one, other = cast.join(contest, "one"), cast.join(contest, "other")
    header, *lines = cast.predictions(contest).splitlines(keepends=True)
    innocent = [
        storage.local_path(contest.submissions.get(team__model="bias").file).read_text(),
        cast.split_file(contest, "public/sample_submission.csv").read_text(),
    ]
    copies = []
    for person, order in ((one, lines), (other, lines[::-1])):
        copies.append(cast.submit(contest, person, content=header + "".join(order)))
        for content in innocent:
            cast.submit(contest, person, content=content)
    assert [(flag.kind, flag.submissions) for flag in flagging.find_flags(contest)] == [("identical", copies)]


@pytest.mark.parametrize(("task", "good"), [("rating", 0.8), ("sampled", 0.6)])
def test_only_a_score_far_beyond_the_references_is_flagged(task, good):
    contest = cast.competition(task=task)
    cast.submit(contest, cast.join(contest, "good"), good)
    leaked = cast.submit(contest, cast.join(contest, "leaked"), 0.05)
    assert [(flag.kind, flag.submissions) for flag in flagging.find_flags(contest)] == [
        ("implausible", [leaked])
    ]


def test_the_grading_table_has_a_row_a_member_and_no_formula():
    contest = cast.competition()
    host = cast.join(contest, cast.user("host", full_name='=HYPERLINK("x")', student_id="007"))
    cast.merge(contest, host, cast.join(contest, "mate"))
    cast.join(contest, "silent")
    teams.rename(contest, host, "@SUM(A1)")
    scored = cast.submit(contest, host)
    table = grading.results_csv(cast.close_and_reveal(contest))
    first, mate, silent = csv.DictReader(io.StringIO(table.removeprefix("\ufeff")))
    assert (first["name"], first["student_id"], first["team"]) == ('\'=HYPERLINK("x")', "007", "'@SUM(A1)")
    assert (mate["final_rank"], float(mate["test_score"])) == ("1", cast.fresh(scored).test_score)
    assert (silent["standing"], silent["submissions"], silent["final_rank"]) == ("no entry", "0", "")


def test_deleting_a_competition_removes_its_files_and_no_others(django_capture_on_commit_callbacks):
    doomed, kept = cast.competition("doomed"), cast.competition("kept")
    file = storage.local_path(cast.submit(doomed, cast.join(doomed, "player")).file)
    with django_capture_on_commit_callbacks(execute=True):
        deletion.delete_competition(cast.close_and_reveal(doomed), "organiser")
    assert (list(Competition.objects.all()), file.exists()) == ([kept], False)
    assert cast.split_file(kept, "secret/test.csv").exists()


def test_deleting_an_account_removes_the_name_and_leaves_the_final_board():
    contest = cast.competition()
    leaver = cast.join(contest, "leaver")
    cast.submit(contest, leaver, 0.2)
    contest = cast.close_and_reveal(contest)
    before = boards.page(contest).rows[0]
    deletion.delete_account(leaver)
    after = boards.page(contest).rows[0]
    assert (after.rank, after.score, User.objects.exists()) == (1, before.score, False)
    assert "leaver" not in after.team


@pytest.mark.parametrize("status", ["queued", "failed", "invalid", "scored", None])
def test_deleting_an_account_warns_of_a_lost_rank_exactly_when_the_team_loses_it(status):
    contest = cast.competition()
    leaver = cast.join(contest, "leaver")
    if status:
        Submission.objects.filter(pk=cast.send(contest, leaver).pk).update(status=status)
    warnings = deletion.consequences_of_deleting(leaver)
    deletion.delete_account(leaver)
    assert warnings == (["In prize, the team leaver is left empty, and loses its rank."] if status else [])
    assert contest.teams.filter(lost_rank_when_emptied=True).count() == len(warnings)


def test_the_last_administrator_cannot_be_deleted():
    with pytest.raises(WrongState, match="only administrator"):
        deletion.delete_account(cast.user("administrator", is_superuser=True))


def test_a_deleted_name_leaves_a_team_that_its_owner_had_left_and_organisers_are_told():
    contest = cast.competition()
    founder = cast.join(contest, "a.founder+1")
    cast.merge(contest, founder, cast.join(contest, "mate"))
    teams.leave(contest, founder)
    cast.submit(contest, founder)
    deletion.delete_account(founder)
    assert not contest.teams.filter(name__contains="founder").exists()
    assert audit.events(contest, for_organiser=True)[0].action == "account deleted"


def test_a_past_administrator_is_unranked_and_entrants_see_why_a_team_was():
    contest = cast.competition()
    cast.user("administrator", is_superuser=True)
    entrant, outsider = cast.join(contest, "entrant"), cast.user("outsider")
    for person in (entrant, outsider):
        users.set_role(person, users.ADMINISTRATOR)
        users.set_role(person, users.PARTICIPANT)
    assert cast.team_of(contest, cast.join(contest, outsider)).standing == "unranked"
    assert audit.events(contest, for_organiser=False)[0].detail == "entrant now has an organiser in it."
