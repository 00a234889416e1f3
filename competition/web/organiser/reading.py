"""The first step of the set-up: bring the files, and see how the ratings were read."""

from datetime import datetime
from itertools import count

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods

from competition.http import receiving
from competition.models import Competition, Draft, Job, User
from competition.services.files.uploads import Upload
from competition.services.guards.access import Visit
from competition.services.guards.errors import NotFound, Refusal
from competition.services.queue import jobs
from competition.services.setup import drafts, rules
from competition.web.organiser.pages import for_organisers, go_to, organised, posted, show, signed_in
from competition.web.organiser.read_form import NewForm, ReadForm
from competition.web.organiser.rule_forms import zone_names
from competition.web.organiser.wording import for_page
from competition.web.responses.refusals import shown_on
from competition.web.responses.repeats import sent_once

_OPTIONAL_FILES = {
    "items": ("Item metadata", "Titles and genres, such as MovieLens' movies.csv."),
    "weights": ("Weights", "A weight for each item or each user, for the weighted metrics."),
}
_SPLIT_IS_GONE = (
    "The split was made before this change, so it is deleted. Its settings are kept: split again."
)


def _creator(request: HttpRequest) -> User:
    user = signed_in(request)
    drafts.require_creator(user)
    return user


def _creators_limit(request: HttpRequest) -> int:
    _creator(request)
    return settings.MAX_RATINGS_BYTES


def _free_slug(title: str) -> str:
    stem = slugify(title)[:50].strip("-") or "competition"
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if not Competition.objects.filter(slug__iexact=slug).exists())


@receiving.receives_files(_creators_limit)
@sent_once
@require_http_methods(["GET", "HEAD", "POST"])
def new(request: HttpRequest) -> HttpResponse:
    user, form = _creator(request), NewForm(posted(request))
    if form.is_valid():
        title, slug, zone = (form.cleaned_data[name] for name in ("title", "slug", "time_zone"))
        with shown_on(form):
            competition = drafts.create(user, slug or _free_slug(title), title, receiving.upload(request))
            if zone in zone_names():
                rules.change(competition, user, time_zone=zone)
            return go_to("ratings", competition)
    return render(request, "organiser/new.html", {"form": form, "limit": settings.MAX_RATINGS_BYTES})


def draft_of(request: HttpRequest, competition: Competition) -> Draft | None:
    """None once the competition has opened, when a page of the set-up should lead to the dashboard."""
    draft = Draft.objects.filter(competition=competition).first()
    if draft is None and request.method == "POST":
        raise drafts.already_open()
    return draft


@for_organisers("GET", "POST")
def ratings(request: HttpRequest, visit: Visit) -> HttpResponse:
    competition = visit.competition
    # The job is read first: one that has ended by then has left all of its results in the draft.
    job = jobs.latest(competition, Job.Kind.PREVIEW)
    draft = draft_of(request, competition)
    if draft is None:
        return go_to("dashboard", competition)
    form = ReadForm(draft, posted(request))
    has_split = jobs.latest(competition, Job.Kind.SPLIT) is not None
    if form.is_valid():
        with shown_on(form):
            if form.has_changed() or not draft.inspection:
                drafts.correct_reading(competition, form.read_settings())
                if "onward" in request.POST:
                    messages.info(
                        request, "Your corrections are saved. Check what is read with them, then continue."
                    )
                if has_split:
                    messages.warning(request, _SPLIT_IS_GONE)
                return go_to("ratings", competition)
            return go_to("split" if "onward" in request.POST else "ratings", competition)
    found = draft.inspection or draft.preview or {}
    return show(
        request,
        visit,
        "ratings",
        draft=draft,
        form=form,
        job=job,
        has_split=has_split,
        problem=for_page(job.error) if job and job.error and not draft.inspection else "",
        format=found.get("format"),
        assumptions=[for_page(text) for text in found.get("assumptions", ())],
        warnings=[for_page(text) for text in found.get("warnings", ())],
        period=[
            datetime.fromisoformat(at).date() for end in ("min", "max") if (at := found.get(f"time_{end}"))
        ],
        files=[(name, *words, bool(getattr(draft, name))) for name, words in _OPTIONAL_FILES.items()],
        limit=settings.MAX_RATINGS_BYTES,
    )


def _organisers_limit(request: HttpRequest, slug: str, name: str) -> int:
    draft_of(request, organised(request, slug).competition)
    if name not in drafts.FILES:
        raise NotFound("A draft has no such file.")
    return settings.MAX_RATINGS_BYTES


def _change_file(request: HttpRequest, competition: Competition, name: str, upload: Upload | None) -> None:
    """Replace or remove a file, and save any corrections that were typed on the page and came along with it."""
    draft = draft_of(request, competition)
    had_split = jobs.latest(competition, Job.Kind.SPLIT) is not None
    corrections = None
    if draft and name != "source" and "shown" in request.POST:
        form = ReadForm(draft, request.POST)
        if form.has_changed() and not form.is_valid():
            errors = " ".join(str(error) for errors in form.errors.values() for error in errors)
            raise Refusal(f"Finish your corrections first. {errors}")
        if form.has_changed() and form.is_valid():
            corrections = form.read_settings()
    drafts.replace_file(competition, name, upload)
    if corrections:
        drafts.correct_reading(competition, corrections)
    if had_split:
        messages.warning(request, _SPLIT_IS_GONE)


@receiving.receives_files(_organisers_limit)
@sent_once
@for_organisers("POST")
def replace_file(request: HttpRequest, visit: Visit, name: str) -> HttpResponse:
    upload = receiving.upload(request)
    _change_file(request, visit.competition, name, upload)
    if name in _OPTIONAL_FILES:
        messages.success(request, f"{upload.name} was added. It is read when you split.")
    return go_to("ratings", visit.competition)


@for_organisers("POST")
def remove_file(request: HttpRequest, visit: Visit, name: str) -> HttpResponse:
    _change_file(request, visit.competition, name, None)
    return go_to("ratings", visit.competition)
