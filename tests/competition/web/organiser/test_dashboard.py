import csv
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competition import storage
from competition.models import Competition, Submission, Team
from tests import cast
from tests.competition.web.organiser.paper import address, words


@pytest.fixture
def ann(contest):
    return cast.join(contest, "ann")


def dashboard(site, contest):
    return words(site.get(address("dashboard", contest)))


def failed(contest, person):
    row = cast.send(contest, person)
    Submission.objects.filter(pk=row.pk).update(status="failed", error="The disk was full.")
    return row


def test_the_queue_is_shown_until_it_is_scored(site, contest, ann):
    row = cast.send(contest, ann)
    assert f"No. {row.pk}, ann" in dashboard(site, contest)
    cast.work()
    assert "Nothing is waiting" in dashboard(site, contest)


def test_failures_are_shown_and_scored_again(site, contest, ann):
    row = failed(contest, ann)
    assert "The disk was full." in dashboard(site, contest)
    site.post(address("score_failed_again", contest))
    cast.work()
    assert cast.fresh(row).status == "scored"


def test_one_submission_is_scored_again(site, contest, ann):
    first, second = cast.submit(contest, ann), cast.submit(contest, ann)
    answer = site.post(address("score_again", contest, second.pk) + "?q=ann")
    assert answer.url == address("submissions", contest) + "?q=ann"
    assert [cast.fresh(row).status for row in (first, second)] == ["scored", "queued"]


def test_submissions_are_filtered_by_status_and_by_person(site, contest, ann):
    bad, good = failed(contest, ann), cast.submit(contest, cast.join(contest, "bob"))
    for query, expected in (({"status": "failed"}, [bad]), ({"q": "BOB"}, [good]), ({"q": "%"}, [])):
        assert list(site.get(address("submissions", contest), query).context["pager"]) == expected


def test_identical_predictions_are_flagged(site, contest, ann):
    content = cast.predictions(contest)
    for person in (ann, cast.join(contest, "bob")):
        cast.submit(contest, person, content=content)
    assert "Different teams sent the same predictions" in dashboard(site, contest)


def test_a_team_is_disqualified_only_with_a_reason_and_can_be_reinstated(site, contest, ann):
    team = cast.team_of(contest, ann)
    site.post(address("disqualify", contest, team.pk), {"reason": " "})
    assert cast.fresh(team).standing == "ranked"
    site.post(address("disqualify", contest, team.pk), {"reason": "Two accounts"})
    assert "Two accounts" in words(site.get(address("teams", contest)))
    assert "ann: Two accounts" in words(site.get(address("log", contest)))
    site.post(address("reinstate", contest, team.pk))
    assert cast.fresh(team).standing == "ranked"


def test_rows_of_another_competition_are_out_of_reach(site, contest):
    other = cast.competition("other")
    row = cast.submit(other, cast.join(other, "bob"))
    assert site.post(address("score_again", contest, row.pk)).status_code == 404
    assert site.post(address("disqualify", contest, row.team_id), {"reason": "No"}).status_code == 404


def test_names_stay_text(site, contest, ann):
    cast.send(contest, ann, message="<i>message")
    Team.objects.filter(name="ann").update(name='"><i>team')
    site.post(address("announcements", contest), {"body": "**News** <i>raw"})
    for route in ("dashboard", "submissions", "teams", "log", "announcements"):
        page = site.get(address(route, contest)).text
        assert "&lt;i&gt;" in page
        assert "<i>" not in page


def test_requests_to_join_are_approved_or_declined(site, contest):
    Competition.objects.update(entry="approval")
    people = [cast.join(contest, name) for name in ("ann", "bob")]
    assert "2 people are waiting" in dashboard(site, contest)
    for asked, answer in zip(contest.join_requests.order_by("pk"), ("approve", "decline"), strict=True):
        site.post(address("answer_request", contest, asked.pk), {"answer": answer})
    assert [cast.team_of(contest, person) is not None for person in people] == [True, False]
    assert "bob Declined" in words(site.get(address("people", contest)))


