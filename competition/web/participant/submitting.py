"""Uploading predictions, following them, and choosing finals."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from competition.http.receiving import receives_files, uploaded_file
from competition.models import Submission
from competition.services.guards import access
from competition.services.guards.errors import NotFound, Refusal, WrongState
from competition.services.submissions import accepting, boards, finals, quota
from competition.web.participant.result_charts import own_scores
from competition.web.responses import pages
from competition.web.responses.pages import CompetitionRequest, competition_view, render_page, signed_in
from competition.web.responses.refusals import NOT_TAKEN, from_upload_widget
from scoring.results.ranking import improvement

_NOW_LATE = (
    "The results came out after you opened this page, so your file was not taken. "
    "Choose it again to have it scored as a late submission."
)
_DUPLICATE = "Your team has sent this very file before, so it used no quota. This is its receipt."


def _size_limit(request: HttpRequest, slug: str) -> int:
    """Return the size of the largest upload, or refuse if this person can send none now."""
    visit = access.visit(slug, request.user)
    competition = visit.competition
    accepting.require_open(competition, visit.require_team(), late=bool(competition.revealed_at))
    return accepting.size_limit(competition)


@receives_files(_size_limit)
@competition_view("GET", "POST")
def submit(request: CompetitionRequest) -> HttpResponse:
    competition, late = request.competition, request.POST.get("late") == "true"
    if request.method != "POST":
        return _upload_page(request)
    if competition.revealed_at and not late:
        messages.warning(request, _NOW_LATE, NOT_TAKEN)
        if from_upload_widget(request):
            return pages.redirect_to(request, "submit")
        return _upload_page(request, WrongState.status)
    message, upload = request.POST.get("message", "").strip(), uploaded_file(request)
    accepted = accepting.accept(competition, signed_in(request), upload, message=message, late=late)
    if accepted.duplicate:
        messages.info(request, _DUPLICATE)
    return redirect("submission", competition.slug, accepted.submission.pk)


def _upload_page(request: CompetitionRequest, status: int = 200) -> HttpResponse:
    competition, team = request.competition, request.visit.require_team()
    try:
        accepting.require_open(competition, team, late=bool(competition.revealed_at))
    except Refusal as refusal:
        return render_page(request, "competition/submit", status, why_not=str(refusal))
    command = f"holdout submit {competition.slug} -f predictions.csv --wait"
    if competition.revealed_at:
        command += " --late"
    return render_page(
        request,
        "competition/submit",
        status,
        quota=quota.remaining(competition, team),
        limit=accepting.size_limit(competition),
        message_length=accepting.MAX_MESSAGE_LENGTH,
        command=command,
    )


def find_submission(request: CompetitionRequest, submission_id: int) -> Submission:
    """Return a submission of this competition that the visitor may see, or refuse."""
    if not request.visit.is_organiser:
        request.visit.require_team()
    submission, _ = access.submission(submission_id, request.user)
    if submission.competition_id != request.competition.pk:
        raise NotFound("Your team has no such submission.")
    return submission


@competition_view("GET")
def receipt(request: CompetitionRequest, submission_id: int) -> HttpResponse:
    submission = find_submission(request, submission_id)
    competition, team = request.competition, submission.team
    own = team == request.visit.team
    reference = boards.reference_score(competition, boards.QUIZ)
    board_row = left = None
    if own and competition.state in ("open", "revealed"):
        left = quota.remaining(competition, team)
    if team.best_id == submission.pk:
        board_row = boards.place(competition, team, boards.QUIZ)
    return render_page(
        request,
        "competition/submission",
        submission=submission,
        own=own,
        board_row=board_row,
        improvement=improvement(submission.quiz_score, reference, competition.headline.higher_is_better),
        quota=left,
    )


@competition_view("GET")
def history(request: CompetitionRequest) -> HttpResponse:
    competition, visit = request.competition, request.visit
    rows = list(visit.require_team().submissions.select_related("user").order_by("-pk"))
    picked = []
    if competition.revealed_at:
        picked = [row.pk for row in rows if row.is_final]
    elif not visit.is_disqualified:
        picked = finals.final_ids(competition, rows)
    return render_page(
        request,
        "competition/submissions",
        pager=pages.paginate(request, rows),
        finals=picked,
        chart=own_scores(competition, rows),
        repeated_finals=finals.repeat_warning(row for row in rows if row.pk in picked),
        pending=any(row.is_pending for row in rows),
        places_left=competition.max_finals - sum(row.chosen for row in rows),
        may_choose=not competition.reveal_started_at and not visit.is_disqualified,
    )


@competition_view("POST")
def choose_final(request: CompetitionRequest, submission_id: int) -> HttpResponse:
    submission, chosen = find_submission(request, submission_id), request.POST.get("chosen") == "true"
    request.visit.require_team()
    accepting.choose_final(submission, signed_in(request), chosen=chosen)
    outcome = "is chosen as a final" if chosen else "is no longer chosen"
    messages.success(request, f"Submission {submission.pk} {outcome}.")
    page = submission.team.submissions.filter(pk__gt=submission.pk).count() // pages.PAGE_SIZE + 1
    query = {"page": page} if page > 1 else None
    return redirect(reverse("submissions", args=[request.competition.slug], query=query))
