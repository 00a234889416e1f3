"""The first two steps of setting up an organiser's own split: the files, and then the columns and the metric."""

from django.http import HttpResponse

from competition.models import Job
from competition.services.queue import jobs
from competition.services.setup import drafts
from competition.web.organiser.import_form import ImportForm, values_kept, values_of
from competition.web.organiser.ratings_step import draft_of, files_of
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab, render_tab
from competition.web.responses.form_handling import errors_shown_on, posted


@for_organisers("GET")
def gather_files(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    # The job is read first: one that has ended by then has left its results in the draft.
    job = jobs.latest(competition, Job.Kind.PREVIEW)
    draft = draft_of(request, competition)
    if draft is None or not draft.is_import:
        return go_to_tab(request, "dashboard")
    has_split = jobs.latest(competition, Job.Kind.SPLIT)
    return render_tab(request, "answers", draft=draft, job=job, has_split=has_split, **files_of(draft))


@for_organisers("GET", "POST")
def choose_columns(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    draft = draft_of(request, competition)
    if draft is None or not draft.is_import:
        return go_to_tab(request, "dashboard")
    if not draft.preview:
        return go_to_tab(request, "answers")
    plan = drafts.plan_of(competition)
    initial = values_kept(request.GET) if "task" in request.GET else values_of(plan, draft.preview["header"])
    form = ImportForm(draft.preview, initial, posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            drafts.request_split(competition, request.user, form.plan())
            return go_to_tab(request, "report")
    split_before = jobs.latest(competition, Job.Kind.SPLIT)
    return render_tab(request, "columns", form=form, draft=draft, split_before=split_before)
