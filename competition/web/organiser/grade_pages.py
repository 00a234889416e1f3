"""What is marked: the grade sheet, and the teams' hand-ins."""

from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase

from competition.http.sending import send_sheet, send_zip
from competition.services.entrants import grading, roster
from competition.services.results import team_files
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import confirming
from competition.web.responses.pages import paginate
from scoring.data.spreadsheet import as_written

_ROWS_A_PAGE = 250


@for_organisers("GET")
def show_grades(request: OrganiserRequest) -> HttpResponse:
    sheet = grading.sheet(request.competition)
    pager = paginate(request, sheet.rows, _ROWS_A_PAGE)
    rows = [[*map(as_written, row)] for row in pager]
    others = roster.not_on_roster(request.competition) if request.competition.roster.exists() else ()
    return render_tab(request, "grades", header=sheet.header, pager=pager, rows=rows, others=others)


@for_organisers("GET")
def download_grades(request: OrganiserRequest, ending: str) -> HttpResponse:
    return send_sheet(f"{request.competition.slug}-results.{ending}", grading.sheet(request.competition))


@for_organisers("POST")
def update_grade_details(request: OrganiserRequest) -> HttpResponse:
    with confirming(request):
        grading.update_details(request.competition, request.user)
    return go_to_tab(
        request, "grades", "The grade sheet has everyone's present name, student id and address."
    )


@for_organisers("GET")
def list_hand_ins(request: OrganiserRequest) -> HttpResponse:
    teams = request.competition.teams.filter(model="").annotate(files=Count("hand_ins"))
    pager = paginate(request, teams.prefetch_related("hand_ins").order_by("folded_name", "pk"), 100)
    return render_tab(request, "hand_ins", pager=pager, without=teams.filter(files=0).count())


@for_organisers("GET")
def download_all(request: OrganiserRequest) -> HttpResponseBase:
    return send_zip(f"{request.competition.slug}-hand-ins.zip", team_files.zipped(request.competition))
