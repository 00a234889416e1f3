from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests import course


@pytest.fixture
def contest(db):
    return course.competition()


@pytest.fixture
def wait():
    """Stop the clock. `wait(hours)` moves it on."""
    with time_machine.travel(datetime(2031, 1, 1, 12, tzinfo=UTC), tick=False) as clock:
        yield lambda hours: clock.shift(timedelta(hours=hours))
