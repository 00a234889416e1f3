"""No process outlives the supervisor, even when that is killed outright.

A child's standard input is a pipe that only the supervisor can write to, and the system closes it when
the supervisor ends. Unlike Linux's parent-death signal, this also works on macOS.
"""

import os
import signal
import threading


def end_with_supervisor() -> None:
    """When the pipe closes, end this process's group: the child and whatever it has started."""

    def watch() -> None:
        while os.read(0, 1):
            pass
        os.killpg(0, signal.SIGKILL)

    if os.getpgrp() == os.getsid(0):  # the group is a child's own, and not part of someone's shell job
        threading.Thread(target=watch, name="lifeline", daemon=True).start()
