"""The two set-ups, as real processes on loopback."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from harness.backing import Postgres, Redis, Seaweed
from harness.isolation import EMBEDDED
from harness.servers import Server


@dataclass
class Stage:
    """Embedded, `site` is one `holdout serve`. Scaled out, it is `holdout web`, beside two `holdout worker`."""

    site: Server
    workers: list[Server]
    postgres: Postgres | None = None
    redis: Redis | None = None
    bucket: Seaweed | None = None

    @property
    def servers(self) -> list[Server]:
        return [self.site, *self.workers]

    def start(self) -> None:
        """Start every server. Either way there are two scoring processes."""
        if self.workers:
            self.site.start("web")
        else:
            self.site.start("serve", "--workers", 2)
        for worker in self.workers:
            worker.start("worker")

    def processes(self, role: str | None = None) -> list[psutil.Process]:
        return [process for server in self.servers for process in server.processes(role)]

    def log(self) -> str:
        return "".join(server.log() for server in self.servers)


@contextmanager
def embedded(folder: Path, env: dict[str, str]) -> Iterator[Stage]:
    with Server(folder / "site", env=EMBEDDED | env) as site:
        yield Stage(site, [])


@contextmanager
def scaled_out(folder: Path, env: dict[str, str], *, s3: bool = False) -> Iterator[Stage]:
    """Yield a stage on services of its own, which a drill may stop. With S3, its supervisors share no disk."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        env = EMBEDDED | env | {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        bucket = None
        if s3:
            bucket = stack.enter_context(Seaweed())
            env |= {"HOLDOUT_S3_URL": bucket.url, "HOLDOUT_SECRET_KEY": bucket.secret}
        else:
            env |= {"HOLDOUT_DATA_DIR": str(folder / "data")}
        site, *workers = (stack.enter_context(Server(folder / name, env=env)) for name in ("site", "a", "b"))
        yield Stage(site, workers, postgres, redis, bucket)
