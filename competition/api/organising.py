"""Running a competition with an organiser's token: teams, the end, the grades and next year."""

from django.http import HttpRequest, HttpResponse
from ninja import Router, Status
from pydantic import Field

from competition.api.auth import caller, organised
from competition.api.schemas import DOWNLOAD, REFUSALS, Answer, Asked, CompetitionOut, Text, answers
from competition.http.sending import send_sheet
from competition.services.entrants import grading
from competition.services.results import reveal
from competition.services.setup import announcements, archiving, copying, lifecycle

router = Router()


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
