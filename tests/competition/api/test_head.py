"""HEAD gets what GET gets, without the body."""

import pytest

from tests import cast

pytestmark = pytest.mark.django_db
PRIZE = "/api/v1/competitions/prize"


@pytest.fixture
def api():
    return cast.api(cast.join(cast.competition(), "player"))


def test_head_has_the_status_and_headers_of_get(api):
    for path, status in {"/files/training.csv": 200, "/files/test.csv": 404, "/leaderboard": 200}.items():
        head, get = api.head(PRIZE + path), api.get(PRIZE + path)
        assert (head.status_code, dict(head.headers)) == (status, dict(get.headers))


def test_head_needs_the_same_token_and_joins_nothing(api, client):
    assert client.head(f"{PRIZE}/files/training.csv").status_code == 401
    assert api.head(f"{PRIZE}/join").status_code == 405
    assert api.post(f"{PRIZE}/files")["Allow"] == "GET, HEAD"
