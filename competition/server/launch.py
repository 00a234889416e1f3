"""Which processes each command runs, and what it says once they are up."""

import json
import os
import socket
import sys
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from competition.runtime import env, logs
from competition.server import listening
from competition.server.supervisor import Stop, Supervisor
from scoring.data.settings import ReadSettings


@dataclass(frozen=True)
class Site:
    host: str
    port: int
    processes: int


@dataclass(frozen=True)
class Demo:
    ratings: Path | None
    read: ReadSettings


def run(*, site: Site | None, scorers: int, demo: Demo | None = None) -> int:
    """Run the site, or the workers and the scheduler, or both, until told to stop."""
    if not sys.stderr.isatty():
        # At a terminal, a line for each score would scroll the address and the login away.
        os.environ["HOLDOUT_LOG_LEVEL"] = os.environ.get("HOLDOUT_LOG_LEVEL") or "info"
    logs.configure()
    try:
        with ExitStack() as stack:
            listener = stack.enter_context(_listen(site)) if site else None
            supervisor = stack.enter_context(Supervisor())
            facts = supervisor.ask("migrate")
            if site and listener:
                supervisor.start("web", listener.fileno(), site.processes, descriptors=[listener.fileno()])
            for role in _background_roles(scorers):
                supervisor.start(role)
            if demo:
                facts |= supervisor.ask("demo", demo.ratings or "", json.dumps(asdict(demo.read)))
            if listener:
                supervisor.watch(until=lambda: listening.is_answering(listener))
            greeting = _welcome(listener, facts) if listener else "Holdout's workers are running."
            print(f"\n{greeting}\n", flush=True)
            supervisor.watch()
    except Stop as stop:
        return stop.status
    return 0


def _background_roles(scorers: int) -> list[str]:
    if not scorers:
        return []
    roles = [*["scores"] * scorers, "jobs", "scheduler"]
    # Mail has a process of its own, so that neither it nor the other work ever waits for the other.
    if env.text("HOLDOUT_EMAIL_URL"):
        roles.append("mail")
    return roles


def _listen(site: Site) -> socket.socket:
    """Open the site's socket, and tell the children which host names to answer."""
    listener = listening.listen(site.host, site.port)
    names = os.environ.get("HOLDOUT_ALLOWED_HOSTS", "")
    if listening.is_loopback(listener):
        names += f",{site.host},{listening.local_host(listener)}"
    elif not names and not os.environ.get("HOLDOUT_PUBLIC_URL"):
        names = "*"  # nothing here can know every name and address by which a network reaches this machine
        os.environ["HOLDOUT_NETWORK_URL"] = listening.network_url(listener)
    os.environ["HOLDOUT_ALLOWED_HOSTS"] = names
    return listener


def _welcome(listener: socket.socket, facts: dict[str, Any]) -> str:
    host, port = listener.getsockname()[:2]
    url = facts["public_url"] or f"http://{listening.local_host(listener)}:{port}"
    where = f"Holdout is running at {url}/"
    if host in ("0.0.0.0", "::") and not facts["public_url"]:
        where += f"\nOther machines reach it at {listening.network_url(listener)}/"
    if "password" in facts:
        way_in = (
            f"  Competition: {url}{facts['path']}\n"
            f"  Username:    {facts['username']}\n"
            f"  Password:    {facts['password']}"
        )
    elif facts["setup_path"]:
        way_in = f"Open this link to make the administrator. It works once:\n  {url}{facts['setup_path']}"
    else:
        way_in = f"Log in as {facts['administrator']}. `holdout manage reset_link` replaces a lost password."
    return f"{where}\n\n{way_in}\n\nIts data directory is {facts['data_dir']}. Ctrl-C stops it."
