"""Store the outcomes that version 0.1.0 worked out afresh on every page, as it would show them now."""

from itertools import count
from typing import Any

from django.db import migrations
from django.db.models import F, Max
from django.utils import timezone

from competition.models.folding import fold

_USUAL_RULES = {
    "entry": "public",
    "daily_limit": 5,
    "target_improvement": None,
    "last_call_days": None,
    "winner_needs_target": False,
}


def _fold_team_names(apps: Any, competition: Any) -> None:
    """Number the later of two teams whose names differ only in case, unless the results are out."""
    teams = list(competition.teams.order_by("pk"))
    taken, seen = {fold(team.name) for team in teams}, set()
    for team in teams:
        if fold(team.name) in seen and not competition.reveal_started_at:
            names = (f"{team.name} {number}" for number in count(2))
            old, team.name = team.name, next(name for name in names if fold(name) not in taken)
            taken.add(fold(team.name))
            detail = (
                f"{old} is now called {team.name}, since an earlier team has that name in other capitals."
            )
            competition.events.create(actor="automatic", action="renamed a team", detail=detail)
            for membership in team.memberships.all():
                competition.notices.create(user_id=membership.user_id, text=detail)
        team.folded_name = fold(team.name)
        seen.add(team.folded_name)
    apps.get_model("competition", "Team").objects.bulk_update(teams, ["name", "folded_name"], batch_size=200)


def _lapse_invitations(apps: Any, competition: Any) -> None:
    """End the invitations from before somebody left a team, since that may be the person who was invited."""
    made_by_leaving = competition.teams.annotate(joined=Max("memberships__joined_at")).filter(
        created_at__gt=F("joined")
    )
    latest = max(made_by_leaving.values_list("created_at", flat=True), default=None)
    if latest is None:
        return
    invitations = apps.get_model("competition", "Invitation").objects
    for invitation in invitations.filter(host__competition=competition, created_at__lt=latest):
        text = f"Your invitation to {invitation.guest.name} has lapsed, because teams have changed since."
        for membership in invitation.host.memberships.all():
            competition.notices.create(user_id=membership.user_id, text=text)
        invitation.delete()


def _store_prizes(competition: Any) -> None:
    for prize in competition.progress_prizes.all():
        in_time = competition.submissions.filter(created_at__lt=prize.at, late=False)
        is_due = prize.at <= timezone.now() or competition.revealed_at
        if not is_due or in_time.filter(status__in=["queued", "scoring"]).exists():
            continue
        prize.decided_at = timezone.now()
        if best := in_time.filter(is_record=True).order_by("pk").last():
            prize.submission, prize.winner, prize.score = best, best.team.name, best.quiz_score
        prize.save()


def _store_grades(apps: Any, competition: Any) -> None:
    grade = apps.get_model("competition", "Grade")
    on_quiz = competition.teams.filter(best_loss__isnull=False).order_by("best_loss", "best")
    ranked = on_quiz.filter(standing="ranked").values_list("pk", flat=True)
    quiz_ranks = {team_id: rank for rank, team_id in enumerate(ranked, 1)}
    quiz_scores = dict(on_quiz.values_list("pk", "best__quiz_score"))
    final_ranks = dict(competition.standings.values_list("team", "rank"))
    test_scores = dict(competition.standings.values_list("team", "score"))
    rows = []
    for member in competition.memberships.select_related("user", "team").order_by("user__username"):
        user, team = member.user, member.team
        rows.append(
            grade(
                competition=competition,
                user=user,
                username=user.username,
                full_name=user.full_name,
                student_id=user.student_id,
                email=user.email,
                team=team.name,
                standing="no entry" if team.standing == "ranked" and not team.entries else team.standing,
                submissions=team.entries,
                quiz_rank=quiz_ranks.get(team.pk),
                quiz_score=quiz_scores.get(team.pk),
                final_rank=final_ranks.get(team.pk),
                test_score=test_scores.get(team.pk),
            )
        )
    grade.objects.bulk_create(rows, batch_size=200)


def store_outcomes(apps: Any, schema_editor: Any) -> None:
    competitions = apps.get_model("competition", "Competition").objects
    # The deadline from before a last call was not kept, so withdrawing that call leaves the deadline as it is.
    competitions.update(deadline_without_call=F("closes_at"))
    for competition in competitions.exclude(published_at=None):
        _fold_team_names(apps, competition)
        _store_prizes(competition)
        if not competition.reveal_started_at:
            _lapse_invitations(apps, competition)
        if competition.revealed_at:
            _store_grades(apps, competition)
    for draft in apps.get_model("competition", "Draft").objects.select_related("competition"):
        _fold_team_names(apps, draft.competition)
        rules = _USUAL_RULES.items()
        draft.typed_rules = [name for name, usual in rules if getattr(draft.competition, name) != usual]
        draft.save(update_fields=["typed_rules"])


class Migration(migrations.Migration):
    dependencies = [("competition", "0004_stored_outcomes")]
    operations = [migrations.RunPython(store_outcomes, migrations.RunPython.noop)]
