"""public/manifest.json: what a split folder holds and how it was made."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings, SplitSettings

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Everything in it is public: it holds no clock time, seed or source name."""

    format_version: int = FORMAT_VERSION
    task: str
    protocol: str
    settings: SplitSettings
    metric_settings: MetricSettings
    scale: tuple[float, float]
    # `training`, `probe` and `qualifying` count the rows of those files. `quiz` and `test` count queries: where
    # those are users, a count of rows would hint at which users are quiz.
    counts: dict[str, int]
    # SHA-256 of every other public file, by its name, such as "training.csv".
    checksums: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        """Return plain dictionaries and lists, as they come back from a JSON column."""
        return json.loads(json.dumps(asdict(self)))

    @classmethod
    def from_json(cls, data: Any) -> "Manifest":
        """Undo `to_json`, refusing a newer format, and anything that is not a manifest."""
        try:
            version = int(data["format_version"])
            if version > FORMAT_VERSION:
                raise InputError(
                    f"this split folder has format version {version}, but this Holdout reads up to version "
                    f"{FORMAT_VERSION}. Upgrade Holdout to use it"
                )
            low, high = data["scale"]
            return cls(
                format_version=version,
                task=str(data["task"]),
                protocol=str(data["protocol"]),
                settings=SplitSettings(**_known(SplitSettings, data["settings"])),
                metric_settings=MetricSettings(**_known(MetricSettings, data["metric_settings"])),
                scale=(float(low), float(high)),
                counts={str(name): int(count) for name, count in data["counts"].items()},
                checksums={str(name): str(digest) for name, digest in data["checksums"].items()},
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


def _known(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    """Keep the values that a settings class has a field for: one version of the format may gain settings."""
    names = {field.name for field in fields(kind)}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items() if name in names}
