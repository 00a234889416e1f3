"""Holdout as real processes.

    with Server(folder).start() as server:  # `holdout serve`; or .start("demo"), "web", "worker"
        server.manage("create_competition", "cup", ratings)
        ann = server.client("ann")  # httpx, with a token; paths start at the site's root
        ann.post("/api/v1/competitions/cup/join")
        server.scored(ann, server.submit(ann, "cup", predictions))
        server.kill("scores"); server.restart(); server.log()

When DATABASE_URL, REDIS_URL or HOLDOUT_S3_URL is set, a Server gets a fresh database, Redis database or prefix
of its own there.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import httpx
import psutil

from harness import ROOT
from harness.backing import free_port
from harness.forking import Forked, fork
from harness.isolation import fresh_environment
from harness.processes import is_running, send_signal, wait_for

HOLDOUT = (sys.executable, "-m", "competition")
PATIENCE = 180  # seconds, for a server that is under load or being broken
_READY = re.compile(r"Ctrl-C stops it|workers are running")
_NOT_INHERITED = ("HOLDOUT_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "AWS_")
# The checkout goes last on the path, so that an installed Holdout is still the one that runs.
_CALL = """
import json, pkgutil, sys
sys.path.append({root!r})
print(json.dumps(pkgutil.resolve_name("harness.{function}")(*json.loads({arguments!r}))))
"""


def bearer(token: str) -> dict[str, str]:
    """Return the header that sends a token."""
    return {"Authorization": f"Bearer {token}"}


class Server:
    """One supervisor and its children, on a free port, with `folder`/data as the data directory.

    `env` adds or replaces variables; an empty DATABASE_URL or REDIS_URL forces the embedded part. To run
    several supervisors on one database, pass the first one's `env` to the others. HARNESS_FORK has the
    processes start as in `harness.forking`.
    """

    def __init__(
        self, folder: Path, *, env: Mapping[str, object] | None = None, holdout: Sequence[object] = HOLDOUT
    ) -> None:
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.holdout = [str(part) for part in holdout]
        self.process: subprocess.Popen[bytes] | Forked | None = None
        self.port = 0
        self._cleanup, self._clients = ExitStack(), ExitStack()
        self._tokens: dict[str, str] = {}
        self._log = self.folder / "server.log"
        self._log.touch()
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        self.env |= {"HOLDOUT_DATA_DIR": str(self.folder / "data"), "AWS_EC2_METADATA_DISABLED": "true"}
        if holdout is HOLDOUT:
            self.env["PYTHONPATH"] = str(ROOT)
        given = {name: str(value) for name, value in (env or {}).items()}
        self.env |= self._cleanup.enter_context(fresh_environment(skip=given)) | given
        self.data_dir = Path(self.env["HOLDOUT_DATA_DIR"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self, command: str = "serve", *arguments: object, timeout: float = 180) -> Self:
        """Return once the start-up message is out. There is one web process unless the arguments say more."""
        self._started_with = command, arguments
        if command != "worker":
            if self.env.get("HOLDOUT_PUBLIC_URL"):  # the message will name that, and not the port
                self.port = self.port or free_port()
            arguments = ("--port", self.port, "--web-processes", 1, *arguments)
        seen = len(self.log())
        self.process = process = self._launch([command, *arguments], self.env, self._log, self._log)
        try:
            wait_for(lambda: _READY.search(self.log(), seen) or process.poll() is not None, timeout=timeout)
            assert process.poll() is None, f"the server ended with {process.poll()}"
        except BaseException as error:
            error.add_note(self.log()[seen:])
            self.close()
            raise
        self.greeting = self.log()[seen:]
        if address := re.search(r"running at http://127\.0\.0\.1:(\d+)", self.greeting):
            self.port = int(address[1])
        return self

    def _launch(
        self, arguments: Sequence[object], env: dict[str, str], output: Path, errors: Path
    ) -> subprocess.Popen[bytes] | Forked:
        command = [*self.holdout, *map(str, arguments)]
        if env.get("HARNESS_FORK") and tuple(self.holdout) == HOLDOUT:
            return fork(command, env, self.folder, output, errors)
        with output.open("ab") as stdout, errors.open("ab") as stderr:
            return subprocess.Popen(
                command, env=env, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    def stop(self, how: signal.Signals = signal.SIGINT) -> int | None:
        """Signal the supervisor, wait until none of its processes is left, and return its exit status."""
        if self.process is None:
            return None
        family = self.processes()
        self.process.send_signal(how)
        try:
            status = self.process.wait(30)
            wait_for(lambda: not any(map(is_running, family)), "the children to end", timeout=30)
        finally:
            self.process.kill()
            self.process = None
            send_signal(family, signal.SIGKILL)
        return status

    def restart(self, how: signal.Signals = signal.SIGINT) -> Self:
        """Stop, and start the same command on the same port and data."""
        self.stop(how)
        command, arguments = self._started_with
        return self.start(command, *arguments)

    def close(self) -> None:
        """Stop, and give back the fresh databases."""
        with self._cleanup:
            self._clients.close()  # first, or the site would wait for their connections
            self.stop()

    def log(self) -> str:
        """Return all that the processes have written, to either stream."""
        return self._log.read_text(errors="replace")

    def processes(self, role: str | None = None) -> list[psutil.Process]:
        """Return the children in a role (web, scores, jobs, scheduler), or all descendants."""
        assert self.process, "the server is not running"
        running = []
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(self.process.pid).children(recursive=role is None):
                with suppress(psutil.NoSuchProcess):
                    if is_running(child) and role in (None, child.name(), *child.cmdline()[4:5]):
                        running.append(child)
        return running

    def kill(self, role: str, how: signal.Signals = signal.SIGKILL) -> None:
        """Signal the children in a role, waiting for one if it is being restarted."""
        send_signal(wait_for(lambda: self.processes(role), f"a {role} process"), how)

    def run(
        self, *arguments: object, check: bool = True, env: dict[str, str] | None = None, timeout: float = 240
    ) -> subprocess.CompletedProcess[str]:
        """Run any `holdout` command in the server's environment."""
        with tempfile.TemporaryDirectory() as folder:
            output, errors = Path(folder, "output"), Path(folder, "errors")
            process = self._launch(arguments, self.env | (env or {}), output, errors)
            try:
                status = process.wait(timeout)
            finally:
                process.kill()
            result = subprocess.CompletedProcess(
                str(arguments), status, output.read_text(), errors.read_text()
            )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def manage(
        self, *arguments: object, check: bool = True, env: dict[str, str] | None = None, timeout: float = 240
    ) -> subprocess.CompletedProcess[str]:
        return self.run("manage", *arguments, check=check, env=env, timeout=timeout)

    def shell(self, code: str) -> str:
        """Run Python with Django set up on the server's database, and return what it printed."""
        return self.manage("shell", "--no-imports", "--command", code).stdout

    def call(self, function: str, *arguments: object) -> Any:
        """Call a function of the harness, such as "inside.start_reveal", on the server's database.

        The arguments and the result travel as JSON.
        """
        code = _CALL.format(root=str(ROOT), function=function, arguments=json.dumps(arguments, default=str))
        return json.loads(self.shell(code).splitlines()[-1])

    def manage_all(self, *commands: Sequence[object], users: Sequence[str] = ()) -> list[str]:
        """Run management commands, and return what each printed. Then make `users`, for `token` and `client`.

        It is all one process, since starting that takes longer than most commands do.
        """
        printed, tokens = self.call("inside.run_commands", commands, users)
        self._tokens |= tokens
        return printed

    def tokens(self, *usernames: str) -> dict[str, str]:
        """Return API tokens by username. Users are made as needed."""
        if new := [name for name in usernames if name not in self._tokens]:
            self.manage_all(users=new)
        return {name: self._tokens[name] for name in usernames}

    def token(self, username: str) -> str:
        return self.tokens(username)[username]

    def client(self, username: str | None = None, **options: Any) -> httpx.Client:
        """Return a client for the site, with the user's token and httpx's options. It closes with the server."""
        # There is no TLS here, and loading the certificate store would take most of the time.
        client = httpx.Client(base_url=self.url, trust_env=False, verify=False, **{"timeout": 60, **options})
        if username:
            client.headers.update(bearer(self.token(username)))
        self._clients.callback(client.close)
        return client

    def submit(self, client: httpx.Client, slug: str, predictions: bytes | Path) -> int:
        """Upload a file, and return the submission's id."""
        if isinstance(predictions, Path):
            predictions = predictions.read_bytes()
        path = f"/api/v1/competitions/{slug}/submissions"
        response = client.post(path, files={"file": ("predictions.csv", predictions)})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def scored(self, client: httpx.Client, submission_id: int) -> dict[str, Any]:
        """Wait until a submission has its last status, and return the API's answer."""

        def finished() -> dict[str, Any] | None:
            answer = client.get(f"/api/v1/submissions/{submission_id}").raise_for_status().json()
            return None if answer["status"] in ("queued", "scoring") else answer

        return wait_for(finished, f"submission {submission_id}", timeout=90, interval=0.1)
