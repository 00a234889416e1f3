"""Rows as earlier versions could leave them, taken through the migrations."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from competition.models import Competition, Draft, Invitation, Job, Notice

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.services]


def migrate(name=None):
    """Go to a migration, or to the latest, and return a function that makes a row of a model as it then is."""
    executor = MigrationExecutor(connection)
    state = executor.migrate([("competition", name)] if name else executor.loader.graph.leaf_nodes())
    return lambda model, **fields: state.apps.get_model("competition", model).objects.create(**fields)


def invitations_and_a_typed_rule(make, now):
    hour = timedelta(hours=1)
    contest = make("Competition", slug="prize", published_at=now - 9 * hour, closes_at=now + hour)
    teams = {}
    # bob joined cy's team, was invited, and left for a team of his own two hours ago.
    for name, founded in (("ann", 8), ("cy", 8), ("bob", 2)):
        teams[name] = make("Team", competition=contest, name=name, created_at=now - founded * hour)
        person = make("User", username=name)
        make("Membership", competition=contest, user=person, team=teams[name], joined_at=now - 7 * hour)
    make("Invitation", host=teams["ann"], guest=teams["cy"], created_at=now - 3 * hour)
    make("Invitation", host=teams["ann"], guest=teams["bob"], created_at=now - hour)
    make("Draft", competition=make("Competition", slug="typed", entry="approval"))


def messages_that_name_flags(make):
    contest = make("Competition", slug="flags")
    error = (
        "line 2: '--task' is no rating. Name them with --columns, such as --columns user,item (_ skips one)"
    )
    make("Job", competition=contest, kind="preview", status="invalid", error=error)
    findings = {"assumptions": ["read as dates (--date-order changes that)"], "rows": [["--last"]]}
    make("Draft", competition=contest, preview=findings, warnings=["If not, give --relevant 1."])


def test_stale_invitations_lapse_and_drafts_keep_their_typed_rules_and_their_messages():
    now = timezone.now()
    try:
        invitations_and_a_typed_rule(migrate("0002_rate_limits"), now)
        messages_that_name_flags(migrate("0005_outcomes_of_0_1_0"))
    finally:
        migrate()
    assert [invitation.guest.name for invitation in Invitation.objects.all()] == ["bob"]
    assert [notice.user.username for notice in Notice.objects.all()] == ["ann"]
    assert Competition.objects.get(slug="prize").deadline_without_call == now + timedelta(hours=1)
    assert Draft.objects.get(competition__slug="typed").typed_rules == ["entry"]

    assert Job.objects.get().error == "Line 2: '--task' is no rating. Name them with “Columns”."
    draft = Draft.objects.get(competition__slug="flags")
    assert draft.preview == {
        "assumptions": ["Read as dates (“Date order” changes that)."],
        "rows": [["--last"]],
    }
    assert (draft.inspection, draft.warnings) == (None, ["If not, give “Relevant from” 1."])
