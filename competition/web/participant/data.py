"""The data page, its files and the starter script."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from competition.http import sending
from competition.models import Competition
from competition.services.files import folders
from competition.services.guards import access
from competition.web.responses.context import show, site_url
from scoring.baselines.starter import starter_script
from scoring.splits import PROTOCOLS

# In the order in which a newcomer needs them.
_PURPOSES = {
    "training.csv": "Fit your model on this.",
    "probe.csv": "Held out with its answers, to check your model yourself.",
    "probe_candidates.csv": "The candidates to score when you check your model on probe.",
    "qualifying.csv": "What to predict: quiz and test together, without their answers.",
    "sample_submission.csv": "A valid submission, to show the format.",
    "items.csv": "The items, and what is known of them.",
    "item_weights.csv": "The weight that the metrics give each item.",
    "user_weights.csv": "The weight that the metrics give each user.",
    "manifest.json": "How the split was made, with counts and checksums.",
    "report.json": "Statistics of the public rows.",
}


def _described(files: list[folders.Download]) -> list[tuple[folders.Download, str]]:
    by_name = {file.name: file for file in files}
    known = [(by_name.pop(name), purpose) for name, purpose in _PURPOSES.items() if name in by_name]
    return known + [(file, "The same data in another format.") for file in by_name.values()]


def _changed(defaults: Mapping[str, object], settings: dict[str, Any]) -> list[str]:
    """The settings that depart from the protocol's defaults, which are what its summary describes."""

    def text(value: object) -> str:
        return " and ".join(map(str, value)) if isinstance(value, list | tuple) else str(value).lower()

    return [
        f"{name.replace('_', ' ')}: {text(settings[name])}"
        for name, default in defaults.items()
        if text(settings[name]) != text(default)
    ]


def _script(request: HttpRequest, competition: Competition) -> str:
    return starter_script(
        task=competition.task, metric=competition.metric, slug=competition.slug, url=site_url(request)
    )


@require_safe
def data(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    competition = visit.competition
    if not hasattr(competition, "split"):
        return show(request, visit, "data")
    released = visit.is_organiser or (
        visit.team and not visit.is_disqualified and not competition.is_upcoming
    )
    manifest = competition.split.manifest
    protocol = PROTOCOLS[manifest["protocol"]]
    files = folders.public_files(competition) if released else []
    return show(
        request,
        visit,
        "data",
        manifest=manifest,
        protocol=protocol,
        protocol_settings=_changed(protocol.defaults, manifest["settings"]),
        files=_described(files),
        checksums="".join(f"{file.sha256}  {file.name}\n" for file in files),
        run_starter="pip install numpy pandas\npython starter.py",
        script=_script(request, competition) if released else "",
        commands=f"holdout login {site_url(request)}\nholdout download {slug}\n"
        f"holdout submit {slug} -f predictions.csv --wait",
    )


@require_safe
def download(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    visit = access.visit(slug, request.user)
    visit.require_data()
    return sending.send(request, folders.public_file(visit.competition, name))


@require_safe
def starter(request: HttpRequest, slug: str) -> HttpResponse:
    visit = access.visit(slug, request.user)
    visit.require_data()
    return HttpResponse(
        _script(request, visit.competition),
        "text/x-python; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, "starter.py")},
    )
