"""Uploading predictions, following them, and choosing finals."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from competition.http import receiving
from competition.models import Competition, Submission, Team
from competition.services.guards import access
from competition.services.guards.errors import NotFound, Refusal, WrongState
from competition.services.submissions import accepting, boards, finals, quota
from competition.web.responses.context import PAGE_SIZE, member, show
from competition.web.responses.refusals import NOT_TAKEN, from_upload_widget
from scoring.results.ranking import improvement


def _require_open(competition: Competition, team: Team) -> None:
    accepting.require_open(competition, team, late=competition.revealed_at is not None)


def _size_limit(request: HttpRequest, slug: str) -> int:
    visit = access.visit(slug, request.user)
    _require_open(visit.competition, visit.require_team())
    return accepting.size_limit(visit.competition)


@receiving.receives_files(_size_limit)
@require_http_methods(["GET", "HEAD", "POST"])
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    if request.method != "POST":
        return _form(request, visit)
    if not visit.competition.revealed_at or request.POST.get("late") == "true":
        return _accept(request, visit)
    messages.warning(
        request,
        "The results came out after you opened this page, so your file was not taken. "
        "Choose it again to have it scored as a late submission.",
        NOT_TAKEN,
    )
    if from_upload_widget(request):
        return redirect("submit", slug)
    page = _form(request, visit)
    page.status_code = WrongState.status
    return page


def _form(request: HttpRequest, visit: access.Visit) -> HttpResponse:
    competition, team = visit.competition, visit.require_team()
    try:
        _require_open(competition, team)
    except Refusal as refusal:
        return show(request, visit, "submit", why_not=str(refusal))
    return show(
        request,
        visit,
        "submit",
        quota=quota.of(competition, team),
        limit=accepting.size_limit(competition),
        message_length=accepting.MAX_MESSAGE_LENGTH,
        command=f"holdout submit {competition.slug} -f predictions.csv --wait"
        + " --late" * bool(competition.revealed_at),
    )


def _accept(request: HttpRequest, visit: access.Visit) -> HttpResponse:
    accepted = accepting.accept(
        visit.competition,
        member(visit),
        receiving.upload(request),
        message=request.POST.get("message", "").strip(),
        late=request.POST.get("late") == "true",
    )
    if accepted.duplicate:
        messages.info(
            request, "Your team has sent this very file before, so it used no quota. This is its receipt."
        )
    return redirect("submission", visit.competition.slug, accepted.submission.pk)


def _find(request: HttpRequest, slug: str, submission_id: int) -> tuple[Submission, access.Visit]:
    visit = access.visit(slug, request.user)
    if not visit.is_organiser:
        visit.require_team()
    submission, _ = access.submission(submission_id, request.user)
    if submission.competition_id != visit.competition.pk:
        raise NotFound("Your team has no such submission.")
    return submission, visit


@require_safe
def receipt(request: HttpRequest, slug: str, submission_id: int) -> HttpResponse:
    submission, visit = _find(request, slug, submission_id)
    competition, team = visit.competition, submission.team
    own = team == visit.team
    reference = boards.reference_score(competition, boards.QUIZ)
    position = (
        boards.position(competition, team, board=boards.QUIZ) if team.best_id == submission.pk else None
    )
    place = (
        [] if position is None else boards.page(competition, board=boards.QUIZ, offset=position, limit=1).rows
    )
    return show(
        request,
        visit,
        "submission",
        submission=submission,
        own=own,
        rank=next((row.rank for row in place if row.team_id == team.pk), None),
        improvement=improvement(submission.quiz_score, reference, competition.headline.higher_is_better),
        quota=quota.of(competition, team) if own and competition.state in ("open", "revealed") else None,
    )


@require_safe
def history(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    competition, team = visit.competition, visit.require_team()
    rows = list(team.submissions.select_related("user").order_by("-pk"))
    if competition.revealed_at:
        picked = [row.pk for row in rows if row.is_final]
    else:
        picked = [] if visit.is_disqualified else finals.among(competition, rows)
    return show(
        request,
        visit,
        "submissions",
        pager=Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        finals=picked,
        repeated_finals=finals.repeats(row for row in rows if row.pk in picked),
        pending=any(row.is_pending for row in rows),
        places_left=competition.max_finals - sum(row.chosen for row in rows),
        may_choose=not competition.reveal_started_at and not visit.is_disqualified,
    )


@require_POST
def final(request: HttpRequest, slug: str, submission_id: int) -> HttpResponse:
    submission, visit = _find(request, slug, submission_id)
    chosen = request.POST.get("chosen") == "true"
    accepting.choose_final(submission, member(visit), chosen=chosen)
    outcome = "is chosen as a final" if chosen else "is no longer chosen"
    messages.success(request, f"Submission {submission.pk} {outcome}.")
    page = submission.team.submissions.filter(pk__gt=submission.pk).count() // PAGE_SIZE + 1
    return redirect(reverse("submissions", args=[slug]) + (f"?page={page}" if page > 1 else ""))
