"""A course as its students see it: the milestones' boards, and their team's hand-ins."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from competition.http.receiving import receives_files, uploaded_file
from competition.http.sending import send_file
from competition.services.entrants import hand_ins
from competition.services.guards import access, deadlines
from competition.services.guards.errors import Refusal
from competition.services.submissions import boards, milestones
from competition.web.responses import pages
from competition.web.responses.pages import CompetitionRequest, competition_view, redirect_to, render_page
from competition.web.responses.repeats import sent_once


@competition_view("GET")
def milestone_board(request: CompetitionRequest, milestone_id: int) -> HttpResponse:
    request.visit.require_board()
    competition = request.competition
    milestone = access.find_row(competition.milestones, milestone_id, "milestone")
    mine = (
        milestone.teams.filter(members=request.user.pk).order_by("pk").last() if request.visit.team else None
    )
    baselines = []
    if mine and milestone.is_settled:
        on_test = competition.revealed_at is not None
        scores = milestones.baseline_scores(milestone, boards.current_board(competition))
        baselines = boards.progress(competition, mine.test_score if on_test else mine.quiz_score, scores)
    return render_page(
        request,
        "competition/milestone",
        milestone=milestone,
        pager=pages.paginate(request, milestones.board(competition, milestone)),
        mine=mine,
        baselines=baselines,
    )


def _upload_limit(request: HttpRequest, slug: str) -> int:
    return hand_ins.upload_limit(access.visit(slug, request.user))


@receives_files(_upload_limit)
@sent_once
@competition_view("GET", "POST")
def hand_in(request: CompetitionRequest) -> HttpResponse:
    competition, team = request.competition, request.visit.require_team()
    if request.method == "POST":
        row = hand_ins.add(competition, pages.signed_in(request), uploaded_file(request))
        return redirect_to(request, "hand_ins", f"{row.name} is handed in.")
    why_not = None
    try:
        hand_ins.require_open(competition, team)
    except Refusal as refusal:
        why_not = refusal
    return render_page(
        request,
        "competition/hand_ins",
        rows=team.hand_ins.order_by("pk"),
        why_not=why_not,
        due_at=deadlines.hand_ins_for(competition, team),
        limit=hand_ins.size_limit(competition),
    )


@competition_view("GET")
def download_hand_in(request: CompetitionRequest, hand_in_id: int) -> HttpResponseBase:
    return send_file(request, hand_ins.download(hand_ins.find(request.visit, hand_in_id)))


@competition_view("POST")
def remove_hand_in(request: CompetitionRequest, hand_in_id: int) -> HttpResponse:
    row = hand_ins.find(request.visit, hand_in_id)
    hand_ins.remove(row, pages.signed_in(request))
    return redirect_to(request, "hand_ins", f"{row.name} is removed.")
