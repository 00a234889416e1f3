"""The backing services, as tests import them."""

from harness.backing import Nginx, Postgres, Redis, Seaweed, free_port
from tests.programs import installed

__all__ = ["Nginx", "Postgres", "Redis", "Seaweed", "free_port", "installed"]
