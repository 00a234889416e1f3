"""A backup's table of contents, `backup.json`. Beside it are `tables/LABEL.jsonl` and `files/NAME`."""

import json
from dataclasses import asdict, dataclass
from zipfile import ZipFile

from pydantic import TypeAdapter

from competition.services.guards.errors import Refusal
from scoring.data.phrases import counted

FORMAT = "holdout-backup"
FORMAT_VERSION = 1
FILES = "files/"
_NAME = "backup.json"
_COUNTED = ("competition", "user", "submission")


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


@dataclass(frozen=True)
class Table:
    fields: list[str]
    rows: int
    # The highest id ever given out, so that a deleted row's id, which may stand on a receipt, is not reused.
    last_id: int | None


@dataclass(frozen=True)
class Contents:
    created_at: str
    # The application and name of each migration that the tables had been through.
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]
    files: int

    def __str__(self) -> str:
        counts = [(name, self.tables[f"competition.{name}"].rows) for name in _COUNTED]
        return ", ".join(counted(n, name) for name, n in [*counts, ("file", self.files)])

    def write(self, archive: ZipFile) -> None:
        described = {"format": FORMAT, "format_version": FORMAT_VERSION, **asdict(self)}
        archive.writestr(_NAME, json.dumps(described, indent=1))

    @classmethod
    def read(cls, archive: ZipFile) -> "Contents":
        try:
            found = json.loads(archive.read(_NAME))
            if found["format"] != FORMAT:
                raise ValueError(found["format"])
            if found["format_version"] > FORMAT_VERSION:
                raise Refusal(
                    f"The backup has format version {found['format_version']}, and this Holdout reads up to "
                    f"{FORMAT_VERSION}. Upgrade Holdout."
                )
            return TypeAdapter(cls).validate_python(found)
        except (KeyError, TypeError, ValueError):
            raise Refusal(f"{archive.filename} is not a Holdout backup: it has no valid {_NAME}.") from None
