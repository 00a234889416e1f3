"""What the drill does to a running server. Each fault returns when its cause has been taken away."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil

from harness import ledger
from harness.backing import Service
from harness.drill import queue_messages
from harness.drill.entrants import Entrants
from harness.drill.stage import Stage
from harness.drill.traps import Traps
from harness.processes import send_signal, wait_for
from harness.servers import PATIENCE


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

    def by_name(self) -> dict[str, Callable[[], object]]:
        """Return the faults that the set-up allows."""
        stage = self.stage
        faults: dict[str, Callable[[], object]] = {
            "kill a worker in the middle of a score": partial(self._trap, signal.SIGKILL),
            "freeze a worker until its lease is taken": self._freeze_in_a_score,
            "deliver one task again and again": partial(self._repeat, queue_messages.deliver, self.message),
            "kill the web process": partial(self._kill, "web"),
            "flush the queue again and again": partial(self._repeat, queue_messages.lose),
            "kill the scheduler and the workers": partial(self._kill, "scheduler", "scores"),
            "take the storage away": self._take_storage_away,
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
        """Send a file that signals the worker that opens it. Return its submission once one has."""
        team, attempt = self.entrants.new_attempt()
        self.traps.set(attempt.content, how)
        submission = self.entrants.send(team, attempt)
        wait_for(lambda: not self.traps.is_set(attempt.content), "a worker to open it", timeout=PATIENCE)
        return submission

    def _freeze_in_a_score(self) -> None:
        """Freeze a worker, which wakes to find that another has scored its submission."""
        submission = self._trap(signal.SIGSTOP)
        # Once in a while it freezes with SQLite's write lock in hand, and then nobody else can.
        with suppress(TimeoutError):
            wait_for(lambda: ledger.status(self.stage.site, submission) == "scored", timeout=45)
        send_signal(self.stage.processes("scores"), signal.SIGCONT)

    def _kill(self, *roles: str) -> None:
        for role in roles:
            send_signal(wait_for(partial(self.stage.processes, role)), signal.SIGKILL)

    def _repeat(self, action: Callable[..., None], *arguments: object) -> None:
        for _ in range(40):
            action(self.stage.site, *arguments)
            time.sleep(self.outage / 40)

    def _stop(self, service: Service, how: signal.Signals | None = None) -> None:
        service.stop(how)
        time.sleep(self.outage)
        service.start()

    def _take_storage_away(self) -> None:
        if self.stage.bucket:
            self._stop(self.stage.bucket)
            return
        files = self.stage.site.data_dir / "files"
        for target, pause in (("nowhere", self.outage), ("volume", 0)):
            (files / "link").symlink_to(target)
            (files / "link").replace(files / "competitions")
            time.sleep(pause)

    def _fill_disk(self) -> None:
        """Allow no bytes, so that every write to a file fails: uploads, SQLite, the queue and the log."""
        self._limit_files(0)
        time.sleep(self.outage)
        self._limit_files(psutil.RLIM_INFINITY)

    def _limit_files(self, size: int) -> None:
        for process in self.stage.processes():
            with suppress(psutil.NoSuchProcess):
                process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))
