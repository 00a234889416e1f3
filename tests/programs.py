"""Programs that only some tests need. Where one is missing its tests are skipped, and in CI they fail."""

import os
import shutil

import pytest


def _give_up(name):
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"{name} is not installed; see .ci/run")


def find_program(*names):
    """Return the path of the first of the programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or _give_up(names[0])


def installed(service):
    """Return a new server of a class in `harness.backing`."""
    if not service.program():
        _give_up(service.name)
    return service()
