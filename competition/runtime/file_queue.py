"""kombu's filesystem transport, made safe for several processes.

The original creates a message, and its table of exchanges, before writing them, so that another process
can read either empty. It also claims a message by moving it to the system's temporary folder, which is
a copy that two consumers can both make when that is on another disk. Here both steps are renames.
"""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads

# All messages say the same, so a worker that is busy or down needs no long backlog of them.
_MOST_WAITING = 16


class Channel(filesystem.Channel):
    # Messages go straight to a named queue, so the tables of exchanges can stay in memory.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    @property
    def _folder(self) -> Path:
        return Path(self.transport_options["folder"])

    def _waiting(self, queue: str) -> list[Path]:
        return sorted(self._folder.glob(f"*.{queue}.msg"))

    # The two base classes name the message differently; kombu passes it by position.
    def _put(self, queue: str, message: dict[str, Any], **_: object) -> None:  # type: ignore[override]
        if self._size(queue) >= _MOST_WAITING:
            return
        self._folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._folder / f"{time.time_ns()}-{uuid.uuid4().hex}.part"
        try:
            draft.write_text(dumps(message))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for message in self._waiting(queue):
            # Skipped if another consumer takes it first, or if a power cut left it empty.
            with suppress(FileNotFoundError, ValueError):
                taken = message.rename(self._folder / f"{uuid.uuid4().hex}.part")
                try:
                    return loads(taken.read_text())
                finally:
                    taken.unlink()
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))

    def _purge(self, queue: str) -> int:
        messages = self._waiting(queue)
        for message in messages:
            message.unlink(missing_ok=True)
        return len(messages)


class Transport(filesystem.Transport):
    Channel = Channel
