"""Making accounts and giving them roles."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from competition.models import Competition, User
from competition.services import entry
from competition.services.errors import NotFound, Refusal, WrongState

PARTICIPANT, ORGANISER, ADMINISTRATOR = ROLES = ("participant", "organiser", "administrator")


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


def find_or_create(username: str) -> User:
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        user = User(username=username)
        user.set_unusable_password()
        try:
            user.full_clean(validate_unique=False)
        except ValidationError as error:
            raise Refusal(" ".join(error.messages)) from None
        user = User.objects.get_or_create(username=user.username, defaults={"password": user.password})[0]
    return user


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
        if role == ADMINISTRATOR:
            entry.unrank_everywhere(user)
        else:
            require_another_administrator(user)
            if user.is_superuser:
                for competition in Competition.objects.all():
                    competition.former_organisers.add(user)
        user.is_superuser, user.may_create = role == ADMINISTRATOR, role == ORGANISER
        user.save(update_fields=["is_superuser", "may_create"])


def reset_path(user: User) -> str:
    """The link that a reset e-mail would hold. It works once, and expires."""
    # allauth's forms cannot be imported before the applications have loaded.
    from allauth.account.forms import default_token_generator
    from allauth.account.utils import user_pk_to_url_str

    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return reverse("account_reset_password_from_key", kwargs=key)
