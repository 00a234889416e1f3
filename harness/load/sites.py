"""Servers that are full of teams: of today's code, or of 0.1.0 for comparison."""

import json
from pathlib import Path
from typing import Any

from harness.servers import HOLDOUT, Server

SLUG = "prize"
_ENTRIES_A_TEAM = 10


class FullSite(Server):
    """A server with one competition. `release` is the source of 0.1.0, which has helpers of the same names."""

    def __init__(self, folder: Path, ratings: Path, teams: int, release: Path | None = None) -> None:
        if release:
            super().__init__(folder, env={"PYTHONPATH": release}, holdout=list(HOLDOUT))
        else:
            super().__init__(folder)
        self._helpers = "benchmarks.rig" if release else "harness.load"
        self.manage("create_competition", SLUG, ratings)
        self.populate("fill", SLUG, teams, _ENTRIES_A_TEAM)

    def populate(self, function: str, *arguments: object) -> Any:
        """Call a function of `population`."""
        call = f"helpers.{function}(*{arguments!r})"
        code = f"import json, {self._helpers}.population as helpers; print(json.dumps({call}))"
        return json.loads(self.shell(code).splitlines()[-1])
