"""Setting a competition up: upload, preview, split, and split again."""

from dataclasses import asdict, replace

from django.core.validators import slug_re
from django.db import IntegrityError, transaction
from django.utils.text import slugify

from competition import storage
from competition.models import Competition, Draft, Job, User
from competition.services.files import uploads
from competition.services.files.uploads import Upload
from competition.services.guards import audit, consequences, names
from competition.services.guards.errors import Forbidden, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.guards.storable import storable
from competition.services.queue import jobs, leases
from competition.services.setup import plans, splitting
from competition.services.setup.plans import Plan
from competition.services.setup.setting_labels import findings_for_page, for_page
from competition.services.setup.sources import OwnAnswers, Source, Sources
from scoring.data.progress import Progress
from scoring.data.settings import ImportSettings, MetricSettings, ReadSettings, SplitSettings
from scoring.folder.importing.import_split import ImportFiles
from scoring.folder.importing.preview import preview_answers
from scoring.readers.inspection import inspect_ratings, preview_ratings
from scoring.splits.draws import new_seed


def check_slug(slug: str) -> None:
    """Refuse a short name that is malformed or taken."""
    if not slug_re.match(slug):
        raise Refusal("A short name has only letters, digits, hyphens and underscores.", field="slug")
    if len(slug) > 60:
        raise Refusal("A short name has at most 60 characters.", field="slug")
    if _is_taken(slug):
        raise _slug_taken(slug)


def free_slug(title: str) -> str:
    """Make a short name from a title, with a number if need be."""
    stem = slugify(title)[:50].strip("-") or "competition"
    return next(slug for slug in names.candidates(stem, "-") if not _is_taken(slug))


def _is_taken(slug: str) -> bool:
    return Competition.objects.filter(slug__iexact=slug).exists()


def _slug_taken(slug: str) -> Refusal:
    return Refusal(f"There is already a competition named {slug}. Choose another name.", field="slug")


def save_new(competition: Competition) -> None:
    """Store a new competition, or refuse if its name was taken since it was checked. Call this in a transaction."""
    try:
        competition.save()
    except IntegrityError:
        raise _slug_taken(competition.slug) from None


def already_open() -> WrongState:
    return WrongState("The competition has opened, so its data and judging rules can no longer change.")


def require_creator(user: User) -> None:
    if not user.can_create:
        raise Forbidden("To create a competition, ask an administrator to make you an organiser.")


def create(user: User, slug: str, title: str, file: Upload, *, is_import: bool = False) -> Competition:
    """Make a draft from uploaded ratings, or from the answers of a split to import, and start reading them."""
    require_creator(user)
    check_slug(slug)
    competition = Competition(slug=slug, title=title)
    source = _store_source(competition, file)
    with uploads.discarded_if_refused(competition.folder), transaction.atomic():
        save_new(competition)
        competition.organisers.add(user)
        Draft.objects.create(
            competition=competition,
            source=source,
            source_name=file.name[:200],
            import_settings={} if is_import else None,
        )
        jobs.request(competition, Job.Kind.PREVIEW)
    return competition


def _store_source(competition: Competition, upload: Upload) -> str:
    name = competition.new_file_name("sources")
    uploads.store(name, upload.path)
    return name


def _draft_of(competition: Competition) -> Draft:
    if not competition.is_draft:
        raise already_open()
    return Draft.objects.get(competition=competition)


def optional_files(draft: Draft) -> tuple[str, ...]:
    """Name the files that a draft may have besides its source."""
    return ("training", "probe", "sample") if draft.is_import else ("items", "weights", "catalogue")


def forget_split(competition: Competition) -> None:
    """Drop a draft's split, since something that it was made from has changed. Call this under the lock."""
    jobs.cancel(competition, Job.Kind.SPLIT)
    splitting.detach(competition)
    Draft.objects.filter(competition=competition).update(warnings=[], summary=[], findings=[])


def _read_again(competition: Competition, draft: Draft) -> None:
    draft.preview = draft.inspection = None
    jobs.cancel(competition, Job.Kind.PREVIEW)
    if draft.source:
        jobs.request(competition, Job.Kind.PREVIEW)


def replace_file(competition: Competition, which: str, upload: Upload | None) -> None:
    """Give a draft another "source", or one of its optional files. None removes one of those."""
    if which not in optional_files(_draft_of(competition)) and (which != "source" or upload is None):
        raise Refusal("A draft needs its first file, and takes only the others that its page offers.")
    name = _store_source(competition, upload) if upload else ""
    with uploads.discarded_if_refused(name), locked(competition.pk) as competition:
        draft = _draft_of(competition)
        storage.discard_on_commit(getattr(draft, which))
        setattr(draft, which, name)
        if which == "source" and upload:
            draft.source_name, draft.read_settings = upload.name[:200], {}
            _read_again(competition, draft)
        draft.save()
        forget_split(competition)


