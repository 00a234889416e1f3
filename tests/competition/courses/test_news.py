"""News by mail, and the link to a forum."""

from datetime import timedelta

import pytest
from django.core import mail as sent
from django.utils import timezone

from competition.services.guards.errors import Refusal
from competition.services.queue import mail
from competition.services.setup import announcements, rules
from competition.services.submissions import extensions
from tests import cast, course
from tests.mailing import SITE, deliver, inbox, with_mail  # noqa: F401

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("with_mail")]


def subjects(address):
    return [message.subject.rpartition(": ")[2] for message in inbox(address)]


def test_entrants_hear_of_announcements_deadlines_and_the_reveal_at_the_rosters_address(contest):
    course.load_roster(contest)
    ann, _ = (course.enrol(contest, name) for name in ("ann", "bob"))
    announcements.announce(contest, "olga", "Hello")
    rules.change(contest, "olga", closes_at=timezone.now() + timedelta(days=1), daily_limit=9)
    extension = extensions.grant(
        cast.team_of(contest, ann), "olga", "close", timezone.now() + timedelta(days=2)
    )
    extensions.end(extension, "olga")
    course.add_milestone(contest)
    cast.close_and_reveal(contest)
    for_all = [
        "an announcement",
        "a deadline has moved",
        "the milestones have changed",
        "submissions have ended",
        "the results are out",
    ]
    assert subjects("bob@example.edu") == for_all
    assert subjects("ann@example.edu") == [
        *for_all[:2],
        *["your team's deadline has moved"] * 2,
        *for_all[2:],
    ]
    assert subjects("cy@example.edu") == []


def test_the_link_in_a_message_stops_the_news_once_its_button_is_pressed(contest):
    cast.join(contest, ann := cast.user("ann", email="ann@example.edu"))
    announcements.announce(contest, "olga", "One")
    link = next(word for word in inbox(ann.email)[0].body.split() if "stop-news" in word).removeprefix(SITE)
    cast.browser().get(link)
    assert cast.browser().post(link.replace(f"/{ann.pk}.", f"/{cast.user('bob').pk}.")).status_code == 404
    announcements.announce(contest, "olga", "Two")
    cast.browser().post(link)
    announcements.announce(contest, "olga", "Three")
    cast.browser(ann).post("/accounts/", {"wants_news": "on"})
    announcements.announce(contest, "olga", "Four")
    assert [message.body.split()[0] for message in inbox(ann.email)] == ["One", "Two", "Four"]


def test_a_title_adds_no_header_and_a_reset_link_does_not_wait_behind_a_class(contest):
    cast.join(contest, cast.user("ann", email="ann@example.edu"))
    announcements.announce(rules.change(contest, "olga", title="RS\r\nBcc: x@example.org"), "olga", "Hello")
    mail.send(["bob@example.edu"], "Reset", "A link")
    deliver()
    assert [(message.subject, message.recipients()) for message in sent.outbox] == [
        ("[Holdout] Reset", ["bob@example.edu"]),
        ("[Holdout] RS Bcc: x@example.org: an announcement", ["ann@example.edu"]),
    ]


def test_a_forum_is_linked_and_must_be_a_web_address(contest):
    for address in ("javascript:alert(1)", "ftp://example.edu/"):
        with pytest.raises(Refusal):
            rules.change(contest, "olga", forum_url=address)
    rules.change(contest, "olga", forum_url="https://example.edu/f?a=1&b=2")
    assert 'href="https://example.edu/f?a=1&amp;b=2"' in cast.browser().get("/c/course/").text
