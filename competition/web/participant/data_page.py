"""The data page, its files and the starters."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpResponse, HttpResponseBase

from competition.http.client_wheel import wheel_url
from competition.http.sending import send_file, send_text
from competition.http.site_address import site_url
from competition.services.files import stored_splits
from competition.web.responses.pages import CompetitionRequest, competition_view, render_page
from scoring.baselines.starter import python_lines, r_lines, starter_notebook, starter_script
from scoring.splits import PROTOCOLS

# In the order in which a newcomer needs them.
_PURPOSES = {
    "training.csv": "Fit your model on this.",
    "probe.csv": "Held out with its answers, to check your model yourself.",
    "probe_answers.csv": "The right items among probe's events, which `holdout score --on probe` uses.",
    "probe_candidates.csv": "The candidates to score when you check your model on probe.",
    "qualifying.csv": "What to predict: quiz and test together, without their answers.",
    "sample_submission.csv": "A valid submission, to show the format.",
    "items.csv": "The items, and what is known of them.",
    "known_items.csv": "The items that the public files name. Others may be right too.",
    "item_weights.csv": "The weight that the metrics give each item.",
    "user_weights.csv": "The weight that the metrics give each user.",
    "manifest.json": "How the split was made, with counts and checksums.",
    "report.json": "Statistics of the public rows.",
}
_COPY = "The same data in another format."
_SUFFIXES = {"parquet": "parquet", "netflix": "txt"}


def _with_purposes(
    files: list[stored_splits.Download], also: list[str]
) -> list[tuple[stored_splits.Download, str]]:
    formats = [_SUFFIXES[form] for form in also]
    by_name = {file.name: file for file in files}
    known = [(by_name.pop(name), purpose) for name, purpose in _PURPOSES.items() if name in by_name]
    tables = {file.name.removesuffix(".csv") for file, _ in known}
    copies = {f"{name}.{suffix}" for name in tables for suffix in formats}
    return known + [
        (file, _COPY if name in copies else "From the organisers.") for name, file in by_name.items()
    ]


def _changed_settings(defaults: Mapping[str, object], settings: dict[str, Any]) -> list[str]:
    """List the settings that depart from the protocol's defaults, which are what its summary describes."""

    def text(value: object) -> str:
        return " and ".join(map(str, value)) if isinstance(value, list | tuple) else str(value).lower()

    return [
        f"{name.replace('_', ' ')}: {text(settings[name])}"
        for name, default in defaults.items()
        if text(settings[name]) != text(default)
    ]


def _script(request: CompetitionRequest) -> str:
    competition, url = request.competition, site_url(request)
    return starter_script(
        task=competition.posed_task, metric=competition.metric, slug=competition.slug, url=url
    )


@competition_view("GET")
def describe_data(request: CompetitionRequest) -> HttpResponse:
    visit, competition, slug = request.visit, request.competition, request.competition.slug
    if not hasattr(competition, "split"):
        return render_page(request, "competition/data")
    manifest = competition.split.manifest
    context = {"manifest": manifest}
    if protocol := PROTOCOLS.get(manifest["protocol"]):
        changed = _changed_settings(protocol.defaults, manifest["settings"])
        context |= {"protocol": protocol, "protocol_settings": changed}
    if visit.is_organiser or (visit.team and not visit.is_disqualified and not competition.is_upcoming):
        files = stored_splits.public_files(competition)
        context |= {
            "files": _with_purposes(files, manifest["settings"]["also"]),
            "added": [] if competition.is_draft else competition.further_files.order_by("name"),
            "checksums": "".join(f"{file.sha256}  {file.name}\n" for file in files),
            "run_starter": "pip install numpy pandas\npython starter.py",
            "script": _script(request),
            "install": f"pip install {wheel_url(request)}",
            "python_lines": python_lines(slug=slug, url=site_url(request)),
            "r_lines": r_lines(slug=slug, url=site_url(request)),
            "commands": f"holdout login {site_url(request)}\nholdout download {slug}\n"
            f"holdout submit {slug} -f predictions.csv --wait",
        }
    return render_page(request, "competition/data", **context)


@competition_view("GET")
def download(request: CompetitionRequest, name: str) -> HttpResponseBase:
    request.visit.require_data()
    return send_file(request, stored_splits.public_file(request.competition, name))


@competition_view("GET")
def download_added(request: CompetitionRequest, name: str) -> HttpResponseBase:
    request.visit.require_data()
    return send_file(request, stored_splits.added_file(request.competition, name))


@competition_view("GET")
def starter(request: CompetitionRequest) -> HttpResponse:
    request.visit.require_data()
    return send_text("starter.py", _script(request), "text/x-python")


@competition_view("GET")
def notebook(request: CompetitionRequest) -> HttpResponse:
    request.visit.require_data()
    competition = request.competition
    text = starter_notebook(
        task=competition.posed_task,
        metric=competition.metric,
        slug=competition.slug,
        url=site_url(request),
        wheel=wheel_url(request),
    )
    return send_text("starter.ipynb", text, "application/x-ipynb+json")