def set_kind(competition: Competition, *, is_import: bool) -> None:
    """Read a draft's source as the answers of a split, or as ratings to split. Its optional files are dropped."""
    with locked(competition.pk) as competition:
        draft = _draft_of(competition)
        if draft.is_import == is_import:
            return
        for which in optional_files(draft):
            if name := getattr(draft, which):
                consequences.warn(f"The {which} file is removed.")
                storage.discard_on_commit(name)
                setattr(draft, which, "")
        if jobs.latest(competition, Job.Kind.SPLIT):
            consequences.warn("The split is deleted, with its settings.")
        draft.import_settings = {} if is_import else None
        draft.read_settings, draft.split_settings, draft.metric_settings, draft.references = {}, {}, {}, []
        _read_again(competition, draft)
        draft.save()
        forget_split(competition)
        for name in ("task", "schema", "metric", "extra_metrics"):
            setattr(competition, name, getattr(Competition(), name))
        competition.save()


def correct_reading(competition: Competition, read: ReadSettings) -> None:
    """Read the source again with the organiser's corrections."""
    with locked(competition.pk) as competition:
        draft = _draft_of(competition)
        draft.read_settings = asdict(read)
        _read_again(competition, draft)
        draft.save()
        forget_split(competition)


def plan_of(competition: Competition) -> Plan:
    """Return a draft's present plan; the defaults, if it has not been split."""
    draft = _draft_of(competition)
    return Plan(
        read=ReadSettings(**draft.read_settings),
        split=SplitSettings(**draft.split_settings),
        metric_settings=MetricSettings(**draft.metric_settings),
        metric=competition.metric,
        extra_metrics=tuple(competition.extra_metrics),
        leaderboard=competition.leaderboard,
        references=tuple(draft.references),
        imported=ImportSettings(**draft.import_settings) if draft.import_settings else None,
    )


def request_split(competition: Competition, actor: audit.Actor, plan: Plan) -> None:
    """Split or import a draft in the background, with a new secret. Any earlier split is dropped."""
    task = plans.import_task(plan) if plan.imported else None
    plan = plans.complete(plan) if task is None else replace(plans.for_task(plan, task), references=())
    with locked(competition.pk) as competition:
        draft = _draft_of(competition)
        if draft.is_import != (task is not None):
            raise WrongState("This draft was made from another kind of file. Start a new competition.")
        draft.read_settings = asdict(plan.read)
        draft.split_settings = asdict(plan.split)
        draft.import_settings = plan.imported and asdict(plan.imported)
        draft.metric_settings = asdict(plan.metric_settings)
        draft.references = list(plan.references)
        draft.save()
        forget_split(competition)
        competition.task, competition.schema = (
            (task.name, asdict(task.schema)) if task else (plan.split.task, None)
        )
        splitting.set_metrics(competition, plan)
        competition.save()
        record_split(competition, actor)
        jobs.request(competition, Job.Kind.SPLIT)


def record_split(competition: Competition, actor: audit.Actor) -> None:
    audit.record(competition, actor, "split", f"Task {competition.task}, judged by {competition.metric}.")


def run_preview(job: Job, progress: Progress) -> None:
    """Read a draft's source, and store its first rows and then, if they are ratings, its figures."""
    draft = _draft_of(job.competition)
    source, read = storage.local_path(draft.source), ReadSettings(**draft.read_settings)
    row = Draft.objects.filter(pk=draft.pk, source=draft.source)
    if draft.is_import:
        preview = preview_answers(source)
        with leases.finishing(job, Job.Status.DONE):
            row.update(preview=storable(preview))
        return
    # Stored first, so that the columns can be corrected even if reading the whole file fails.
    preview = preview_ratings(source, read)
    with locked(job.competition_id):
        if leases.still_held(job).exists():
            row.update(preview=storable(findings_for_page(preview)))
    inspection = inspect_ratings(source, read, progress=progress)
    with leases.finishing(job, Job.Status.DONE):
        row.update(inspection=storable(findings_for_page(inspection)))


def run_split(job: Job, progress: Progress) -> None:
    """Split or import a draft by its plan, with a new secret."""
    draft, plan = _draft_of(job.competition), plan_of(job.competition)
    with (
        splitting.build(
            job.competition, plan, _source_of(draft), new_seed(), progress, is_draft=True
        ) as built,
        leases.finishing(job, Job.Status.DONE) as competition,
    ):
        splitting.attach(competition, built)
        made = built.made
        remarks = {
            "warnings": [*map(for_page, made.warnings)],
            "summary": made.summary,
            "findings": made.findings,
        }
        Draft.objects.filter(pk=draft.pk).update(**storable(remarks))


def _source_of(draft: Draft) -> Source:
    source = storage.local_path(draft.source)
    files = {
        which: storage.local_path(name) for which in optional_files(draft) if (name := getattr(draft, which))
    }
    public = {
        row.name: storage.local_path(row.file) for row in draft.competition.further_files.order_by("name")
    }
    if draft.is_import:
        return OwnAnswers(ImportFiles(source, **files, public=public))
    return Sources(source, **files, public=public)
