"""PostgreSQL, Redis, S3 and nginx for tests: fresh space on servers that the environment names, or our own.

`python -m tests.backing COMMAND...` runs a command with DATABASE_URL and REDIS_URL naming new servers.
"""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def fresh_database(url):
    import psycopg

    name = f"holdout_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def fresh_redis(url):
    """One of the numbered databases from 1 up. A lock file reserves it, since a test may flush Redis."""
    import filelock
    import redis

    parts = urlsplit(url)
    for number in range(1, 16):
        lock = filelock.FileLock(Path(tempfile.gettempdir()) / f"holdout-redis-{parts.port}-{number}.lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            continue
        try:
            own = parts._replace(path=f"/{number}").geturl()
            with redis.Redis.from_url(own) as connection:
                connection.delete("scores", "jobs", "mail")
            yield own
        finally:
            lock.release()
        return
    raise RuntimeError("all of Redis's databases are in use by other tests")


@contextmanager
def fresh_prefix(url):
    parts = urlsplit(url)
    yield parts._replace(path=f"{parts.path.rstrip('/')}/{secrets.token_hex(6)}").geturl()


@contextmanager
def fresh_environment(skip=()):
    """Variables that give a server its own space on each service that the environment names."""
    makers = {"DATABASE_URL": fresh_database, "REDIS_URL": fresh_redis, "HOLDOUT_S3_URL": fresh_prefix}
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(make(os.environ[name]))
            for name, make in makers.items()
            if os.environ.get(name) and name not in skip
        }


class _Service:
    """A server process of our own on a free loopback port. It can be stopped and started on the same data."""

    stop_signal = signal.SIGTERM
    user = None

    def __init__(self):
        self.port = free_port()
        self.process = None

    @classmethod
    def program(cls):
        """The path of the server's program, or None when it is not installed."""
        return shutil.which(cls.name)

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"holdout-{self.name}-"))
        try:
            self.create()
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def create(self):
        """Write whatever the first start needs."""

    def start(self):
        log = self.folder / "log"
        with log.open("ab") as stream:
            command = [str(part) for part in (self.program(), *self.arguments())]
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdout=stream, stderr=stream, user=self.user
            )
        end = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < end:
            with suppress(Exception):
                self.ping()
                return self
            time.sleep(0.1)
        raise RuntimeError(f"{self.name} did not start:\n{log.read_text()[-3000:]}")

    def stop(self, how=None):
        if self.process is not None:
            self.process.send_signal(signal.SIGCONT)
            self.process.send_signal(how or self.stop_signal)
            self.process.wait(60)
            self.process = None

    def restart(self, how=None):
        self.stop(how)
        return self.start()


class Postgres(_Service):
    name = "postgres"
    stop_signal = signal.SIGINT  # the fast shutdown; SIGQUIT is a crash
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    @classmethod
    def program(cls):
        return super().program() or max(Path("/usr/lib/postgresql").glob("*/bin/postgres"), default=None)

    @property
    def url(self):
        return f"postgres://holdout@127.0.0.1:{self.port}/postgres"

    def create(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        initdb = Path(self.program()).resolve().with_name("initdb")
        options = ["--username=holdout", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            [initdb, *options, "data"], cwd=self.folder, user=self.user, check=True, capture_output=True
        )

    def arguments(self):
        # No check cuts the power, so CI does not wait for the disk. Benchmarks do.
        hurried = ["-F"] if os.environ.get("CI") else []
        return ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", "", *hurried]

    def ping(self):
        import psycopg

        psycopg.connect(self.url).close()


class Redis(_Service):
    name = "redis-server"

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def arguments(self):
        return ["--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def ping(self):
        socket.create_connection(("127.0.0.1", self.port)).close()

    def flush(self):
        import redis

        with redis.Redis.from_url(self.url) as connection:
            connection.flushall()


class Seaweed(_Service):
    """SeaweedFS's S3 server, which here answers only signed requests."""

    name = "weed"
    stop_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        self.key, self.secret = secrets.token_hex(8), secrets.token_hex(16)
        parts = ("master.port", "volume.port", "filer.port")
        self._ports = {part: free_port() for part in (*parts, *(f"{p}.grpc" for p in (*parts, "s3.port")))}

    @property
    def url(self):
        return f"http://{self.key}:{self.secret}@127.0.0.1:{self.port}/holdout"

    def create(self):
        credentials = [{"accessKey": self.key, "secretKey": self.secret}]
        identity = {
            "name": "holdout",
            "credentials": credentials,
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def arguments(self):
        return [
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=100",
            "-master.telemetry=false",
            "-filer.localSocket=filer.sock",
            "-s3.localSocket=s3.sock",
            "-s3.port.iceberg=0",
            "-s3",
            "-s3.config=s3.json",
            f"-s3.port={self.port}",
            *(f"-{part}={port}" for part, port in self._ports.items()),
        ]

    def ping(self):
        socket.create_connection(("127.0.0.1", self.port)).close()


class Nginx(_Service):
    """nginx with a certificate of its own for 127.0.0.1, in `fullchain.pem` and `privkey.pem`."""

    name = "nginx"

    @classmethod
    def program(cls):
        return super().program() or shutil.which(cls.name, path="/usr/sbin")

    def http(self):
        """The directives of the `http` block, which must listen on `self.port`."""
        raise NotImplementedError

    def create(self):
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=holdout -addext subjectAltName=IP:127.0.0.1"
        files = "-keyout privkey.pem -out fullchain.pem"
        subprocess.run(f"openssl {request} {files}".split(), cwd=self.folder, check=True, capture_output=True)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};\n" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log stderr warn; events {}\n"
            f"http {{\naccess_log off;\n{folders}{self.http()}\n}}\n"
        )

    def arguments(self):
        return ["-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def ping(self):
        socket.create_connection(("127.0.0.1", self.port)).close()


def installed(service):
    """Skip the test when the service's program is missing. In CI that is a failure."""
    import pytest

    if not service.program():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{service.name} is not installed; see .ci/run"
        )
    return service()


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as broker:
        named = {"DATABASE_URL": postgres.url, "REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | named))
