"""Finding the account that a typed username means."""

from competition.models import User
from competition.models.folding import fold
from competition.services.guards.errors import Refusal


def matching(username: str) -> list[User]:
    """Return the accounts that a typed name could mean, whatever its case.

    There are several only if version 0.1.0 let namesakes sign up, and the name is spelt as neither is.
    """
    username = username.replace("\0", "").strip()
    namesakes = list(User.objects.filter(folded_username=fold(username)).order_by("pk"))
    return [user for user in namesakes if user.username == username] or namesakes


def find_user(username: str) -> User:
    """Return the active account of that name, whatever its case, or refuse."""
    found = [user for user in matching(username) if user.is_active]
    if not found:
        raise Refusal(f"Nobody has the username {username}.", field="username")
    if len(found) > 1:
        spellings = " or ".join(user.username for user in found)
        raise Refusal(f"{username} could be {spellings}. Type one of them exactly.", field="username")
    return found[0]
