"""A server that cannot start says why in one line."""

import pytest

from harness.backing import free_port
from tests.live import Server, put_migrated_database

pytestmark = pytest.mark.live


def refusal(tmp_path, *arguments, **env):
    with Server(tmp_path, env=env) as server:
        result = server.run(*arguments, check=False)
    assert result.returncode == 1
    assert result.stderr.startswith("holdout: ")
    assert result.stderr.count("\n") == 1
    assert "hunter2" not in result.stderr + result.stdout
    return result.stderr


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    url = f"postgres://ann:hunter2@127.0.0.1:{free_port()}/holdout"
    assert "Check DATABASE_URL" in refusal(tmp_path, "serve", "--port", 0, DATABASE_URL=url)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://ann:hunter2@127.0.0.1/holdout"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:port"),
        ("HOLDOUT_PUBLIC_URL", "holdout.example.org"),
        ("HOLDOUT_PUBLIC_URL", "https://example.org/holdout"),
        ("HOLDOUT_S3_URL", "http://ann:hunter2@127.0.0.1:1"),
        ("HOLDOUT_LEASE_SECONDS", "soon"),
        ("HOLDOUT_LOG_LEVEL", "loud"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    assert name in refusal(tmp_path, "worker", **{name: value})


def test_a_missing_ratings_file_is_named(tmp_path):
    assert "absent.csv" in refusal(tmp_path, "demo", "--ratings", "absent.csv")


def test_the_demo_reads_its_ratings_as_told(tmp_path):
    (tmp_path / "ratings.csv").write_text("1,2,3\n1,3,4\n")
    put_migrated_database(tmp_path / "data")
    arguments = ("demo", "--port", 0, "--web-processes", 1, "--ratings", "ratings.csv")
    assert "colour" in refusal(tmp_path, *arguments, "--columns", "user,item,colour")


def test_web_servers_on_s3_need_a_shared_secret_key(tmp_path):
    assert "HOLDOUT_SECRET_KEY" in refusal(tmp_path, "web", HOLDOUT_S3_URL="http://a:hunter2@127.0.0.1:1/b")
