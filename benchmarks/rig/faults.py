"""What the drill does to a running server. Each fault returns when its cause has been taken away."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from benchmarks.rig import ledger, messages
from benchmarks.rig.entrants import PATIENCE, Entrants
from benchmarks.rig.stage import Stage
from benchmarks.rig.traps import Traps
from tests.backing import Postgres, Redis, Seaweed
from tests.live import wait_for


def make_storage_removable(data_dir: Path) -> None:
    """Put the stored files behind a link, which can be turned elsewhere in one step."""
    (data_dir / "files/competitions").rename(data_dir / "files/volume")
    (data_dir / "files/competitions").symlink_to("volume")


@dataclass
class Faults:
    stage: Stage
    entrants: Entrants
    traps: Traps
    message: bytes  # a copy of one that the queue once held
    outage: float  # seconds

    def all(self) -> dict[str, Callable[[], None]]:
        """Those that the set-up allows, by name."""
        stage = self.stage
        faults: dict[str, Callable[[], None]] = {
            "kill a worker in the middle of a score": self._kill_in_a_score,
            "freeze a worker until its lease is taken": self._freeze_in_a_score,
            "deliver one task again and again": partial(self._repeat, messages.deliver, self.message),
            "kill the web process": partial(self._kill, "web"),
            "flush the queue again and again": partial(self._repeat, messages.lose),
            "kill the scheduler and the workers": partial(self._kill, "scheduler", "scores"),
            "take the storage away": partial(self._stop, stage.bucket) if stage.bucket else self._unmount,
        }
        if stage.redis and stage.postgres:
            faults["kill Redis"] = partial(self._stop, stage.redis, signal.SIGKILL)
            faults["restart PostgreSQL"] = partial(self._stop, stage.postgres)
            faults["crash PostgreSQL"] = partial(self._stop, stage.postgres, signal.SIGQUIT)
        if hasattr(psutil, "RLIMIT_FSIZE"):
            faults["fill the disk"] = self._fill_disk
        faults["kill the site's supervisor"] = partial(stage.site.restart, signal.SIGKILL)
        return faults

    def _trap(self, how: signal.Signals) -> int:
        team, attempt = self.entrants.new_attempt()
        self.traps.set(attempt.content, how)
        submission = self.entrants.send(team, attempt)
        wait_for(lambda: not self.traps.is_set(attempt.content), "a worker to open it", timeout=PATIENCE)
        return submission

    def _kill_in_a_score(self) -> None:
        self._trap(signal.SIGKILL)

    def _freeze_in_a_score(self) -> None:
        """The worker wakes to find that another has scored its submission."""
        submission = self._trap(signal.SIGSTOP)
        # Once in a while it freezes with SQLite's write lock in hand, and then nobody else can.
        with suppress(TimeoutError):
            wait_for(lambda: ledger.status(self.stage.site, submission) == "scored", timeout=45)
        self._to_each(self.stage.processes("scores"), psutil.Process.resume)

    def _kill(self, *roles: str) -> None:
        for role in roles:
            self._to_each(wait_for(partial(self.stage.processes, role)), psutil.Process.kill)

    def _repeat(self, action: Callable[..., None], *arguments: object) -> None:
        for _ in range(40):
            action(self.stage.site, *arguments)
            time.sleep(self.outage / 40)

    def _stop(self, service: Postgres | Redis | Seaweed, how: signal.Signals | None = None) -> None:
        service.stop(how)
        time.sleep(self.outage)
        service.start()

    def _unmount(self) -> None:
        files = self.stage.site.data_dir / "files"
        for target, pause in (("nowhere", self.outage), ("volume", 0)):
            (files / "link").symlink_to(target)
            (files / "link").replace(files / "competitions")
            time.sleep(pause)

    def _fill_disk(self) -> None:
        """With a limit of no bytes, every write to a file fails: uploads, SQLite, the queue and the log."""
        processes = self.stage.processes()

        def limit(size: int, process: psutil.Process) -> None:
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

        self._to_each(processes, partial(limit, 0))
        time.sleep(self.outage)
        self._to_each(self.stage.processes(), partial(limit, psutil.RLIM_INFINITY))

    @staticmethod
    def _to_each(processes: list[psutil.Process], action: Callable[[psutil.Process], object]) -> None:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                action(process)
