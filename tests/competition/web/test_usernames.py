import io
import json
import zipfile

import pytest
from django.core.management import call_command
from django.urls import reverse

from competition import backups
from competition.backups.contents import table_member
from competition.models import User
from competition.services.accounts import tokens, users
from competition.services.guards.errors import Refusal
from competition.services.guards.usernames import find_user
from tests import cast
from tests.competition.web.visits import NEW_PASSWORD, gets_in, sign_up

pytestmark = [pytest.mark.django_db, pytest.mark.services]
USERS = "competition.user"
SAME = [("Émile", "émile"), ("Straße", "STRASSE"), ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"), ("ann", "ａｎｎ")]


@pytest.mark.parametrize(("name", "variant"), SAME)
def test_names_that_differ_only_in_case_are_one_name(name, variant):
    person = cast.user(name)
    assert "has that username already" in sign_up(variant).text
    assert gets_in(variant) == person.pk
    assert find_user(f" {variant} ") == person
    out = io.StringIO()
    call_command("issue_token", variant, "--create", stdout=out)
    assert tokens.find_owner(out.getvalue().strip()) == person


def test_an_accent_makes_another_name():
    assert [sign_up(name).status_code for name in ("Émile", "Emile")] == [302, 302]


def test_the_servers_own_name_cannot_be_taken_in_any_spelling():
    sign_up("ａutomatic")
    with pytest.raises(Refusal, match="keeps that username"):
        users.find_or_create("Automatic")
    assert not User.objects.exists()


def test_a_name_that_is_taken_during_sign_up_is_refused_on_the_form(monkeypatch):
    def rival_comes_first(password, user=None):
        User.objects.get_or_create(username="Émile")

    monkeypatch.setattr("allauth.account.adapter.validate_password", rival_comes_first)
    assert "has that username already" in sign_up("émile").text


def test_accounts_made_in_bulk_can_be_found():
    made = User.objects.bulk_create([User(username="Ann"), User(username="Bob")])
    assert [find_user(name) for name in ("ann", "bob")] == made


@pytest.mark.parametrize("text", ["ÉMI", "émi", "øster", "007"])
def test_the_administrators_search_ignores_case(text):
    person = cast.user("Émile", full_name="E. Østergaard", student_id="007")
    page = cast.browser(cast.user("administrator", is_superuser=True)).get(reverse("people"), {"q": text})
    assert [found for found, _ in page.context["rows"]] == [person]


@pytest.mark.django_db(transaction=True)
def test_namesakes_from_version_0_1_0_are_restored_and_both_log_in(tmp_path):
    """A restore loads the rows under 0.1.0's migrations, and then migrates them like a data directory's."""
    cast.user("Émile")
    User.objects.create_user("émile", password=NEW_PASSWORD, namesake_number=1)
    path = tmp_path / "backup.zip"
    backups.back_up(path, "test")
    call_command("flush", interactive=False, verbosity=0)
    backups.restore(with_only_accounts_as_0_1_0_wrote_them(path))

    first, second = User.objects.order_by("pk")
    assert [gets_in(name) for name in ("Émile", "ÉMILE", "émile")] == [first.pk, first.pk, None]
    assert [gets_in(name, NEW_PASSWORD) for name in ("émile", "ÉMILE")] == [second.pk, second.pk]
    assert [find_user(name) for name in ("Émile", "émile")] == [first, second]
    with pytest.raises(Refusal, match="could be Émile or émile"):
        find_user("ÉMILE")
    first.delete()
    assert "has that username already" in sign_up("Émile").text


def with_only_accounts_as_0_1_0_wrote_them(path):
    with zipfile.ZipFile(path) as archive:
        contents = json.loads(archive.read("backup.json"))
        rows = [json.loads(line) for line in archive.read(table_member(USERS)).splitlines()]
    table = contents["tables"][USERS]
    width = table["fields"].index("may_create") + 1
    contents["tables"] = {USERS: table | {"fields": table["fields"][:width]}}
    contents["migrations"] = [
        [app, name] for app, name in contents["migrations"] if app != "competition" or name < "0003"
    ]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("backup.json", json.dumps(contents))
        archive.writestr(table_member(USERS), "".join(json.dumps(row[:width]) + "\n" for row in rows))
    return path
