"""There is no Docker engine in the tests, so the commands that docker-compose.yml names run on this machine.

Only host names, ports, folders and the user's id are changed.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from harness import RATINGS, ROOT
from harness.backing import Postgres, Redis, free_port
from harness.isolation import EMBEDDED, run_on_postgres
from harness.processes import wait_for
from tests.live import UNFORKED, Server
from tests.programs import find_program, installed

COMPOSE = (ROOT / "docker-compose.yml").read_text()
CUP = "/api/v1/competitions/cup"
LINK_FOR_OTHERS = """
from django.test import RequestFactory
from competition.http.site_address import url_for_others
print(url_for_others(RequestFactory().get("/", headers={"Host": "localhost:9000"})))
"""


def test_there_are_four_services_with_health_checks_and_only_the_site_is_published():
    services = yaml.safe_load(COMPOSE)["services"]
    assert set(services) == {"web", "worker", "postgres", "redis"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert "\nUSER holdout\n" in (ROOT / "Dockerfile").read_text()


def documented_settings():
    table = (ROOT / "docs/deployment.md").read_text().partition("\n## Settings\n")[2].partition("\n## ")[0]
    return set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", table, re.MULTILINE))))


def configured(folder, settings):
    """Return the services as Compose reads them beside a .env file. This needs no Docker engine."""
    program = find_program("docker-compose")
    (folder / "docker-compose.yml").write_text(COMPOSE)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    printed = subprocess.check_output(
        [program, "config", "--format", "json"], cwd=folder, env={"HOME": folder}
    )
    return json.loads(printed)["services"]


def test_every_documented_setting_is_passed_on_except_the_containers_own_paths(tmp_path):
    names = documented_settings() | {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}
    services = configured(tmp_path, dict.fromkeys(names, "given"))
    for service in ("web", "worker"):
        dropped = {name for name in names if services[service]["environment"].get(name) != "given"}
        assert dropped == {"HOLDOUT_DATA_DIR", "HOLDOUT_HEARTBEAT_FILE"}


@pytest.mark.live
def test_an_empty_setting_is_the_same_as_none(tmp_path):
    empty = dict.fromkeys(documented_settings() - {"HOLDOUT_DATA_DIR"}, "")
    with Server(tmp_path, env=empty) as server:
        assert "no issues" in server.manage("check").stdout


@pytest.mark.live
@pytest.mark.parametrize(
    ("published", "url"),
    [
        ("9000", "http://127.0.0.1:9000"),
        ("0.0.0.0:9000", "http://127.0.0.1:9000"),
        ("192.0.2.7:9000", "http://192.0.2.7:9000"),
        ("[::1]:9000", "http://[::1]:9000"),
    ],
)
def test_the_site_knows_where_it_is_published(tmp_path, published, url):
    given = environment(configured(tmp_path, {"HOLDOUT_PUBLISH": published})["web"])
    script = "from competition.settings import deployment; print(deployment.PUBLISHED_URL)"
    env = given | {"HOLDOUT_DATA_DIR": tmp_path, "PYTHONPATH": ROOT}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip() == url


@pytest.mark.live
def test_no_link_names_the_containers_own_address_or_port(tmp_path):
    given = environment(configured(tmp_path, {"HOLDOUT_PUBLISH": "9000"})["web"])
    embedded = EMBEDDED | UNFORKED | {"HOLDOUT_DATA_DIR": tmp_path / "data"}
    with Server(tmp_path, env=given | embedded, migrated=False).start("web", "--host", "0.0.0.0") as server:
        assert set(re.findall(r"http://[^/]+", server.greeting)) == {"http://127.0.0.1:9000"}
        server.env = server.processes("web")[0].environ()
        assert server.shell(LINK_FOR_OTHERS).strip() == "http://localhost:9000"


def relocated(folder, postgres, redis, port):
    changes = {
        "$$": "$",
        "postgres:5432": "127.0.0.1:5432",
        "redis:6379": "127.0.0.1:6379",
        "0.0.0.0": "127.0.0.1",
        "/secrets/": f"{folder}/secrets/",
        "DIR: /data": f"DIR: {folder}/data",
        "/tmp/heartbeat": f"{folder}/heartbeat",
        "chown 1000": f"chown {os.getuid()}",
    }
    for old, new in ((5432, postgres.port), (6379, redis.port), (8000, port)):
        changes |= {f":{old}": f":{new}", f'"{old}"': f'"{new}"'}
    text = re.sub(r"\$\{\w+:-(.*?)\}", r"\1", COMPOSE.replace("-8000}", f"-{port}}}"))
    for old, new in changes.items():
        text = re.sub(re.escape(old) + r"(?!\d)", new, text)
    return yaml.safe_load(text)["services"]


def environment(service):
    return {name: str(value) for name, value in service.get("environment", {}).items() if value is not None}


def healthy(service):
    kind, *command = service["healthcheck"]["test"]
    programs = [Path(sys.executable).parent, Postgres.tools(), os.environ["PATH"]]
    env = environment(service) | {"PATH": os.pathsep.join(map(str, programs))}
    command = ["sh", "-c", *command] if kind == "CMD-SHELL" else command
    return subprocess.run(command, env=env, capture_output=True).returncode == 0


def require_password(postgres, service):
    """Do what the postgres image does with its variables."""
    user, password_file = (service["environment"][f"POSTGRES_{name}"] for name in ("USER", "PASSWORD_FILE"))
    password = Path(password_file).read_text()
    run_on_postgres(postgres.url, f"CREATE DATABASE {user}", f"ALTER USER {user} PASSWORD '{password}'")
    rules = "host postgres all 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
    (postgres.folder / "data/pg_hba.conf").write_text(rules)
    postgres.restart()


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    (folder / "secrets").mkdir()
    postgres, redis, port = installed(Postgres), installed(Redis), free_port()
    services = relocated(folder, postgres, redis, port)
    assert not any(map(healthy, services.values()))
    with ExitStack() as running:
        subprocess.run([*services["postgres"]["entrypoint"], "true"], check=True)
        require_password(running.enter_context(postgres), services["postgres"])
        assert services["redis"]["command"][0] == redis.name
        redis.arguments = lambda: [*services["redis"]["command"][1:], "--bind", "127.0.0.1"]
        running.enter_context(redis)
        servers = {}
        for name in ("web", "worker"):
            program, *arguments = services[name]["command"]
            assert program == "holdout"
            servers[name] = running.enter_context(Server(folder / name, env=environment(services[name])))
            servers[name].start(*arguments)
        web = servers["web"]
        web.manage_all(("create_competition", "cup", RATINGS, "--daily-limit", 0), users=["ann"])
        web.client("ann").post(f"{CUP}/join").raise_for_status()
        yield services, web, postgres, redis
        print(web.log(), servers["worker"].log())


def send(web, note):
    """Send the sample submission, made different each time by some empty lines."""
    ann = web.client("ann")
    return ann, web.submit(ann, "cup", ann.get(f"{CUP}/files/sample_submission.csv").content + b"\n" * note)


@pytest.mark.live
def test_the_named_commands_become_healthy_and_score(stack):
    services, web, _, _ = stack
    for name, service in services.items():
        wait_for(lambda service=service: healthy(service), f"{name} to be healthy", interval=0.5)
    assert web.scored(*send(web, 0))["status"] == "scored"


@pytest.mark.live
def test_the_database_password_is_made_up_once(stack):
    service = stack[0]["postgres"]
    path = Path(service["environment"]["POSTGRES_PASSWORD_FILE"])
    password = path.read_text()
    subprocess.run([*service["entrypoint"], "true"], check=True)
    assert path.read_text() == password
    assert len(password) == 48
    assert password not in COMPOSE


@pytest.mark.live
def test_everything_reconnects_after_postgresql_and_redis_restart(stack):
    _, web, postgres, redis = stack
    postgres.stop()
    redis.stop()
    assert web.client().get("/healthz").json() == {"database": "failing", "storage": "ok"}
    postgres.start()
    waiting = send(web, 1)
    redis.start()
    assert web.scored(*waiting)["status"] == "scored"


@pytest.mark.live
def test_an_upload_does_not_wait_for_a_hung_redis(stack):
    _, web, _, redis = stack
    time.sleep(3)  # the site has been leaving Redis alone since its last failure
    warnings = web.log().count("could not wake")
    redis.process.send_signal(signal.SIGSTOP)
    try:
        waiting = send(web, 2)
    finally:
        redis.process.send_signal(signal.SIGCONT)
    assert web.log().count("could not wake") == warnings + 1
    assert web.scored(*waiting)["status"] == "scored"
