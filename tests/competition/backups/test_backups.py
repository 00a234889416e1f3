import json
import stat
import threading
import zipfile

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from competition import backups, storage
from competition.backups import tables
from competition.models import Competition, Submission, User
from competition.services.accounts import tokens
from competition.services.guards.errors import Refusal
from competition.services.results import bundles
from competition.services.setup import deletion, drafts
from competition.services.submissions import boards
from holdout_client import evidence
from scoring.data.errors import InputError
from scoring.results.bundle.verify import verify_bundle
from tests import cast

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.services]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def contest():
    contest = cast.competition(title="Prix à l'œil 🎬")
    for name, noise in (("ann", 0.5), ("bob", 1)):
        cast.submit(contest, cast.join(contest, name), noise, message='a "quoted"\nline \\ %s')
    return contest


def everything():
    rows = {
        label: list(model.objects.order_by("pk").values()) for label, model in tables.backed_up(apps).items()
    }
    names = [name for contest in Competition.objects.all() for name in storage.sizes(contest.folder)]
    return rows, {name: storage.local_path(name).read_bytes() for name in names}


def empty_the_server():
    storage.discard("competitions")
    call_command("flush", interactive=False, verbosity=0)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    contents = json.loads(members["backup.json"])
    change(members, contents)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"backup.json": json.dumps(contents)}).items():
            archive.writestr(name, content)


def test_a_restored_backup_has_the_same_rows_files_and_boards_and_can_be_revealed(contest, path):
    token = tokens.issue(User.objects.get(username="ann"), "laptop")
    drafts.create(
        cast.user("olga", may_create=True), "draft", "A draft", cast.upload("user,item,rating\n1,2,3\n")
    )
    backups.back_up(path, "test")
    before, quiz = everything(), boards.page(contest)
    final = boards.page(cast.close_and_reveal(contest))
    empty_the_server()

    backups.restore(path)
    after = everything()
    restored = after[0]["competition.link"].pop()
    told = [after[0][f"competition.{table}"].pop() for table in ("event", "notice", "notice")]
    assert (after, restored["kind"]) == (before, "restore")
    assert all("must be sent again" in row.get("text", row.get("detail")) for row in told)
    assert any(row["created_at"].microsecond % 1000 for row in before[0]["competition.submission"])
    assert boards.page(cast.fresh(contest)) == quiz
    assert tokens.find_owner(token).username == "ann"
    assert boards.page(cast.close_and_reveal(cast.fresh(contest))) == final


def test_verify_names_the_receipts_that_a_restore_lost(contest, path, tmp_path, monkeypatch):
    ann = User.objects.get(username="ann")
    backups.back_up(path, "test")
    kept = cast.browser(ann).get("/c/prize/receipts.json").content
    lost = cast.submit(contest, ann)
    (tmp_path / "before.json").write_bytes(kept)
    (tmp_path / "after.json").write_bytes(cast.browser(ann).get("/c/prize/receipts.json").content)
    empty_the_server()
    backups.restore(path)
    cast.submit(contest, ann)
    bundles.publish(cast.close_and_reveal(contest), "test")
    cast.work()
    bundle = storage.local_path(cast.fresh(contest).bundle)
    assert verify_bundle(bundle, receipts=[tmp_path / "before.json"])["acts"][0]["kind"] == "restore"
    with pytest.raises(
        InputError, match=f"lost 1 signed statement of yours: the receipt of submission {lost.pk} "
    ):
        verify_bundle(bundle, receipts=[tmp_path / "after.json"])
    # The client can tell as much before there is a bundle.
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    evidence.save(json.loads((tmp_path / "after.json").read_bytes())["submissions"])
    assert evidence.lost_uploads(contest.commitment) == []
    evidence.save(link.to_json() for link in contest.links.all())
    assert [each["sha256"] for each in evidence.lost_uploads(contest.commitment)] == [lost.sha256]


def test_a_restore_after_the_reveal_does_not_contradict_the_published_bundle(contest, path, tmp_path):
    bundles.publish(cast.close_and_reveal(contest), "test")
    cast.work()
    backups.back_up(path, "test")
    empty_the_server()
    backups.restore(path)
    kept = cast.browser(User.objects.get(username="ann")).get("/c/prize/receipts.json")
    assert kept.json()["statements"][-1]["statement"]["kind"] == "restore"
    (tmp_path / "kept.json").write_bytes(kept.content)
    result = verify_bundle(storage.local_path(cast.fresh(contest).bundle), receipts=[tmp_path / "kept.json"])
    assert (result["own_receipts"], result["own_teams"], result["own_close"]) == (1, ["ann"], True)


def test_the_id_of_a_deleted_row_is_not_given_out_again(path):
    cast.user("ann")
    last = cast.user("bob").pk
    User.objects.filter(pk=last).delete()
    backups.back_up(path, "test")
    empty_the_server()
    backups.restore(path)
    assert cast.user("cat").pk == last + 1


