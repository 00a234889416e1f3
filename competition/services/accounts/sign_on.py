"""Which account a single sign-on opens. Only an address that the provider has verified counts for anything."""

import re

from allauth.account.models import EmailAddress
from django.db import transaction

from competition.models import User
from competition.services.accounts import users
from competition.services.entrants import roster_claims
from competition.services.guards import names
from competition.services.guards.errors import Refusal


def account_for(verified_address: str, suggested_name: str, full_name: str) -> User:
    """Return the account for a first sign-on: the one that has confirmed this address, or else a new one."""
    confirmed = EmailAddress.objects.filter(email=verified_address, verified=True).select_related("user")
    if verified_address and (row := confirmed.first()):
        return row.user
    stem = re.sub(r"[^\w.+-]", "", suggested_name.partition("@")[0])[:40] or "user"
    for username in names.candidates(stem):
        user = User(username=User.normalize_username(username), full_name=full_name.replace("\0", "")[:150])
        user.set_unusable_password()
        try:
            users.require_free_name(user.username)
            users.save_new(user)
        except Refusal:
            continue
        return user
    raise AssertionError("the names never run out")


def record_address(user: User, verified_address: str) -> None:
    """Count an address as confirmed, unless another account has confirmed it, and tie the rosters' rows with it."""
    with transaction.atomic():
        confirmed = EmailAddress.objects.filter(verified=True)
        if not confirmed.filter(email=verified_address).exists():
            is_first = not confirmed.filter(user=user).exists()
            if is_first:
                EmailAddress.objects.filter(user=user).delete()
                user.email = verified_address
                user.save(update_fields=["email"])
            EmailAddress.objects.update_or_create(
                user=user, email=verified_address, defaults={"verified": True, "primary": is_first}
            )
    roster_claims.claim_everywhere(user)
