"""The messages in a server's scoring queue, reached behind its back."""

import uuid

import redis

from harness.servers import Server

_QUEUE = "scores"


def waiting(server: Server) -> list[bytes]:
    """Return the messages in the queue. Call this while no worker is running."""
    if url := server.env.get("REDIS_URL"):
        with redis.Redis.from_url(url) as broker:
            return list(broker.lrange(_QUEUE, 0, -1))
    return [path.read_bytes() for path in server.data_dir.glob(f"queue/*.{_QUEUE}.msg")]


def deliver(server: Server, message: bytes) -> None:
    if url := server.env.get("REDIS_URL"):
        with redis.Redis.from_url(url) as broker:
            broker.lpush(_QUEUE, message)
    else:
        draft = server.data_dir / "queue" / uuid.uuid4().hex
        draft.write_bytes(message)
        draft.rename(draft.with_suffix(f".{_QUEUE}.msg"))


def lose(server: Server) -> None:
    if url := server.env.get("REDIS_URL"):
        with redis.Redis.from_url(url) as broker:
            broker.flushdb()
    else:
        for path in server.data_dir.glob("queue/*.msg"):
            path.unlink(missing_ok=True)
