"""Running a competition with an organiser's token: settings, teams, the end, the grades and next year."""

from typing import Literal

from django.http import HttpRequest, HttpResponse
from ninja import Router, Status
from pydantic import AwareDatetime, Field

from competition.api.auth import caller, organised
from competition.api.schemas import DOWNLOAD, REFUSALS, Answer, Asked, CompetitionOut, Text, answers
from competition.http.sending import send_sheet
from competition.services.entrants import grading
from competition.services.results import bundles, reveal
from competition.services.setup import announcements, archiving, copying, lifecycle, rules

router = Router()


class SettingsIn(Asked):
    """Only the fields that are sent change. null clears a date, the target or the last call."""

    title: Text = ""
    description: Text = ""
    rules: Text = ""
    forum_url: Text = ""
    entry: Literal["public", "link", "approval", "roster", "domain"] = "public"
    mail_domains: Text = ""
    requires_details: bool = False
    daily_limit: int = 0
    total_limit: int = 0
    max_team_size: int = 1
    max_finals: int = 1
    time_zone: Text = "UTC"
    opens_at: AwareDatetime | None = None
    closes_at: AwareDatetime | None = None
    merger_deadline: AwareDatetime | None = None
    hand_in_megabytes: int = 0
    hand_ins_due_at: AwareDatetime | None = None
    auto_reveal: bool = False
    target_improvement: float | None = None
    last_call_days: int | None = None
    winner_needs_target: bool = False


class AnnouncementIn(Asked):
    body: Text = Field(max_length=5000, description="Markdown")


class CopyIn(Asked):
    slug: Text


class ArchiveIn(Asked):
    erase_people: bool = False


class ListedTeamOut(Answer):
    id: int
    name: str
    standing: str
    members: list[str]


@router.patch("/competitions/{slug}", response=answers(CompetitionOut, *REFUSALS))
def change_settings(request: HttpRequest, slug: str, settings: SettingsIn) -> CompetitionOut:
    """For organisers: change texts, dates and limits."""
    changes = settings.model_dump(exclude_unset=True)
    return CompetitionOut.of(rules.change(organised(request, slug), caller(request), **changes))


@router.get("/competitions/{slug}/teams", response=answers(list[ListedTeamOut], 403))
def list_teams(request: HttpRequest, slug: str) -> list[ListedTeamOut]:
    """For organisers: every team, with its members' usernames."""
    teams = organised(request, slug).teams.filter(model="").prefetch_related("memberships__user")
    return [
        ListedTeamOut.from_row(
            team, {"members": sorted(each.user.username for each in team.memberships.all())}
        )
        for team in teams.order_by("pk")
    ]


@router.post("/competitions/{slug}/announcements", response=answers(None, *REFUSALS, status=204))
def announce(request: HttpRequest, slug: str, announcement: AnnouncementIn) -> Status[None]:
    """For organisers: post an announcement, which is also mailed where mail is set up."""
    announcements.announce(organised(request, slug), caller(request), announcement.body)
    return Status(204, None)


@router.post("/competitions/{slug}/close", response=answers(CompetitionOut, *REFUSALS))
def close(request: HttpRequest, slug: str) -> CompetitionOut:
    """For organisers: end submissions now."""
    return CompetitionOut.of(lifecycle.close(organised(request, slug), caller(request)))


@router.post("/competitions/{slug}/reveal", response=answers(CompetitionOut, *REFUSALS, status=202))
def start_reveal(request: HttpRequest, slug: str) -> Status[CompetitionOut]:
    """For organisers: start the reveal, which cannot be undone. Poll the competition until it is `revealed`."""
    return Status(202, CompetitionOut.of(reveal.start(organised(request, slug), caller(request))))


@router.post("/competitions/{slug}/bundle", response=answers(None, *REFUSALS, status=202))
def publish_bundle(request: HttpRequest, slug: str) -> Status[None]:
    """For organisers: publish the answers and the finals, after the reveal."""
    bundles.publish(organised(request, slug), caller(request))
    return Status(202, None)


@router.get("/competitions/{slug}/results.csv", response=answers(None, 403), openapi_extra=DOWNLOAD)
def get_results(request: HttpRequest, slug: str) -> HttpResponse:
    """For organisers: the grade sheet."""
    return send_sheet(f"{slug}-results.csv", grading.sheet(organised(request, slug)))


@router.get("/competitions/{slug}/results.xlsx", response=answers(None, 403), openapi_extra=DOWNLOAD)
def get_results_workbook(request: HttpRequest, slug: str) -> HttpResponse:
    """For organisers: the grade sheet as a workbook."""
    return send_sheet(f"{slug}-results.xlsx", grading.sheet(organised(request, slug)))


@router.post("/competitions/{slug}/copy", response=answers(CompetitionOut, *REFUSALS, status=201))
def copy(request: HttpRequest, slug: str, new: CopyIn) -> Status[CompetitionOut]:
    """For organisers who may create competitions: make a draft with the same texts, rules and metrics."""
    return Status(201, CompetitionOut.of(copying.copy(organised(request, slug), caller(request), new.slug)))


@router.post("/competitions/{slug}/archive", response=answers(CompetitionOut, *REFUSALS))
def archive(request: HttpRequest, slug: str, options: ArchiveIn) -> CompetitionOut:
    """For organisers: delete the uploads that were not finals and, if asked, people's details."""
    archiving.archive(organised(request, slug), caller(request), erase_people=options.erase_people)
    return CompetitionOut.of(organised(request, slug))
