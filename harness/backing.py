"""PostgreSQL, Redis, S3 and nginx, as processes of our own on loopback.

`python -m harness.backing COMMAND...` runs a command with DATABASE_URL and REDIS_URL naming new servers.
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
from pathlib import Path
from typing import Self

from harness.isolation import run_on_postgres
from harness.processes import wait_for


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    """A server process on a free port. It can be stopped and started again on the same data."""

    name: str
    stop_signal = signal.SIGTERM
    user: str | None = None

    def __init__(self) -> None:
        self.port = free_port()
        self.process: subprocess.Popen[bytes] | None = None

    @classmethod
    def program(cls) -> str | None:
        """Return the path of the server's program, or None when it is not installed."""
        return shutil.which(cls.name)

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"holdout-{self.name}-"))
        try:
            self.create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def create(self) -> None:
        """Write whatever the first start needs."""

    def arguments(self) -> list[object]:
        raise NotImplementedError

    def ping(self) -> None:
        """Raise unless the server is ready."""
        socket.create_connection(("127.0.0.1", self.port)).close()

    def start(self) -> None:
        log = self.folder / "log"
        command = [str(part) for part in (self.program(), *self.arguments())]
        with log.open("ab") as stream:
            process = subprocess.Popen(command, cwd=self.folder, stdout=stream, stderr=stream, user=self.user)
        self.process = process
        try:
            wait_for(lambda: self._is_ready(process), self.name, timeout=90, interval=0.1)
        except OSError as error:
            error.add_note(log.read_text()[-3000:])
            raise

    def _is_ready(self, process: subprocess.Popen[bytes]) -> bool:
        if process.poll() is not None:
            raise ChildProcessError(f"{self.name} did not start")
        try:
            self.ping()
        except Exception:
            return False
        return True

    def stop(self, how: signal.Signals | None = None) -> None:
        if self.process is not None:
            self.process.send_signal(signal.SIGCONT)
            self.process.send_signal(how or self.stop_signal)
            self.process.wait(60)
            self.process = None

    def restart(self) -> None:
        self.stop()
        self.start()


class Postgres(Service):
    name = "postgres"
    stop_signal = signal.SIGINT  # the fast shutdown; SIGQUIT is a crash
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    @classmethod
    def program(cls) -> str | None:
        debian = map(str, Path("/usr/lib/postgresql").glob("*/bin/postgres"))
        return super().program() or max(debian, default=None)

    @classmethod
    def tools(cls) -> Path:
        """Return the folder of initdb and the other programs that come with the server."""
        return Path(str(cls.program())).resolve().parent

    @property
    def url(self) -> str:
        return f"postgres://holdout@127.0.0.1:{self.port}/postgres"

    def create(self) -> None:
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--username=holdout", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        command = [str(self.tools() / "initdb"), *options, "data"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def arguments(self) -> list[object]:
        arguments = ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        if os.environ.get("CI"):  # no check cuts the power, so only benchmarks wait for the disk
            arguments.append("-F")
        return arguments

    def ping(self) -> None:
        run_on_postgres(self.url)


class Redis(Service):
    name = "redis-server"

    @property
    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def arguments(self) -> list[object]:
        return ["--bind", "127.0.0.1", "--port", self.port, "--save", ""]


class Seaweed(Service):
    """SeaweedFS's S3 server, which here answers only signed requests."""

    name = "weed"
    stop_signal = signal.SIGKILL

    def __init__(self) -> None:
        super().__init__()
        self.key, self.secret = secrets.token_hex(8), secrets.token_hex(16)
        parts = ("master.port", "volume.port", "filer.port")
        self._ports = {part: free_port() for part in (*parts, *(f"{p}.grpc" for p in (*parts, "s3.port")))}

    @property
    def url(self) -> str:
        return f"http://{self.key}:{self.secret}@127.0.0.1:{self.port}/holdout"

    def create(self) -> None:
        identity = {
            "name": "holdout",
            "credentials": [{"accessKey": self.key, "secretKey": self.secret}],
            "actions": ["Admin", "Read", "Write", "List"],
        }
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def arguments(self) -> list[object]:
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


class Nginx(Service):
    """nginx with a certificate of its own for 127.0.0.1, in `fullchain.pem` and `privkey.pem`."""

    name = "nginx"

    @classmethod
    def program(cls) -> str | None:
        return super().program() or shutil.which(cls.name, path="/usr/sbin")

    def http(self) -> str:
        """Return the directives of the `http` block, which must listen on `self.port`."""
        raise NotImplementedError

    def create(self) -> None:
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=holdout -addext subjectAltName=IP:127.0.0.1"
        files = "-keyout privkey.pem -out fullchain.pem"
        subprocess.run(f"openssl {request} {files}".split(), cwd=self.folder, check=True, capture_output=True)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};\n" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log stderr warn; events {}\n"
            f"http {{\naccess_log off;\n{folders}{self.http()}\n}}\n"
        )

    def arguments(self) -> list[object]:
        return ["-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as broker:
        named = {"DATABASE_URL": postgres.url, "REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | named))
