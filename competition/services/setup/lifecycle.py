"""Opening and closing a competition."""

from contextlib import AbstractContextManager
from typing import Any

from django.db import transaction
from django.utils import timezone

from competition import storage
from competition.models import Competition, Draft, Job, State
from competition.services.files import stored_splits
from competition.services.guards import audit, chain
from competition.services.guards.errors import Refusal, WrongState
from competition.services.guards.locking import locked
from competition.services.queue import jobs, news
from competition.services.setup import drafts, further_files, plans, rules, splitting
from competition.services.setup.sources import Source, Sources
from scoring.data.progress import Progress, silent
from scoring.results import signing
from scoring.results.commitment import Rules, compute_commitment, new_salt
from scoring.splits.draws import new_seed


def judging_rules(competition: Competition) -> Rules:
    """Return the rules that the commitment covers."""
    public_key = competition.signing_key and signing.public_half(competition.signing_key)
    return Rules(competition.metric, competition.max_finals, str(competition.leaderboard), public_key)


def open_competition(competition: Competition, actor: audit.Actor) -> Competition:
    """Commit to a draft's split and rules, and let people in. The source file is deleted."""
    with locked(competition.pk) as competition:
        if not competition.is_draft:
            return competition
        if competition.closes_at and competition.closes_at <= timezone.now():
            raise Refusal("The closing time has passed. Move it, then open.", field="closes_at")
        _publish(competition, actor)
        jobs.cancel(competition, Job.Kind.PREVIEW, Job.Kind.SPLIT)
        Draft.objects.filter(competition=competition).delete()
        further_files.forget_all(competition)
        storage.discard_on_commit(f"{competition.folder}/sources")
        return competition


def _publish(competition: Competition, actor: audit.Actor) -> None:
    checksums = stored_splits.split_of(competition).checksums
    competition.salt, competition.signing_key = new_salt(), signing.new_key()
    competition.commitment = compute_commitment(competition.salt, checksums, judging_rules(competition))
    competition.published_at = timezone.now()
    competition.save()
    for row in competition.submissions.select_related("team").order_by("pk"):
        chain.sign_receipt(competition, row)
    detail = f"{rules.summary(competition)} Commitment {competition.commitment}."
    audit.record(competition, actor, "open", detail)


def _split_now(
    competition: Competition, sources: Source, plan: plans.Plan, seed: str | None, progress: Progress
) -> AbstractContextManager[splitting.Built]:
    plan = plans.complete(plan) if isinstance(sources, Sources) else plan
    seed = new_seed() if seed is None else seed
    return splitting.build(competition, plan, sources, seed, progress, is_draft=False)


def create_and_open(
    slug: str,
    sources: Source,
    plan: plans.Plan,
    *,
    seed: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> tuple[Competition, list[str]]:
    """Split here and now, then open. No row exists until all is ready. Also returns the split's warnings."""
    drafts.check_slug(slug)
    competition = Competition(slug=slug, title=slug)
    rules.apply(competition, settings)
    with _split_now(competition, sources, plan, seed, progress) as built, transaction.atomic():
        drafts.save_new(competition)
        splitting.attach(competition, built)
        drafts.record_split(competition, audit.COMMAND_LINE)
        _publish(competition, audit.COMMAND_LINE)
    return competition, built.made.warnings


def waiting_copy(slug: str) -> Competition | None:
    """Return the competition of this name if it is a copy that has no data yet."""
    return Competition.objects.filter(slug=slug, draft__source="").first()


def open_copy(
    copy: Competition,
    sources: Source,
    plan: plans.Plan,
    *,
    seed: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> tuple[Competition, list[str]]:
    """Give a copy its split here and now, then open it, as `create_and_open` does."""
    rules.apply(copy, settings)
    with _split_now(copy, sources, plan, seed, progress) as built, locked(copy.pk) as competition:
        if waiting_copy(competition.slug) is None:
            raise WrongState(f"{competition.slug} has been given other data meanwhile.")
        rules.apply(competition, settings)
        splitting.attach(competition, built)
        drafts.record_split(competition, audit.COMMAND_LINE)
        competition = open_competition(competition, audit.COMMAND_LINE)
    return competition, built.made.warnings


def close(competition: Competition, actor: audit.Actor) -> Competition:
    """End submissions now. Moving the closing time later reopens it, until a reveal starts."""
    with locked(competition.pk) as competition:
        if competition.state == State.DRAFT:
            raise WrongState("The competition has not opened yet.")
        if competition.state == State.OPEN:
            competition.set_deadline(timezone.now())
            competition.save()
            audit.record(competition, actor, "close", "Submissions were ended by hand.")
            news.send(competition, "submissions have ended", "The organisers have closed the competition.")
            if competition.auto_reveal:
                rules.warn_of_the_reveal(competition)
        return competition
