"""The first step of the set-up: bring the files, and see how the ratings were read."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from competition.http.receiving import receives_files, uploaded_file
from competition.models import Competition, Draft, Job
from competition.services.guards.errors import NotFound, Refusal
from competition.services.queue import jobs
from competition.services.setup import drafts, rules
from competition.services.setup.setting_labels import LABELS
from competition.web.organiser import tabs
from competition.web.organiser.read_form import ReadForm
from competition.web.organiser.tabs import OrganiserRequest, for_organisers, go_to_tab
from competition.web.organiser.wall_clock import zone_names
from competition.web.responses.form_handling import confirming, errors_shown_on, posted
from competition.web.responses.pages import signed_in
from competition.web.responses.repeats import sent_once

_OPTIONAL_FILES = {
    "training": "Interactions, for the reference models. It is published with all its columns.",
    "probe": "Answers that are public, with the same columns as the hidden ones.",
    "sample": "Without one, a sample is made.",
    "items": "Titles and genres, such as MovieLens' movies.csv.",
    "weights": "A weight for each item or each user, for the weighted metrics.",
    "catalogue": "For Top-N: the items that may be listed, new ones included.",
}
_SPLIT_IS_GONE = (
    "The split was made before this change, so it is deleted. Its settings are kept: make it again."
)


class _NewForm(forms.Form):
    title = forms.CharField(max_length=120, help_text="You can change it later.")
    slug = forms.CharField(
        label="Short name",
        max_length=60,
        required=False,
        help_text="For addresses and commands. Leave it empty to make one from the title.",
    )
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput({"data-browser-zone": True}))


def _creators_limit(request: HttpRequest, **_: object) -> int:
    """Return the size of the largest ratings file, or refuse someone who may not create a competition."""
    drafts.require_creator(signed_in(request))
    return settings.MAX_RATINGS_BYTES


@receives_files(_creators_limit)
@sent_once
@require_http_methods(["GET", "HEAD", "POST"])
def create_draft(request: HttpRequest, *, is_import: bool = False) -> HttpResponse:
    user, limit, form = signed_in(request), _creators_limit(request), _NewForm(posted(request))
    if form.is_valid():
        title, slug, zone = (form.cleaned_data[name] for name in ("title", "slug", "time_zone"))
        with errors_shown_on(form):
            competition = drafts.create(
                user, slug or drafts.free_slug(title), title, uploaded_file(request), is_import=is_import
            )
            if zone in zone_names():
                rules.change(competition, user, time_zone=zone)
            return redirect("organiser:answers" if is_import else "organiser:ratings", competition.slug)
    return render(request, "organiser/new.html", {"form": form, "limit": limit, "is_import": is_import})


def draft_of(request: HttpRequest, competition: Competition) -> Draft | None:
    """Return a competition's draft. Once it has opened there is none, and a form of the set-up is refused."""
    draft = Draft.objects.filter(competition=competition).first()
    if draft is None and request.method == "POST":
        raise drafts.already_open()
    return draft


@for_organisers("GET", "POST")
def check_ratings(request: OrganiserRequest) -> HttpResponse:
    competition = request.competition
    # The job is read first: one that has ended by then has left all of its results in the draft.
    job = jobs.latest(competition, Job.Kind.PREVIEW)
    draft = draft_of(request, competition)
    if draft is None:
        return go_to_tab(request, "dashboard")
    if draft.is_import:
        return go_to_tab(request, "answers")
    form = ReadForm(draft, posted(request))
    has_split, onward = jobs.latest(competition, Job.Kind.SPLIT), "onward" in request.POST
    if form.is_valid():
        if draft.inspection and not form.has_changed():
            step = "split" if onward else "ratings"
            return go_to_tab(request, step)
        with errors_shown_on(form):
            drafts.correct_reading(competition, form.read_settings())
            if onward:
                messages.info(
                    request, "Your corrections are saved. Check what is read with them, then continue."
                )
            if has_split:
                messages.warning(request, _SPLIT_IS_GONE)
            return go_to_tab(request, "ratings")
    findings = draft.inspection or draft.preview or {}
    return tabs.render_tab(
        request,
        "ratings",
        draft=draft,
        form=form,
        job=job,
        has_split=has_split,
        findings=findings,
        period=[
            datetime.fromisoformat(at).date() for key in ("time_min", "time_max") if (at := findings.get(key))
        ],
        **files_of(draft),
    )


def files_of(draft: Draft) -> dict[str, object]:
    """Return what a page needs to offer a draft's optional and further files."""
    return {
        "files": [
            (name, LABELS[name], _OPTIONAL_FILES[name], getattr(draft, name))
            for name in drafts.optional_files(draft)
        ],
        "further_files": draft.competition.further_files.order_by("name"),
        "limit": settings.MAX_RATINGS_BYTES,
    }


def first_step(competition: Competition) -> str:
    """Name the page that has a draft's files."""
    return "answers" if competition.draft.is_import else "ratings"


def _organisers_limit(request: HttpRequest, slug: str, name: str) -> int:
    draft_of(request, tabs.organiser_visit(slug, request.user).competition)
    if name not in Draft.FILES:
        raise NotFound("A draft has no such file.")
    return settings.MAX_RATINGS_BYTES


@contextmanager
def changing_files(request: OrganiserRequest, *, with_corrections: bool = True) -> Iterator[None]:
    """Change a draft's files in the block, and save any corrections that were typed on the page and came along."""
    competition = request.competition
    draft, had_split = draft_of(request, competition), jobs.latest(competition, Job.Kind.SPLIT)
    corrections = None
    if draft and with_corrections and not draft.is_import and "shown" in request.POST:
        form = ReadForm(draft, request.POST)
        if form.has_changed():
            if not form.is_valid():
                errors = " ".join(str(error) for errors in form.errors.values() for error in errors)
                raise Refusal(f"Finish your corrections first. {errors}")
            corrections = form.read_settings()
    yield
    if corrections:
        drafts.correct_reading(competition, corrections)
    if had_split and not had_split.error and not jobs.latest(competition, Job.Kind.SPLIT):
        messages.warning(request, _SPLIT_IS_GONE)


@receives_files(_organisers_limit)
@sent_once
@for_organisers("POST")
def replace_file(request: OrganiserRequest, name: str) -> HttpResponse:
    upload = uploaded_file(request)
    with changing_files(request, with_corrections=name != "source"):
        drafts.replace_file(request.competition, name, upload)
    news = f"{upload.name} was added. It is read when the split is made." if name in _OPTIONAL_FILES else ""
    return go_to_tab(request, first_step(request.competition), news)


@for_organisers("POST")
def remove_file(request: OrganiserRequest, name: str) -> HttpResponse:
    with changing_files(request):
        drafts.replace_file(request.competition, name, None)
    return go_to_tab(request, first_step(request.competition))


@for_organisers("POST")
def switch_kind(request: OrganiserRequest) -> HttpResponse:
    is_import = request.POST.get("kind") == "import"
    with confirming(request):
        drafts.set_kind(request.competition, is_import=is_import)
    return go_to_tab(request, "answers" if is_import else "ratings")
