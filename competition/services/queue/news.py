"""Telling entrants by mail of announcements, moved deadlines and the reveal, unless they have opted out."""

from django.conf import settings
from django.core import signing
from django.urls import reverse

from competition.models import Competition, Team, User
from competition.services.guards.errors import NotFound
from competition.services.queue import mail


def _signer() -> signing.Signer:
    return signing.Signer(salt="holdout.news", sep=".")


def send(competition: Competition, subject: str, text: str, *, team: Team | None = None) -> None:
    """Mail every entrant, or one team: at the roster's address if they have one, and else at their account's."""
    if not settings.HAS_MAIL:
        return
    members = (team or competition).memberships.filter(user__wants_news=True)
    on_roster = dict(competition.roster.values_list("user", "email"))
    page = settings.PUBLIC_URL + reverse("overview", args=[competition.slug])
    bodies = {
        on_roster.get(pk, address): f"{text}\n\n{page}\n\nTo get no more news of competitions by mail:\n"
        f"{settings.PUBLIC_URL}{opt_out_path(pk)}"
        for pk, address in members.order_by("pk").values_list("user", "user__email")
    }
    mail.send_to_many(bodies, f"{competition.title}: {subject}")


def opt_out_path(user_id: int) -> str:
    """Return the link that stops someone's news, and needs no log-in."""
    return reverse("stop_news", args=[_signer().sign(str(user_id))])


def reader_of(key: str) -> User:
    """Return the person whose link has this key, or refuse."""
    try:
        return User.objects.get(pk=_signer().unsign(key))
    except (signing.BadSignature, User.DoesNotExist):
        raise NotFound("This link does not work. You can stop the news on your account's page.") from None


def set_wanted(user: User, *, wanted: bool) -> None:
    User.objects.filter(pk=user.pk).update(wants_news=wanted)
