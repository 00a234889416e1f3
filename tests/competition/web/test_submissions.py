import hashlib

import pytest

from competition.models import Split, Submission
from tests import cast
from tests.competition.web.pages import rows, upload, words

pytestmark = pytest.mark.django_db

WIDGET = {"X-Holdout-Upload": "true"}


def enter(**rules):
    contest = cast.competition(**rules)
    ann = cast.join(contest, "ann")
    return contest, ann, cast.browser(ann)


def test_the_receipt_polls_until_it_has_the_score():
    contest, ann, client = enter(daily_limit=3)
    text = cast.predictions(contest)
    address = upload(client, text, headers=WIDGET, message=" first try ").json()["location"]
    waiting = client.get(address)
    assert "hx-trigger" in waiting.text
    assert hashlib.sha256(text.encode()).hexdigest() in words(waiting)
    cast.work()
    scored, submission = client.get(address), ann.submissions.get()
    assert f"Quiz RMSE {submission.quiz_score:.4f}" in words(scored)
    assert "2 of 3 left today" in words(scored)
    assert "hx-trigger" not in scored.text
    assert submission.message == "first try"


def test_an_invalid_file_names_its_line_and_uses_no_quota():
    contest, _, client = enter(daily_limit=3)
    lines = cast.predictions(contest).splitlines()
    lines[6] = lines[6].rpartition(",")[0] + ",many"
    address = upload(client, "\n".join(lines)).url
    cast.work()
    page = words(client.get(address))
    assert "Line 7" in page
    assert "3 of 3 left today" in page


def test_a_repeated_file_leads_to_its_first_receipt_even_with_no_quota_left():
    contest, ann, client = enter(daily_limit=1)
    text = cast.predictions(contest)
    first = upload(client, text).url
    again = upload(client, text, follow=True)
    assert again.redirect_chain == [(first, 302)]
    assert "used no quota" in words(again)
    refused = upload(client, cast.predictions(contest), headers=WIDGET)
    assert refused.status_code == 429
    assert "daily limit of 1" in refused.json()["detail"]
    assert ann.submissions.count() == 1


def test_a_missing_or_oversized_file_is_refused():
    _, ann, client = enter()
    Split.objects.update(submission_limit=10)
    assert client.post("/c/prize/submit/", {"message": "x"}).status_code == 400
    assert upload(client, "x" * 100_000).status_code == 413
    assert not ann.submissions.exists()


def test_a_form_from_before_the_close_does_not_become_a_late_entry():
    contest, ann, client = enter()
    cast.close(contest)
    assert "dropzone" not in client.get("/c/prize/submit/").text
    cast.close_and_reveal(contest)
    assert upload(client, cast.predictions(contest)).status_code == 409
    assert 'name="late" value="true"' in client.get("/c/prize/submit/").text
    address = upload(client, cast.predictions(contest), late="true").url
    cast.work()
    assert f"Test RMSE {ann.submissions.get().test_score:.4f} Not ranked" in words(client.get(address))


def test_choosing_a_final_displaces_the_worse_automatic_one():
    contest, ann, client = enter()
    worst, *_ = [cast.submit(contest, ann, noise) for noise in (2, 1, 0.3)]

    def marks(page):
        return [next((m for m in ("Chosen", "Automatic") if m in row), None) for row in rows(page)]

    def choose(chosen):
        return client.post(f"/c/prize/submissions/{worst.pk}/final/", {"chosen": chosen}, follow=True)

    assert marks(choose("true")) == ["Automatic", None, "Chosen"]
    assert marks(choose("false")) == ["Automatic", "Automatic", None]


def test_the_ladder_says_no_significant_improvement():
    contest, ann, client = enter(leaderboard="ladder")
    cast.submit(contest, ann, 0.3)
    held = cast.submit(contest, ann, 2)
    assert "no significant improvement" in rows(client.get("/c/prize/submissions/"))[0]
    assert "No significant improvement" in words(client.get(f"/c/prize/submissions/{held.pk}/"))


def test_a_receipt_is_for_its_own_team_at_its_own_address():
    contest, ann, client = enter()
    cast.join(cast.competition("other"), ann)
    pk = cast.submit(contest, ann).pk
    rival = cast.browser(cast.join(contest, "bob"))
    assert rival.get(f"/c/prize/submissions/{pk}/").status_code == 404
    assert rival.post(f"/c/prize/submissions/{pk}/final/", {"chosen": "true"}).status_code == 404
    assert client.get(f"/c/other/submissions/{pk}/").status_code == 404
    assert client.get(f"/c/prize/submissions/{'9' * 30}/").status_code == 404
    assert not Submission.objects.get(pk=pk).chosen
