from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty

import pytest
from kombu import Connection


@pytest.fixture
def channel(tmp_path):
    options = {"folder": str(tmp_path)}
    return lambda: Connection(
        transport="competition.runtime.file_queue:Transport", transport_options=options
    ).channel()


def test_racing_consumers_get_every_message_whole_and_once(channel, monkeypatch, tmp_path):
    monkeypatch.setattr("competition.runtime.file_queue._MOST_WAITING", 1000)
    received = []

    def produce(numbers):
        own = channel()
        for number in numbers:
            own._put("scores", {"number": number})

    def consume(producers):
        own = channel()
        while not all(each.done() for each in producers) or own._size("scores"):
            with suppress(Empty):
                received.append(own._get("scores")["number"])

    with ThreadPoolExecutor(6) as pool:
        producers = [pool.submit(produce, range(start, 300, 3)) for start in range(3)]
        list(pool.map(consume, [producers] * 3))
    assert sorted(received) == list(range(300))
    assert list(tmp_path.iterdir()) == []


def test_an_empty_message_is_dropped_and_queues_are_apart(channel, tmp_path):
    (tmp_path / "0.scores.msg").touch()
    queue = channel()
    queue._put("jobs", {"for": "jobs"})
    queue._put("scores", {"for": "scores"})
    assert queue._get("scores") == {"for": "scores"}
    assert [queue._size(name) for name in ("scores", "jobs")] == [0, 1]


def test_the_backlog_is_bounded(channel):
    queue = channel()
    for _ in range(50):
        queue._put("jobs", {})
    assert queue._purge("jobs") == 16
