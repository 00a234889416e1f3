"""public/manifest.json: what a split folder holds and how it was made."""

import json
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from scoring.data.errors import InputError
from scoring.data.schema import Schema
from scoring.data.settings import MetricSettings, SplitSettings
from scoring.tasks import task_of
from scoring.tasks.base import Task

# Version 2 adds `schema` and `metrics`. A folder that needs neither stays at version 1.
NEWEST_VERSION = 2
# Version 1 writes these only if they are given, since a seed must give the bytes that it gave before they existed.
_ADDED_SETTINGS = ("until", "keep_repeats", "target", "empty")
IMPORTED = "imported"  # stands for the protocol


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Everything in it is public: it holds no clock time, seed or source name."""

    format_version: int = 1
    task: str
    protocol: str
    settings: SplitSettings
    metric_settings: MetricSettings
    scale: tuple[float, float] | None
    # `training`, `probe` and `qualifying` count the rows of those files. `quiz` and `test` count queries: where
    # those are users, a count of rows would hint at which users are quiz. An imported split gives neither.
    counts: dict[str, int]
    # SHA-256 of every other public file, by its name, such as "training.csv".
    checksums: dict[str, str]
    schema: Schema | None = None
    metrics: tuple[str, ...] = ()  # the headline, and then any extra columns

    @cached_property
    def posed_task(self) -> Task:
        """The task, as this split poses it."""
        return task_of(self.task, self.schema, self.metrics)

    def to_json(self) -> dict[str, Any]:
        """Return plain dictionaries and lists, as they come back from a JSON column."""
        data = json.loads(json.dumps(asdict(self)))
        if self.format_version == 1:
            del data["schema"], data["metrics"]
            data["settings"] = {
                name: v for name, v in data["settings"].items() if v or name not in _ADDED_SETTINGS
            }
        return data

    @classmethod
    def from_json(cls, data: Any) -> "Manifest":
        """Undo `to_json`, refusing a newer format, and anything that is not a manifest."""
        try:
            version = int(data["format_version"])
            if version > NEWEST_VERSION:
                raise InputError(
                    f"this split folder has format version {version}, but this Holdout reads up to version "
                    f"{NEWEST_VERSION}. Upgrade Holdout to use it"
                )
            schema = Schema.from_json(data["schema"]) if version > 1 else None
            return cls(
                format_version=version,
                task=str(data["task"]),
                protocol=str(data["protocol"]),
                settings=SplitSettings(**_known(SplitSettings, data["settings"])),
                metric_settings=MetricSettings(**_known(MetricSettings, data["metric_settings"])),
                scale=None if schema and data["scale"] is None else _scale(*data["scale"]),
                counts={str(name): int(count) for name, count in data["counts"].items()},
                checksums={str(name): str(digest) for name, digest in data["checksums"].items()},
                schema=schema,
                metrics=tuple(map(str, data["metrics"])) if schema else (),
            )
        except InputError:
            raise
        except KeyError as error:
            raise InputError(f"manifest.json is damaged: it has no {error}. Fetch it again") from error
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            raise InputError(
                "manifest.json is damaged: a value is of the wrong kind. Fetch it again"
            ) from error

    @classmethod
    def load(cls, path: Path) -> "Manifest":
        """Read a manifest.json."""
        try:
            data = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise InputError(
                f"cannot read {path}: {error.strerror}. A split folder holds public/manifest.json"
            ) from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON ({error}). Fetch it again") from error
        return cls.from_json(data)


def _scale(low: Any, high: Any) -> tuple[float, float]:
    return float(low), float(high)


def _known(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    """Keep the values that a settings class has a field for: one version of the format may gain settings."""
    names = {field.name for field in fields(kind)}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items() if name in names}
