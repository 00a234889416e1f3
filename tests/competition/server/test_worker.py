"""A worker ends itself, for the supervisor to replace, when it is hung or holds a large job's memory."""

import pytest

from tests.live import Server

pytestmark = pytest.mark.live


def run_one_task(tmp_path, queue, preparation):
    code = (
        "import time\n"
        "from competition import celery\n"
        "from competition.server import worker\n"
        "judging, job_runner = worker.judging, worker.job_runner\n"
        f"{preparation}\n"
        f"celery.wake({queue!r})\n"
        f"worker.run({queue!r})"
    )
    with Server(tmp_path) as server:
        return server.manage("shell", "--no-imports", "--command", code, check=False, timeout=90)


def test_a_hung_task_ends_its_worker_and_says_where_it_was(tmp_path):
    hang = "worker._TIME_LIMITS['scores'] = worker._GRACE_SECONDS = 0.1; judging.score_next = lambda: time.sleep(600)"
    result = run_one_task(tmp_path, "scores", hang)
    assert result.returncode == 1
    assert "in score_submissions" in result.stderr


def test_a_large_job_is_finished_and_then_its_worker_makes_way(tmp_path):
    large = "worker._LARGE_MIB = 1; job_runner.run_next = lambda: print('done', flush=True)"
    result = run_one_task(tmp_path, "jobs", large)
    assert (result.returncode, result.stdout) == (0, "done\n")
