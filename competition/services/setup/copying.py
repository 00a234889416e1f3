"""Next year's competition: a draft with the same texts, rules and metrics, which waits for its own data."""

from dataclasses import asdict

from django.db import transaction

from competition.models import Competition, Draft, Split, Team, User
from competition.services.guards import audit
from competition.services.setup import drafts, rules
from scoring.data.settings import ImportSettings
from scoring.folder.manifest import IMPORTED, Manifest

RULES = tuple(name for name in rules.LABELS if name not in rules.TIMES)
_JUDGING = ("task", "schema", "metric", "extra_metrics", "leaderboard")


def copy(original: Competition, actor: audit.Actor, slug: str) -> Competition:
    """Make the draft. It has the same organisers, and no entrant, roster, date, baseline or file."""
    if isinstance(actor, User):
        drafts.require_creator(actor)
    drafts.check_slug(slug)
    competition = Competition(slug=slug, **{name: getattr(original, name) for name in (*RULES, *_JUDGING)})
    with transaction.atomic():
        drafts.save_new(competition)
        competition.organisers.add(*original.organisers.all(), *([actor] if isinstance(actor, User) else []))
        Draft.objects.create(competition=competition, typed_rules=sorted(RULES), **_settings_of(original))
        audit.record(competition, actor, "copy", f"Of {original.slug}.", affects_entrants=False)
    return competition


def _settings_of(original: Competition) -> dict[str, object]:
    """Return how a competition's data was split, as fields of a draft."""
    names = ("import_settings", "split_settings", "metric_settings", "references")
    if draft := Draft.objects.filter(competition=original).first():
        return {name: getattr(draft, name) for name in names}
    manifest = Manifest.from_json(Split.objects.get(competition=original).manifest)
    settings: dict[str, object] = {"metric_settings": asdict(manifest.metric_settings)}
    if manifest.protocol == IMPORTED and (schema := manifest.schema):
        imported = ImportSettings(
            task=manifest.task,
            query=schema.query,
            item=schema.item,
            value=schema.values,
            empty="zero" if schema.empty == "zero" else None,
            drop_seen=schema.drop_seen,
        )
        return settings | {"import_settings": asdict(imported)}
    models = original.teams.exclude(model__in=("", Team.NAMED_BASELINE)).order_by("pk")
    return settings | {
        "split_settings": asdict(manifest.settings),
        "references": list(models.values_list("model", flat=True)),
    }
