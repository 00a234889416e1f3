"""REDIS_URL alone says where the queue is, however its provider writes it."""

import os
import subprocess
import sys

import pytest
import redis
from kombu import Connection

from competition.settings.redis_url import for_celery
from harness import ROOT
from harness.backing import Redis
from harness.processes import wait_for
from scoring.data.errors import InputError
from tests.live import Server
from tests.programs import installed

WAKE = "from competition import celery; celery.wake(celery.JOBS)"


@pytest.fixture(scope="module")
def broker():
    with installed(Redis) as running:
        yield running


def databases_in_use(connection):
    return {int(client["db"]) for client in connection.client_list() if client["name"] == "cup"}


@pytest.mark.live
def test_a_url_with_options_is_obeyed_whatever_celerys_own_variables_say(broker, tmp_path):
    options = "socket_timeout=5&socket_connect_timeout=2.5&health_check_interval=30&retry_on_timeout=True"
    env = {
        "REDIS_URL": f"redis://127.0.0.1:{broker.port}?db=3&client_name=cup&{options}",
        "CELERY_RESULT_BACKEND": "unknown://",
        "CELERY_CONFIG_MODULE": "another_application",
        "CELERY_LOADER": "another_application:Loader",
    }
    for name in ("URL", "READ_URL", "WRITE_URL"):
        env[f"CELERY_BROKER_{name}"] = f"redis://127.0.0.1:{broker.port}/4"
    with (
        Server(tmp_path, env=env).start("worker") as server,
        redis.Redis("127.0.0.1", broker.port, db=3) as queues,
    ):
        assert wait_for(lambda: databases_in_use(queues), "a worker to connect") == {3}
        woken = subprocess.run([sys.executable, "-c", WAKE], env=server.env, capture_output=True, text=True)
        assert woken.stderr == ""
        assert "cmdstat_lpush" in queues.info("commandstats")
        wait_for(lambda: not queues.llen("jobs"), "a worker to take the message")


def test_the_embedded_queue_ignores_celerys_variables_too(broker, tmp_path):
    env = {
        "REDIS_URL": "",
        "HOLDOUT_DATA_DIR": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "competition.settings",
    }
    env |= {"CELERY_BROKER_URL": f"redis+socket://{tmp_path}/absent", "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", WAKE], env=os.environ | env, check=True)
    assert len(list(tmp_path.glob("queue/*.jobs.msg"))) == 1


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("redis://:a;b@queue/2", {"hostname": "queue", "password": "a;b", "virtual_host": "2"}),
        ("rediss://:ssl_key@queue", {"ssl": {"ssl_cert_reqs": 2}}),
        ("rediss://queue?ssl_cert_reqs=none", {"ssl": {"ssl_cert_reqs": 0}}),
        ("rediss://queue?ssl_ca_certs=/ca.pem", {"ssl": {"ssl_ca_certs": "/ca.pem", "ssl_cert_reqs": 2}}),
        ("redis+socket:///run/redis.sock?db=2", {"hostname": "socket:///run/redis.sock?virtual_host=2"}),
    ],
)
def test_celery_reads_what_was_meant(url, expected):
    connection = Connection(for_celery(url)[0])  # which connects only when it is used
    assert {name: getattr(connection, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("ending", "named"),
    [("/0?colour=red", "'colour'"), ("/0?socket_timeout=soon", "socket_timeout"), ("/holdout", "database")],
)
def test_what_would_fail_at_every_connection_is_refused_at_the_start(ending, named):
    with pytest.raises(InputError, match=named) as raised:
        for_celery(f"redis://:hunter2@queue{ending}")
    assert "hunter2" not in str(raised.value)
