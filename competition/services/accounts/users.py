"""Making accounts, searching them, and giving them roles."""

from typing import Any

from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from competition.models import Competition, RosterRow, User
from competition.models.folding import fold
from competition.services.entrants import admission
from competition.services.guards.errors import NotFound, Refusal, WrongState
from competition.services.guards.usernames import find_user, matching

PARTICIPANT, ORGANISER, ADMINISTRATOR = ROLES = ("participant", "organiser", "administrator")
_LONGEST_NAME = 150
_TAKEN = "Somebody has that username already. Capital and small letters count as the same."


def first_administrator() -> str | None:
    return User.objects.filter(is_superuser=True).order_by("pk").values_list("username", flat=True).first()


def _setup_code() -> str:
    return salted_hmac("holdout.first-administrator", "", algorithm="sha256").hexdigest()[:40]


def setup_path() -> str | None:
    """Return the link that makes the first administrator. It then dies, as the last one cannot be removed."""
    return None if first_administrator() else f"/setup/{_setup_code()}/"


def require_setup_code(code: str) -> None:
    if not constant_time_compare(code, _setup_code()) or first_administrator():
        raise NotFound("This set-up link is wrong or has been used. The server prints it until it is used.")


def matches(user: User, text: str) -> bool:
    """Say whether a text is in someone's username or full name, or is their student id."""
    return fold(text) in user.folded_username or matches_details(user, text)


def matches_details(person: User | RosterRow, text: str) -> bool:
    return fold(text) in fold(person.full_name) or text == person.student_id


def search(text: str) -> QuerySet[User] | list[User]:
    """Return the accounts that match a text, those with the higher roles first."""
    everyone = User.objects.order_by("-is_superuser", "-may_create", "folded_username", "pk")
    if not text:
        return everyone
    return [user for user in everyone.iterator() if matches(user, text)]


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
    if user.is_superuser:
        return ADMINISTRATOR
    return ORGANISER if user.may_create else PARTICIPANT


def require_another_administrator(user: User) -> None:
    """Refuse to remove the only administrator. Call this in a transaction."""
    administrators = User.objects.select_for_update(no_key=True).filter(is_superuser=True).order_by("pk")
    if list(administrators) == [user]:
        raise WrongState("This is the only administrator. Name another one first.")


def set_role(user: User, role: str) -> None:
    """Set a role. An organiser may create competitions; an administrator organises all, and manages accounts."""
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
            admission.unrank_everywhere(user)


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
