"""A backup's table of contents, `backup.json`. Beside it are `tables/LABEL.jsonl` and `files/NAME`."""

import json
from dataclasses import asdict, dataclass
from zipfile import ZipFile

from competition.services.guards.errors import Refusal

FORMAT = "holdout-backup"
FORMAT_VERSION = 1
FILES = "files/"
_NAME = "backup.json"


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
    # The [application, name] of each migration that the tables had been through.
    migrations: list[list[str]]
    tables: dict[str, Table]
    files: int

    def __str__(self) -> str:
        counted = ("competition", "user", "submission")
        counts = [(name, self.tables[f"competition.{name}"].rows) for name in counted]
        return ", ".join(f"{n:,} {name}{'s' * (n != 1)}" for name, n in [*counts, ("file", self.files)])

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
            tables = {label: Table(**table) for label, table in found["tables"].items()}
            return cls(found["created_at"], found["migrations"], tables, found["files"])
        except (KeyError, TypeError, ValueError):
            raise Refusal(f"{archive.filename} is not a Holdout backup: it has no valid {_NAME}.") from None
