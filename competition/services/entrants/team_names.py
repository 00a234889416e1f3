"""Teams' names. A team starts under its founder's username, and that default name follows its owner."""

import re

from competition.models import Competition, Team, User
from competition.models.competitions import random_name
from competition.models.folding import fold
from competition.services.guards import access, names


def default_for(competition: Competition, user: User) -> str:
    """Return someone's username, numbered if a team has that name."""
    return numbered(competition, user.username)


def numbered(competition: Competition, stem: str) -> str:
    """Return a name that no team has: this one, with a number if need be."""
    return next(name for name in names.candidates(stem, " ") if not names.is_taken(competition, name))


def possible_founders(name: str) -> set[str]:
    """Return the folded usernames whose default this name could be."""
    return {fold(name), re.sub(" [0-9]+$", "", fold(name))}


def is_default_of(name: str, user: User) -> bool:
    """Say whether the name of a team that someone has been in is their username, numbered or not."""
    return fold(user.username) in possible_founders(name)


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
