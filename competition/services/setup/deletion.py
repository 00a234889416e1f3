"""Deleting competitions and accounts."""

import logging

from django.db import transaction
from django.db.models import Count, Q

from competition import storage
from competition.models import Competition, FrozenTeam, RosterRow, User
from competition.models.competitions import random_name
from competition.services.accounts import users
from competition.services.entrants import admission, eligibility, grading, team_names
from competition.services.guards import access, audit
from competition.services.guards.locking import lock_account, locked

ERASED_WINNER = "a team named after a deleted account"

log = logging.getLogger(__name__)


def delete_competition(competition: Competition, actor: audit.Actor) -> None:
    """Remove a competition with its teams, submissions, log and files."""
    with locked(competition.pk) as competition:
        storage.discard_on_commit(competition.folder)
        log.warning("competition %s was deleted by %s", competition.slug, actor)
        competition.delete()


def consequences_of_deleting(user: User) -> list[str]:
    """Say what deleting an account would do to competitions, for the page that asks."""
    lines = []
    organised = Competition.objects.filter(pk__in=user.organised.values("pk"))
    for alone in organised.annotate(people=Count("organisers")).filter(people=1).order_by("pk"):
        lines.append(
            f"{user.username} is the only organiser of {alone.title}. "
            "Only the site's administrators will be able to manage it, unless a co-organiser is added first."
        )
    for membership in user.memberships.select_related("competition", "team").order_by("pk"):
        competition, team = membership.competition, membership.team
        if team.memberships.count() == 1 and admission.loses_rank_if_emptied(competition, team):
            lines.append(f"In {competition.title}, the team {team.name} is left empty, and loses its rank.")
    for grade in user.grades.select_related("competition").order_by("pk"):
        lines.append(
            f"The grade sheet of {grade.competition.title} keeps the row, with the username, the student id "
            "and the scores. The full name and the e-mail address are erased from it."
        )
    for row in user.roster_rows.select_related("competition").order_by("pk"):
        lines.append(f"The roster of {row.competition.title} is the organisers' own list, and keeps its row.")
    return lines


def delete_account(user: User) -> None:
    """Remove a person. Their teams' submissions stay, since other people's ranks and receipts rest on them."""
    with transaction.atomic():
        users.require_another_administrator(user)
        lock_account(user)
        touched = {
            *user.memberships.values_list("competition", flat=True),
            *user.join_requests.values_list("competition", flat=True),
            *user.grades.values_list("competition", flat=True),
            *user.organised.values_list("pk", flat=True),
        }
        for competition_id in sorted(touched):
            with locked(competition_id) as competition:
                _erase_from(competition, user)
        for row in user.roster_rows.all():  # or the used link would work again
            RosterRow.objects.filter(pk=row.pk).update(link_code=random_name())
        user.delete()


def _erase_from(competition: Competition, user: User) -> None:
    own = access.team_of(user, competition)
    if own:
        eligibility.require_no_reveal_under_way(competition)
    _erase_from_names(competition, user)
    effects = []
    if competition.organisers.contains(user):
        effects.append(f"The organiser {user.username} no longer has an account.")
    if grading.erase_details(competition, user):
        effects.append(
            f"{user.username} no longer has an account. Their row of the grade sheet stays, "
            "with the full name and the e-mail address erased."
        )
    if own:
        own.refresh_from_db()
        if own.submissions.exists() and not competition.revealed_at:
            effects.append(f"A member of {own.name}, which was {own.standing}, no longer has an account.")
        news = f"A member has deleted their account. The team is called {own.name}."
        admission.withdraw(competition, own, user, news)
    if effects:
        detail = " ".join(effects)
        audit.record(competition, audit.AUTOMATIC, "account deleted", detail, affects_entrants=False)


def _erase_from_names(competition: Competition, user: User) -> None:
    """Take a username off the teams that its owner has been in, and off the prizes that they won under it."""
    frozen = FrozenTeam.objects.of(competition)
    for record in frozen.filter(Q(members=user) | Q(team__memberships__user=user)).distinct():
        if team_names.is_default_of(record.name, user):
            frozen.filter(pk=record.pk).update(name=f"Team {record.pk}")
            detail = f"Someone has deleted their account. A team of {record.milestone.name} has another name."
            audit.record(competition, audit.AUTOMATIC, "erased a name", detail)
    theirs = Q(memberships__user=user) | Q(pk__in=user.charged_submissions.values("team"))
    for team in competition.teams.filter(theirs).distinct():
        renamed = team_names.drop_name_of(competition, team, user)
        won = competition.progress_prizes.filter(submission__team=team)
        named = [prize.pk for prize in won if team_names.is_default_of(prize.winner, user)]
        # Not the team's present name, which after a merge may be that of someone who lost the prize.
        won.filter(pk__in=named).update(winner=ERASED_WINNER)
        effects = ["A progress prize stands, without its winner's name."] if named else []
        if renamed and competition.revealed_at:
            effects.append(f"A team's results now stand under {team.name}.")
        if effects:
            detail = " ".join(["Someone has deleted their account.", *effects])
            audit.record(competition, audit.AUTOMATIC, "erased a name", detail)
