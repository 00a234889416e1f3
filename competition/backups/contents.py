"""A backup's table of contents, `backup.json`. Beside it are `tables/LABEL.jsonl` and `files/NAME`."""

from typing import Literal
from zipfile import ZipFile

from django.template.defaultfilters import pluralize
from pydantic import BaseModel, ValidationError

from competition.services.guards.errors import Refusal

FORMAT_VERSION = 1
FILES = "files/"
CONTENTS = "backup.json"


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


class Table(BaseModel):
    fields: list[str]
    rows: int
    # The highest id ever given out, so that a deleted row's id, which may stand on a receipt, is not reused.
    last_id: int | None


class _Header(BaseModel):
    """What every version of the format begins with."""

    format: Literal["holdout-backup"]
    format_version: int


class Contents(_Header):
    created_at: str
    # The application and name of each migration that the tables had been through.
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    files: int

    def __str__(self) -> str:
        counts = {
            name: self.tables[f"competition.{name}"].rows for name in ("competition", "user", "submission")
        }
        return ", ".join(f"{n:,} {name}{pluralize(n)}" for name, n in (counts | {"file": self.files}).items())


def read_contents(archive: ZipFile) -> Contents:
    """Read a backup's table of contents, or refuse a file that has none that this version knows."""
    try:
        text = archive.read(CONTENTS)
        if (version := _Header.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise Refusal(
                f"The backup has format version {version}, and this Holdout reads up to {FORMAT_VERSION}. "
                "Upgrade Holdout."
            )
        return Contents.model_validate_json(text)
    except (KeyError, ValidationError):
        raise Refusal(f"{archive.filename} is not a Holdout backup: it has no valid {CONTENTS}.") from None
