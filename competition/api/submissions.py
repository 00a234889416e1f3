"""Sending predictions and following them."""

from django.http import HttpRequest
from ninja import Router, Status

from competition.api.auth import caller
from competition.api.schemas import SubmissionOut, answers, upload
from competition.http import receiving
from competition.services.guards import access
from competition.services.guards.errors import Refusal
from competition.services.submissions import accepting

router = Router()

_UPLOAD = upload(
    message={"type": "string", "maxLength": accepting.MAX_MESSAGE_LENGTH},
    late={"type": "boolean", "description": "After the reveal: score it, unranked"},
)
_BOOLEANS = {"true": True, "1": True, "on": True, "false": False, "0": False, "": False}


@router.post(
    "/competitions/{slug}/submissions",
    response=answers(SubmissionOut, 400, 403, 409, 413, 429, status=202),
    openapi_extra=_UPLOAD,
)
def submit(request: HttpRequest, slug: str, late: bool = False) -> Status[SubmissionOut]:
    """Upload predictions. Safe to retry: a file that the team has sent before returns that submission."""
    user = caller(request)
    visit = access.visit(slug, user)
    visit.require_team()
    receiving.read_body(request, accepting.size_limit(visit.competition))
    file = receiving.uploaded_file(request)
    late_in_form = _BOOLEANS.get(request.POST.get("late", "").lower())
    if late_in_form is None:
        raise Refusal("The field `late` is true or false.")
    message = request.POST.get("message", "")
    accepted = accepting.accept(visit.competition, user, file, message=message, late=late or late_in_form)
    return Status(202, SubmissionOut.of(accepted.submission, duplicate=accepted.duplicate))


@router.get("/competitions/{slug}/submissions", response=answers(list[SubmissionOut], 403))
def list_submissions(request: HttpRequest, slug: str) -> list[SubmissionOut]:
    """Your team's submissions, newest first."""
    team = access.visit(slug, caller(request)).require_team()
    return [
        SubmissionOut.of(row)
        for row in team.submissions.prefetch_related("competition", "link").order_by("-pk")
    ]


@router.get("/submissions/{submission_id}", response=answers(SubmissionOut))
def get_submission(request: HttpRequest, submission_id: int) -> SubmissionOut:
    """A submission's status and scores. Poll it as often as you like."""
    return SubmissionOut.of(access.submission(submission_id, caller(request))[0])


def _set_final(request: HttpRequest, submission_id: int, *, chosen: bool) -> SubmissionOut:
    user = caller(request)
    row, _ = access.submission(submission_id, user)
    return SubmissionOut.of(accepting.choose_final(row, user, chosen=chosen))


@router.put("/submissions/{submission_id}/final", response=answers(SubmissionOut, 403, 409))
def choose_final(request: HttpRequest, submission_id: int) -> SubmissionOut:
    """Make a scored submission one of your team's finals."""
    return _set_final(request, submission_id, chosen=True)


@router.delete("/submissions/{submission_id}/final", response=answers(SubmissionOut, 403, 409))
def drop_final(request: HttpRequest, submission_id: int) -> SubmissionOut:
    """Take a submission out of your team's finals."""
    return _set_final(request, submission_id, chosen=False)
