"""Checking, changing and resetting passwords."""

from django.conf import settings
from django.db import transaction

from competition.models import User
from competition.models.folding import fold
from competition.services.accounts import addresses, rate_limits, tokens, users
from competition.services.guards import usernames
from competition.services.guards.errors import Refusal
from competition.services.queue import mail

# Anyone can give any address at sign-up, so one request must not be able to flood a mailbox.
_MOST_LINKS_TO_AN_ADDRESS = 3


def authenticate(username: str, password: str, network: str) -> User | None:
    """Return the account, active or not, that a log-in opens. Raises OverLimit after too many failures."""
    counted = rate_limits.count_attempt(
        {
            rate_limits.LOG_INS_BY_NETWORK: network,
            rate_limits.FAILED_LOG_INS_BY_NETWORK: network,
            rate_limits.FAILED_LOG_INS_BY_NAME: fold(username),
        }
    )
    candidates = usernames.matching(username)
    if not candidates:
        User().set_password(password)  # an unknown name takes as long as a wrong password
    for user in candidates:
        if user.check_password(password):
            rate_limits.uncount(
                counted[rate_limits.FAILED_LOG_INS_BY_NETWORK], counted[rate_limits.FAILED_LOG_INS_BY_NAME]
            )
            return user
    return None


def require_password(user: User, password: str) -> None:
    """Refuse unless this is the password of someone who is logged in. A borrowed session cannot guess on."""
    if not user.has_usable_password():
        raise Refusal("This account has no password yet. Set one on your account's page first.")
    counted = rate_limits.count_attempt({rate_limits.WRONG_PASSWORDS_BY_ACCOUNT: user.pk})
    if not user.check_password(password):
        raise Refusal("That is not your password.")
    rate_limits.uncount(*counted.values())


def change(user: User, password: str) -> int:
    """Set a new password and tell the account's address. Returns how many API tokens that revoked."""
    user.set_password(password)  # slow, so not under the write lock
    with transaction.atomic():
        revoked = user.tokens.count()
        user.save(update_fields=["password"])
        addresses.send_to_account(
            user,
            "Your password was changed",
            f"The account {user.username} has a new password, and any API tokens that it had are revoked.\n\n"
            "If the account is yours and you did not change it, reset the password or tell the site's "
            "administrator.",
        )
    return revoked


class EndOldAccess:
    """Ends whatever the old password gave, and forgives the failed guesses at it.

    It is listed among the password validators because Django calls those after every change of a password,
    that of `holdout manage changepassword` included.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        """Accept any password."""

    def get_help_text(self) -> str:
        return ""

    def password_changed(self, password: str, user: User) -> None:
        tokens.revoke_all(user)
        addresses.cancel_change(user)
        rate_limits.clear(rate_limits.FAILED_LOG_INS_BY_NAME, fold(user.username))
        rate_limits.clear(rate_limits.WRONG_PASSWORDS_BY_ACCOUNT, user.pk)


def send_reset_links(address: str, network: str) -> None:
    """Mail a link for the account that has confirmed this address, or else for those that have given it."""
    address = address.lower()
    rate_limits.count_attempt(
        {rate_limits.RESET_REQUESTS_BY_NETWORK: network, rate_limits.RESET_REQUESTS_BY_ADDRESS: address}
    )
    holders = User.objects.filter(email__iexact=address, is_active=True).order_by("pk")
    confirmed = holders.filter(emailaddress__email=address, emailaddress__verified=True)
    for user in confirmed or holders[:_MOST_LINKS_TO_AN_ADDRESS]:
        with transaction.atomic():
            mail.send(
                [user.email],
                "Reset your password",
                f"To choose a new password for the account {user.username}, open this link within three "
                f"days:\n\n{settings.PUBLIC_URL}{users.reset_path(user)}\n\n"
                "It works once, and ends any earlier link. If you did not ask for it, ignore this message.",
                topic=f"reset {user.pk}",
            )
