"""Django's sessions in the database, read by SQL."""

from typing import Any

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from competition.models import by_sql


class SessionStore(db.SessionStore):  # its name is part of each session's signature
    def load(self) -> dict[str, Any]:
        row = by_sql.one(Session, "session_key = %s", self.session_key)
        if row and row.expire_date > timezone.now():
            return self.decode(row.session_data)
        return super().load()  # which forgets the key