def test_a_backup_is_private_and_is_logged_wherever_there_are_secrets(contest, path):
    cast.close_and_reveal(cast.competition("past"))
    call_command("backup", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    exported = Competition.objects.filter(events__action="export of secrets", events__affects_entrants=True)
    assert list(exported) == [contest]


def in_another_connection(action):
    def run():
        action()
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join(30)
    assert not thread.is_alive(), "the backup held up a writer"


def test_uploads_that_keep_proving_invalid_do_not_stop_a_backup(contest, path, monkeypatch):
    ann, dump = User.objects.get(username="ann"), tables.dump
    cast.send(contest, ann, "junk")

    def judge_one_and_send_another(model, out):
        if model is Submission:
            in_another_connection(
                lambda: (cast.work(), cast.send(contest, ann, f"junk {Submission.objects.count()}"))
            )
        return dump(model, out)

    monkeypatch.setattr(tables, "dump", judge_one_and_send_another)
    assert backups.back_up(path, "test").missing == set()


def test_writers_go_on_during_a_backup_and_none_of_their_rows_is_half_in_it(contest, path, monkeypatch):
    dump, before = tables.dump, Submission.objects.count()

    def dump_then_write(model, out):
        table = dump(model, out)
        if model is User:
            in_another_connection(lambda: cast.send(contest, cast.join(contest, "late")))
        return table

    monkeypatch.setattr(tables, "dump", dump_then_write)
    backups.back_up(path, "test")
    assert Submission.objects.count() == before + 1
    empty_the_server()
    backups.restore(path)
    assert Submission.objects.count() == before
    assert not User.objects.filter(username="late").exists()


def test_a_backup_begins_again_when_files_are_deleted_under_it(contest, path):
    def delete_once(stage, _):
        if stage == "Copying files" and Competition.objects.exists():
            deletion.delete_competition(contest, "test")

    written = backups.back_up(path, "test", delete_once)
    assert (written.contents.tables["competition.competition"].rows, written.missing) == (0, set())


@pytest.mark.parametrize("column", ["file", "predictions_file"])
def test_a_lost_file_is_reported_and_the_rest_is_saved(contest, path, column):
    lost = getattr(Submission.objects.last(), column)
    storage.discard(lost)
    assert backups.back_up(path, "test").missing == {lost}
    assert path.exists()


def test_only_an_earlier_backup_is_replaced(path):
    backups.back_up(path, "test")
    cast.user("ann")
    assert backups.back_up(path, "test").contents.tables["competition.user"].rows == 1
    path.write_text("a thesis")
    with pytest.raises(Refusal, match="not an earlier backup"):
        backups.back_up(path, "test")
    assert [each.read_text() for each in path.parent.iterdir()] == ["a thesis"]


def test_a_server_in_use_is_not_overwritten(path):
    backups.back_up(path, "test")
    cast.user("ann")
    with pytest.raises(Refusal, match="already has accounts"):
        backups.restore(path)
    assert User.objects.count() == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _, contents: contents.update(format_version=2), "format version 2.*Upgrade"),
        (lambda _, contents: contents["migrations"].append(["competition", "9999_later"]), "newer Holdout"),
        (lambda _, contents: contents.update(format_version=2, tables=[]), "format version 2.*Upgrade"),
        (lambda _, contents: contents.update(migrations=[["competition"]]), "not a Holdout backup"),
        (lambda _, contents: contents.update(format="other"), "not a Holdout backup"),
        (lambda members, _: members.update({"tables/competition.token.jsonl": b""}), "should have 1 rows"),
        (lambda _, contents: contents["tables"].pop("competition.user"), "damaged"),
        (lambda members, c: (members.update({"files/../x": b""}), c.update(files=1)), "outside the storage"),
    ],
)
def test_a_newer_or_damaged_backup_is_refused_and_restores_nothing(path, change, message):
    tokens.issue(cast.user("ann"), "laptop")
    backups.back_up(path, "test")
    empty_the_server()
    rewrite(path, change)
    with pytest.raises(Refusal, match=message):
        backups.restore(path)
    assert not User.objects.exists()


def test_a_file_that_is_no_zip_is_refused(path):
    path.write_text("user,item,rating\n")
    with pytest.raises(Refusal, match="not a Holdout backup"):
        backups.restore(path)


def test_later_migrations_run_on_the_restored_rows(path):
    """allauth's sixth migration writes addresses in lower case. This backup dates from before it."""
    cast.user("ann").emailaddress_set.create(email="Ann@Example.org")
    backups.back_up(path, "test")
    empty_the_server()

    def backdate(_, contents):
        contents["migrations"] = [[a, n] for a, n in contents["migrations"] if a != "account" or n < "0006"]

    rewrite(path, backdate)
    backups.restore(path)
    assert User.objects.get().emailaddress_set.get().email == "ann@example.org"
    executor = MigrationExecutor(connection)
    assert executor.migration_plan(executor.loader.graph.leaf_nodes()) == []


def test_every_migration_can_be_unapplied_as_restoring_an_older_backup_needs():
    migrations = MigrationExecutor(connection).loader.disk_migrations.values()
    assert [each for each in migrations if not all(step.reversible for step in each.operations)] == []
