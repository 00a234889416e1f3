"""Holdout as real processes, for tests, drills and benchmarks.

    with Server(folder).start() as server:  # `holdout serve`; or .start("demo"), "web", "worker"
        server.manage("create_competition", "cup", ratings)
        ann = server.client("ann")  # httpx, with a token; paths start at the site's root
        ann.post("/api/v1/competitions/cup/join")
        server.scored(ann, server.submit(ann, "cup", predictions))
        server.kill("scores"); server.restart(); server.log()

The fixtures `server` (one a test) and `module_server` (one a module) are started already. When DATABASE_URL,
REDIS_URL or HOLDOUT_S3_URL is set, a Server gets a fresh database, Redis database or prefix of its own there.
"""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from tests.backing import free_port, fresh_environment

ROOT = Path(__file__).resolve().parents[1]
HOLDOUT = (sys.executable, "-m", "competition")
_READY = re.compile(r"Ctrl-C stops it|workers are running")
_NOT_INHERITED = ("HOLDOUT_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "AWS_")


def wait_for(condition, what="the condition", *, timeout=60, interval=0.05):
    """Poll until the condition gives something true, and return that."""
    end = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(interval)
    return result


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Server:
    """One supervisor and its children, on a free port, with `folder`/data as the data directory.

    `env` adds or replaces variables; an empty DATABASE_URL or REDIS_URL forces the embedded part. To run
    several supervisors on one database, pass the first one's `env` to the others.
    """

    def __init__(self, folder, *, env=None, holdout=HOLDOUT):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.holdout = [str(part) for part in holdout]
        self.process = None
        self.port = 0
        self._cleanup = ExitStack()
        self._tokens = {}
        self._log = self.folder / "server.log"
        self._log.touch()
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        self.env |= {"HOLDOUT_DATA_DIR": str(self.folder / "data"), "AWS_EC2_METADATA_DISABLED": "true"}
        if holdout is HOLDOUT:
            self.env["PYTHONPATH"] = str(ROOT)
        given = {name: str(value) for name, value in (env or {}).items()}
        self.env |= self._cleanup.enter_context(fresh_environment(skip=given)) | given
        self.data_dir = Path(self.env["HOLDOUT_DATA_DIR"])

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self, command="serve", *arguments, timeout=180):
        """Return once the start-up message is out. There is one web process unless the arguments say more."""
        self._arguments = (command, *map(str, arguments))
        site = [] if command == "worker" else ["--port", str(self.port), "--web-processes", "1"]
        if command != "worker" and self.env.get("HOLDOUT_PUBLIC_URL") and not self.port:
            self.port = site[1] = free_port()  # the message will name the public address instead
        seen = len(self.log())
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.holdout, command, *map(str, site), *self._arguments[1:]],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            wait_for(
                lambda: _READY.search(self.log(), seen) or self.process.poll() is not None, timeout=timeout
            )
            assert self.process.poll() is None, f"the server ended with {self.process.returncode}"
        except BaseException as error:
            error.add_note(self.log()[seen:])
            self.close()
            raise
        self.greeting = self.log()[seen:]
        if found := re.search(r"running at http://127\.0\.0\.1:(\d+)", self.greeting):
            self.port = int(found[1])
        return self

    def stop(self, how=signal.SIGINT):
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
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        return status

    def restart(self, how=signal.SIGINT):
        """Stop, and start the same command on the same port and data."""
        self.stop(how)
        return self.start(*self._arguments)

    def close(self):
        """Stop, and give back the fresh databases."""
        try:
            self.stop()
        finally:
            self._cleanup.close()

    def log(self):
        """All that the processes have written, to either stream."""
        return self._log.read_text(errors="replace")

    def processes(self, role=None):
        """psutil processes: the children in a role (web, scores, jobs, scheduler), or all descendants."""
        found = []
        with suppress(psutil.NoSuchProcess):
            for child in psutil.Process(self.process.pid).children(recursive=role is None):
                with suppress(psutil.NoSuchProcess):
                    if is_running(child) and (role is None or child.cmdline()[4:5] == [role]):
                        found.append(child)
        return found

    def pids(self, role=None):
        return [process.pid for process in self.processes(role)]

    def kill(self, role, how=signal.SIGKILL):
        """Signal the children in a role, waiting for one if it is being restarted. Returns their pids."""
        children = wait_for(lambda: self.processes(role), f"a {role} process")
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.send_signal(how)
        return [child.pid for child in children]

    def run(self, *arguments, check=True, env=None, timeout=240):
        """Any `holdout` command, in the server's environment. Returns the CompletedProcess."""
        result = subprocess.run(
            [*self.holdout, *map(str, arguments)],
            env=self.env | (env or {}),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not check or result.returncode == 0, result.stdout + result.stderr
        return result

    def manage(self, *arguments, **options):
        return self.run("manage", *arguments, **options)

    def shell(self, code):
        """Run Python with Django set up on the server's database, and return what it printed."""
        return self.manage("shell", "--no-imports", "--command", code).stdout

    def tokens(self, *usernames):
        """API tokens by username. Users are made as needed, all in one process."""
        if new := [name for name in usernames if name not in self._tokens]:
            printed = self.shell(
                "from competition.models import User\n"
                "from competition.services import tokens\n"
                f"for name in {new!r}:\n"
                "    user = User.objects.filter(username=name).first() or User.objects.create_user(name)\n"
                "    print(tokens.issue(user, 'tests'))"
            )
            self._tokens |= dict(zip(new, printed.split(), strict=True))
        return {name: self._tokens[name] for name in usernames}

    def token(self, username):
        return self.tokens(username)[username]

    def client(self, username=None, **options):
        """An httpx client for the site, with the user's token if one is named. It closes with the server."""
        headers = {"Authorization": f"Bearer {self.token(username)}"} if username else {}
        # There is no TLS here, and loading the certificate store would take most of the time.
        options = {"timeout": 60, "headers": headers, "trust_env": False, "verify": False} | options
        client = httpx.Client(base_url=self.url, **options)
        self._cleanup.callback(client.close)
        return client

    def submit(self, client, slug, predictions, **fields):
        """Upload a path or bytes, and return the submission's id."""
        content = predictions if isinstance(predictions, bytes) else Path(predictions).read_bytes()
        path = f"/api/v1/competitions/{slug}/submissions"
        response = client.post(path, files={"file": ("predictions.csv", content)}, data=fields)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def scored(self, client, submission_id, *, timeout=90):
        """Wait until a submission has its last status, and return the API's answer."""

        def finished():
            answer = client.get(f"/api/v1/submissions/{submission_id}").raise_for_status().json()
            return answer["status"] not in ("queued", "scoring") and answer

        return wait_for(finished, f"submission {submission_id}", timeout=timeout, interval=0.1)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "server").start() as running:
        yield running
        print(running.log())  # pytest shows it if the test failed


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")).start() as running:
        yield running
        print(running.log())
