"""Schemathesis sends generated requests, valid and not, and checks every answer against the API's schema."""

from contextlib import closing

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import CHECKS, load_all_checks

from competition.models import Competition
from competition.services.accounts import tokens
from competition.services.files import uploads
from competition.services.results import bundles
from competition.services.setup import further_files
from tests import cast, course
from tests.routes import undone

pytestmark = [pytest.mark.django_db, pytest.mark.services]
_CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)


@pytest.fixture
def application():
    # As Django's own test client does: the test's transaction must outlive each request.
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)
    django = get_wsgi_application()

    def closing_each_response(environ, start_response):
        """As a real server does. Schemathesis leaves them open, and their uploads to the garbage collector."""
        with closing(django(environ, start_response)) as response:
            return list(response)

    yield closing_each_response
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_no_request_meets_a_server_error_or_an_answer_outside_the_schema(application, mode):
    player, organiser = cast.user("player"), cast.user("organiser", is_superuser=True)
    known = {"slug": ["open", "over"], "submission_id": []}
    for slug in known["slug"]:
        contest = cast.competition(slug)
        further_files.add(contest, "organiser", cast.upload("Notes", "notes.txt"))
        known["submission_id"].append(cast.submit(contest, cast.join(contest, player)).pk)
    report = uploads.store_with_checksum("report", cast.upload("A report").path)
    running = Competition.objects.get(slug="open")
    known |= {
        name: [pk] for name, pk in course.furnish(running, cast.team_of(running, player), report).items()
    }
    bundles.publish(cast.close_and_reveal(contest), "organiser")
    cast.work()
    secrets = [tokens.issue(person, "tests") for person in (player, organiser)]
    load_all_checks()
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", application)
    succeeded, headers = set(), {}
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        # Any text is a valid slug or file name, so only the other parameters can break the schema.
        breakable = len(operation.body) or any(name in operation.label for name in ("_id}", "leaderboard"))
        if mode == schemathesis.GenerationMode.NEGATIVE and not breakable:
            continue
        for_organisers = operation.definition.raw.get("description", "").startswith("For organisers")
        headers[operation.label] = {
            "Authorization": f"Bearer {secrets[for_organisers]}",
            "Accept-Encoding": "identity",
        }
        if for_organisers and "GET" not in operation.label:
            succeeded.add(
                operation.label
            )  # made-up bodies seldom pass. The tests of courses send ones that do
        known["name"] = ["notes.txt"] if "added-files" in operation.label else ["probe.csv", "probe.csv.gz"]

        @settings(
            max_examples=6 if for_organisers else 15,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        )
        @given(case=operation.as_strategy(generation_mode=mode), data=st.data())
        def check(case, data):
            for name in case.path_parameters or ():
                if data.draw(st.integers(0, 3)) < 3:
                    case.path_parameters[name] = data.draw(st.sampled_from(known[name]))
            with undone():
                response = case.call_and_validate(
                    headers=headers[case.operation.label], checks=CHECKS.get_by_names(_CHECKS)
                )
            if response.status_code < 300:
                succeeded.add(case.operation.label)

        check()
    if mode == schemathesis.GenerationMode.POSITIVE:
        assert succeeded == {operation.label for operation in operations}
