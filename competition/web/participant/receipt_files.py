"""Receipts and signed statements as files, for `holdout verify --receipt`."""

import json
from typing import Any

from django.http import HttpResponse

from competition.http.sending import send_content
from competition.models import Submission
from competition.services.guards.errors import NotFound
from competition.services.results import statements
from competition.web.participant.submitting import find_submission
from competition.web.responses.pages import CompetitionRequest, competition_view

_UNSIGNED = "This competition has no signed receipts: it has not opened, or opened before they were signed."


@competition_view("GET")
def all_receipts(request: CompetitionRequest) -> HttpResponse:
    """Send the statements that concern everyone, with the receipts of the visitor's team."""
    request.visit.require_board()
    competition, team = request.competition, request.visit.team
    if not competition.signing_key:
        raise NotFound(_UNSIGNED)
    rows = team.submissions.filter(late=False, link__isnull=False).select_related("link") if team else None
    content = {
        "commitment": competition.commitment,
        "terms": statements.terms(competition),
        "statements": [link.to_json() for link in statements.public(competition)],
        "submissions": [] if rows is None else [_receipt(row) for row in rows.order_by("pk")],
    }
    return _as_file(f"{competition.slug}-receipts.json", content)


@competition_view("GET")
def one_receipt(request: CompetitionRequest, submission_id: int) -> HttpResponse:
    row = find_submission(request, submission_id)
    if not hasattr(row, "link"):
        raise NotFound(_UNSIGNED)
    return _as_file(f"{request.competition.slug}-receipt-{row.pk}.json", _receipt(row))


def _receipt(row: Submission) -> dict[str, Any]:
    return {"id": row.pk, "file_name": row.file_name, "late": row.late, **row.link.to_json()}


def _as_file(name: str, content: object) -> HttpResponse:
    return send_content(name, json.dumps(content, indent=1) + "\n", "application/json")
