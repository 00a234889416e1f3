"""The three things that a competition's split folder can be made from."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from competition.services.setup.plans import Plan
from scoring.data.progress import Progress
from scoring.folder.copying import copy_folder, stored_findings
from scoring.folder.importing.import_split import ImportFiles, import_split
from scoring.folder.importing.summary import import_summary
from scoring.folder.making import make_split


@dataclass(frozen=True)
class Made:
    """What is known of a folder that has just been written. All but the report is for the organiser alone."""

    checksums: dict[str, str]
    report: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    summary: list[tuple[str, str]] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)


class Source(ABC):
    has_unchecked_test_key: ClassVar[bool] = False

    @abstractmethod
    def make(self, root: Path, plan: Plan, seed: str, progress: Progress) -> Made:
        """Write the split folder."""


@dataclass(frozen=True)
class Sources(Source):
    """Ratings to split, and the files that are published with them."""

    ratings: Path
    items: Path | None = None
    weights: Path | None = None
    catalogue: Path | None = None
    public: Mapping[str, Path] = field(default_factory=dict)

    def make(self, root: Path, plan: Plan, seed: str, progress: Progress) -> Made:
        made = make_split(
            self.ratings,
            root,
            seed=seed,
            settings=plan.split,
            metric_settings=plan.metric_settings,
            read=plan.read,
            items=self.items,
            weights=self.weights,
            catalogue=self.catalogue,
            public=self.public,
            progress=progress,
        )
        return Made(made.checksums, made.report, made.warnings)


@dataclass(frozen=True)
class OwnAnswers(Source):
    """An organiser's own split, to import."""

    files: ImportFiles

    def make(self, root: Path, plan: Plan, seed: str, progress: Progress) -> Made:
        assert plan.imported is not None
        made = import_split(
            self.files,
            root,
            seed=seed,
            settings=plan.imported,
            metrics=plan.metrics,
            metric_settings=plan.metric_settings,
            progress=progress,
        )
        findings = [finding.message for finding in made.findings]
        return Made(made.checksums, {}, [*made.warnings, *made.notes], import_summary(made), findings)


@dataclass(frozen=True)
class Folder(Source):
    """A split folder that `split` or `import` has written."""

    path: Path
    has_unchecked_test_key = True

    def make(self, root: Path, plan: Plan, seed: str, progress: Progress) -> Made:
        progress("Copying the folder", 0)
        checksums, report = copy_folder(self.path, root), root / "public" / "report.json"
        return Made(
            checksums,
            json.loads(report.read_bytes()) if report.exists() else {},
            findings=stored_findings(root),
        )
