"""Changing a competition's texts, dates and limits."""

import math
import re
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils import timezone
from django.utils.text import capfirst

from competition.models import Competition, Draft, Entry, State
from competition.services.guards import audit, consequences, failures, notices
from competition.services.guards.errors import Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import news
from competition.services.submissions import last_call

LABELS = {
    "title": "title",
    "description": "description",
    "rules": "rules",
    "forum_url": "forum",
    "entry": "entry",
    "mail_domains": "mail domains",
    "requires_details": "need for a name and an id",
    "daily_limit": "daily limit",
    "total_limit": "total limit",
    "max_team_size": "team size",
    "max_finals": "number of finals",
    "time_zone": "time zone",
    "opens_at": "opening time",
    "closes_at": "deadline",
    "merger_deadline": "merger deadline",
    "hand_in_megabytes": "size of hand-ins",
    "hand_ins_due_at": "deadline for hand-ins",
    "auto_reveal": "automatic reveal",
    "target_improvement": "target improvement",
    "last_call_days": "last call",
    "winner_needs_target": "target needed to win",
}
# Well inside the columns of every database, so that a backup restores anywhere.
UPPER_LIMITS = {
    "daily_limit": 10**6,
    "total_limit": 10**6,
    "max_team_size": 1000,
    "max_finals": 100,
    "last_call_days": 3650,
    "hand_in_megabytes": 10_000,
}
TIMES = ("opens_at", "closes_at", "merger_deadline", "hand_ins_due_at")
_TEXTS = ("title", "description", "rules")
_DEADLINES = ("closes_at", "merger_deadline", "hand_ins_due_at")
_NEED_A_TARGET = ("last_call_days", "winner_needs_target")
_AT_LEAST_ONE = ("max_team_size", "max_finals", "last_call_days")
_DECIDE_THE_RESULT = ("closes_at", "auto_reveal", "target_improvement", *_NEED_A_TARGET)
_zone_names = cache(available_timezones)  # it walks the disk


def frozen_settings(competition: Competition) -> dict[str, str]:
    """Return the settings that can no longer change, each with the reason."""
    reasons = {}
    if not competition.is_draft:
        reasons["max_finals"] = "it is part of the published commitment"
    if competition.state != State.DRAFT:
        reasons["opens_at"] = "the competition has opened"
    if competition.last_call_at:
        reasons |= dict.fromkeys(("target_improvement", "last_call_days"), "the last call has begun")
    if competition.reveal_started_at:
        reasons |= dict.fromkeys(_DECIDE_THE_RESULT, "the reveal has started")
    return reasons


def apply(competition: Competition, changes: dict[str, Any]) -> dict[str, Any]:
    """Check the changes and set them, without saving. Returns the old value of each one that differs."""
    reasons = frozen_settings(competition)
    old = {
        name: getattr(competition, name) for name, new in changes.items() if getattr(competition, name) != new
    }
    for name in old:
        if name in reasons:
            raise WrongState(f"The {LABELS[name]} can no longer change: {reasons[name]}.", field=name)
        value = _checked(name, changes[name])
        if name == "closes_at":
            competition.set_deadline(value)
        else:
            setattr(competition, name, value)
    _check_together(competition, set(old))
    _check_nothing_follows_the_close(competition, old)
    return old


def _checked(name: str, value: Any) -> Any:
    """Return one setting's value as its column holds it, or refuse it."""
    label = LABELS[name]
    if name == "mail_domains":
        value = _domains(value)
    try:
        value = Competition._meta.get_field(name).clean(value, None)  # type: ignore[union-attr]
    except ValidationError as error:
        raise Refusal(f"The {label} cannot be used. {' '.join(error.messages)}", field=name) from None
    if name in _AT_LEAST_ONE and value == 0:
        raise Refusal(f"The {label} must be at least 1.", field=name)
    if name in UPPER_LIMITS and value and value > UPPER_LIMITS[name]:
        raise Refusal(f"The {label} can be at most {UPPER_LIMITS[name]:,}.", field=name)
    if name == "target_improvement" and value is not None and not (math.isfinite(value) and value > 0):
        raise Refusal("The target improvement must be above zero.", field=name)
    if name == "time_zone" and value not in _zone_names():
        raise Refusal(f"{value!r} is not a time zone. Use a name such as Europe/London or UTC.", field=name)
    if isinstance(value, datetime) and not 1970 < value.year < 3000:
        raise Refusal(f"The {label} is in the year {value.year}. Check the date.", field=name)
    if name == "closes_at" and value and value <= timezone.now():
        raise Refusal("The deadline is in the past. Choose a later time.", field=name)
    if name == "forum_url" and value and not value.lower().startswith(("https://", "http://")):
        raise Refusal("The forum's address begins with https:// or http://.", field=name)
    return value


def _domains(text: str) -> str:
    """Return typed mail domains in small letters, with a comma between them, or refuse one."""
    domains = [word.removeprefix("@") for word in re.findall(r"[^\s,;]+", text.lower())]
    for domain in domains:
        if not re.fullmatch(r"([a-z0-9-]+\.)+[a-z0-9-]+", domain):
            raise Refusal(f"{domain} is not a domain such as example.edu.", field="mail_domains")
    return ", ".join(dict.fromkeys(domains))


