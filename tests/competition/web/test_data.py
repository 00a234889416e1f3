import ast
import gzip
import hashlib
from datetime import timedelta

import pytest
from django.utils import timezone

from competition.services.setup.plans import Plan
from scoring.data.settings import SplitSettings
from tests import cast
from tests.competition.web.pages import words

pytestmark = pytest.mark.django_db


def test_the_page_gives_the_true_size_and_checksum_of_what_is_downloaded():
    contest = cast.competition()
    client = cast.browser(cast.join(contest, "ann"))
    page = words(client.get("/c/prize/data/"))
    plain = client.get("/c/prize/data/training.csv").getvalue()
    assert f"{hashlib.sha256(plain).hexdigest()} training.csv" in page
    assert f"Training {len(plain.splitlines()) - 1:,} rows" in page
    assert f"{len(plain) / 1024:.1f} KB" in page
    assert gzip.decompress(client.get("/c/prize/data/training.csv.gz").getvalue()) == plain


def test_the_rules_are_accepted_before_any_download():
    cast.competition()
    client = cast.browser(cast.user("ann"))
    assert "Join to get the files" in words(client.get("/c/prize/data/"))
    assert client.get("/c/prize/data/training.csv").status_code == 403
    assert client.get("/c/prize/starter.py").status_code == 403


def test_files_wait_for_the_opening():
    contest = cast.competition(opens_at=timezone.now() + timedelta(days=1))
    client = cast.browser(cast.join(contest, "ann"))
    assert "released at the opening" in words(client.get("/c/prize/data/"))
    assert client.get("/c/prize/data/training.csv").status_code == 409


def test_the_starter_script_knows_the_public_address(settings):
    settings.PUBLIC_URL = "https://holdout.example.org"
    script = cast.browser(cast.join(cast.competition(), "ann")).get("/c/prize/starter.py").text
    constants = {node.value for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Constant)}
    assert {"https://holdout.example.org", "prize"} <= constants


def test_a_changed_protocol_is_not_described_by_its_defaults(client):
    cast.competition(plan=Plan(split=SplitSettings(last=4)))
    page = words(client.get("/c/prize/data/"))
    assert "(last: 4)" in page
    assert "nine" not in page
