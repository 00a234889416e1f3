"""An account's e-mail address.

`User.email` is the address in force: reset links and notices go only there. allauth's EmailAddress rows say
whether it is confirmed, and hold a new address until that is.
"""

from contextlib import suppress

from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from competition.models import User
from competition.services.accounts import rate_limits
from competition.services.guards.errors import OverLimit
from competition.services.guards.locking import lock_account
from competition.services.queue import mail


def _rows(user: User) -> QuerySet[EmailAddress]:
    return EmailAddress.objects.filter(user=user)


def _awaiting_confirmation(user: User) -> QuerySet[EmailAddress]:
    return _rows(user).filter(verified=False).exclude(email=user.email.lower())


def is_confirmed(user: User) -> bool:
    return _rows(user).filter(verified=True).exists()


def new_address(user: User) -> str:
    """Return the address that will replace the present one once it is confirmed, or ""."""
    return _awaiting_confirmation(user).values_list("email", flat=True).last() or ""


def cancel_change(user: User) -> None:
    _awaiting_confirmation(user).delete()


def send_to_account(user: User, subject: str, body: str) -> None:
    mail.send([user.email], subject, body)


def request_change(user: User, address: str) -> bool:
    """Send a link that makes this the account's address, and end any link to another address.

    False if it is the confirmed address already. Whether another account has it is not looked at, so that
    only the reader of that mailbox can find out.
    """
    address = address.lower()
    if _rows(user).filter(email=address, verified=True).exists():
        cancel_change(user)
        return False
    rate_limits.count_attempt(
        {rate_limits.CONFIRMATIONS_BY_ACCOUNT: user.pk, rate_limits.CONFIRMATIONS_BY_ADDRESS: address}
    )
    _send_link(user, address)
    return True


def _send_link(user: User, address: str) -> None:
    with transaction.atomic():
        lock_account(user)  # one request at a time
        _rows(user).filter(verified=False).exclude(email=address).delete()
        row, is_new = EmailAddress.objects.get_or_create(user=user, email=address)
        link = settings.PUBLIC_URL + reverse("account_confirm_email", args=[EmailConfirmationHMAC(row).key])
        mail.send(
            [address],
            "Confirm your e-mail address",
            f"To confirm that this is the address of the account {user.username}, open this link within "
            f"three days:\n\n{link}\n\nIf that is not your account, ignore this message.",
            topic=f"confirm {user.pk}",
        )
        if is_new and address != user.email.lower():
            send_to_account(
                user,
                "A new e-mail address was asked for",
                f"Somebody with the password of {user.username} asked to change its address to {address}. "
                "This address holds until that one is confirmed.\n\n"
                "If the account is yours and you did not ask, reset your password now, which cancels the "
                f"change:\n\n{settings.PUBLIC_URL}{reverse('account_reset_password')}",
            )


def resend_confirmation(user: User) -> None:
    """Send the confirmation link again, if there is an address and several links have not just gone."""
    if address := new_address(user) or user.email.lower():
        with suppress(OverLimit):
            rate_limits.count_attempt({rate_limits.CONFIRMATIONS_BY_ADDRESS: address})
            _send_link(user, address)


def tell_former_address(user: User, former: str) -> None:
    if former.lower() != user.email.lower():
        mail.send(
            [former],
            "Your e-mail address was changed",
            f"The address of the account {user.username} is now {user.email}.\n\n"
            "If the account is yours and you did not change it, tell the site's administrator.",
        )
