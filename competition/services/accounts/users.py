"""Finding and making accounts, and giving them roles."""

from typing import Any

from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from competition.models import Competition, User
from competition.models.folding import fold
from competition.services.entrants import entry
from competition.services.guards.errors import NotFound, Refusal, WrongState

PARTICIPANT, ORGANISER, ADMINISTRATOR = ROLES = ("participant", "organiser", "administrator")
_LONGEST_NAME = 150
_TAKEN = "Somebody has that username already. Capital and small letters count as the same."


def first_administrator() -> str | None:
    return User.objects.filter(is_superuser=True).order_by("pk").values_list("username", flat=True).first()


def has_administrator() -> bool:
    return first_administrator() is not None


def _setup_code() -> str:
    return salted_hmac("holdout.first-administrator", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    """The link that makes the first administrator. It is dead from then on, as the last one cannot be removed."""
    return None if has_administrator() else f"/setup/{_setup_code()}/"


def require_setup_code(code: str) -> None:
    if not constant_time_compare(code, _setup_code()) or has_administrator():
        raise NotFound("This set-up link is wrong or has been used. The server prints it until it is used.")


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


def search(text: str) -> QuerySet[User] | list[User]:
    """Return the accounts with this text in their username or full name, or as their student id."""
    everyone = User.objects.order_by("-is_superuser", "-may_create", "folded_username", "pk")
    if not text:
        return everyone
    folded = fold(text)
    return [
        user
        for user in everyone.iterator()
        if folded in user.folded_username or folded in fold(user.full_name) or text == user.student_id
    ]


def require_free_name(username: str) -> None:
    folded = fold(username)
    if folded in settings.ACCOUNT_USERNAME_BLACKLIST:
        raise Refusal("The server keeps that username for itself. Choose another.", field="username")
    if len(folded) > _LONGEST_NAME:
        raise Refusal(f"A username can have at most {_LONGEST_NAME} characters.", field="username")
    if matching(username):
        raise Refusal(_TAKEN, field="username")


def save_new(user: User) -> None:
    """Store a new account, or refuse if its name was taken since it was checked."""
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Refusal(_TAKEN, field="username") from None


def find_or_create(username: str) -> User:
    """Return the account of that name. A new one has no password."""
    if not matching(username):
        user = User(username=username)
        user.set_unusable_password()
        try:
            user.full_clean(validate_unique=False, validate_constraints=False)
            require_free_name(user.username)
            save_new(user)
        except ValidationError as error:
            raise Refusal(" ".join(error.messages)) from None
        except Refusal:
            if not matching(username):  # otherwise another process has just made it
                raise
    return find_user(username)


def role_of(user: User) -> str:
    return ADMINISTRATOR if user.is_superuser else ORGANISER if user.may_create else PARTICIPANT


def require_another_administrator(user: User) -> None:
    """Call this in a transaction, before an account loses its role."""
    administrators = User.objects.select_for_update(no_key=True).filter(is_superuser=True).order_by("pk")
    if list(administrators) == [user]:
        raise WrongState("This is the only administrator. Name another one first.")


def set_role(user: User, role: str) -> None:
    """An organiser may create competitions. An administrator also organises every one, and manages accounts."""
    if role not in ROLES:
        raise Refusal(f"Choose a role from: {', '.join(ROLES)}")
    with transaction.atomic():
        if role != ADMINISTRATOR:
            require_another_administrator(user)
            if user.is_superuser:
                for competition in Competition.objects.all():
                    competition.former_organisers.add(user)
        user.is_superuser, user.may_create = role == ADMINISTRATOR, role == ORGANISER
        user.save(update_fields=["is_superuser", "may_create"])
        if role == ADMINISTRATOR:
            entry.unrank_everywhere(user)


class ResetKeys(PasswordResetTokenGenerator):
    """Django's keys for reset links, which also end when a newer link is made."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{user.reset_links_made} {super()._make_hash_value(user, timestamp)}"


def reset_path(user: User) -> str:
    """Make a link that sets a new password. It works once, expires, and ends any earlier link."""
    with transaction.atomic():
        account = User.objects.filter(pk=user.pk)
        account.update(reset_links_made=F("reset_links_made") + 1)
        key = ResetKeys().make_token(account.get())
    return reverse("account_reset_password_from_key", kwargs={"uidb36": user_pk_to_url_str(user), "key": key})
