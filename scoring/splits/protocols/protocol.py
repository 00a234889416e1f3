"""What a protocol is."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from scoring.data.settings import SplitSettings
from scoring.splits.entries import Entries, FindCuts
from scoring.splits.labels import Labels


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """A rule that says which entries leave training."""

    name: str
    summary: str
    # Yields one labelling, or one for each fold. The settings are resolved.
    label: Callable[[Entries, SplitSettings], Iterator[Labels]]
    # What to try when a set comes out empty.
    advice: str
    # The settings that the rule reads, with their defaults.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    needs_times: bool = False
    # Whether the rule itself says which held-out entries are probe.
    chooses_probe: bool = False
    # Whether `warm` must set cold rows aside, because in training they would be later than hidden ones.
    keeps_time_order: bool = False
    # For a rule that cuts time into periods, what `Entries.arrange` needs to keep them apart.
    cut_finder: Callable[[SplitSettings], FindCuts | None] = lambda settings: None
