"""Teams' names. A team starts under its founder's username, and that default name follows its owner."""

import re
import unicodedata
from itertools import chain, count

from competition.models import Competition, Team, User
from competition.models.competitions import random_name
from competition.models.folding import fold
from competition.services.guards import access
from competition.services.guards.errors import Refusal

MAX_LENGTH = 60
# Controls, invisible characters and the marks that turn text around would let one name pass for another.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# Except within a name, where emoji and some scripts need these.
_JOINERS = "\u200c\u200d"


def clean(name: str) -> str:
    """Tidy a typed name, or refuse it."""
    name = " ".join(name.split()).strip(_JOINERS + " ")
    if not 0 < len(name) <= MAX_LENGTH:
        raise Refusal(f"A team's name has 1 to {MAX_LENGTH} characters.", field="name")
    if any(unicodedata.category(c) in _UNPRINTABLE and c not in _JOINERS for c in name):
        raise Refusal("A team's name cannot hold control characters or invisible ones.", field="name")
    return name


def is_taken(competition: Competition, name: str, *, by_other_than: Team | None = None) -> bool:
    """Say whether a team has this name, in any case."""
    return any(team != by_other_than for team in competition.teams.filter(folded_name=fold(name)))


def default_for(competition: Competition, user: User) -> str:
    """Return someone's username, numbered if a team has that name."""
    names = chain([user.username], (f"{user.username} {number}" for number in count(2)))
    return next(name for name in names if not is_taken(competition, name))


def is_default_of(name: str, user: User) -> bool:
    """Say whether the name of a team that someone has been in is their username, numbered or not."""
    return re.fullmatch(rf"{re.escape(fold(user.username))}( [0-9]+)?", fold(name)) is not None


def set_name(team: Team, name: str) -> None:
    team.name = name
    team.save(update_fields=["name", "folded_name"])


def drop_name_of(competition: Competition, team: Team, user: User) -> bool:
    """Rename a team that is named after someone who goes, if possible after another member. Say if it was."""
    if not is_default_of(team.name, user):
        return False
    heir = access.members(team).exclude(pk=user.pk).first()
    name = default_for(competition, heir) if heir else f"Team {random_name()[:8]}"
    set_name(team, name)
    return True
