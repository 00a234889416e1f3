"""What is read by SQL is what the ORM reads."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.apps import apps
from django.contrib.sessions.backends.db import SessionStore as DjangosStore
from django.db import connection
from django.utils import timezone

from competition.models import User, by_sql
from competition.models.sessions import SessionStore
from tests import cast

pytestmark = [pytest.mark.django_db, pytest.mark.services]


def typed_fields(row):
    return {name: (type(value), value) for name, value in vars(row).items() if name != "_state"}


def test_every_kind_of_field_is_read_as_the_orm_reads_it():
    contest = cast.competition()
    cast.submit(contest, cast.join(contest, "ann"))
    cast.close_and_reveal(contest)
    rows = [row for model in apps.get_app_config("competition").get_models() if (row := model.objects.last())]
    assert {"Competition", "Submission", "Team", "User", "Link"} <= {type(row).__name__ for row in rows}
    for row in rows:
        condition = f"{row._meta.pk.column} = %s"
        assert typed_fields(by_sql.one(type(row), condition, row.pk)) == typed_fields(row)
        assert by_sql.exists(type(row), condition, row.pk)
        assert (by_sql.one(type(row), condition, 0), by_sql.exists(type(row), condition, 0)) == (None, False)


@pytest.mark.django_db(transaction=True)
def test_a_thread_reads_with_a_plan_that_an_ended_thread_made():
    ann = cast.user("ann")

    def read():
        try:
            return typed_fields(by_sql.one(User, "id = %s", ann.pk))
        finally:
            connection.close()

    by_sql._plan.cache_clear()
    for _ in range(2):
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(read).result() == typed_fields(cast.fresh(ann))


def test_a_session_of_an_earlier_release_is_read_until_it_expires():
    earlier = DjangosStore()
    earlier["who"] = "ann"
    earlier.set_expiry(60)
    earlier.create()
    assert SessionStore(earlier.session_key)["who"] == "ann"
    with time_machine.travel(timezone.now() + timedelta(seconds=61)):
        for key in (earlier.session_key, "no such session"):
            ended = SessionStore(key)
            assert (ended.get("who"), ended.session_key) == (None, None)
