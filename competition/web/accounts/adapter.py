"""Where Holdout departs from django-allauth's defaults."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter

# Arriving on the next page says it already.
_UNSAID = ("account/messages/logged_in.txt", "account/messages/logged_out.txt")


class Adapter(DefaultAccountAdapter):
    def add_message(
        self, request: Any, level: int, message_template: str | None = None, *args: Any, **kw: Any
    ) -> None:
        if message_template not in _UNSAID:
            super().add_message(request, level, message_template, *args, **kw)
