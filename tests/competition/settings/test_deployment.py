import json
import stat

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from competition.runtime import bootstrap
from scoring.data.errors import InputError
from tests.live import Server

VISITS = """
import json
from django.core.management import call_command
from django.test import Client

call_command("check", deploy=True, fail_level="WARNING")
call_command("migrate", verbosity=0)
proxied = Client(enforce_csrf_checks=True, headers={"Host": "cup.example.org", "X-Forwarded-Proto": "https"})
form = proxied.get("/accounts/signup/")
token = form.cookies["csrftoken"].value
fields = {"username": "ann", "password1": token, "password2": token, "csrfmiddlewaretoken": token}
elsewhere = proxied.post("/accounts/signup/", fields, headers={"Origin": "https://other.example.org"})
signed_up = proxied.post("/accounts/signup/", fields, headers={"Origin": "https://cup.example.org"})
print(json.dumps({
    "secure cookies": [proxied.cookies[name]["secure"] for name in ("csrftoken", "sessionid")],
    "hsts": form["Strict-Transport-Security"],
    "sign-up": [elsewhere.status_code, signed_up.status_code],
    "plain http": Client().get("/", headers={"Host": "cup.example.org"})["Location"],
    "other host": proxied.get("/", headers={"Host": "other.example.org"}).status_code,
    "health check": Client().get("/healthz", headers={"Host": "127.0.0.1:8000"}).status_code,
}))
"""


@pytest.mark.live
def test_a_public_url_is_all_that_a_tls_proxy_needs(tmp_path):
    (tmp_path / "data").mkdir(mode=0o755)
    with Server(
        tmp_path, env={"HOLDOUT_PUBLIC_URL": "https://Cup.example.org:443/", "DATABASE_URL": ""}
    ) as server:
        assert json.loads(server.shell(VISITS).splitlines()[-1]) == {
            "secure cookies": [True, True],
            "hsts": "max-age=31536000",
            "sign-up": [403, 302],
            "plain http": "https://cup.example.org/",
            "other host": 400,
            "health check": 200,
        }
    for name in ("secret-key", "holdout.sqlite3", "files", "scratch"):
        assert not stat.S_IMODE((tmp_path / "data" / name).stat().st_mode) & 0o077


@pytest.mark.services
@pytest.mark.django_db
def test_a_database_from_a_newer_version_is_refused():
    MigrationRecorder(connection).record_applied("competition", "9999_later")
    with pytest.raises(InputError, match=r"a newer Holdout .*9999_later"):
        bootstrap.migrate()
