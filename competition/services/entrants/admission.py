"""Letting people into a competition and out of it, as participants or as organisers."""

from competition.models import Competition, Entry, JoinRequest, Membership, Team, User
from competition.models.competitions import random_name
from competition.services.entrants import eligibility, identity, merging, roster_claims, team_names, teams
from competition.services.guards import access, audit, consequences, failures, notices, usernames
from competition.services.guards.errors import AlreadyDone, Forbidden, Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.submissions import best_entries


def join(visit: access.Visit, *, code: str = "") -> Team | None:
    """Accept the rules and get a team of one; None while an organiser's approval is awaited.

    It can be repeated. It also works after the close, since the data and late submissions stay useful.
    `code` may be that of a personal link.
    """
    user = access.require_user(visit.user)
    with locked(visit.competition.pk) as competition:
        if competition.is_draft:
            raise WrongState("The competition has not opened yet.")
        roster_claims.claim(competition, user, code)
        if access.team_of(user, competition):
            roster_claims.put_in_team(competition, user)
            return access.team_of(user, competition)
        if competition.archived_at:
            raise WrongState("The competition is archived, so nobody can join.")
        request = access.barring_request(user, competition)
        if request and request.declined:
            raise Forbidden(access.why_outside(request))
        if not visit.is_organiser:
            identity.require_entry(competition, user)
        if competition.entry == Entry.APPROVAL and not visit.is_organiser:
            JoinRequest.objects.get_or_create(competition=competition, user=user)
            return None
        return _admit(competition, user)


def _admit(competition: Competition, user: User) -> Team:
    """Give someone a team: the one that they were removed from, or else a new one."""
    requests = competition.join_requests.filter(user=user)
    team = competition.teams.filter(pk__in=requests.values("removed_from")).first()
    requests.delete()
    unrankable = access.unrankable_among(User.objects.filter(pk=user.pk), competition).exists()
    standing = Team.Standing.UNRANKED if unrankable else Team.Standing.RANKED
    if team is None or (unrankable and team.is_ranked):
        team = teams.create_team(competition, user, standing)
    else:
        merging.lapse_invitations_to(team)
        notices.tell(team, f"The organisers have let {user.username} back into the team.")
    Membership.objects.create(competition=competition, user=user, team=team)
    if team.lost_rank_when_emptied and not failures.results_are_fixed(competition):
        Team.objects.filter(pk=team.pk).update(lost_rank_when_emptied=False)
        audit.record(competition, audit.AUTOMATIC, "restored a team", f"{team.name} has a member again.")
        eligibility.restore(competition, team)
    roster_claims.put_in_team(competition, user)
    return access.require_team(user, competition)


def answer_request(request: JoinRequest, actor: audit.Actor, *, approve: bool) -> None:
    """Approve or decline a request to join. Giving the same answer again does nothing."""
    with locked(request.competition_id) as competition:
        if access.team_of(request.user, competition):
            if approve:
                return
            raise WrongState(f"{request.user.username} has been let in meanwhile. Remove them under Teams.")
        if approve:
            _admit(competition, request.user)
        elif not JoinRequest.objects.filter(pk=request.pk, declined=False).update(declined=True):
            return
        action = "approved entry" if approve else "declined entry"
        audit.record(competition, actor, action, request.user.username, affects_entrants=False)


def remove_participant(competition: Competition, actor: audit.Actor, user: User) -> None:
    """Put someone out of a competition. They stay out, whatever the kind of entry, until they are approved."""
    with locked(competition.pk) as competition:
        team = access.team_of(user, competition)
        if team is None:
            raise AlreadyDone("That person is not in this competition.")
        if access.organises(user, competition):
            raise WrongState(f"{user.username} is an organiser, and so cannot be kept out.")
        eligibility.require_no_reveal_under_way(competition)
        consequences.warn(
            f"{user.username} can no longer download the data or submit, and cannot join again "
            "unless you approve them under People. That puts them back in their team, if it has not merged since."
        )
        audit.record(competition, actor, "removed a participant", user.username, affects_entrants=False)
        JoinRequest.objects.update_or_create(
            competition=competition,
            user=user,
            defaults={"declined": True, "removed": True, "removed_from": team},
        )
        teams.charge_for_past_entries(team, user)
        news = f"The organisers have removed {user.username}."
        if team.memberships.count() > 1:
            if not competition.reveal_started_at and team_names.drop_name_of(competition, team, user):
                news += f" The team is now called {team.name}."
            consequences.warn(f"The rest of the team keeps its submissions and its rank, as {team.name}.")
        withdraw(competition, team, user, news)


def loses_rank_if_emptied(competition: Competition, team: Team) -> bool:
    """Say whether a team would stay without its rank if its last member went. Any upload keeps it in being."""
    return team.is_ranked and not competition.reveal_started_at and team.submissions.exists()


def withdraw(competition: Competition, team: Team, user: User, news: str) -> None:
    """Take someone out of their team and tell the others. An emptied team is unranked, or deleted if it sent nothing.

    Call this under the lock.
    """
    merging.lapse_invitations_to(team)
    team.memberships.filter(user=user).delete()
    notices.unread(competition, user).delete()
    notices.tell(team, news)
    if team.memberships.exists():
        return
    team.invitations_sent.all().delete()
    if not (team.submissions.exists() or team.hand_ins.exists() or team.is_disqualified):
        team.delete()
    elif loses_rank_if_emptied(competition, team):
        consequences.warn(f"The team {team.name} is left empty, and loses its rank.")
        best_entries.set_standing(competition, team, Team.Standing.UNRANKED)
        Team.objects.filter(pk=team.pk).update(lost_rank_when_emptied=True)
        audit.record(competition, audit.AUTOMATIC, "unranked a team", f"{team.name} has no members left.")


def renew_invitation_link(competition: Competition, actor: audit.Actor) -> None:
    """Make the old link stop working. Those who have joined stay."""
    with locked(competition.pk) as competition:
        competition.invite_code = random_name()
        competition.save(update_fields=["invite_code"])
        audit.record(competition, actor, "new invitation link", affects_entrants=False)


def add_organiser(competition: Competition, actor: audit.Actor, username: str) -> None:
    """Make someone an organiser, which unranks their team."""
    user = usernames.find_user(username)
    with locked(competition.pk) as competition:
        if competition.organisers.contains(user):
            return
        competition.organisers.add(user)
        audit.record(competition, actor, "added organiser", user.username)
        eligibility.unrank_team_of(competition, user)


def unrank_everywhere(user: User) -> None:
    """Unrank the teams of a new administrator, who organises every competition. Call this in a transaction."""
    # Every lock, not only those of their competitions: they may be joining another at this moment.
    for pk in Competition.objects.filter(revealed_at=None).order_by("pk").values_list("pk", flat=True):
        with locked(pk) as competition:
            eligibility.unrank_team_of(competition, user)


def remove_organiser(competition: Competition, actor: audit.Actor, user: User) -> None:
    """Take an organiser off a competition. Their team stays unranked until an organiser ranks it again."""
    with locked(competition.pk) as competition:
        if not competition.organisers.contains(user):
            return
        if competition.organisers.count() == 1:
            raise Refusal("A competition keeps at least one organiser. Add another first.")
        competition.organisers.remove(user)
        competition.former_organisers.add(user)
        audit.record(competition, actor, "removed organiser", user.username)
