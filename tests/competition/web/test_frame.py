"""What holds on every page: the policy, the error pages, and that users' text stays text."""

import re
from datetime import timedelta

import pytest
from django.template.loader import render_to_string
from django.test import Client
from django.utils import timezone

from competition.services.entrants import teams
from competition.services.results import prizes
from competition.services.setup import announcements
from tests import cast
from tests.competition.web.pages import HTMX, upload, words

pytestmark = pytest.mark.django_db

MARKUP = "<i x=\"'>&amp;"


@pytest.mark.parametrize("task", ["rating", "sampled", "topn"])
def test_users_text_stays_text_and_nothing_is_inline_or_remote(task):
    organiser = cast.user("olga", full_name=MARKUP)
    contest = cast.competition(task=task, organiser=organiser, title=MARKUP, description=MARKUP, rules=MARKUP)
    ann, bob = cast.join(contest, cast.user("ann", full_name=MARKUP)), cast.join(contest, "bob")
    teams.rename(contest, ann, MARKUP)
    teams.rename(contest, bob, MARKUP * 2)
    teams.invite(contest, bob, "ann")
    announcements.announce(contest, organiser, MARKUP)
    prizes.add_progress_prize(contest, organiser, MARKUP, timezone.now() + timedelta(days=1))
    client = cast.browser(ann)
    texts = (cast.predictions(contest), f"user,item,prediction\n{MARKUP},1,1\n")
    receipts = [upload(client, text, name=MARKUP, message=MARKUP).url for text in texts]
    cast.work()
    tabs = [
        "",
        "data/",
        "leaderboard/",
        f"leaderboard/?q={MARKUP}",
        "submit/",
        "submissions/",
        "team/",
        "verify/",
    ]
    paths = ["/", *receipts, *(f"/c/prize/{tab}" for tab in tabs)]

    pages = [client.get(path) for path in paths]
    cast.close_and_reveal(contest)
    pages += [client.get(path) for path in (*paths, f"/c/prize/leaderboard/{cast.team_of(contest, ann).pk}/")]

    for page in pages:
        assert page.status_code == 200
        assert MARKUP in words(page)
        assert "<i " not in page.text
        assert not re.search(
            r"<style|<script(?![^>]* src=\"/static/)|<[^>]* (style|on\w+)=|(src|href)=\"http", page.text
        )
        assert "default-src 'none'" in page["Content-Security-Policy"]
        assert "unsafe" not in page["Content-Security-Policy"]


def test_every_file_that_a_page_names_is_served(client):
    addresses = set(re.findall(r'"(/static/[^"]+)"', client.get("/").text))
    assert len(addresses) > 5
    assert {client.head(address).status_code for address in addresses} == {200}


def test_a_visitor_is_sent_to_sign_in_and_back(client):
    cast.competition()
    assert client.get("/c/prize/submit/").url.endswith("?next=/c/prize/submit/")
    after_post = client.post("/c/prize/join/", headers={"Referer": "http://testserver/c/prize/"})
    assert after_post.url.endswith("?next=/c/prize/")
    assert "next=" in client.get("/c/prize/submissions/", headers=HTMX)["HX-Redirect"]


def test_a_refusal_gives_its_reason_and_a_way_back_that_stays_on_the_site():
    cast.competition()
    client = cast.browser(cast.user("ann"))
    page = client.get("/c/prize/team/", headers={"Referer": "http://testserver/c/prize/"})
    assert page.status_code == 403
    assert "Join the competition first" in words(page)
    assert 'href="/c/prize/">Go back' in page.text
    for referrer in ("http://example.org/", "http://testserver//example.org/"):
        assert "Go back" not in client.get("/c/prize/team/", headers={"Referer": referrer}).text


def test_an_unknown_address_gets_the_sites_own_page(client):
    page = client.get("/nowhere/")
    assert page.status_code == 404
    assert "There is no page at this address" in words(page)


def test_opening_the_address_of_a_form_does_not_give_a_blank_page(client):
    page = client.get("/c/prize/join/")
    assert (page.status_code, page["Allow"]) == (405, "POST")
    assert "This address takes a form" in words(page)


def test_an_expired_form_says_that_nothing_changed():
    page = Client(enforce_csrf_checks=True).post("/c/prize/join/")
    assert page.status_code == 403
    assert "Nothing was changed" in words(page)


@pytest.mark.parametrize("status", [400, 500])
def test_the_last_resort_pages_need_no_request(status):
    assert f"Error {status}" in words(render_to_string(f"{status}.html"))


def test_the_preview_renders_the_named_field():
    page = cast.browser(cast.user("ann")).post("/markdown/", {"field": "rules", "rules": "*a*", "other": "b"})
    assert page.text.strip() == "<p><em>a</em></p>"
