"""Backups: one zip with every table and stored file, which either database and later versions can read."""

from competition.backups.restoring import restore
from competition.backups.writing import back_up

__all__ = ["back_up", "restore"]
