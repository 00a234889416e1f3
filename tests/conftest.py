import gc
import os
import shutil
from pathlib import Path

import pytest
from django.db import connection

from tests.live import migrated_database, module_server, server  # noqa: F401
from tests.own_splits import Desk

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start the browser tests first: they are the longest files, and one process runs each file."""
    items.sort(key=lambda item: not item.get_closest_marker("browser"))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Use more processes than cores, since many tests wait for servers."""
    return min(2 * os.cpu_count(), 6)


def pytest_collection_finish():
    """Keep the collector from walking every imported module and collected test again and again."""
    gc.freeze()
    gc.set_threshold(10_000)  # memory that is used again soon is still in the processor's cache


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """On SQLite, put a migrated database in place for pytest-django to keep."""
    if connection.vendor != "sqlite":
        return False
    shutil.copyfile(migrated_database(), connection.settings_dict["TEST"]["NAME"])
    return True


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data sets are not in ../shared/data")
    return SHARED_DATA
