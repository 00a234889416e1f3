"""Use a server that holds a pinned backup as its people would, and write down what they see.

Of pages it keeps names and figures, not sentences, so that they can be reworded.
"""

import csv
import html
import io
import json
import re

from tests.releases.observing import sha256

API = "/api/v1/competitions"
INVITATION_CODE = "a-published-code"
ANNOUNCEMENT = "Probe may be used for training"
LAST_BACKUP = "after-the-visit.zip"
# The pinned accounts have no password and no token, so the visit makes its own.
_PASSWORD = "chosen during the visit"
_MEMBERS = {"course": ("ann", "cat", "dan", "eve"), "league": ("ann", "bob", "cat")}
_COMMANDS = """
import io, json
from django.core.management import call_command

printed = []
for command in {commands!r}:
    call_command(*command, stdout=(out := io.StringIO()))
    printed.append(out.getvalue().strip())
print(json.dumps(printed))
"""


def manage(server, *commands):
    """Run several management commands in one process, and return what each printed."""
    return json.loads(server.shell(_COMMANDS.format(commands=commands)).splitlines()[-1])


def _get(client, path, **parameters):
    return client.get(path, params=parameters or None, follow_redirects=True).raise_for_status()


def _words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def _browser(server, reset_link):
    """Sign in by choosing a password."""
    client = server.client()
    page = _get(client, reset_link)
    hidden = dict(re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page.text))
    answer = client.post(page.url, data=hidden | {"password1": _PASSWORD, "password2": _PASSWORD})
    assert answer.is_redirect, _words(answer.text)
    return client


def _named(text, teams):
    """List the teams that a text names and the scores that it gives, in order."""
    return re.findall("|".join([*(rf"\b{re.escape(team)}\b" for team in teams), r"\d\.\d{4}"]), text)


def _section(page, title):
    """Return the text of the part of a page that opens with a title."""
    sections = (_words(part) for part in re.findall(r"<section.*?</section>", page.text, re.DOTALL))
    return next((text for text in sections if text.startswith(title)), "")


def _grade_sheet(organiser, slug):
    content = _get(organiser, f"/c/{slug}/manage/results.csv").content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def _team(client, slug):
    team = _get(client, f"{API}/{slug}/team").json()
    del team["quota"]["resets_at"]
    return team


def _competition(slug, api, organiser):
    ann = api["ann"]
    files = [file["name"] for file in _get(ann, f"{API}/{slug}/files").json()]
    return {
        "rules": _get(ann, f"{API}/{slug}").json(),
        "quiz board": _get(ann, f"{API}/{slug}/leaderboard", board="quiz").json(),
        "grade sheet": _grade_sheet(organiser, slug),
        "files": {name: sha256(_get(ann, f"{API}/{slug}/files/{name}").content) for name in files},
        "teams": {name: _team(api[name], slug) for name in _MEMBERS[slug]},
        "submissions": {name: _get(api[name], f"{API}/{slug}/submissions").json() for name in _MEMBERS[slug]},
        "log": _get(ann, f"{API}/{slug}/events").json(),
    }


def look(server, api, organiser, guest):
    """Read, and change nothing."""
    course, league = (_competition(slug, api, organiser) for slug in ("course", "league"))
    entrants, teams = ([row["team"] for row in seen["quiz board"]["rows"]] for seen in (course, league))
    overview = _get(guest, "/c/league/")
    course |= {
        "final board": _get(api["ann"], f"{API}/course/leaderboard", board="test").json(),
        "winner": _named(_section(_get(organiser, "/c/course/"), "Winner"), entrants),
        "progress prize": _named(_section(_get(organiser, "/c/course/"), "Progress prize"), entrants),
        "bundle": sha256(_get(api["ann"], f"{API}/course/bundle").content),
    }
    league |= {
        "progress prize": _named(_section(overview, "Progress prize"), teams),
        "shows the announcement": ANNOUNCEMENT in _section(overview, "Announcements"),
        "shows the last call": "Last call" in _section(overview, "Dates"),
        "on the invited team's page": sorted({*_named(_words(_get(guest, "/c/league/team/").text), teams)}),
        "status for a stranger": server.client().get(f"{API}/league").status_code,
    }
    draft = {
        "rules": _get(api["olga"], f"{API}/draft").json(),
        "shows its source": "spring-ratings.csv" in _get(organiser, "/c/draft/manage/ratings/").text,
        "status of its report": organiser.get("/c/draft/manage/report/").status_code,
        "status for an entrant": api["ann"].get(f"{API}/draft").status_code,
    }
    return {"course": course, "league": league, "draft": draft}


def carry_on(server, api, organiser):
    """Play the open competition to its end: its former organiser joins and submits, and it is revealed."""
    fred = api["fred"]
    fred.post(f"{API}/league/join", params={"code": INVITATION_CODE}).raise_for_status()
    sample = _get(fred, f"{API}/league/files/sample_submission.csv").content
    receipt = server.scored(fred, server.submit(fred, "league", sample))
    seen = {
        "former organiser's team": _team(fred, "league"),
        "new submission": {name: receipt[name] for name in ("id", "status", "quiz_score")},
    }
    manage(server, ["close_competition", "league"], ["reveal_competition", "league"], ["backup", LAST_BACKUP])
    board = _get(fred, f"{API}/league/leaderboard", board="test").json()["rows"]
    return seen | {
        "final board": [{name: row[name] for name in ("rank", "team", "score")} for row in board],
        "grade sheet": _grade_sheet(organiser, "league"),
    }


def visit(server):
    """Return all that is seen on a running server, by competition. It ends by writing LAST_BACKUP."""
    names = ("olga", "fred", "ann", "bob", "cat", "dan", "eve")
    olga, cat = manage(server, ["reset_link", "olga"], ["reset_link", "cat"])
    organiser, guest = _browser(server, olga), _browser(server, cat)
    tokens = manage(server, *(["issue_token", name] for name in names))  # a new password revokes earlier ones
    api = {
        name: server.client(headers={"Authorization": f"Bearer {token}"})
        for name, token in zip(names, tokens, strict=True)
    }
    return look(server, api, organiser, guest) | {"afterwards": carry_on(server, api, organiser)}
