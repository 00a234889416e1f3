"""Public files of any kind. A draft's go into its split; one that comes later is logged, and served apart."""

from competition import storage
from competition.models import Competition, Draft, FurtherFile
from competition.services.files import uploads
from competition.services.files.uploads import Upload
from competition.services.guards import audit
from competition.services.guards.errors import Refusal
from competition.services.guards.locking import locked
from competition.services.setup import drafts
from competition.services.setup.setting_labels import for_page
from scoring.data.errors import InputError
from scoring.folder.writing.further_files import check_names
from scoring.folder.writing.mapped_files import OPTIONAL_TABLES


def add(competition: Competition, actor: audit.Actor, upload: Upload) -> FurtherFile:
    """Add a file under the name that it was uploaded with, in place of any earlier one of that name."""
    _check_name(competition, upload.name)
    file = uploads.store_with_checksum(competition.new_file_name("further"), upload.path)
    with uploads.discarded_if_refused(file.name), locked(competition.pk) as competition:
        _check_name(competition, upload.name)
        earlier = competition.further_files.filter(name=upload.name).first()
        if earlier and earlier.sha256 == file.sha256:
            storage.discard_on_commit(file.name)
            return earlier
        if earlier:
            _delete(earlier)
        added = competition.further_files.create(
            name=upload.name, file=file.name, size=file.size, sha256=file.sha256
        )
        detail = f"{added.name}, with SHA-256 {added.sha256}. It is outside the commitment."
        _note_change(competition, actor, "replaced a file" if earlier else "added a file", detail)
        return added


def remove(row: FurtherFile, actor: audit.Actor) -> None:
    """Remove a file. Doing so twice changes nothing."""
    with locked(row.competition_id) as competition:
        if competition.further_files.filter(pk=row.pk).exists():
            _delete(row)
            _note_change(
                competition, actor, "removed a file", f"{row.name}, which was added after the opening."
            )


def forget_all(competition: Competition) -> None:
    """Drop a draft's files as it opens: its split holds them."""
    for row in competition.further_files.all():
        _delete(row)


def _delete(row: FurtherFile) -> None:
    storage.discard_on_commit(row.file)
    FurtherFile.objects.filter(pk=row.pk).delete()


def _note_change(competition: Competition, actor: audit.Actor, action: str, detail: str) -> None:
    if competition.is_draft:
        drafts.forget_split(competition)
    else:
        audit.record(competition, actor, action, detail)


def _check_name(competition: Competition, name: str) -> None:
    if not competition.is_draft:
        taken = list(competition.split.sizes)
    else:
        is_import = Draft.objects.filter(competition=competition, import_settings__isnull=False).exists()
        taken = [] if is_import else list(OPTIONAL_TABLES)
    try:
        check_names(
            [*competition.further_files.exclude(name=name).values_list("name", flat=True), name], taken
        )
    except InputError as error:
        raise Refusal(for_page(error.message)) from None
