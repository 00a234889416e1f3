"""The names that people give to teams, baselines and milestones."""

import unicodedata
from collections.abc import Iterator
from itertools import chain, count

from competition.models import Competition, Team
from competition.models.folding import fold
from competition.services.guards.errors import Refusal

MAX_LENGTH = 60
# Controls, invisible characters and the marks that turn text around would let one name pass for another.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# Except within a name, where emoji and some scripts need these.
_JOINERS = "\u200c\u200d"


def clean(name: str, what: str = "A team's name") -> str:
    """Tidy a typed name, or refuse it."""
    name = " ".join(name.split()).strip(_JOINERS + " ")
    if not 0 < len(name) <= MAX_LENGTH:
        raise Refusal(f"{what} has 1 to {MAX_LENGTH} characters.", field="name")
    if any(unicodedata.category(c) in _UNPRINTABLE and c not in _JOINERS for c in name):
        raise Refusal(f"{what} cannot hold control characters or invisible ones.", field="name")
    return name


def is_taken(competition: Competition, name: str, *, by_other_than: Team | None = None) -> bool:
    """Say whether a team has this name, in any case."""
    return any(team != by_other_than for team in competition.teams.filter(folded_name=fold(name)))


def candidates(stem: str, separator: str = "") -> Iterator[str]:
    """Return the names to try until one is free: the stem, and then the stem with 2, 3 and so on."""
    return chain([stem], (f"{stem}{separator}{number}" for number in count(2)))
