"""Named baselines, for an organiser's token. Everyone else finds them on the leaderboard."""

from django.http import HttpRequest
from ninja import Router, Status
from pydantic import Field

from competition.api.auth import caller, organised
from competition.api.schemas import REFUSALS, Asked, SubmissionOut, answers, upload
from competition.http import receiving
from competition.services.guards.access import find_row
from competition.services.submissions import accepting, baselines

router = Router()


class ReferenceIn(Asked):
    baseline_id: int | None = Field(description="null goes back to the task's reference model")


@router.get("/competitions/{slug}/baselines", response=answers(list[SubmissionOut], 403))
def list_baselines(request: HttpRequest, slug: str) -> list[SubmissionOut]:
    """For organisers: each baseline's submission. `team` is its name, and `id` its id."""
    return [SubmissionOut.of(row) for row in baselines.listed(organised(request, slug))]


@router.post(
    "/competitions/{slug}/baselines",
    response=answers(SubmissionOut, *REFUSALS, 413, status=202),
    openapi_extra=upload(name={"type": "string"}),
)
def add_baseline(request: HttpRequest, slug: str) -> Status[SubmissionOut]:
    """For organisers: put predictions on the boards under a name. Poll the submission for its score."""
    competition = organised(request, slug)
    receiving.read_body(request, accepting.size_limit(competition))
    file = receiving.uploaded_file(request)
    return Status(
        202, SubmissionOut.of(baselines.add(competition, caller(request), request.POST.get("name", ""), file))
    )


@router.delete("/competitions/{slug}/baselines/{baseline_id}", response=answers(None, *REFUSALS, status=204))
def remove_baseline(request: HttpRequest, slug: str, baseline_id: int) -> Status[None]:
    """For organisers: take a baseline off the board."""
    row = find_row(baselines.listed(organised(request, slug)), baseline_id, "baseline")
    baselines.remove(row.team, caller(request))
    return Status(204, None)


@router.put("/competitions/{slug}/reference", response=answers(None, *REFUSALS, status=204))
def set_reference(request: HttpRequest, slug: str, reference: ReferenceIn) -> Status[None]:
    """For organisers: measure improvements and the target against a baseline."""
    competition, team = organised(request, slug), None
    if reference.baseline_id is not None:
        team = find_row(baselines.listed(competition), reference.baseline_id, "baseline").team
    baselines.set_reference(competition, caller(request), team)
    return Status(204, None)