def _check_together(competition: Competition, changed: set[str]) -> None:
    opens, closes = competition.opens_at, competition.closes_at
    if changed & {"opens_at", "closes_at"} and opens and closes and closes <= opens:
        raise Refusal("The deadline must come after the opening time.", field="closes_at")
    if competition.entry == Entry.DOMAIN and changed & {"entry", "mail_domains"}:
        if not settings.HAS_MAIL and not settings.OIDC_ISSUER:
            raise Refusal(
                "Nobody could prove an address: this server has no mail and no single sign-on. Use a roster.",
                field="entry",
            )
        if not competition.mail_domains:
            raise Refusal("Name at least one domain, such as example.edu.", field="mail_domains")
    if competition.target_improvement is None:
        for name in _NEED_A_TARGET:
            if getattr(competition, name):
                raise Refusal(f"Set a target improvement, or leave out the {LABELS[name]}.", field=name)


def _check_nothing_follows_the_close(competition: Competition, old: dict[str, Any]) -> None:
    """Refuse to put a merger deadline, prize or milestone after the close. A last call or a close by hand may."""
    closes, merger = competition.closes_at, competition.merger_deadline
    if closes is None:
        return
    brought_forward = "closes_at" in old and (old["closes_at"] is None or closes < old["closes_at"])
    if merger and merger > closes and (brought_forward or "merger_deadline" in old):
        raise Refusal(
            f"The merger deadline, {audit.format_time(competition, merger)}, would come after the close. "
            "Move it or clear it in the settings.",
            field="merger_deadline",
        )
    if not brought_forward or not competition.pk:
        return
    for advice, rows in (
        ("Remove it under Prizes", competition.progress_prizes),
        ("Move or remove it under Milestones", competition.milestones),
    ):
        if later := rows.filter(at__gt=closes).order_by("at").first():
            raise Refusal(
                f"{later.name} is judged at {audit.format_time(competition, later.at)}, which would come after "
                f"the close. {advice} first.",
                field="closes_at",
            )


def change(competition: Competition, actor: audit.Actor, **changes: Any) -> Competition:
    """Change any of the settings in LABELS. Pass only what the organiser changed. Entrants see it in the log."""
    with locked(competition.pk) as competition:
        old = apply(competition, changes)
        competition.save()
        if competition.is_draft:
            for draft in Draft.objects.filter(competition=competition):
                draft.typed_rules = sorted({*draft.typed_rules, *old})
                draft.save(update_fields=["typed_rules"])
            return competition
        for name, before in old.items():
            _record_change(competition, actor, name, before)
        _tell_entrants(competition, old)
        last_call.begin(competition)
        if "auto_reveal" in old and competition.auto_reveal and competition.state == State.CLOSED:
            warn_of_the_reveal(competition)
        return competition


def _tell_entrants(competition: Competition, old: dict[str, Any]) -> None:
    moved = [
        f"The {LABELS[name]} has changed from {_spell(competition, old[name])} to "
        f"{_spell(competition, getattr(competition, name))}."
        for name in _DEADLINES
        if name in old
    ]
    if moved:
        news.send(competition, "a deadline has moved", "\n".join(moved))
    if "requires_details" in old and competition.requires_details:
        members = competition.memberships.exclude(user__roster_rows__competition=competition)
        lacking = members.filter(Q(user__full_name="") | Q(user__student_id=""))
        notices.tell_members(
            competition.pk,
            lacking,
            "The organisers need your full name and student id. Add them to your account.",
        )


def warn_of_the_reveal(competition: Competition) -> None:
    """Warn of an act that leaves a competition closed with its reveal set to automatic."""
    consequences.warn(
        "The reveal is automatic at the close, so this starts it now: the finals are scored on the test set, and the "
        "final leaderboard is published. This cannot be undone: the competition cannot reopen, and no team can "
        "then be disqualified or reinstated."
    )
    if failures.awaited_failures(competition).exists():
        consequences.warn(
            "It first waits for the failed submissions, which you can score again on the dashboard."
        )


def apply_preset(competition: Competition, preset: dict[str, Any]) -> list[str]:
    """Give a draft a preset's settings, except those that were typed. Return the labels of those that differ."""
    with locked(competition.pk) as competition:
        draft = Draft.objects.filter(competition=competition).first()
        if draft is None:
            return []
        wanted = preset | {name: getattr(competition, name) for name in preset if name in draft.typed_rules}
        if wanted["target_improvement"] is None and any(wanted[name] for name in _NEED_A_TARGET):
            # What was typed decides: the target stays for the rules that need it, or else they go too.
            wanted |= {name: getattr(competition, name) for name in ("target_improvement", *_NEED_A_TARGET)}
        apply(competition, wanted)
        competition.save()
        return [LABELS[name] for name in draft.typed_rules if name in preset and wanted[name] != preset[name]]


def _record_change(competition: Competition, actor: audit.Actor, name: str, before: Any) -> None:
    now = getattr(competition, name)
    detail = "" if name in _TEXTS else f"From {_spell(competition, before)} to {_spell(competition, now)}."
    audit.record(competition, actor, f"changed {LABELS[name]}", detail)


def _spell(competition: Competition, value: Any) -> str:
    if isinstance(value, datetime):
        return audit.format_time(competition, value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value * 100:g}%"
    return str(value or "none")


def summary(competition: Competition) -> str:
    """Describe the changeable rules as they stand, so that the log starts from known values."""
    names = ("opens_at", "closes_at", "daily_limit", "total_limit", "max_team_size", "target_improvement")
    parts = [f"{LABELS[name]}: {_spell(competition, getattr(competition, name))}" for name in names]
    return capfirst("; ".join(parts) + ".")