def test_approving_all_admits_only_those_who_were_shown(site, contest):
    Competition.objects.update(entry="approval")
    for name in ("ann", "bob"):
        cast.join(contest, name)
    shown = re.search(r'name="approve" value="(.*?)"', site.get(address("people", contest)).text)[1]
    cast.join(contest, "cy")
    site.post(address("people", contest), {"approve": shown})
    assert sorted(contest.memberships.values_list("user__username", flat=True)) == ["ann", "bob"]


def test_the_invitation_link_is_at_the_public_address(site, contest, settings):
    assert "works only on this computer" not in words(site.get(address("invite", contest)))
    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    page = words(site.get(address("invite", contest)))
    assert f"http://127.0.0.1:8000/join/{contest.invite_code}/" in page
    assert "works only on this computer" in page


def test_an_organiser_hands_over_to_a_co_organiser(site, contest, organiser, ann):
    assert "Nobody has the username" in words(site.post(address("people", contest), {"username": "nobody"}))
    site.post(address("people", contest), {"username": "ann"})
    assert site.post(address("remove_organiser", contest, organiser.pk)).url == "/"
    assert list(contest.organisers.all()) == [ann]


def test_a_new_invitation_link_ends_the_old_one(site, contest):
    page = site.post(address("renew_link", contest), follow=True)
    assert cast.fresh(contest).invite_code in page.text
    assert site.get(f"/join/{contest.invite_code}/").status_code == 404


def test_the_reveal_asks_first_and_warns_of_failures(site, contest, ann):
    failed(contest, ann)
    assert site.post(address("reveal", contest)).status_code == 409
    site.post(address("close", contest))
    assert "1 submission failed on the server" in words(site.get(address("reveal", contest)))
    assert cast.fresh(contest).reveal_started_at is None


def test_a_reveal_that_fails_says_why_and_can_be_tried_again(site, contest, ann):
    stored = storage.local_path(cast.submit(contest, ann, noise=0.5).file)
    content = stored.read_bytes()
    stored.write_bytes(b"damaged")
    cast.close(contest)
    site.post(address("reveal", contest))
    assert "Revealing" in dashboard(site, contest)
    cast.work()
    assert "is not the one in its receipt" in dashboard(site, contest)
    stored.write_bytes(content)
    site.post(address("reveal", contest))
    cast.work()
    assert "The winner is ann" in dashboard(site, contest)


def test_the_bundle_and_the_marks_follow_the_reveal(site, contest, ann):
    row = cast.submit(contest, ann)
    cast.close_and_reveal(contest)
    site.post(address("bundle", contest))
    cast.work()
    assert "Download the bundle" in dashboard(site, contest)
    answer = site.get(address("results", contest))
    (marks,) = csv.DictReader(answer.content.decode("utf-8-sig").splitlines())
    assert (marks["username"], float(marks["test_score"])) == ("ann", cast.fresh(row).test_score)
    assert answer["Content-Disposition"] == 'attachment; filename="prize-results.csv"'


def test_deleting_needs_the_short_name(site, contest):
    assert "Nothing was deleted" in words(site.post(address("delete", contest), {"slug": "yes"}))
    site.post(address("delete", contest), {"slug": "prize"})
    assert not Competition.objects.exists()


def test_more_teams_take_no_more_queries(site, contest, ann):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for route in ("dashboard", "submissions", "teams"):
                site.get(address(route, contest))
        return len(captured)

    cast.submit(contest, ann)
    few = queries()
    for name in ("bob", "cy", "di"):
        cast.submit(contest, cast.join(contest, name))
    assert queries() == few


def test_the_invitation_is_for_other_machines_when_the_server_listens_on_the_network(site, contest, settings):
    settings.NETWORK_URL = "http://lectern:8000"
    page = site.get(address("invite", contest), headers={"Host": "127.0.0.1:8000"}).text
    assert f"http://lectern:8000/join/{contest.invite_code}/" in page
