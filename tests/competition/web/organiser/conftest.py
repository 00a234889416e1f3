import pytest

from tests import cast


@pytest.fixture
def organiser(db):
    return cast.user("olga", may_create=True)


@pytest.fixture
def site(organiser):
    return cast.browser(organiser)


@pytest.fixture
def contest(organiser):
    return cast.competition(organiser=organiser, time_zone="Europe/London")
